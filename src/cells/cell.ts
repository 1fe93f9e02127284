/** The cells of link versions 4 and 5. */

export const Command = {
  PADDING: 0,
  RELAY: 3,
  DESTROY: 4,
  VERSIONS: 7,
  NETINFO: 8,
  RELAY_EARLY: 9,
  CREATE2: 10,
  CREATED2: 11,
  /** The rest of a long CREATE2 or CREATED2. This number is kemforge's own. */
  CONTINUATION: 99,
  VPADDING: 128,
  CERTS: 129,
  AUTH_CHALLENGE: 130,
  AUTHENTICATE: 131,
} as const;

export const BODY_LENGTH = 509;
export const CELL_LENGTH = 514;

export interface Cell {
  /** 0 for cells that belong to the link itself. */
  readonly circuitId: number;
  readonly command: number;
  /** A fixed cell's body is filled up with zeros on the wire. */
  readonly body: Buffer;
}

const isVariable = (command: number): boolean => command === Command.VERSIONS || command >= 128;

/** Circuit ids have 2 bytes up to and including a side's first VERSIONS cell, and 4 after it. */
export function encodeCells(cells: readonly Cell[], idLength: 2 | 4 = 4): Buffer {
  const lengthOf = ({ command, body }: Cell): number =>
    idLength + 1 + (isVariable(command) ? 2 + body.length : BODY_LENGTH);
  const bytes = Buffer.alloc(cells.reduce((sum, cell) => sum + lengthOf(cell), 0));
  let start = 0;
  for (const cell of cells) {
    let offset = bytes.writeUInt8(cell.command, bytes.writeUIntBE(cell.circuitId, start, idLength));
    if (isVariable(cell.command)) offset = bytes.writeUInt16BE(cell.body.length, offset);
    bytes.set(cell.body, offset);
    start += lengthOf(cell);
  }
  return bytes;
}

/** Cuts one direction of a link into cells. It holds back less than one cell, and no input is malformed. */
export class CellDecoder {
  #idLength = 2;
  #rest: Buffer = Buffer.alloc(0);

  /** The bodies share memory with `chunk`: copy what has to stay. */
  push(chunk: Buffer): Cell[] {
    const bytes = this.#rest.length > 0 ? Buffer.concat([this.#rest, chunk]) : chunk;
    const cells: Cell[] = [];
    let start = 0;
    // The shortest cell is a variable one with an empty body.
    while (start + this.#idLength + 3 <= bytes.length) {
      const command = bytes[start + this.#idLength]!;
      const bodyStart = start + this.#idLength + (isVariable(command) ? 3 : 1);
      const end = bodyStart + (isVariable(command) ? bytes.readUInt16BE(bodyStart - 2) : BODY_LENGTH);
      if (end > bytes.length) break;
      cells.push({ circuitId: bytes.readUIntBE(start, this.#idLength), command, body: bytes.subarray(bodyStart, end) });
      if (command === Command.VERSIONS) this.#idLength = 4;
      start = end;
    }
    this.#rest = bytes.subarray(start);
    return cells;
  }
}
