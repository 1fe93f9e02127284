/** The parts of a datasheet that follow from a machine's description. */
import type { Machine } from '../machine/machine.ts';
import type { Port, Unit } from '../machine/topology.ts';
import { markdownTable } from './markdown.ts';

/** One unit of each group, with the group's name and size. */
function groupsOf({ topology: { units } }: Machine): [title: string, unit: Unit][] {
  return units
    .filter((unit, i) => units[i - 1]?.group !== unit.group)
    .map((unit) => {
      const copies = units.filter(({ group }) => group === unit.group).length;
      return [copies > 1 ? `${unit.group} × ${copies}` : unit.group, unit];
    });
}

/** In Mermaid, which reads as a list of the links wherever it is not drawn. */
export function machineDiagram(machine: Machine): string {
  const node = ({ unit, name }: Port): string => unit?.group ?? `${name}_port([${name}])`;
  const links = machine.topology.ports
    .filter(({ sends }) => sends)
    .flatMap((from) =>
      from.peers.map((to) => `${node(from)} -->${to.unit && to.name !== 'in' ? `|${to.name}|` : ''} ${node(to)}`),
    );
  const groups = groupsOf(machine);
  const labels = groups
    .filter(([title, { group }]) => title !== group)
    .map(([title, { group }]) => `${group}["${title}"]`);
  return `\`\`\`mermaid
flowchart LR
${[...labels, ...new Set(links)].map((line) => `  ${line}`).join('\n')}
\`\`\`

A sequencer starts these units, from programs of ${machine.microcode.words.length.toLocaleString('en')} instructions in all.

${markdownTable(
  ['Unit', 'Does'],
  groups.map(([title, { kind }]) => [title, kind.doc]),
)}`;
}

export function secretsTable(machine: Machine): string {
  return markdownTable(
    ['Unit', 'Holds secrets in'],
    groupsOf(machine).map(([title, { kind }]) => [title, kind.secrets.heldIn]),
  );
}
