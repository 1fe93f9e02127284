/** An array in a scenario's field stands for each of its values in turn. */
import { z } from 'zod';

/** By field, such as `loss` or `links[0].rttMs`. */
export type Swept = Readonly<Record<string, number | string>>;

export interface Axis {
  readonly path: readonly (string | number)[];
  readonly values: readonly unknown[];
}

function axesIn(settings: unknown, parent: Axis['path']): Axis[] {
  if (typeof settings !== 'object' || settings === null) return [];
  return Object.entries(settings).flatMap(([field, values]) =>
    Array.isArray(values) ? { path: [...parent, field], values } : [],
  );
}

/** `links` is a list of its own, and `network` a group of fields: only the fields inside them can be swept. */
export function sweepOf({ links, network, ...plain }: Readonly<Record<string, unknown>>): Axis[] {
  const inLinks = Array.isArray(links) ? links.flatMap((link, index) => axesIn(link, ['links', index])) : [];
  return [...axesIn(plain, []), ...inLinks, ...axesIn(network, ['network'])];
}

function withValue(node: object, [key, ...rest]: Axis['path'], value: unknown): object {
  const child = rest.length > 0 ? withValue(Reflect.get(node, key!), rest, value) : value;
  return Array.isArray(node) ? node.with(Number(key), child) : { ...node, [key!]: child };
}

/** The last axis changes fastest. */
export function combinations(scenario: object, axes: readonly Axis[]): { settings: object; swept: Swept }[] {
  return axes.reduce(
    (earlier, { path, values }) =>
      earlier.flatMap(({ settings, swept }) =>
        values.map((value) => ({
          settings: withValue(settings, path, value),
          swept: { ...swept, [z.core.toDotPath(path)]: value },
        })),
      ),
    [{ settings: scenario, swept: {} }],
  );
}

/** A scenario's name, with the values that tell one of its points from the others. */
export function pointName(name: string, swept: Swept): string {
  const values = Object.entries(swept).map((pair) => pair.join(' '));
  return values.length > 0 ? `${name} (${values.join(', ')})` : name;
}
