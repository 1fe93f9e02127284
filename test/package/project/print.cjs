console.log(require('./exercise.js').exercise(require('kemforge-mlkem')));
