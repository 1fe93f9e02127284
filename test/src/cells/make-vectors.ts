/** Generates docs/cell-vectors.json. To rewrite it: npx vitest run test/src/cells --update */
import { BODY_LENGTH, Command, encodeCells } from '../../../src/cells/cell.ts';
import { encodeCreate2, encodeCreated2, encodeExtend2 } from '../../../src/cells/create.ts';
import { fragment } from '../../../src/cells/fragments.ts';
import { hopLayers } from '../../../src/cells/onion.ts';
import { PACKED } from '../../../src/cells/packed-layout.ts';
import { RelayCommand } from '../../../src/cells/relay-message.ts';
import { HANDSHAKE_TYPES, x25519KeyPair } from '../../../src/handshake/index.ts';
import { crypt, requestKeys, requestTag } from '../../../src/handshake/schedule.ts';
import { encap, SUITES } from '../../../src/handshake/suite.ts';
import { agree, importPublicKey } from '../../../src/handshake/x25519.ts';
import { KEMS } from '../../../src/mlkem/index.ts';
import { extensionList } from '../../../src/network/padding.ts';
import { exchange, inputsFrom, toHex } from '../handshake/make-vectors.ts';

const KEM = 'ML-KEM-768';
const CIRCUIT = 0x8000_0001;
const hex = (bytes) => Buffer.from(bytes).toString('hex');
const fromHex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const onWire = (cells) => cells.map((cell) => hex(encodeCells([cell])));
const cell = (command, body) => ({ circuitId: CIRCUIT, command, body });
const flipped = (bytes, index) => Buffer.from(bytes).map((byte, i) => (i === index ? byte ^ 1 : byte));

/** One message, sealed and encrypted, with zeros for the random padding. */
function relayCells(layer, command, data) {
  const cells = PACKED.pack([{ command, streamId: 0, data }]);
  cells.at(-1).body.fill(0, 16 + ((3 + data.length) % 493 || 493));
  return cells.map(({ body, commands }) => {
    layer.seal(body);
    return cell(commands.includes(RelayCommand.EXTEND2) ? Command.RELAY_EARLY : Command.RELAY, layer.crypt(body));
  });
}

async function extension(kem, address, extensions) {
  const [CM, SM] = ['request', 'reply'].map((part) => extensionList(extensions, kem, part));
  const inputs = { ...inputsFrom(kem), CM, SM };
  const { request, reply } = await exchange(KEMS[kem] ?? null, inputs);
  const target = {
    address,
    port: 9001,
    rsaFingerprint: hex(inputs.b.subarray(0, 20).toReversed()),
    identity: hex(inputs.ID),
  };
  const [create2, created2] = [encodeCreate2({ type: HANDSHAKE_TYPES[kem], request }), encodeCreated2(reply)];
  const { keys } = await exchange(null, inputsFrom('none'));
  const previousKeys = hex(keys);
  const { forward, backward } = hopLayers(PACKED, keys);
  return {
    kem,
    htype: HANDSHAKE_TYPES[kem],
    padded: extensions.includes(241),
    inputs: toHex(inputs),
    target,
    previousKeys,
    circuitId: CIRCUIT,
    extend2: onWire(relayCells(forward, RelayCommand.EXTEND2, encodeExtend2({ target, create2 }))),
    create2: onWire(fragment(CIRCUIT, Command.CREATE2, create2)),
    created2: onWire(fragment(CIRCUIT, Command.CREATED2, created2)),
    extended2: onWire(relayCells(backward, RelayCommand.EXTENDED2, created2)),
  };
}

