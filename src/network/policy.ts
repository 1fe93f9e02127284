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
  readonly padded: boolean;
}

/** What stays secret from someone who records the links now and has a quantum computer later. */
export interface Secrecy {
  /** The data and its destination, on every link up to the last hop. Only that hop's layer covers them all. */
  readonly content: boolean;
  /** Which relays the circuit joins. A classical layer gives away the EXTEND2 sent to it. The last hop is sent none. */
  readonly path: boolean;
}

export function hopName(index: number, { address, port }: Descriptor): string {
  return `hop ${index + 1} (${formatPlace(address, port)})`;
}

function fragmentObstacle(path: readonly Descriptor[], index: number): string | undefined {
  if (!path[index]!.fragments) return 'does not take fragments';
  return path[index - 1]?.fragments === false ? 'comes after a relay that cannot pass on fragments' : undefined;
}

function hybridObstacle(path: readonly Descriptor[], index: number, kem: KemName): string | undefined {
  const [relay, label] = [path[index]!, HANDSHAKE_LABELS[kem]];
  const obstacle = relay.handshakes.includes(label) ? fragmentObstacle(path, index) : `does not offer ${label}`;
  return obstacle && `${hopName(index, relay)} ${obstacle}`;
}

/** `obstacles` has one entry for each hop. */
function requirePolicy(policy: Policy, obstacles: readonly (string | undefined)[]): void {
  const refuse = (demand: string, among: typeof obstacles): never => {
    const reasons = among.filter(Boolean).join('; ');
    throw new PolicyError(`the policy "${policy}" needs a hybrid handshake with ${demand}, but ${reasons}`);
  };
  if (policy === 'every-hop' && obstacles.some(Boolean)) refuse('every hop', obstacles);
  if (policy === 'last-hop' && obstacles.at(-1)) refuse('the last hop', obstacles.slice(-1));
  if (policy === 'some-hop' && obstacles.every(Boolean)) refuse('at least one hop', obstacles);
}

export function planPath(descriptors: readonly Descriptor[], policy: Policy, kem: KemName, pad = false): PlannedHop[] {
  if (!POLICIES.includes(policy)) throw new UsageError(`the policy must be one of ${POLICIES.join(', ')}`);
  if (descriptors.length < 1 || descriptors.length > MAX_HOPS) {
    throw new UsageError(`a path has 1 to ${MAX_HOPS} hops, not ${descriptors.length}`);
  }
  const path = descriptors.map((relay, i) => validate(`the descriptor of hop ${i + 1}`, relay, descriptorSchema));
  const obstacles = path.map((_, index) => hybridObstacle(path, index, kem));
  requirePolicy(policy, obstacles);

  return path.map((relay, index) => {
    const name = hopName(index, relay);
    if ([path[index - 1]?.identity, path[index - 2]?.identity].includes(relay.identity)) {
      throw new UsageError(`${name} repeats a relay: none extends to itself or to the one before it`);
    }
    // A hop that no fragment can reach can only be ntor v3, so there is no choice to hide.
    const padded = pad && !fragmentObstacle(path, index);
    if (padded && !relay.padding) throw new PolicyError(`${name} does not pad its replies`);
    if (policy !== 'classical' && !obstacles[index]) return { relay, kem, padded };
    if (relay.handshakes.includes(HANDSHAKE_LABELS.none)) return { relay, kem: 'none', padded };
    throw new PolicyError(`${name} does not offer ${HANDSHAKE_LABELS.none}`);
  });
}

export function secrecyOf(hops: readonly { readonly kem: HandshakeName }[]): Secrecy {
  return { content: hops.at(-1)?.kem !== 'none', path: hops.slice(0, -1).every(({ kem }) => kem !== 'none') };
}
