/** `verify --formal` */
import type { FormalVerification } from '../flow/formal/prove.ts';
import type { Family } from '../hw-gen/tech/technologies.ts';
import { UsageError } from '../src/errors.ts';
import { progress } from './output.ts';

type FormalResult = FormalVerification & { readonly design: string };

interface Options {
  readonly config?: string;
  readonly family?: Family;
  readonly case?: string;
}

export async function proveDesign(name: string | undefined, options: Options): Promise<FormalResult> {
  const { findDesign } = await import('../flow/design.ts');
  const { proofsOf } = await import('../flow/formal/proofs.ts');
  const { proveAll } = await import('../flow/formal/prove.ts');
  const { generate } = await import('../hw-gen/generate.ts');

  const design = await findDesign(name, options.config);
  const proofs = proofsOf(generate(design.source, { family: options.family }));
  const chosen = proofs.filter((proof) => proof.name === (options.case ?? proof.name));
  if (chosen.length === 0)
    throw new UsageError(`there is no proof "${options.case}": choose one of ${proofs.map((p) => p.name).join(', ')}`);
  progress(`Proving ${design.name}`);
  const result = await proveAll(chosen, progress);
  if (result.failed > 0) process.exitCode = 1;
  return { design: design.name, ...result };
}

export function formalText({ design, passed, failed, proofs, tools }: FormalResult): string {
  const lines = proofs.flatMap(({ name, claim, assertions, induction, covers, faults, problems }) => [
    `  ${name}: ${claim}`,
    ...(induction ? [`    proved by ${induction}-step induction; assertions: ${assertions}`] : []),
    ...covers.flatMap((cover) => (cover.cycles ? `    covered in cycle ${cover.cycles}: ${cover.name}` : [])),
    ...faults.flatMap((fault) =>
      fault.cycles ? `    refuted in cycle ${fault.cycles}: a variant that ${fault.name}` : [],
    ),
    ...problems.map((problem) => `    FAIL: ${problem}`),
  ]);
  const verdict = `${failed === 0 ? 'PASS' : 'FAIL'}, ${passed} proved, ${failed} failed`;
  return [`${design} (formal, Yosys ${tools.yosys}): ${verdict}`, ...lines].join('\n');
}
