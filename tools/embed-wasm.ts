/** The build's last step: puts the ML-KEM module into tsc's output as JavaScript, which any browser can load. */
import { join } from 'node:path';
import { writeAtomically } from '../src/files.ts';
import { wasmBinary } from '../src/mlkem/simd/binary.ts';

await writeAtomically(
  join(process.argv[2] ?? 'dist', 'src/mlkem/simd/binary.js'),
  `// Generated from src/mlkem/simd/generator by "npm run build".
export function wasmBinary() {
  const text = atob('${Buffer.from(wasmBinary()).toString('base64')}');
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}
`,
);
