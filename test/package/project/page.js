import * as mlkem from 'kemforge-mlkem';
import { exercise } from './exercise.js';

const worker = new Worker(new URL('./worker.js', import.meta.url), { type: 'module' });
worker.addEventListener('message', ({ data }) => (globalThis.results = [exercise(mlkem), data]));
