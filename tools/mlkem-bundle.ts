/** `kemforge/mlkem` as single files, with the WebAssembly that is otherwise generated on first use. */
import { join } from 'node:path';
import { build } from 'esbuild';
import { writeAtomically } from '../src/files.ts';
import { wasmBinary } from '../src/mlkem/simd/binary.ts';
import { packagePath } from './workspace.ts';

/** What stands in for src/mlkem/simd/binary.ts once built. It is plain JavaScript, which any browser can load. */
export const EMBEDDED_BINARY = `// The WebAssembly that src/mlkem/simd/generator writes.
export function wasmBinary() {
  const text = atob('${Buffer.from(wasmBinary()).toString('base64')}');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
`;

const WASM_FILE = 'mlkem.wasm';

/** Bundles the entry point, with `contents` in place of one file of src/mlkem/simd. */
async function bundle(outfile: string, replaced: 'binary' | 'module', contents: string): Promise<void> {
  const filter = new RegExp(`simd.${replaced}\\.ts$`);
  await build({
    absWorkingDir: packagePath(),
    entryPoints: ['src/mlkem/index.ts'],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'neutral',
    target: 'es2022',
    external: [`./${WASM_FILE}`],
    plugins: [{ name: 'replace', setup: (plugin) => plugin.onLoad({ filter }, () => ({ contents })) }],
  });
}

export function bundleEmbedded(outfile: string): Promise<void> {
  return bundle(outfile, 'binary', EMBEDDED_BINARY);
}

/** workerd compiles no WebAssembly at run time, and takes it only as an imported module. */
export async function bundleForWorkerd(folder: string): Promise<void> {
  await writeAtomically(join(folder, WASM_FILE), wasmBinary());
  const contents = `import compiled from './${WASM_FILE}'; export const wasmModule = () => compiled;`;
  await bundle(join(folder, 'workerd.js'), 'module', contents);
}
