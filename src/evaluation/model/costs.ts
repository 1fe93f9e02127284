/** What the model knows of a handshake, and what follows from that by arithmetic alone. */
import { z } from 'zod';

const count = z.int().min(1);
const microseconds = z.number().min(0);

export const costsSchema = z.object({
  cells: z.object({ create2: count, created2: count, extend2: count, extended2: count }),
  /** CPU time of the client for one hop, of the new hop, and of a relay that passes one message on. */
  clientUs: microseconds,
  answerUs: microseconds,
  passUs: microseconds,
});

export type Costs = z.output<typeof costsSchema>;

/** How often messages pass through a relay in each direction while a circuit is built. */
const passes = (hops: number): number => (hops * (hops - 1)) / 2;

/** The messages that cross a link while a circuit is built, in both directions. */
export const crossings = (hops: number): number => 2 * (hops + passes(hops));

/** Adds up `measure` over the messages of one circuit, on all its links. */
export function overCircuit({ cells }: Costs, hops: number, measure: (cells: number) => number): number {
  return (
    hops * (measure(cells.create2) + measure(cells.created2)) +
    passes(hops) * (measure(cells.extend2) + measure(cells.extended2))
  );
}

export function relayMicroseconds({ answerUs, passUs }: Costs, hops: number): number {
  return hops * answerUs + 2 * passes(hops) * passUs;
}
