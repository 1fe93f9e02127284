/** The formulas of docs/handshake-spec.md, typed in again on other libraries. It shares no code with src/. */
import { createCipheriv } from 'node:crypto';
import { x25519 } from '@noble/curves/ed25519.js';
import { sha3_256, shake256 } from '@noble/hashes/sha3.js';
import { ml_kem512, ml_kem768, ml_kem1024 } from '@noble/post-quantum/ml-kem.js';

export const cat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const ENCAP = (s) => cat(Buffer.from(s.length.toString(16).padStart(16, '0'), 'hex'), s);
const ENC = (key, m) => createCipheriv('aes-256-ctr', key, Buffer.alloc(16)).update(m);

const VER = 'circuit extend';

function suite(name) {
  const kem = { 'ML-KEM-512': ml_kem512, 'ML-KEM-768': ml_kem768, 'ML-KEM-1024': ml_kem1024 }[name];
  const PROTOID = `ntor3-${kem ? `mlkem${name.slice(7)}-` : ''}curve25519-sha3_256-1`;
  const H = (label, ...s) => sha3_256(cat(ENCAP(`${PROTOID}:${label}`), ...s));
  const KDF = (label, dkLen, ...s) => shake256(cat(ENCAP(`${PROTOID}:${label}`), ...s), { dkLen });

  const open = ({ ID, B, X, Bx, EK }) => {
    const EKH = kem ? H('kem_key', EK) : cat();
    const phase1 = KDF('kdf_phase1', 64, Bx, ID, X, B, PROTOID, ENCAP(VER));
    const mac = (encCM) => H('msg_mac', ENCAP(phase1.subarray(32)), ID, B, X, EKH, encCM);
    return { ID, B, X, Bx, EK, EKH, ENC_K1: phase1.subarray(0, 32), mac };
  };
  const start = ({ ID, b, x, dz, CM }) => {
    const [B, X] = [b, x].map((secret) => x25519.getPublicKey(secret));
    const { publicKey: EK, secretKey: DK } = kem?.keygen(dz) ?? { publicKey: cat() };
    const opened = open({ ID, B, X, Bx: x25519.getSharedSecret(x, B), EK });
    const encCM = ENC(opened.ENC_K1, CM);
    return { ...opened, DK, encCM, msg_mac: opened.mac(encCM) };
  };
  const close = ({ ID, B, X, Bx, EKH, msg_mac }, { Y, Yx, CT, SS }) => {
    const CTH = kem ? H('kem_ciphertext', CT) : cat();
    const secret = cat(SS, Yx, Bx, ID, B, X, Y, EKH, CTH, PROTOID, ENCAP(VER));
    const final = KDF('kdf_final', 32 + 92, H('key_seed', secret));
    const auth = (encSM) =>
      H('auth_final', H('verify', secret), ID, B, Y, X, EKH, CTH, msg_mac, ENCAP(encSM), PROTOID, 'Server');
    return { ENC_KEY: final.subarray(0, 32), keys: final.subarray(32), auth };
  };
  return { kem, open, start, close };
}

export function independentHandshake(name, inputs) {
  const { kem, start, close } = suite(name);
  const sent = start(inputs);
  const { ID, B, X, Bx, EK, encCM, msg_mac } = sent;
  const Y = x25519.getPublicKey(inputs.y);
  const Yx = x25519.getSharedSecret(inputs.x, Y);
  const { cipherText: CT, sharedSecret: SS } = kem?.encapsulate(EK, inputs.m) ?? {
    cipherText: cat(),
    sharedSecret: cat(),
  };
  const { ENC_KEY, keys, auth } = close(sent, { Y, Yx, CT, SS });
  const encSM = ENC(ENC_KEY, inputs.SM);
  return { Bx, Yx, SS, request: cat(ID, B, X, EK, encCM, msg_mac), reply: cat(Y, CT, auth(encSM), encSM), keys };
}

/** noble refuses a point that gives zeros. */
function agreement(secret, point) {
  try {
    return x25519.getSharedSecret(secret, point);
  } catch {
    return undefined;
  }
}

/** The relay's checks of a hybrid request. */
export function requestFault(name, own, request) {
  const { kem, open } = suite(name);
  const end = 96 + kem.lengths.publicKey;
  if (request.length < end + 32) return 'too short';
  const [ID, B, X] = [0, 32, 64].map((start) => request.subarray(start, start + 32));
  if (!ID.equals(own.ID) || !B.equals(x25519.getPublicKey(own.b))) return 'another ID';
  const [Bx, EK, encCM] = [agreement(own.b, X), request.subarray(96, end), request.subarray(end, -32)];
  if (!Bx) return 'X25519 gives zeros';
  const { ENC_K1, mac } = open({ ID, B, X, Bx, EK });
  if (!request.subarray(-32).equals(mac(encCM))) return 'wrong msg_mac';

  const CM = ENC(ENC_K1, encCM);
  let at = 1;
  for (let i = 0; i < CM[0]; i++) at += 2 + CM[at + 1];
  if (!(at <= CM.length)) return 'CM is cut short';
  for (let i = 0; i < EK.length - 32; i += 3) {
    const pair = EK.readUIntLE(i, 3);
    if (Math.max(pair & 0xfff, pair >> 12) >= 3329) return 'a coefficient of EK is too large';
  }
  return null;
}

/** The client's check of a hybrid reply. */
export function replyFault(name, inputs, reply) {
  const { kem, start, close } = suite(name);
  const end = 32 + kem.lengths.cipherText;
  if (reply.length < end + 32) return 'too short';
  const [sent, Y, CT] = [start(inputs), reply.subarray(0, 32), reply.subarray(32, end)];
  const { auth } = close(sent, { Y, Yx: x25519.getSharedSecret(inputs.x, Y), CT, SS: kem.decapsulate(CT, sent.DK) });
  return reply.subarray(end, end + 32).equals(auth(reply.subarray(end + 32))) ? null : 'wrong AUTH';
}
