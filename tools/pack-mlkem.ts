/** npm run pack:mlkem */
import { packMlkem } from './mlkem-package.ts';
import { workspacePath } from './workspace.ts';

console.log(await packMlkem(workspacePath()));
