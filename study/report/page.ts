/** The report as one page: verdicts, evidence, method. */
import { SUM_TOLERANCE } from '../../src/evaluation/breakdown.ts';
import { HOPS } from '../../src/evaluation/circuit-costs.ts';
import { CLAIMS, CLAIMS_SOURCE, figure, RULES } from '../../src/evaluation/claims.ts';
import { BATCH } from '../../src/evaluation/interleave.ts';
import { allThree, CLAIMED } from '../../src/evaluation/platforms.ts';
import type { BackendName } from '../../src/mlkem/backends/index.ts';
import type { Findings } from './findings.ts';
import { type Content, folded, type Markup, markup, page, paragraph, plots, section, table } from './html.ts';
import { modelSection, testbedSection } from './network-sections.ts';
import { addedTimePlot, breakdownPlot, operationsPlot } from './plots.ts';
import { gapOf, memoryTable, operationsTable, sharesTable } from './tables.ts';

const BACKENDS: Record<BackendName, string> = {
  simd: "kemforge's own WebAssembly",
  noble: 'JavaScript',
  liboqs: 'that library as WebAssembly',
  openssl: "Node's own ML-KEM",
};
const TONES = { holds: 'good', 'does not hold': 'bad', inconclusive: '' };

function verdictSection({ verdicts, native, fpga, platforms, testbed }: Findings): Markup {
  const claims = Object.entries(CLAIMS).map(([claim, text]) => [
    markup`<h3>(${claim}) ${text}</h3>\n`,
    verdicts
      .filter((verdict) => verdict.claim === claim)
      .map(
        ({ outcome, platform, reason }) =>
          markup`<div class="verdict"><b class="${TONES[outcome]}">${outcome}</b><span>${platform}</span><span>${reason}</span></div>\n`,
      ),
  ]);
  const cores = platforms.some(({ kind }) => kind === 'fpga');
  return section(
    'Verdicts',
    paragraph(CLAIMS_SOURCE),
    claims,
    paragraph(
      platforms.map(({ name, kind }) => kind === 'software' && `${name} is ${BACKENDS[name as BackendName]}. `),
      'absent' in native ? `There is no native column: ${native.absent}. ` : `native is ${native.tools}. `,
      cores
        ? `FPGA times are computed from ${fpga.file ? 'the given' : 'published'} routed figures. `
        : 'No FPGA result is a whole ML-KEM. ',
      'Claim (d) rests on the model. ',
      testbed.notRun && 'The testbed that checks it did not run here.',
    ),
  );
}

async function computationSection(findings: Findings): Promise<Markup> {
  const { platforms, breakdown } = findings;
  const shares = (perCircuit: boolean): Markup =>
    table(2, ...sharesTable(breakdown.shares.filter(({ hop }) => (hop === 'circuit') === perCircuit)));
  const gaps = breakdown.shares.map((share) => Math.abs(gapOf(share)));
  return section(
    'Computation',
    plots(await operationsPlot(findings), await addedTimePlot(findings)),
    folded('Each operation, µs', table(2, ...operationsTable(platforms))),
    paragraph(
      `The components of a circuit of ${HOPS} hops are timed alone, and the whole apart from them. Their sum is within `,
      `${100 * SUM_TOLERANCE}% of the whole in ${gaps.filter((size) => size <= SUM_TOLERANCE).length} of ${gaps.length} rows; `,
      `the largest gap is ${(100 * Math.max(...gaps)).toFixed(1)}%. TLS and sockets are not included.`,
    ),
    plots(await breakdownPlot(findings, 'client'), await breakdownPlot(findings, 'relay')),
    folded('Per circuit, µs', shares(true)),
    folded('Per hop, µs. “relay” is every relay that the messages reach', shares(false)),
  );
}

function memorySection({ memory }: Findings): Markup {
  return section(
    'Memory of a handshake in flight',
    paragraph(
      'A real client or relay, whose peer holds back the last cell of each message, so that every reassembly buffer is in use. ',
      "Resident is the growth of the whole process: it also has OpenSSL's keys, and pages that the allocators keep. ",
      'A relay has no ntor v3 handshake in flight, since it answers that one cell at once.',
    ),
    table(2, ...memoryTable(memory)),
  );
}

