// Runs a YoWASP tool on the files of the current folder, as its native build would: yowasp.js PACKAGE TOOL ARGS...
// Plain JavaScript, so that a bare Node can run it from the source tree and from an installed package alike.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';

const [packageName, tool, ...args] = process.argv.slice(2);
const { commands, Exit } = await import(packageName);

// YoWASP's file system skips ".." in a path, and would open a/x.vh for a/../x.vh. So it is given paths without one.
const instantiate = WebAssembly.instantiate.bind(WebAssembly);
WebAssembly.instantiate = async (module, imports) => {
  const wasi = imports?.wasi_snapshot_preview1;
  if (!wasi?.path_open) return instantiate(module, imports);
  const path_open = (folder, flags, address, length, ...rest) => {
    const memory = () => Buffer.from(instance.exports.memory.buffer, address, length);
    const given = Buffer.from(memory());
    const plainLength = memory().write(posix.normalize(given.toString()));
    const status = wasi.path_open(folder, flags, address, plainLength, ...rest);
    given.copy(memory());
    return status;
  };
  const instance = await instantiate(module, { ...imports, wasi_snapshot_preview1: { ...wasi, path_open } });
  return instance;
};

const readTree = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { withFileTypes: true }).map((entry) => {
      const path = join(folder, entry.name);
      return [entry.name, entry.isDirectory() ? readTree(path) : readFileSync(path)];
    }),
  );

// The tool never yields to the event loop, so its output is kept and written at the end.
const printed = [];
const print = (bytes) => bytes && printed.push(Buffer.from(bytes));
const inputs = readTree('.');
try {
  const files = await commands[tool](args, { ...inputs }, { stdout: print, stderr: print, decodeASCII: false });
  for (const [name, content] of Object.entries(files)) {
    // The folders that come back are the tool's own scratch space.
    if (!(name in inputs) && content instanceof Uint8Array) writeFileSync(name, content);
  }
} catch (error) {
  if (!(error instanceof Exit)) throw error;
  process.exitCode = error.code;
} finally {
  process.stdout.write(Buffer.concat(printed));
}
