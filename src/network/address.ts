/** Addresses as people write them, and the rules that say where a relay may connect. */
import { isIP, isIPv6 } from 'node:net';
import ipaddr from 'ipaddr.js';
import { UsageError } from '../errors.ts';

export const LOOPBACK: readonly string[] = ['127.0.0.0/8', '::1'];

export function formatPlace(host: string, port: number): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Reads HOST:PORT or [HOST]:PORT. */
export function parsePlace(text: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[([\w:./]+)\]|([\w./-]{1,255})):(\d{1,5})$/.exec(text) ?? [];
  return Number(port) <= 0xffff ? { host: (bracketed ?? plain)!, port: Number(port) } : undefined;
}

export type AddressPolicy = (address: string, port: number) => boolean;

function parseRule(rule: string): AddressPolicy {
  const { host, port: only } = parsePlace(rule) ?? { host: rule };
  const family = isIP(host.split('/')[0]!);
  const range = host.includes('/') ? host : `${host}/${family === 4 ? 32 : 128}`;
  if (!family || !ipaddr.isValidCIDR(range)) {
    throw new UsageError(`"${rule}" is no address rule: write it like 10.0.0.1, 10.0.0.0/8:443 or [::1]:80`);
  }
  const subnet = ipaddr.parseCIDR(range);
  return (address, port) => {
    // An IPv4 address in IPv6 clothing answers to the IPv4 rules.
    const parsed = ipaddr.process(address);
    return port > 0 && port === (only ?? port) && parsed.kind() === subnet[0].kind() && parsed.match(subnet);
  };
}

/** Allows what any of the rules, each ADDRESS[/BITS][:PORT], allows. */
export function addressPolicy(rules: readonly string[]): AddressPolicy {
  const parsed = rules.map(parseRule);
  return (address, port) => ipaddr.isValid(address) && parsed.some((allows) => allows(address, port));
}
