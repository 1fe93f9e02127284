/** A serial port as the wire to a board. */
import { Duplex } from 'node:stream';
import { promisify } from 'node:util';
import { DEFAULT_BAUD, MAX_PAYLOAD } from '../hw-gen/board/protocol.ts';
import { UsageError } from '../src/errors.ts';
import type { Wire } from './link.ts';

export interface SerialOptions {
  /** Such as /dev/ttyUSB1 or COM4. */
  readonly path: string;
  /** Default: 1,000,000. */
  readonly baud?: number;
  /** For each reply. Default: 2 s more than the longest request and reply take on the wire. */
  readonly timeoutMs?: number;
}

const BITS_PER_BYTE = 10;

export function serialWire({ path, baud = DEFAULT_BAUD, timeoutMs }: SerialOptions): Wire {
  return {
    name: path,
    timeoutMs: timeoutMs ?? 2000 + Math.ceil((1000 * 2 * MAX_PAYLOAD * BITS_PER_BYTE) / baud),
    async open() {
      const { SerialPort } = await import('serialport').catch((cause) => {
        throw new UsageError('the serial back end needs an optional package: npm install serialport', { cause });
      });
      const port = new SerialPort({ path, baudRate: baud, autoOpen: false });
      await promisify(port.open.bind(port))().catch(({ message }: Error) => {
        throw new UsageError(`cannot open ${path}: ${message.replaceAll(/^Error:? |, cannot open .*/g, '')}`);
      });
      // A SerialPort neither closes when it is destroyed, nor counts as destroyed when it has closed.
      const stream = new Duplex({
        read: () => {},
        write: (chunk: Buffer, _, written) => port.write(chunk, written),
        destroy: (_, done) => (port.isOpen ? port.close(() => done(null)) : done(null)),
      });
      port.on('data', (chunk: Buffer) => stream.push(chunk));
      for (const event of ['error', 'close']) port.on(event, () => stream.destroy());
      return stream;
    },
  };
}
