/** Lets the command that measures a figure write it into the docs, so that none is copied by hand. */
import { Command } from 'commander';
import { UsageError } from '../src/errors.ts';
import { readText, writeAtomically } from '../src/files.ts';

/** Puts each text between `<!-- its name -->` and the next `<!-- end -->` of a page. Other places stay as they are. */
export async function publishSections(page: string, sections: Readonly<Record<string, string>>): Promise<void> {
  const unplaced = new Set(Object.keys(sections));
  const text = (await readText(page)).replaceAll(/<!-- ([\w-]+) -->.*?<!-- end -->/gs, (old, name: string) =>
    unplaced.delete(name) ? `<!-- ${name} -->\n${sections[name]}\n<!-- end -->` : old,
  );
  if (unplaced.size > 0) throw new UsageError(`${page} has no place marked for ${[...unplaced].join(', ')}`);
  await writeAtomically(page, text);
}

/** Shows the sections as they would stand in the page, and with `publish` also puts them there. */
export async function showFigures(
  publish: boolean | undefined,
  page: string,
  sections: Readonly<Record<string, string>>,
): Promise<void> {
  console.log(Object.values(sections).join('\n\n'));
  if (publish) await publishSections(page, sections);
}

/** The command line of a benchmark, with --publish. */
export function benchCommand(name: string, page: string): Command {
  return new Command(`npm run bench:${name} --`).option('--publish', `rewrite its figures in ${page}`);
}
