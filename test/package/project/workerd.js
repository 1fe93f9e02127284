import * as mlkem from 'kemforge-mlkem';
import { exercise } from './exercise.js';

// workerd gives no randomness outside a request, and a stored key is usually read here.
const { secretKey } = mlkem.ml_kem768.keygen(new Uint8Array(64));
mlkem.fromPkcs8(mlkem.toPkcs8(mlkem.ml_kem768, { secretKey }));

export default { test: () => console.log(exercise(mlkem)) };
