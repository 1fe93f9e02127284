/** ML-KEM's byte strings, and where they lie in the store. */
import type { ParameterSet } from '../../../src/mlkem/params.ts';
import { times } from '../../../src/times.ts';
import { HdlError } from '../../hdl/signal.ts';
import { type Bank, type Request, allocate } from '../../machine/allocator.ts';
import { AREA_BLOCKS, type Area } from '../units/store.ts';

/** In blocks. A polynomial in d bits takes d of them, and a seed one. */
export interface Region {
  readonly name: string;
  readonly area: Area;
  readonly bank: Bank;
  readonly start: number;
  readonly blocks: number;
  readonly hasTwin: boolean;
}

export interface Strings extends Record<'rho' | 'h' | 'z' | 'd' | 'sigma' | 'm' | 'K' | 'r' | 'v', Region> {
  readonly s: readonly Region[];
  readonly t: readonly Region[];
  readonly u: readonly Region[];
  readonly ek: readonly Region[];
  readonly dk: readonly Region[];
  readonly c: readonly Region[];
  /** The parts of the key area that only a larger set fills. */
  readonly unusedKey: readonly Region[];
}

export interface StoreMap {
  readonly stringsOf: (set: ParameterSet) => Strings;
  /** All that any set uses of an area, in each bank. */
  readonly extentOf: (area: Area) => Region[];
}

export function twin(region: Region): Region {
  if (!region.hasTwin) throw new HdlError(`${region.name} has no twin`);
  return { ...region, name: `twin of ${region.name}`, bank: 1, hasTwin: false };
}

/** Joins neighbours into regions of at most `limit` blocks. */
export function joined(regions: readonly Region[], limit = AREA_BLOCKS): Region[] {
  const result: Region[] = [];
  for (const region of regions) {
    const last = result.at(-1);
    const follows =
      last?.area === region.area && last.bank === region.bank && last.start + last.blocks === region.start;
    if (!follows || last.blocks + region.blocks > limit) result.push(region);
    else {
      const [name, blocks] = [`${last.name} ‖ ${region.name}`, last.blocks + region.blocks];
      result[result.length - 1] = { ...last, name, blocks, hasTwin: last.hasTwin && region.hasTwin };
    }
  }
  return result;
}

function regionsOf<Name extends string>(area: Area, requests: Record<Name, Request>): Record<Name, Region> {
  const extents = allocate(requests, AREA_BLOCKS);
  const entries = (Object.keys(requests) as Name[]).map((name) => {
    const { bank, start, size } = extents[name];
    return [name, { name, area, bank, start, blocks: size, hasTwin: requests[name].bank === 'both' }];
  });
  return Object.fromEntries(entries) as Record<Name, Region>;
}

/** One map serves all of a core's sets. Only ŝ is never hashed, so a reader that feeds the sponge needs one bank. */
export function mapStore(sets: readonly ParameterSet[]): StoreMap {
  const most = (size: (set: ParameterSet) => number): number => Math.max(...sets.map(size));
  const [seed, twinnedSeed] = [
    { size: 1, bank: 0 },
    { size: 1, bank: 'both' },
  ] as const;
  const vector = most(({ k }) => 12 * k);
  const areas = {
    work: regionsOf('work', {
      c: { size: most(({ k, du, dv }) => k * du + dv), bank: 'both' },
      K: twinnedSeed,
      r: twinnedSeed,
      m: seed,
    }),
    key: regionsOf('key', {
      t: { size: vector, bank: 0 },
      ρ: seed,
      h: twinnedSeed,
      z: seed,
      s: { size: vector, bank: 1 },
    }),
  };
  const { work, key } = areas;
  const slice = (region: Region, name: string, offset: number, blocks: number): Region => ({
    ...region,
    name,
    start: region.start + offset,
    blocks,
  });

  const stringsOf = ({ k, du, dv }: ParameterSet): Strings => {
    // A shorter t̂ ends where the longest does, so that ρ follows it.
    const unused = vector - 12 * k;
    const [s, t] = [key.s, key.t].map((all) => times(k, (i) => slice(all, `${all.name}[${i}]`, unused + 12 * i, 12)));
    const u = times(k, (i) => slice(work.c, `u[${i}]`, du * i, du));
    const v = slice(work.c, 'v', du * k, dv);
    const [ek, h] = [[...t!, key.ρ], { ...key.h, name: 'H(ek)' }];
    return {
      ...work,
      s: s!,
      t: t!,
      rho: key.ρ,
      h,
      z: key.z,
      d: { ...work.m, name: 'd' },
      // G gives σ just after ρ, and it is used up before H(ek) is known.
      sigma: { ...key.h, name: 'σ' },
      u,
      v,
      ek,
      dk: [...s!, ...ek, h, key.z],
      c: [...u, v],
      unusedKey: unused > 0 ? [key.t, key.s].map((all) => slice(all, `the rest of ${all.name}`, 0, unused)) : [],
    };
  };
  const extentOf = (area: Area): Region[] =>
    ([0, 1] as const).map((bank) => {
      const inBank = Object.values<Region>(areas[area]).filter((region) => region.bank === bank || region.hasTwin);
      const blocks = Math.max(...inBank.map((region) => region.start + region.blocks));
      return { name: `the ${area} area`, area, bank, start: 0, blocks, hasTwin: false };
    });
  return { stringsOf, extentOf };
}