/** A request whose msg_mac is right, whatever its fields are. */
function signedRequest({ ID, b, x, dz, CM }, changes) {
  const [B, client] = [x25519KeyPair(b).publicKey, x25519KeyPair(x)];
  const honest = { ID, B, X: client.publicKey, Bx: agree(client.privateKey, importPublicKey(B)), CM };
  const fields = { ...honest, EK: KEMS[KEM].keygen(dz).publicKey, ...changes };
  const opening = {
    ...fields,
    suite: SUITES[KEM],
    ver: encap(Buffer.from('circuit extend')),
    EKH: SUITES[KEM].kemKey(fields.EK),
  };
  const keys = requestKeys(opening);
  const encCM = crypt(keys, fields.CM);
  return Buffer.concat([fields.ID, fields.B, fields.X, fields.EK, encCM, requestTag(opening, keys, encCM)]);
}

const cases = (field, show, byFault) =>
  Object.entries(byFault).map(([fault, value]) => ({ fault: fault === 'none' ? null : fault, [field]: show(value) }));

async function refusals() {
  const inputs = inputsFrom(KEM);
  const { request, reply } = await exchange(KEMS[KEM], inputs);
  // Its first coefficient is 3329.
  const EK = Buffer.from(KEMS[KEM].keygen(inputs.dz).publicKey);
  EK.writeUInt16LE((EK.readUInt16LE(0) & 0xf000) | 3329);
  const zeros = Buffer.alloc(32);
  const [first, second, third] = fragment(CIRCUIT, Command.CREATE2, encodeCreate2({ type: 0xff03, request }));
  const content = (text) => Buffer.concat([fromHex(text)], BODY_LENGTH - 16);
  const [ipv4, rsa, create2] = ['00 06 7f000001 2329', `02 14 ${'11'.repeat(20)}`, '0003 0001 00'];
  return {
    kem: KEM,
    inputs: toHex(inputs),
    requests: cases('request', hex, {
      none: request,
      'too short': request.subarray(0, 1311),
      'another ID': signedRequest(inputs, { ID: flipped(inputs.ID, 0) }),
      'X25519 gives zeros': signedRequest(inputs, { X: zeros, Bx: zeros }),
      'wrong msg_mac': flipped(request, 96),
      'CM is cut short': signedRequest(inputs, { CM: fromHex('01 f0 01') }),
      'a coefficient of EK is too large': signedRequest(inputs, { EK }),
    }),
    replies: cases('reply', hex, {
      none: reply,
      'too short': reply.subarray(0, 1151),
      'wrong AUTH': flipped(reply, 32),
    }),
    links: cases('cells', onWire, {
      none: [first, second, third],
      'too long': [cell(Command.CREATE2, fromHex('ff03 07fd'))],
      'a continuation of nothing': [second],
      'another cell between fragments': [first, cell(Command.RELAY, zeros)],
    }),
    contents: cases('content', hex, {
      none: content('02 0002 0001 6869 f0 0000 0001'),
      'no message': content(''),
      'unknown command': content('63 0000'),
      'stream id 0': content('02 0001 0000 61'),
      'too long': content('0e 0801'),
      'a divided DATA': content('0a 0000 02 01e8 0001'),
      'a divided header': content(`0a 01e8 ${'00'.repeat(488)} 0e 00`),
    }),
    extend2: cases('body', (text) => hex(fromHex(text)), {
      none: `03 ${ipv4} 63 01 00 ${rsa} ${create2}`,
      'no address': `01 ${rsa} ${create2}`,
      'no RSA fingerprint': `01 ${ipv4} ${create2}`,
      'a repeated identity': `03 ${ipv4} ${rsa} ${rsa} ${create2}`,
      'a specifier of the wrong length': `02 00 05 7f000001 23 ${rsa} ${create2}`,
      'HLEN is not what remains': `02 ${ipv4} ${rsa} 0003 0002 00`,
    }),
  };
}

export async function makeCellVectors() {
  return {
    version: 1,
    description: 'Generated by kemforge. Section 10 of handshake-spec.md explains the fields.',
    extensions: await Promise.all([
      ...Object.keys(HANDSHAKE_TYPES).map((kem) => extension(kem, '192.0.2.1', [240])),
      extension(KEM, '2001:db8::1', [240, 241]),
    ]),
    refusals: await refusals(),
  };
}
