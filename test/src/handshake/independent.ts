/** The formulas of docs/handshake-spec.md, typed in again on other libraries. It shares no code with src/. */
import { createCipheriv } from 'node:crypto';
import { x25519 } from '@noble/curves/ed25519.js';
import { sha3_256, shake256 } from '@noble/hashes/sha3.js';
import { ml_kem512, ml_kem768, ml_kem1024 } from '@noble/post-quantum/ml-kem.js';

const cat = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const ENCAP = (s) => cat(Buffer.from(s.length.toString(16).padStart(16, '0'), 'hex'), s);
const ENC = (key, m) => createCipheriv('aes-256-ctr', key, Buffer.alloc(16)).update(m);

export function independentHandshake(name, { ID, b, x, y, dz, m, CM, SM }) {
  const kem = { 'ML-KEM-512': ml_kem512, 'ML-KEM-768': ml_kem768, 'ML-KEM-1024': ml_kem1024 }[name];
  const PROTOID = `ntor3-${kem ? `mlkem${name.slice(7)}-` : ''}curve25519-sha3_256-1`;
  const VER = 'circuit extend';
  const H = (label, ...s) => sha3_256(cat(ENCAP(`${PROTOID}:${label}`), ...s));
  const KDF = (label, dkLen, ...s) => shake256(cat(ENCAP(`${PROTOID}:${label}`), ...s), { dkLen });

  const [B, X, Y] = [b, x, y].map((secret) => x25519.getPublicKey(secret));
  const [Bx, Yx] = [B, Y].map((point) => x25519.getSharedSecret(x, point));
  const EK = kem?.keygen(dz).publicKey ?? cat();
  const { cipherText: CT, sharedSecret: SS } = kem?.encapsulate(EK, m) ?? { cipherText: cat(), sharedSecret: cat() };
  const [EKH, CTH] = kem ? [H('kem_key', EK), H('kem_ciphertext', CT)] : [cat(), cat()];

  const phase1 = KDF('kdf_phase1', 64, Bx, ID, X, B, PROTOID, ENCAP(VER));
  const encCM = ENC(phase1.subarray(0, 32), CM);
  const msg_mac = H('msg_mac', ENCAP(phase1.subarray(32)), ID, B, X, EKH, encCM);

  const secret = cat(SS, Yx, Bx, ID, B, X, Y, EKH, CTH, PROTOID, ENCAP(VER));
  const final = KDF('kdf_final', 32 + 92, H('key_seed', secret));
  const encSM = ENC(final.subarray(0, 32), SM);
  const AUTH = H('auth_final', H('verify', secret), ID, B, Y, X, EKH, CTH, msg_mac, ENCAP(encSM), PROTOID, 'Server');

  const [request, reply] = [cat(ID, B, X, EK, encCM, msg_mac), cat(Y, CT, AUTH, encSM)];
  return { Bx, Yx, SS, request, reply, keys: final.subarray(32) };
}
