/** What one whole handshake costs, both sides together, beside its bare X25519 operations: npm run bench:handshake */
import { diffieHellman, generateKeyPairSync, randomBytes } from 'node:crypto';
import { markdownTable } from '../hw-gen/docs/markdown.ts';
import { marginOf, spread } from '../src/evaluation/statistics.ts';
import { answerHandshake, startHandshake, x25519KeyPair } from '../src/handshake/index.ts';
import { type Kem, KEMS } from '../src/mlkem/index.ts';
import { describeMachine } from '../study/machine.ts';
import { withMargin } from '../study/text.ts';
import { benchCommand, showFigures } from './publish.ts';

const [ROUNDS, PER_ROUND] = [31, 200];
const BAR = 1.5;
const PAGE = 'docs/network.md';
const { publish } = benchCommand('handshake', PAGE).parse().opts<{ publish?: boolean }>();

const relay = { identity: randomBytes(32), onionKey: x25519KeyPair() };
const published = { identity: relay.identity, onionKey: relay.onionKey.publicKey };
const onion = generateKeyPairSync('x25519');

/** Two key pairs and four agreements, on key objects that need no import or export. */
async function bare(): Promise<void> {
  const [x, y] = [generateKeyPairSync('x25519'), generateKeyPairSync('x25519')];
  for (const other of [onion, y]) {
    diffieHellman({ privateKey: x.privateKey, publicKey: other.publicKey });
    diffieHellman({ privateKey: other.privateKey, publicKey: x.publicKey });
  }
}

const handshake = (kem: Kem | null) => async (): Promise<void> => {
  const client = await startHandshake(published, { kem });
  await client.finish((await answerHandshake(relay, client.request, { kem })).reply);
};

const cases = [
  { name: 'bare X25519', work: bare },
  { name: 'ntor v3', work: handshake(null) },
  ...Object.values(KEMS).map((kem) => ({ name: `ntor v3 + ${kem.name}`, work: handshake(kem) })),
].map((entry) => ({ ...entry, samples: [] as number[] }));

// Interleaved rounds share whatever noise the machine makes. CPU time includes the collector's threads.
for (let round = 0; round < ROUNDS; round++) {
  for (const { work, samples } of cases) {
    const start = process.cpuUsage();
    for (let i = 0; i < PER_ROUND; i++) await work();
    const { user, system } = process.cpuUsage(start);
    samples.push((user + system) / PER_ROUND);
  }
}

const ratioOf = (samples: readonly number[]): number[] =>
  samples.map((time, round) => time / cases[0]!.samples[round]!);
const medians = cases.map(({ samples }) => spread(samples).median);
const ratios = medians.map((median) => median / medians[0]!);
const rows = cases.map(({ name, samples }, i) => [
  name,
  withMargin(medians[i]!, marginOf(samples)),
  i === 0 ? '1' : `${ratios[i]!.toFixed(2)} ± ${marginOf(ratioOf(samples)).toFixed(2)}`,
  i === 1 ? `≤ ${BAR}: ${ratios[1]! <= BAR ? 'met' : 'MISSED'}` : '',
]);
const method = `Medians of ${ROUNDS} interleaved rounds, ± half of a 95% interval, on ${describeMachine()}.`;
await showFigures(publish, PAGE, {
  handshake: `${markdownTable(['Handshake', 'CPU µs', '× bare', 'Bar'], rows)}\n\n${method}`,
});
process.exitCode = ratios[1]! <= BAR ? 0 : 1;
