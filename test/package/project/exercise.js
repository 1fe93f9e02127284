/** Uses every part of the package, and returns what came of it as JSON. */
export function exercise({ ml_kem512, ml_kem768, ml_kem1024, fromPkcs8, fromSpki, toPem, toPkcs8, toSpki }) {
  const results = [ml_kem512, ml_kem768, ml_kem1024].map((kem) => {
    const seeded = fromPkcs8(toPem(toPkcs8(kem, { seed: new Uint8Array(64).fill(7) }))).secretKey;
    const { publicKey, secretKey, prepared } = kem.keygenPrepared();
    const sent = kem.encapsulate(fromSpki(toSpki(kem, publicKey)).publicKey);
    const received = [kem, prepared].map((key) => key.decapsulate(sent.cipherText, secretKey));
    return { name: kem.name, seeded, secretKey, ...sent, received };
  });
  return JSON.stringify(results, (_, value) => (value instanceof Uint8Array ? [...value] : value));
}
