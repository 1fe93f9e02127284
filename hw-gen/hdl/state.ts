import { type Module, nameOf } from './module.ts';

export interface StateElement {
  readonly path: string;
  /** For a memory. */
  readonly depth?: number;
}

/** Every register and memory in a module and below it. */
export function stateOf({ body }: Module, path: string): StateElement[] {
  return body.circuit.flatMap((statement): StateElement[] => {
    if (statement.kind === 'instance') {
      const child = body.children.find(({ name }) => name === statement.cell.type);
      return child ? stateOf(child, `${path}.${statement.name}`) : [];
    }
    if (statement.kind !== 'update' && statement.kind !== 'memory' && statement.kind !== 'rom') return [];
    const words = statement.kind === 'memory' ? [{ path: `${path}.${statement.name}`, depth: statement.depth }] : [];
    return [{ path: `${path}.${nameOf(statement.net)}` }, ...words];
  });
}