function fpgaSection({ fpga: { file, results }, platforms, assumptions }: Findings): Markup {
  if (results.length === 0) return section('FPGA', paragraph('There are no routed figures. Give them with --fpga.'));
  const toolsOf = (tools: object): string =>
    Object.entries(tools)
      .map((pair) => pair.join(' '))
      .join(', ');
  const toolSets = [...new Set(results.map(({ tools }) => toolsOf(tools)))];
  const rows = results.map((result): Content[] => {
    const { design, target, luts, ffs, dsps, brams, fmaxMHz, nextpnrMHz, capped, work } = result;
    const core = platforms.find(({ name }) => name === `${design} on ${target}`);
    const withTransfer = core && allThree(core.operations, CLAIMED);
    return [
      design,
      target,
      work?.name,
      ...[luts, ffs, dsps, brams].map((value) => value.toLocaleString('en-US')),
      [fmaxMHz.toFixed(1), capped && ` (capped; nextpnr ${nextpnrMHz?.toFixed(1) ?? 'gave more'})`],
      work?.cycles.toLocaleString('en-US'),
      work && figure(work.cycles / fmaxMHz),
      withTransfer && figure(withTransfer),
      toolSets.indexOf(toolsOf(result.tools)) + 1,
    ];
  });
  return section(
    'FPGA',
    paragraph(
      file ? `Routed figures from ${file}. ` : 'These are the published routed figures, which ship with kemforge. ',
      'Nothing was placed or routed for this report, or run on a board. Cycles are simulated. ',
      'Transfer is every key, ciphertext and secret of ML-KEM-768 over ',
      `an assumed link of ${figure(assumptions.fpgaLinkMbps)} Mbit/s. X25519 and the hashing of the handshake stay on this machine.`,
    ),
    table(
      3,
      ['Design', 'Target', 'Work', 'LUTs', 'FFs', 'DSPs', 'BRAMs', 'MHz', 'Cycles', 'µs', 'With transfer, µs', 'Tools'],
      rows,
    ),
    paragraph(toolSets.map((tools, i) => `Tools ${i + 1}: ${tools}. `)),
  );
}

function arm64Section({ arm64: { ok, node, emulator, passed, failed, skipped, interop } }: Findings): Markup {
  return section(
    'ARM64',
    paragraph(
      `The published run of npm run verify:arm64 ${ok ? 'passed' : 'failed'}: ${passed} tests passed, ${failed} failed and ${skipped} were `,
      `skipped, on an arm64 Node ${node ?? ''} under ${emulator}. In ${interop.reduce((sum, row) => sum + row.handshakes, 0)} `,
      'handshakes between arm64 and x86-64 processes, both sides derived the same keys. Emulated times say nothing about ARM ',
      'processors, so there are none: run this report on one to get them.',
    ),
  );
}

function methodSection({ date, machine, breakdown }: Findings): Markup {
  return section(
    'Machine and method',
    paragraph(`Measured on ${date}, on ${machine}.`),
    paragraph(
      `Software times are the process's CPU time: medians of ${breakdown.rounds} interleaved rounds of ${BATCH} calls, each with fresh keys. `,
      'The native tools time themselves by the wall clock, so other work on the machine inflates them. ',
      Object.entries(breakdown.absent).map(([backend, reason]) => `Without ${backend}: ${reason}. `),
    ),
    paragraph(
      'A range in brackets is a 95% interval for a median over the rounds, and ± on a CPU time is half of one. ',
      'It covers the noise within this run, and not that between machines or days. On a time of the network, ± is one standard error.',
    ),
    Object.entries(RULES).map(([claim, rule]) => paragraph(`(${claim}) ${rule}`)),
    paragraph('All data is in report.json and the CSV files beside this page.'),
  );
}

export async function reportPage(findings: Findings): Promise<string> {
  return page(
    'What ML-KEM costs an onion circuit',
    verdictSection(findings),
    await computationSection(findings),
    await testbedSection(findings),
    modelSection(findings),
    memorySection(findings),
    fpgaSection(findings),
    arm64Section(findings),
    methodSection(findings),
  );
}
