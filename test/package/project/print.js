import * as mlkem from 'kemforge-mlkem';
import { exercise } from './exercise.js';

console.log(exercise(mlkem));
