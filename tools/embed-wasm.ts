/** The build's last step: puts the ML-KEM module into dist/ as JavaScript, which any browser or bundler can load. */
import { join } from 'node:path';
import { writeAtomically } from '../src/files.ts';
import { wasmBinary } from '../src/mlkem/simd/binary.ts';

await writeAtomically(
  join(import.meta.dirname, '../dist/src/mlkem/simd/binary.js'),
  `// Generated from src/mlkem/simd/generator by "npm run build".
export function wasmBinary() {
  const text = atob('${Buffer.from(wasmBinary()).toString('base64')}');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
`,
);
