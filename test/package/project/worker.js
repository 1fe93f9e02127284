import * as mlkem from 'kemforge-mlkem';
import { exercise } from './exercise.js';

postMessage(exercise(mlkem));
