/** HTML in which everything is text unless it is marked as markup. */
import { htmlEscape } from 'escape-goat';

export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

export type Content = Markup | string | number | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (typeof content === 'object') return content.map(render).join('');
  return content === false || content === undefined ? '' : htmlEscape(String(content));
}

export function markup(literals: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(literals.map((literal, i) => literal + render(contents[i])).join(''));
}

/** The first `labels` columns are text, and the rest are figures. Cells wrap to fit the page, but on a phone the table scrolls. */
export function table(labels: number, head: readonly string[], rows: readonly (readonly Content[])[]): Markup {
  const kind = (column: number): string => (column < labels ? 'label' : 'figure');
  const headings = head.map((text, column) => markup`<th class="${kind(column)}">${text}</th>`);
  const body = rows.map(
    (row) => markup`<tr>${row.map((cell, column) => markup`<td class="${kind(column)}">${cell}</td>`)}</tr>\n`,
  );
  return markup`<div class="scroll" tabindex="0"><table><thead><tr>${headings}</tr></thead><tbody>\n${body}</tbody></table></div>\n`;
}

export const paragraph = (...contents: Content[]): Markup => markup`<p>${contents}</p>\n`;
export const section = (title: string, ...contents: Content[]): Markup =>
  markup`<section><h2>${title}</h2>\n${contents}</section>\n`;
export const folded = (title: string, ...contents: Content[]): Markup =>
  markup`<details><summary>${title}</summary>${contents}</details>\n`;
/** Vega has escaped the text in them. */
export const plots = (...svgs: string[]): Markup =>
  markup`<div class="plots">${svgs.map((svg) => new Markup(svg))}</div>\n`;

const STYLE = `
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white; max-width: 74rem; margin: auto; padding: 1rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
h3 { font-size: 1.05rem; margin-bottom: .4rem }
p { max-width: 50rem }
summary { cursor: pointer; margin: .6rem 0 }
.scroll { overflow-x: auto; margin: .8rem 0 }
table { border-collapse: collapse; font-size: .88rem; overflow-wrap: normal }
th, td { padding: .25rem .6rem; border-bottom: 1px solid #e4e4e4 }
th { vertical-align: bottom }
.label { text-align: left }
.figure { text-align: right; font-variant-numeric: tabular-nums }
@media (max-width: 60rem) { td { white-space: nowrap } }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(25rem, 100%), 1fr)); gap: 1rem }
svg { max-width: 100%; height: auto }
.verdict { display: grid; grid-template-columns: 7.5rem 9rem 1fr; gap: 0 .6rem; padding: .25rem 0; border-top: 1px solid #e4e4e4; font-size: .92rem }
.good { color: #00694b } .bad { color: #b3400a }
@media (max-width: 44rem) { .verdict { grid-template-columns: 7.5rem 1fr } .verdict > :last-child { grid-column: 1 / -1 } }
`;

/** The page may load nothing and run nothing. */
export function page(title: string, ...contents: Content[]): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${new Markup(STYLE)}</style>
<main>
<h1>${title}</h1>
${contents}</main>
</html>
`.source;
}
