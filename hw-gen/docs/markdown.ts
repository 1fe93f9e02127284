import { type Module, portsOf } from '../hdl/module.ts';
import { widthOf } from '../hdl/range.ts';

export function markdownTable(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function portTable(module: Module): string {
  const rows = portsOf(module).map(({ name, direction, range, doc }) => [
    `\`${name}\``,
    direction,
    widthOf(range),
    doc.replaceAll('*', '·'),
  ]);
  return markdownTable(['Port', 'Direction', 'Bits', 'Meaning'], rows);
}
