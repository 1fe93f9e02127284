/**
 * Hosts in a row, each a network namespace. Host 0 is the client, and link n joins host n - 1 to host n:
 *
 *   host -> wirefilter, which delays each packet -> token bucket -> nftables on the next host, which drops some
 *
 * The bucket stands behind the delay because Linux holds a socket back while its packets wait in a local queue,
 * which no sender can do for a bottleneck further along a real path.
 */
import { join } from 'node:path';
import { pathsOf } from '../../src/evaluation/model/paths.ts';
import type { Scenario } from '../../src/evaluation/model/scenario.ts';
import { TICK_MS } from '../../src/evaluation/model/tcp-sender.ts';
import type { LinkSettings } from '../../src/evaluation/model/wire.ts';
import { run } from '../../tools/run.ts';
import type { Observation } from './plan.ts';

/** A UDP packet to this port starts an outage at the address that it is sent to. */
export const OUTAGE_PORT = 10;
const MTU = 1500;
/** The testbed's own time limit comes first. */
const FOREVER = { timeoutSeconds: 86_400 };
const COUNTERS = ['tcp', 'dropped', 'competing', 'oversized'] as const;

/** The end of a link that is nearer to the client, and the other. */
const SIDES = [1, 2] as const;
type Side = (typeof SIDES)[number];

export class Chain {
  readonly #root: string;
  readonly #index: number;
  readonly #links: readonly LinkSettings[];

  /** `root` holds the unpacked tools. */
  constructor(root: string, index: number, scenario: Scenario) {
    this.#root = root;
    this.#index = index;
    this.#links = pathsOf(scenario)();
  }

  get hosts(): number[] {
    return Array.from({ length: this.#links.length + 1 }, (_, host) => host);
  }

  /** Both ends of each link. */
  get ends(): { readonly address: string; readonly settings: LinkSettings }[] {
    return this.#links.flatMap((settings, i) =>
      SIDES.map((side) => ({ address: this.address(i + 1, side), settings })),
    );
  }

  address(link: number, side: Side): string {
    return `10.${this.#index}.${link}.${side}`;
  }

  async create(): Promise<void> {
    // Competing traffic needs an address to come from.
    await this.#tool(`bin/ip address add ${this.address(0, 1)}/32 dev lo`);
    for (const host of this.hosts) {
      await this.#tool(`bin/ip netns add ${this.#namespace(host)}`);
      await this.#tool(`sbin/nft ${this.#rules()}`, host);
    }
    for (const link of this.hosts.slice(1)) await this.#connect(link);
  }

  /** Runs a program on one host. */
  run(host: number, command: readonly string[]): Promise<string> {
    return run('nsenter', [`--net=/run/netns/${this.#namespace(host)}`, ...command], FOREVER);
  }

  async packets(): Promise<Observation['packets']> {
    const listings = await Promise.all(this.hosts.map((host) => this.#tool('sbin/nft list counters', host)));
    const total = (name: string): number =>
      listings.reduce((sum, text) => sum + Number(new RegExp(`n_${name} {\\s*packets (\\d+)`).exec(text)![1]), 0);
    return Object.fromEntries(COUNTERS.map((name) => [name, total(name)])) as Observation['packets'];
  }

  #namespace(host: number): string {
    return `chain${this.#index}host${host}`;
  }

  /** On ingress, so that the sender's kernel learns of a loss only as it would on a real path. */
  #rules(): string {
    const losses = this.ends.map(({ address, settings: { loss, lossBurstMs } }) => {
      const lost = lossBurstMs > 0 ? 'ip daddr @outages' : `numgen random mod 1000000 lt ${Math.round(loss * 1e6)}`;
      return `ip daddr ${address} ${lost} counter name n_dropped drop ;`;
    });
    // An element expires at a tick of the kernel's clock, which on average is half a tick early.
    const outages = this.ends
      .filter(({ settings }) => settings.lossBurstMs > 0)
      .map(
        ({ address, settings }) =>
          `ip daddr ${address} udp dport ${OUTAGE_PORT} update @outages { ip daddr timeout ${settings.lossBurstMs + TICK_MS / 2}ms } drop ;`,
      );
    return `table ip testbed {
      set outages { type ipv4_addr ; flags dynamic,timeout ; size 65535 ; } ;
      ${COUNTERS.map((name) => `counter n_${name} { } ;`).join(' ')}
      chain arrivals {
        type filter hook prerouting priority 0 ;
        meta length > ${MTU} counter name n_oversized ;
        ${outages.join(' ')}
        ip protocol udp counter name n_competing drop ;
        counter name n_tcp ;
        ${losses.join(' ')}
      } ;
    }`;
  }

  async #connect(link: number): Promise<void> {
    const { rttMs, bandwidthMbps, burstBytes, congestionControl } = this.#links[link - 1]!;
    const device = (kind: string, side: Side): string => `${kind}${this.#index}l${link}s${side}`;
    const hardware = (side: Side): string => `02:00:00:00:0${link}:0${side}`;
    const hub = `/run/${device('hub', 1)}`;
    // wirefilter can open only one tap itself, so the other stands behind a hub.
    await this.#tool(`bin/vde_switch --daemon --hub --tap ${device('tap', 1)} --sock ${hub}`);
    await this.#tool(`bin/wirefilter --daemon -v ${hub}:tap://${device('tap', 2)} -d ${rttMs / 2}`);
    for (const side of SIDES) {
      const [host, other] = [link + side - 2, (3 - side) as Side];
      const [tap, bridge, port, card] = ['tap', 'br', 'port', 'eth'].map((kind) => device(kind, side));
      const [own, peer] = [this.address(link, side), this.address(link, other)];
      const outside = [
        `bin/ip link add ${bridge} up type bridge`,
        `bin/ip link add ${port} type veth peer name ${card} netns ${this.#namespace(host)}`,
        `bin/ip link set ${tap} master ${bridge} up`,
        `bin/ip link set ${port} master ${bridge} up`,
        `sbin/tc qdisc add dev ${port} root tbf rate ${bandwidthMbps}mbit burst ${burstBytes} limit 1mb`,
        // The way in for competing traffic.
        `bin/ip route add ${own} dev ${port}`,
        `bin/ip neighbour add ${own} lladdr ${hardware(side)} dev ${port}`,
      ];
      const inside = [
        `bin/ip link set ${card} address ${hardware(side)} mtu ${MTU} gso_max_segs 1 up`,
        `sbin/ethtool --offload ${card} tx off tso off gso off gro off`,
        `bin/ip address add ${own}/32 dev ${card}`,
        `bin/ip route add ${peer} dev ${card} congctl ${congestionControl}`,
        `bin/ip neighbour add ${peer} lladdr ${hardware(other)} dev ${card}`,
      ];
      for (const line of outside) await this.#tool(line);
      for (const line of inside) await this.#tool(line, host);
    }
  }

  /** Debian 13's programs run anywhere through their own loader. No word of `line` comes from a user. */
  #tool(line: string, host?: number): Promise<string> {
    const [program, ...args] = line.split(/\s+/);
    const usr = join(this.#root, 'usr');
    const libraries = join(usr, 'lib', `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-linux-gnu`);
    const loaded = ['--library-path', `${libraries}:${libraries}/vdeplug`, join(usr, program!), ...args];
    const loader = join(usr, 'bin/ld.so');
    return host === undefined ? run(loader, loaded, FOREVER) : this.run(host, [loader, ...loaded]);
  }
}
