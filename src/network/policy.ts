/** Which handshake each hop gets. It is settled before any cell is sent, and no failure changes it. */
import { UsageError } from '../errors.ts';
import { validate } from '../files.ts';
import type { HandshakeName } from '../handshake/index.ts';
import type { KemName } from '../mlkem/params.ts';
import { formatPlace } from './address.ts';
import { type Descriptor, descriptorSchema, HANDSHAKE_LABELS } from './descriptor.ts';
import { MAX_HOPS, type Policy, POLICIES } from './settings.ts';

/** The path cannot meet the policy. */
export class PolicyError extends UsageError {
  override name = 'PolicyError';
}

export interface PlannedHop {
  readonly relay: Descriptor;
  readonly kem: HandshakeName;
}

/** What stays secret from someone who records the links now and has a quantum computer later. */
export interface Secrecy {
  /** The data and its destination, on every link up to the last hop. Only that hop's layer covers them all. */
  readonly content: boolean;
  /** Which relays the circuit joins. A classical layer gives away the next hop, and ties its two links together. */
  readonly path: boolean;
}

export function hopName(index: number, { address, port }: Descriptor): string {
  return `hop ${index + 1} (${formatPlace(address, port)})`;
}

function hybridObstacle(path: readonly Descriptor[], index: number, kem: KemName): string | undefined {
  const [relay, previous] = [path[index]!, path[index - 1]];
  const name = hopName(index, relay);
  if (!relay.handshakes.includes(HANDSHAKE_LABELS[kem])) return `${name} does not offer ${HANDSHAKE_LABELS[kem]}`;
  if (!relay.fragments) return `${name} does not take fragments`;
  if (previous?.fragments === false) return `${name} comes after a relay that cannot pass on fragments`;
  return undefined;
}

export function planPath(descriptors: readonly Descriptor[], policy: Policy, kem: KemName): PlannedHop[] {
  if (!POLICIES.includes(policy)) throw new UsageError(`the policy must be one of ${POLICIES.join(', ')}`);
  if (descriptors.length < 1 || descriptors.length > MAX_HOPS) {
    throw new UsageError(`a path has 1 to ${MAX_HOPS} hops, not ${descriptors.length}`);
  }
  const path = descriptors.map((relay, i) => validate(`the descriptor of hop ${i + 1}`, relay, descriptorSchema));
  const obstacles = path.map((_, index) => hybridObstacle(path, index, kem));
  const blocked = obstacles.filter((obstacle) => obstacle !== undefined);
  if (policy === 'every-hop' ? blocked.length > 0 : policy === 'some-hop' && blocked.length === path.length) {
    const demand = policy === 'every-hop' ? 'every hop' : 'at least one hop';
    throw new PolicyError(`the policy "${policy}" needs a hybrid handshake with ${demand}, but ${blocked.join('; ')}`);
  }

  return path.map((relay, index) => {
    if ([path[index - 1]?.identity, path[index - 2]?.identity].includes(relay.identity)) {
      throw new UsageError(`${hopName(index, relay)} repeats a relay: none extends to itself or to the one before it`);
    }
    if (policy !== 'classical' && !obstacles[index]) return { relay, kem };
    if (relay.handshakes.includes(HANDSHAKE_LABELS.none)) return { relay, kem: 'none' };
    throw new PolicyError(`${hopName(index, relay)} does not offer ${HANDSHAKE_LABELS.none}`);
  });
}

export function secrecyOf(hops: readonly { readonly kem: HandshakeName }[]): Secrecy {
  return { content: hops.at(-1)?.kem !== 'none', path: hops.every(({ kem }) => kem !== 'none') };
}
