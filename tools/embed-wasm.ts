/** The build's last step: puts the ML-KEM module into tsc's output. */
import { resolve } from 'node:path';
import { writeAtomically } from '../src/files.ts';
import { EMBEDDED_BINARY, bundleForWorkerd } from './mlkem-bundle.ts';

const folder = resolve(process.argv[2] ?? 'dist', 'src/mlkem');
await writeAtomically(resolve(folder, 'simd/binary.js'), EMBEDDED_BINARY);
await bundleForWorkerd(folder);
