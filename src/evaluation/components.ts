/** Experiments that time a circuit whole, and each of its components alone. Neither is derived from the other. */
import { randomBytes } from 'node:crypto';
import { kemExchange } from '../handshake/kem-exchange.ts';
import { crypt, replyKeys, replyTag, requestKeys, requestTag } from '../handshake/schedule.ts';
import { encap, SUITES } from '../handshake/suite.ts';
import { agree, importOnionKey, importPublicKey, x25519KeyPair } from '../handshake/x25519.ts';
import type { Kem } from '../mlkem/index.ts';
import { Experiment } from './interleave.ts';
import { Build, type Role, type Stage } from './stages.ts';

export interface StagedExperiment extends Pick<Experiment<string>, 'run'> {
  /** The sum over the stages that match, of their times in one round or, by default, of their medians. */
  microseconds(match: (stage: Stage) => boolean, round?: number): number;
}

/** Reads the clock around each group of stages. A group counts under its first stage. */
function staged(groups: readonly Stage[][]): StagedExperiment {
  const experiment = new Experiment<`${number}`>(async (time, batch) => {
    const builds = batch.map(() => new Build());
    for (const [index, group] of groups.entries()) {
      const inTurn = async (build: Build): Promise<void> => {
        for (const { part, run } of group) {
          if (part === 'handshake') await run(build);
          else run(build);
        }
      };
      await time(`${index}`, builds, group.length === 1 ? group[0]!.run : inTurn);
    }
  });
  return {
    run: (counted) => experiment.run(counted),
    microseconds: (match, round) =>
      groups.reduce((sum, [first], index) => sum + (match(first!) ? experiment.at(`${index}`, round) : 0), 0),
  };
}

export function stageByStage(stages: readonly Stage[]): StagedExperiment {
  return staged(stages.map((stage) => [stage]));
}

/** Reads the clock only when the work passes between client and relays, or to the next hop. */
export function whole(stages: readonly Stage[]): StagedExperiment {
  const groups: Stage[][] = [];
  for (const stage of stages) {
    const group = groups.at(-1);
    if (group?.[0]!.role === stage.role && group[0].hop === stage.hop) group.push(stage);
    else groups.push([stage]);
  }
  return staged(groups);
}

/** A key pair and two agreements on each side, with the import of the other side's single-use key. */
export function x25519Share(): Experiment<Role> {
  const onion = x25519KeyPair();
  return new Experiment(async (time, batch) => {
    const Y = x25519KeyPair().publicKey;
    const sent = await time('client', batch, () => {
      const { publicKey, privateKey } = x25519KeyPair();
      agree(privateKey, importOnionKey(onion.publicKey));
      agree(privateKey, importPublicKey(Y));
      return publicKey;
    });
    await time('relay', sent, (bytes) => {
      const X = importPublicKey(bytes);
      agree(onion.privateKey, X);
      agree(x25519KeyPair().privateKey, X);
    });
  });
}

/** The KEM as the handshake runs it. That takes in EKH and CTH, which the default back end computes along the way. */
export function kemShare(kem: Kem): Experiment<'start' | 'answer' | 'finish'> {
  const exchange = kemExchange(kem);
  return new Experiment(async (time, batch) => {
    const keys = await time('start', batch, () => exchange.keygen());
    const sent = keys.map(() => Buffer.allocUnsafe(kem.lengths.cipherText));
    await time('answer', keys, ({ publicKey }, i) => {
      exchange.hashKey(publicKey);
      return exchange.encapsulate(publicKey, sent[i]!);
    });
    await time('finish', keys, async (key, i) => {
      await key.decapsulate(sent[i]!);
      key.destroy();
    });
  });
}

/** The rest of one side's key schedule, with the AES of its two messages. It is the same on both sides. */
export function hashingShare(kem: Kem | null): Experiment<'side'> {
  const suite = SUITES[kem?.name ?? 'none'];
  const [key, message, ver] = [randomBytes(32), Uint8Array.of(0), encap(Buffer.from('circuit extend'))];
  const fromKem = randomBytes(kem ? 32 : 0);
  return new Experiment(async (time, batch) => {
    await time('side', batch, () => {
      const opening = { suite, ver, ID: key, B: key, X: key, EKH: fromKem, Bx: key };
      const first = requestKeys(opening);
      const msgMac = requestTag(opening, first, crypt(first, message));
      const closing = { Y: key, CTH: fromKem, Yx: key, SS: fromKem, msgMac };
      const { derived, verify } = replyKeys(opening, closing, 92);
      return replyTag(opening, closing, verify, crypt(derived, message));
    });
  });
}
