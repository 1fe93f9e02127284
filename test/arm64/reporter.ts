/** Leaves the outcome in build/arm64.json, whether the tests passed or not. */
import type { Reporter, TestCase, TestModule, Vitest } from 'vitest/node';
import { arm64ResultSchema } from '../../src/evaluation/arm64.ts';
import { writeAtomically } from '../../src/files.ts';
import { workspacePath } from '../../tools/workspace.ts';

const testsOf = (module: TestModule) => [...module.children.allTests()];

function counts(tests: TestCase[]) {
  const count = (state: string) => tests.filter((test) => test.result().state === state).length;
  return { passed: count('passed'), failed: count('failed'), skipped: count('skipped') };
}

export default class ResultFile implements Reporter {
  #vitest: Vitest;

  onInit(vitest: Vitest) {
    this.#vitest = vitest;
  }

  async onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[], reason: string) {
    // The set-up failed, and its error should be the one that shows.
    if (modules.length === 0) return;
    const tests = modules.flatMap(testsOf);
    const handshakes = tests.map((test) => test.meta()).filter(({ interop }) => interop);
    const result = arm64ResultSchema.parse({
      version: 1,
      ok: reason === 'passed' && errors.length === 0,
      node: handshakes[0]?.node,
      emulator: this.#vitest.getRootProject().getProvidedContext().emulator,
      ...counts(tests),
      files: modules
        .map((module) => ({ file: module.relativeModuleId, ...counts(testsOf(module)) }))
        .toSorted((a, b) => a.file.localeCompare(b.file)),
      interop: handshakes.map(({ interop }) => interop),
    });
    const path = workspacePath('arm64.json');
    await writeAtomically(path, `${JSON.stringify(result, null, 2)}\n`);
    console.log(`Wrote ${path}`);
  }
}
