/** Planning, storing and resuming. Verification is real; place and route is left to local.slow.test.ts. */
import { readFileSync, writeFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { coreFor } from '../../../flow/design.ts';
import { localExecutor } from '../../../flow/explore/executor.ts';
import { pointPath, readResult, runPoint, writeResult } from '../../../flow/explore/point.ts';
import { spaceOf } from '../../../flow/explore/space.ts';
import { plan, runPoints } from '../../../flow/explore/sweep.ts';
import { measureCore } from '../../../flow/measure.ts';
import { countForPart } from '../../../flow/synth.ts';
import { findTarget } from '../../../fpga/targets.ts';
import { Failure } from '../../../src/errors.ts';
import { ToolFailure } from '../../../tools/run.ts';
import { emptyFolder } from './rig.ts';

vi.mock('../../../flow/measure.ts');
vi.mock('../../../flow/synth.ts');
vi.mock('../../../flow/design.ts', { spy: true });

beforeEach(() => {
  vi.stubEnv('KEMFORGE_BUILD', emptyFolder());
  countForPart.mockResolvedValue({ routedAtLeast: { luts: 100, ffs: 50, dsps: 1, brams: 0 }, shortfalls: [] });
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.resetAllMocks();
});

const quiet = () => {};
const OPTIONS = {
  targets: [findTarget('ice40-up5k')],
  limits: {},
  seeds: 1,
  simulators: ['icarus'],
  timeoutSeconds: 200,
};
const RUN = { limits: {}, seconds: 200, progress: quiet };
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

test("a point's id follows what is built and how it is measured, not how it was asked for, and takes no generating", async () => {
  const first = await ids();
  expect(await ids({ timeoutSeconds: 5 }, ['multiplier=dsp', 'reduction=table,barrett'])).toEqual(first.toReversed());
  const others = [
    await ids({ seeds: 2 }),
    await ids({ bus: 'axil' }),
    await ids({}, ['reduction'], ['multiplier=lut']),
  ];
  expect(new Set([...first, ...others.flat()]).size).toBe(8);
  expect(coreFor).not.toHaveBeenCalled();
});

test('a core that fails verification is never measured', async () => {
  await alterVerilog((text) => text.replaceAll(' + ', ' - '));
  const [id] = await ids();
  expect(await runPoint(id, RUN)).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('is wrong: '),
  });
  expect(measureCore).not.toHaveBeenCalled();
});

test('a point that synthesis shows to break a limit is not routed, until the limits allow it', async () => {
  const [first, second] = await ids();
  const outcome = (id, limits) => runPoint(id, { ...RUN, limits });
  expect(await outcome(first, { maxLuts: 99 })).toMatchObject({ status: 'dropped', reason: 'at least 100 LUTs' });
  expect(await outcome(second, { minMhz: 51 })).toMatchObject({ status: 'dropped', reason: 'at most 50 MHz' });
  expect(await statuses({ limits: { maxDsps: 0 }, retry: true })).toEqual(['dropped', 'dropped']);
  expect(await statuses({ limits: { maxLuts: 100, minMhz: 50 } })).toEqual([undefined, undefined]);
  countForPart.mockResolvedValue({ shortfalls: ['9 DSP blocks (it has 8)'] });
  expect(await outcome(first, {})).toMatchObject({ status: 'failed', reason: expect.stringContaining('does not fit') });
  expect(measureCore).not.toHaveBeenCalled();
});

test('results are kept; failures run again on request, and timeouts when there is more time', async () => {
  const [first, second] = await ids();
  measureCore.mockRejectedValueOnce(new Failure('it does not fit'));
  expect(await runPoint(first, RUN)).toEqual({ version: 1, status: 'failed', reason: 'it does not fit' });
  await writeResult(second, { version: 1, status: 'timed out', reason: '', seconds: 200 });
  expect(await statuses()).toEqual(['failed', 'timed out']);
  expect(await statuses({ timeoutSeconds: 201 })).toEqual(['failed', undefined]);

  measureCore.mockResolvedValue({ luts: 7 });
  await runPoint(second, RUN);
  expect(await statuses({ retry: true })).toEqual([undefined, 'measured']);
  expect(await runPoint(second, RUN)).toMatchObject({ measurement: { luts: 7 } });
  expect(measureCore).toHaveBeenCalledTimes(2);
});

test("the machine's own trouble is not stored as the design's failure", async () => {
  const [id] = await ids();
  const troubles = [
    new Error('no space left'),
    new ToolFailure('nextpnr was killed', '', 'killed'),
    new ToolFailure('make failed', 'g++: fatal error: Killed signal terminated program cc1plus'),
  ];
  for (const trouble of troubles) {
    measureCore.mockRejectedValue(trouble);
    await expect(runPoint(id, RUN)).rejects.toThrow(trouble);
    expect(await readResult(id)).toBeUndefined();
  }
  measureCore.mockRejectedValue(new ToolFailure('nextpnr failed', 'ERROR: Failed to route'));
  expect(await runPoint(id, RUN)).toMatchObject({ status: 'failed' });
});

test('a damaged result counts as none, and a damaged request is written again', async () => {
  const points = await ids();
  for (const id of points) await writeResult(id, { version: 1, status: 'timed out', reason: '', seconds: 200 });
  const [first, second] = points.map((id) => pointPath(id, 'result.json'));
  writeFileSync(first, readFileSync(first, 'utf8').replace('200', '900'));
  for (const path of [second, pointPath(points[1], 'point.json')]) writeFileSync(path, '{"ver');
  expect(await statuses()).toEqual([undefined, undefined]);
  expect(JSON.parse(readFileSync(pointPath(points[1], 'point.json'), 'utf8'))).toMatchObject({ seeds: 1 });
});

test('a point refuses to run as anything but what was planned', async () => {
  const [id] = await ids();
  const request = pointPath(id, 'point.json');
  writeFileSync(request, readFileSync(request, 'utf8').replace('"seeds": 1', '"seeds": 2'));
  await expect(runPoint(id, RUN)).rejects.toThrow('was planned with other tools or another kemforge');
  await expect(runPoint('../x', RUN)).rejects.toThrow(`"../x" is no point's id`);
});

test('a process that dies does not stop the points after it', async () => {
  const points = await planned();
  await writeResult('ready', { version: 1, status: 'failed', reason: 'it ran' });
  const script = `[ "$1" = ${points[1].job.id} ] || kill -KILL $$; cd "$KEMFORGE_BUILD/points"; cp ready/* $1`;
  const command = ['sh', '-c', script, 'sh'];
  const progress = vi.fn<(message: string) => void>();
  await runPoints(points, { executor: localExecutor(1), command, timeoutSeconds: 60, progress });
  expect(progress.mock.calls.flat().slice(-2)).toEqual([
    '  reduction=table on ice40-up5k: started',
    '[1/2] reduction=table on ice40-up5k: failed',
  ]);
  expect(points.map(({ result }) => result?.reason)).toEqual([undefined, 'it ran']);
});

test('too large a sweep is refused before anything is generated', async () => {
  await expect(plan({ axes: {}, configs: Array(10_001) }, OPTIONS)).rejects.toThrow('the limit is 10000');
});
