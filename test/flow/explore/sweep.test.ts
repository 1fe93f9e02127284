/** Planning, storing and resuming. Verification is real; place and route is left to local.slow.test.ts. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { coreFor } from '../../../flow/design.ts';
import { localExecutor } from '../../../flow/explore/executor.ts';
import { pointPath, readResult, runPoint } from '../../../flow/explore/point.ts';
import { slurmExecutor } from '../../../flow/explore/slurm.ts';
import { spaceOf } from '../../../flow/explore/space.ts';
import { plan, runPoints } from '../../../flow/explore/sweep.ts';
import { measureCore } from '../../../flow/measure.ts';
import { findTarget } from '../../../fpga/targets.ts';
import { Failure } from '../../../src/errors.ts';
import { emptyFolder } from './rig.ts';

vi.mock('../../../flow/measure.ts');
vi.mock('../../../flow/design.ts', { spy: true });

beforeEach(() => void vi.stubEnv('KEMFORGE_BUILD', emptyFolder()));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.resetAllMocks();
});

const quiet = () => {};
const OPTIONS = { targets: [findTarget('ice40-up5k')], seeds: 1, simulators: ['icarus'], timeoutSeconds: 200 };
const planned = (options = {}, vary = ['reduction'], set = []) =>
  plan(spaceOf({ generator: 'barrett' }, vary, set), { ...OPTIONS, ...options });
const ids = async (...args) => (await planned(...args)).map(({ job }) => job.id);
const statuses = async (options) => (await planned(options)).map(({ result }) => result?.status);

/** From now on, cores are generated with this change to their Verilog. */
async function alterVerilog(change) {
  const actual = await vi.importActual('../../../flow/design.ts');
  coreFor.mockImplementation((...args) => {
    const core = actual.coreFor(...args);
    return {
      ...core,
      verilog: Object.fromEntries(Object.entries(core.verilog).map(([name, text]) => [name, change(text)])),
    };
  });
}

test("a point's id follows what is built and how it is measured, not how it was asked for", async () => {
  const first = await ids();
  expect(await ids({ timeoutSeconds: 5 }, ['multiplier=dsp', 'reduction=table,barrett'])).toEqual(first.toReversed());
  const others = [await ids({ seeds: 2 }), await ids({}, ['reduction'], ['multiplier=lut'])];
  await alterVerilog((text) => text.replace('endmodule', 'wire spare;\nendmodule'));
  expect(new Set([...first, ...others.flat(), ...(await ids())]).size).toBe(8);
});

test('a core that fails verification is never measured', async () => {
  await alterVerilog((text) => text.replaceAll(' + ', ' - '));
  const [id] = await ids();
  expect(await runPoint(id, 200, quiet)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('is wrong: '),
  });
  expect(measureCore).not.toHaveBeenCalled();
});

test('results are kept; failures run again on request, and timeouts when there is more time', async () => {
  const [first, second] = await ids();
  measureCore.mockRejectedValueOnce(new Failure('it does not fit'));
  expect(await runPoint(first, 200, quiet)).toEqual({ version: 1, status: 'failed', reason: 'it does not fit' });
  writeFileSync(pointPath(second, 'result.json'), '{"version":1,"status":"timed out","reason":"","seconds":200}');
  expect(await statuses()).toEqual(['failed', 'timed out']);
  expect(await statuses({ timeoutSeconds: 201 })).toEqual(['failed', undefined]);

  measureCore.mockResolvedValue({ luts: 7 });
  await runPoint(second, 200, quiet);
  expect(await statuses({ retry: true })).toEqual([undefined, 'measured']);
  expect(await runPoint(second, 200, quiet)).toMatchObject({ measurement: { luts: 7 } });
  expect(measureCore).toHaveBeenCalledTimes(2);
});

test("the machine's own trouble is not stored as the design's failure", async () => {
  const [id] = await ids();
  measureCore.mockRejectedValue(new Error('no space left'));
  await expect(runPoint(id, 200, quiet)).rejects.toThrow('no space left');
  expect(await readResult(id)).toBeUndefined();
});

test('a point refuses to run as anything but what was planned', async () => {
  const [id] = await ids();
  await alterVerilog((text) => `${text}\n`);
  await expect(runPoint(id, 200, quiet)).rejects.toThrow('was planned with other tools or another kemforge');
  await expect(runPoint('../x', 200, quiet)).rejects.toThrow(`"../x" is no point's id`);
});

test('a process that dies does not stop the points after it', async () => {
  const points = await planned();
  const script = `[ "$1" = ${points[1].job.id} ] || kill -KILL $$
    echo '{"version":1,"status":"failed","reason":"it ran"}' >"$KEMFORGE_BUILD/points/$1/result.json"`;
  const command = ['sh', '-c', script, 'sh'];
  await runPoints(points, { executor: localExecutor(1), command, timeoutSeconds: 60, progress: quiet });
  expect(points.map(({ result }) => result?.reason)).toEqual([undefined, 'it ran']);
});

test('too large a sweep is refused before anything is generated', async () => {
  await expect(plan({ axes: {}, configs: Array(10_001) }, OPTIONS)).rejects.toThrow('the limit is 10000');
});

test('more points than an array holds go into several, each once', async () => {
  const bin = emptyFolder();
  vi.stubEnv('PATH', bin);
  const all = Array.from({ length: 1002 }, (_, i) => i.toString(16));
  const printed = [];
  const batch = { name: 'n', command: ['/bin/echo'], deadlineSeconds: 60, progress: (line) => printed.push(line) };
  const execute = () => slurmExecutor({ sbatch: [] })({ ...batch, unfinished: async () => [...all] });
  await expect(execute()).rejects.toThrow("--executor slurm needs Slurm's squeue on PATH");

  // This sbatch runs only the second task of each array.
  const sbatch = `while [ "\${1#--}" != "$1" ]; do last=$1; shift; done; echo $last $(SLURM_ARRAY_TASK_ID=1 /bin/sh "$@")`;
  writeFileSync(join(bin, 'sbatch'), `#!/bin/sh\n${sbatch}`, { mode: 0o755 });
  writeFileSync(join(bin, 'squeue'), '#!/bin/sh\n', { mode: 0o755 });
  await execute();
  expect(printed.slice(0, 2).map((line) => line.split(',')[0])).toEqual([
    '--array=0-999 1',
    `--array=0-1 ${all[1001]}`,
  ]);
});
