/** Builds the package `kemforge-mlkem`, from src/mlkem and the files of packages/mlkem. */
import { copyFile, readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '../src/files.ts';
import { bundleEmbedded, bundleForWorkerd } from './mlkem-bundle.ts';
import { run } from './run.ts';
import { inScratchFolder, packagePath, writeFiles } from './workspace.ts';

const timeoutSeconds = 300;

const readManifest = async (path: string): Promise<Record<string, string>> =>
  JSON.parse(await readFile(packagePath(path), 'utf8'));

/** Returns the path of the tarball, which it writes in `destination`. The package has kemforge's version. */
export function packMlkem(destination: string): Promise<string> {
  return inScratchFolder(async (folder) => {
    const { version } = await readManifest('package.json');
    const manifest = await readManifest('packages/mlkem/manifest.json');
    await writeFiles(folder, {
      'package.json': `${JSON.stringify({ name: manifest['name'], version, ...manifest }, null, 2)}\n`,
    });
    await copyFile(packagePath('packages/mlkem/README.md'), join(folder, 'README.md'));
    await copyFile(packagePath('LICENSE'), join(folder, 'LICENSE'));
    await bundleEmbedded(join(folder, 'index.js'));
    await bundleForWorkerd(folder);

    const tsc = [packagePath('node_modules/typescript/bin/tsc'), '--project', packagePath('packages/mlkem')];
    await run(process.execPath, [...tsc, '--outDir', join(folder, 'types')], { name: 'tsc', timeoutSeconds });
    await run('npm', ['pack'], { cwd: folder, timeoutSeconds });

    const name = `${manifest['name']}-${version}.tgz`;
    await writeAtomically(join(destination, name), await readFile(join(folder, name)));
    return join(destination, name);
  });
}

/** Installs a tarball, and nothing else, as the one dependency of a new project. Returns the bytes that it takes. */
export async function installAlone(tarball: string, project: string): Promise<number> {
  await writeFiles(project, { 'package.json': '{ "private": true, "type": "module" }\n' });
  await run('npm', ['install', '--offline', '--no-audit', '--no-fund', tarball], { cwd: project, timeoutSeconds });
  const entries = await readdir(join(project, 'node_modules'), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => readFile(join(entry.parentPath, entry.name)));
  return (await Promise.all(files)).reduce((sum, { length }) => sum + length, 0);
}
