import { Failure, UsageError } from '../errors.ts';
import { kemName } from '../handshake/kem.ts';
import { type Kem, KEMS } from '../mlkem/index.ts';
import { type CellEvent, type Circuit, ClientCircuit } from './circuit.ts';
import type { Descriptor } from './descriptor.ts';
import { LinkPool } from './link-pool.ts';
import { hopName, planPath } from './policy.ts';
import type { Limits, Policy } from './settings.ts';

export interface ClientOptions {
  /** Default: "every-hop". */
  readonly policy?: Policy;
  /** The ML-KEM back end, which also picks the parameter set. Default: ML-KEM-768 in software. */
  readonly kem?: Kem;
  /** Gives every handshake the size of the largest, so that its cells do not show which it is. */
  readonly pad?: boolean;
  readonly limits?: Partial<Limits>;
}

/** A circuit could not be built. */
export class CircuitError extends Failure {
  override name = 'CircuitError';
  /** The hop that was being added, counted from 1. A DESTROY does not say which relay caused it. */
  readonly hop: number;

  constructor(path: readonly Descriptor[], index: number, cause: Error) {
    const step = index === 0 ? 'reach' : `extend from ${hopName(index - 1, path[index - 1]!)} to`;
    super(`cannot ${step} ${hopName(index, path[index]!)}: ${cause.message}`, { cause });
    this.hop = index + 1;
  }
}

/** Builds circuits. Those with the same first hop share a link. */
export class Client {
  readonly #policy: Policy;
  readonly #kem: Kem;
  readonly #pad: boolean;
  readonly #pool: LinkPool;
  readonly #circuits = new Set<Circuit>();
  #closed = false;

  constructor({ policy = 'every-hop', kem = KEMS['ML-KEM-768'], pad = false, limits }: ClientOptions = {}) {
    this.#policy = policy;
    this.#kem = kem;
    this.#pad = pad;
    this.#pool = new LinkPool(limits);
  }

  /** Makes one attempt. `onCell` sees each of the circuit's cells on the client's link. */
  async build(path: readonly Descriptor[], options: { onCell?: (event: CellEvent) => void } = {}): Promise<Circuit> {
    if (this.#closed) throw new UsageError('the client is closed');
    const plan = planPath(path, this.#policy, kemName(this.#kem), this.#pad);
    let index = 0;
    try {
      const circuit = new ClientCircuit(await this.#pool.open(plan[0]!.relay), options.onCell);
      this.#circuits.add(circuit);
      void circuit.closed.then(() => this.#circuits.delete(circuit));
      for (; index < plan.length; index++) await circuit.extend(plan[index]!, this.#kem);
      return circuit;
    } catch (cause) {
      throw new CircuitError(path, index, cause as Error);
    }
  }

  /** Closes every circuit and link, after sending what streams have already handed over. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const circuit of this.#circuits) circuit.close();
    await this.#pool.close((link) => link.end());
  }
}
