/** Laying out lines of Verilog. */
import type { Attributes } from './statement.ts';

const LINE_WIDTH = 100;

export function vectorText(width: number): string {
  return width === 1 ? '' : `[${width - 1}:0] `;
}

/** With a space after it, unless there are none. */
export function attributeText(attributes: Attributes = {}): string {
  const items = Object.entries(attributes).map(([key, value]) =>
    value === true ? key : `${key} = ${JSON.stringify(value)}`,
  );
  return items.length > 0 ? `(* ${items.join(', ')} *) ` : '';
}

/** Fills lines with `items`, which are not broken. */
export function fill(items: readonly string[], indent: string): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + item.length < LINE_WIDTH) lines[lines.length - 1] = `${last} ${item}`;
    else lines.push(indent + item);
  }
  return lines;
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => (/^(`|$)/.test(line) ? line : `  ${line}`));
}

/** One blank line between paragraphs, and none before or after them. */
export function paragraphs(lines: readonly string[]): string[] {
  const kept = lines.filter((line, i) => line || lines[i - 1]);
  return kept.at(-1) ? kept : kept.slice(0, -1);
}

/** Fills lines, and indents all but the first. */
function hang(items: readonly string[]): string[] {
  return fill(items, '').map((line, i) => (i > 0 ? `  ${line}` : line));
}

/** Breaks a long statement before its operators and after its commas. A comment stays on the last line; lines with a string stay whole. */
export function wrap(line: string): string[] {
  const [, indent = '', code = '', comment = ''] = /^( *)(.*?)( *\/\/.*)?$/.exec(line)!;
  if (indent.length + code.length <= LINE_WIDTH || code.includes('"')) return [line];
  const lines = hang(code.split(/ (?=(?:[-?:|&^+]|&&) )|(?<=,| <?=) /)).map((part) => indent + part);
  return lines.with(-1, lines.at(-1) + comment);
}
