/** The costs that the model takes: measured on this machine, or worked out from the user's figures. */
import { hash, randomBytes } from 'node:crypto';
import { BODY_LENGTH } from '../cells/cell.ts';
import { encodeCreate2, encodeCreated2, encodeExtend2 } from '../cells/create.ts';
import { PACKED } from '../cells/packed-layout.ts';
import { Failure } from '../errors.ts';
import type { HandshakeName } from '../handshake/index.ts';
import { type Kem, KEM_NAMES, KEMS } from '../mlkem/index.ts';
import { runHandshake } from '../network/exchange.ts';
import { type StagedExperiment, whole } from './components.ts';
import { Experiment, interleave } from './interleave.ts';
import { type Contender, kemExperiment } from './kem-experiment.ts';
import { type Costs, crossings } from './model/costs.ts';
import { circuitStages, type Role } from './stages.ts';

export const HOPS = 3;
const [ROUNDS, WARM_UP_ROUNDS] = [15, 10];
const RELAY_HEADER = 3;
const ANY_IPV4_RELAY = { address: '127.0.0.1', port: 1, rsaFingerprint: '00'.repeat(20), identity: '00'.repeat(32) };

/** The cells of a request and a reply of any length, as the codec would cut them if it had no limit. */
export function cellsOf(requestBytes: number, replyBytes: number): Costs['cells'] {
  const [create2, created2] = [encodeCreate2({ type: 0, request: Buffer.alloc(0) }), encodeCreated2(Buffer.alloc(0))];
  const onLink = (bytes: number): number => Math.ceil(bytes / BODY_LENGTH);
  const inCircuit = (bytes: number): number => Math.ceil((RELAY_HEADER + bytes) / (BODY_LENGTH - PACKED.digest.end));
  return {
    create2: onLink(create2.length + requestBytes),
    created2: onLink(created2.length + replyBytes),
    extend2: inCircuit(encodeExtend2({ target: ANY_IPV4_RELAY, create2 }).length + requestBytes),
    extended2: inCircuit(created2.length + replyBytes),
  };
}

/** `circuit` has timed whole circuits of HOPS hops. */
export async function costsOf(kem: Kem | null, circuit: StagedExperiment): Promise<Costs> {
  const time = (role: Role, hop?: number): number =>
    circuit.microseconds((stage) => stage.role === role && stage.hop === (hop ?? stage.hop));
  const answerUs = time('relay', 0);
  return {
    cells: (await runHandshake({ kem })).cells,
    clientUs: time('client') / HOPS,
    answerUs,
    passUs: Math.max(0, time('relay') - HOPS * answerUs) / (crossings(HOPS) - 2 * HOPS),
  };
}

/** Of ntor v3 and each parameter set, on the default back end. */
export async function measureCosts(): Promise<Record<HandshakeName, Costs>> {
  const kems = [null, ...KEM_NAMES.map((name) => KEMS[name])];
  const circuits = kems.map((kem) => whole(circuitStages(kem, HOPS)));
  await interleave(circuits, ROUNDS, WARM_UP_ROUNDS);
  const entries = kems.map(async (kem, index) => [kem?.name ?? 'none', await costsOf(kem, circuits[index]!)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Any KEM. Its methods may answer with promises. */
export type AnyKem = Contender<Uint8Array>;

/**
 * The hybrid handshake with `kem` in ML-KEM's place: ntor v3's costs, the KEM's own, and on each side the hashes of
 * its key and ciphertext. Each further cell costs what one does at a relay that passes on ML-KEM-1024.
 */
export async function measureHybridWith(kem: AnyKem, known: Readonly<Record<HandshakeName, Costs>>): Promise<Costs> {
  const { publicKey } = await Promise.resolve(kem.keygen());
  const { cipherText, sharedSecret } = await Promise.resolve(kem.encapsulate(publicKey));
  for (const [field, bytes] of Object.entries({ publicKey, cipherText, sharedSecret })) {
    if (!(bytes instanceof Uint8Array && bytes.length > 0)) throw new Failure(`it gave no bytes as its ${field}`);
  }
  const operations = kemExperiment(kem);
  const fields = [publicKey, cipherText].map(({ length }) => randomBytes(length));
  const hashing = new Experiment<'side'>(async (time, batch) => {
    await time('side', batch, () => fields.map((bytes) => hash('sha3-256', bytes)));
  });
  await interleave([operations, hashing], ROUNDS, WARM_UP_ROUNDS);

  const { request, reply } = (await runHandshake({ kem: null })).bytes;
  const cells = cellsOf(request + publicKey.length, reply + cipherText.length);
  const { none, 'ML-KEM-1024': largest } = known;
  const further = ({ extend2, extended2 }: Costs['cells']): number => extend2 + extended2 - 2;
  const furtherUs = (Math.max(0, largest.passUs - none.passUs) * further(cells)) / further(largest.cells);
  const { keygen, encapsulate, decapsulate } = operations.times();
  const eachSideUs = hashing.times().side.median + 2 * furtherUs;
  return {
    cells,
    clientUs: none.clientUs + keygen.median + decapsulate.median + eachSideUs,
    answerUs: none.answerUs + encapsulate.median + eachSideUs,
    passUs: none.passUs + furtherUs,
  };
}
