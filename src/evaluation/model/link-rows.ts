/** The user's CSV of links: a header, then one link on each line. */
import { dsvFormat } from 'd3-dsv';
import { UsageError } from '../../errors.ts';
import { readText, validate } from '../../files.ts';
import { type Link, linkSchema } from './scenario.ts';

const MAX_ROWS = 100_000;
const MAX_TITLE_LINES = 100;
const REQUIRED = ['rttMs', 'bandwidthMbps'];
const FIELDS = Object.keys(linkSchema.shape);

const folded = (heading: string): string => heading.toLowerCase().replaceAll(/[\s_()[\]-]/g, '');
const fieldOf = (heading: string): string | undefined => FIELDS.find((field) => folded(field) === folded(heading));

/** A title or notes may stand above the header. */
const isHeader = (line: string): boolean => REQUIRED.every((field) => folded(line).includes(folded(field)));

function columnsOf(source: string, headings: readonly string[]): [field: string, column: number][] {
  const fields = headings.map(fieldOf);
  const missing = REQUIRED.find((field) => !fields.includes(field));
  if (missing) throw new UsageError(`${source}: a row must name the columns, and this has no "${missing}"`);
  // Other columns are the user's own, but one such as "loss %" was meant for us.
  const unclear = headings.find((heading, i) => !fields[i] && /^(?:packet)?(?:loss|load)/.test(folded(heading)));
  if (unclear)
    throw new UsageError(`${source}: the column "${unclear}" must be named "loss" or "load", and hold fractions`);
  const twice = fields.find((field, i) => field && fields.indexOf(field) < i);
  if (twice) throw new UsageError(`${source}: two columns are named "${twice}"`);
  return fields.flatMap((field, column) => (field ? [[field, column] as [string, number]] : []));
}

export async function readLinkRows(path: string): Promise<Link[]> {
  const text = await readText(path);
  const separator = /[,;\t]/.exec(text.split(/[\r\n]/, MAX_TITLE_LINES).find(isHeader) ?? '')?.[0] ?? ',';
  const all = dsvFormat(separator).parseRows(text, (cells, index) => {
    if (index > 2 * MAX_ROWS) throw new UsageError(`${path} has more than the limit of ${MAX_ROWS} rows`);
    const trimmed = cells.map((cell) => cell.trim());
    return trimmed.some(Boolean) ? { source: `${path}, row ${index + 1}`, cells: trimmed } : undefined;
  });
  const [header, ...rows] = all.slice(
    Math.max(
      all.findIndex(({ cells }) => isHeader(cells.join())),
      0,
    ),
  );
  if (rows.length > MAX_ROWS) throw new UsageError(`${path} has more than the limit of ${MAX_ROWS} rows`);
  if (!header || rows.length === 0) throw new UsageError(`${path} has no links`);
  const columns = columnsOf(header.source, header.cells);

  return rows.map(({ source, cells }) => {
    if (cells.slice(header.cells.length).some(Boolean))
      throw new UsageError(`${source}: it has more cells than the header`);
    if (cells.some((cell) => /^(?:(?:grand )?total|sum|average|mean)s?:?$/i.test(cell))) {
      throw new UsageError(`${source}: it looks like a summary, and not a link. Remove it`);
    }
    const values = columns.flatMap(([field, column]) => {
      const cell = cells[column] ?? '';
      if (cell === '' && !REQUIRED.includes(field)) return [];
      if (/^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i.test(cell)) return [[field, Number(cell)]];
      throw new UsageError(`${source}: ${field} must be a plain number such as 12.5, not ${JSON.stringify(cell)}`);
    });
    return validate(source, Object.fromEntries(values), linkSchema);
  });
}
