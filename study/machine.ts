import { cpus, loadavg, release, type } from 'node:os';

export function describeMachine(): string {
  const { node, openssl } = process.versions;
  const processor = `${cpus().length} cores of ${cpus()[0]?.model ?? 'an unknown processor'} (${process.arch})`;
  return `${processor}, ${type()} ${release()}, Node ${node} with OpenSSL ${openssl}, load average ${loadavg()[0]!.toFixed(1)}`;
}
