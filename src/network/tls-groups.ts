/** The key exchange of a link's TLS. */
import { createSecureContext, type TLSSocket } from 'node:tls';

export const HYBRID_TLS_GROUP = 'X25519MLKEM768';
/** C tor has one or both of these. */
const CLASSICAL = 'X25519:P-256';
/** In OpenSSL 3.5's notation, `*` sends a key share at once, and what stands before `/` is preferred at any cost. */
const HYBRID_FIRST = `*${HYBRID_TLS_GROUP}/*${CLASSICAL}`;

function isSupported(ecdhCurve: string): boolean {
  try {
    createSecureContext({ ecdhCurve });
    return true;
  } catch {
    return false;
  }
}

/** For the `ecdhCurve` of both ends. */
export const TLS_GROUPS: string = isSupported(HYBRID_FIRST) ? HYBRID_FIRST : CLASSICAL;

/** Node tells this only to the end that connected. */
export function tlsGroupOf(socket: TLSSocket): string | undefined {
  const { name } = (socket.getEphemeralKeyInfo() ?? {}) as { name?: string };
  if (name) return name === 'prime256v1' ? 'P-256' : name;
  // Node 24 has no name for the hybrid. TLS 1.3 always has a group, and the others on offer have names.
  return TLS_GROUPS === HYBRID_FIRST && socket.getProtocol() === 'TLSv1.3' ? HYBRID_TLS_GROUP : undefined;
}
