import { describe, expect, it } from 'vitest';
import { decodeExtend2 } from '../../../src/cells/create.ts';
import { answerHandshake, startHandshake, x25519KeyPair } from '../../../src/handshake/index.ts';
import { KEMS } from '../../../src/mlkem/index.ts';
import { Defragmenter, PACKED } from '../../../src/network/index.ts';
import { independentHandshake, replyFault, requestFault } from '../handshake/independent.ts';
import { contentFault, extend2Fault, independentCells, linkFault } from './independent.ts';
import { makeCellVectors } from './make-vectors.ts';

const vectors = await makeCellVectors();
const bytes = (text) => Buffer.from(text, 'hex');
const decoded = (fields) => Object.fromEntries(Object.entries(fields).map(([name, text]) => [name, bytes(text)]));

it('keeps the vector file up to date', async () => {
  await expect(`${JSON.stringify(vectors, null, 2)}\n`).toMatchFileSnapshot('../../../docs/cell-vectors.json');
});

it.each(vectors.extensions)('the second implementation makes the same cells for $kem (padded: $padded)', (vector) => {
  const handshake = independentHandshake(vector.kem, decoded(vector.inputs));
  const cells = Object.entries(independentCells(vector, bytes(vector.previousKeys), handshake));
  for (const [message, list] of cells) expect(list.map((cell) => cell.toString('hex'))).toEqual(vector[message]);
  expect([handshake.request.length, handshake.reply.length].join() === '1701,1637').toBe(vector.padded);
});

const { refusals } = vectors;
const [kem, inputs] = [KEMS[refusals.kem], decoded(refusals.inputs)];
const relay = { identity: inputs.ID, onionKey: x25519KeyPair(inputs.b) };

async function finish({ reply }) {
  const options = { kem, message: inputs.CM, fixedSecrets: { x25519: inputs.x, kem: inputs.dz } };
  await (await startHandshake({ ...relay, onionKey: relay.onionKey.publicKey }, options)).finish(bytes(reply));
}

function defragment({ cells }) {
  const receiver = new Defragmenter();
  for (const cell of cells.map(bytes)) receiver.push({ circuitId: 1, command: cell[4], body: cell.subarray(5) });
}

describe.each([
  [
    'requests',
    ({ request }) => answerHandshake(relay, bytes(request), { kem }),
    ({ request }) => requestFault(refusals.kem, inputs, bytes(request)),
  ],
  ['replies', finish, ({ reply }) => replyFault(refusals.kem, inputs, bytes(reply))],
  ['links', defragment, ({ cells }) => linkFault(cells.map(bytes))],
  [
    'contents',
    ({ content }) => PACKED.unpacker().push(Buffer.concat([Buffer.alloc(16), bytes(content)]), true),
    ({ content }) => contentFault(bytes(content)),
  ],
  ['extend2', ({ body }) => decodeExtend2(bytes(body)), ({ body }) => extend2Fault(bytes(body))],
])('%s', (group, ours, second) => {
  it.each(refusals[group])('both implementations find the fault $fault', async (vector) => {
    expect(second(vector)).toBe(vector.fault);
    const outcome = await Promise.resolve(vector)
      .then(ours)
      .then(
        () => 'accepted',
        ({ name }) => name,
      );
    expect(outcome).toMatch(vector.fault ? /^(Handshake|Protocol)Error$/ : /^accepted$/);
  });
});
