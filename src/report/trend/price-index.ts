/**
 * Whether a shop is raising its prices. Each run moves the index by the geometric mean of the price ratios of the offers
 * that have a price in it and had one before, so offers that come or go do not move it.
 */

import { isDoubtful, percentMove } from '../../listing/moves.ts';
import type { KnownOffer } from '../../listing/state.ts';
import { forEachPausing } from '../../runtime/pause.ts';
import { categoryName } from '../prices/category.ts';
import type { Places } from './places.ts';

export interface PriceIndex {
  /** The category that it covers, or undefined for the whole shop. */
  category: string | undefined;
  /** A point for each run. `count` is the number of offers that were compared with the run before. */
  points: { value: number; count: number }[];
}

/** A shop of the store, and its categories that get an index of their own. */
export interface IndexedShop {
  sourceId: string | undefined;
  categories: string[];
}

export const BASE = 100;
/** Stands in `biggestMoves` for an entity whose runs were all undone. */
export const NO_VERSION = -1;

/**
 * One index while it is being built. A store saves a product only when it changes, so `standing` keeps a running count
 * of the offers.
 */
class Chain {
  readonly points: PriceIndex['points'] = [];
  standing = 0;
  /** By how many `standing` exceeds the offers that are compared in this run. */
  surplus = 0;
  /** The sum of the logarithms of this run's price ratios. */
  logSum = 0;
  private logValue = 0;

  endRun(): void {
    const count = this.standing - this.surplus;
    if (count > 0) this.logValue += this.logSum / count;
    // Rounded past the error of floating point, so that prices that went back give exactly the base.
    this.points.push({ value: Number((BASE * Math.exp(this.logValue)).toPrecision(10)), count });
    this.surplus = 0;
    this.logSum = 0;
  }
}

/** The move that an offer made in a run: 0 where its price stood, and undefined where it had none to be held against. */
export function moveIn(run: number, { since, price, previous, perUnit }: KnownOffer): number | undefined {
  if (since !== run && perUnit === undefined) return 0;
  const percent = perUnit ?? (previous && price && percentMove(previous, price.value));
  return percent === undefined || isDoubtful(percent) ? undefined : percent;
}

/**
 * For each shop its index, then those of its categories; and for each entity the size of its biggest move, in percent. The
 * store is read a run at a time, as it lies on disk.
 */
export async function readIndexes(places: Places, shops: IndexedShop[], signal: AbortSignal | undefined) {
  const chains = shops.map(({ categories }) => Array.from({ length: categories.length + 1 }, () => new Chain()));
  const { store, size } = places;
  const { shopOf, categoryOf } = await numberPlaces(places, shops, signal);
  const offerCounts = new Uint32Array(size);
  const biggestMoves = new Float32Array(size).fill(NO_VERSION);
  for (const { run } of [...store.runs()]) {
    await forEachPausing(store.offersOfRun(run), signal, ({ entity, offers }) => {
      let [count, surplus, logSum] = [0, 0, 0];
      biggestMoves[entity] = Math.max(biggestMoves[entity], 0);
      for (const offer of offers) {
        if (!offer.since) continue;
        const percent = moveIn(run, offer);
        // A summary price repeats a variant's, so it is counted only in a run in which it has a move of its own.
        const isCompared = offer.isSummary ? !!percent : percent !== undefined;
        const stands = !offer.isSummary;
        count += Number(stands);
        surplus += Number(stands) - Number(isCompared);
        logSum += Math.log1p((percent ?? 0) / 100);
        biggestMoves[entity] = Math.max(biggestMoves[entity], Math.abs(percent ?? 0));
      }
      const own = chains[shopOf[entity]] ?? [];
      for (const chain of categoryOf[entity] > 0 ? [own[0], own[categoryOf[entity]]] : own.slice(0, 1)) {
        chain.standing += count - offerCounts[entity];
        chain.surplus += surplus;
        chain.logSum += logSum;
      }
      offerCounts[entity] = count;
    });
    for (const chain of chains.flat()) chain.endRun();
  }
  const indexes = shops.map(({ categories }, shop): PriceIndex[] =>
    chains[shop]
      .map(({ points }, index) => ({ category: index > 0 ? categoryName(categories[index - 1]) : undefined, points }))
      .filter(({ points }) => points.some(({ count }) => count > 0)),
  );
  return { indexes, biggestMoves };
}

/** Gives each entity the number of its shop and of its category. Categories count from 1, and 0 is one without an index. */
async function numberPlaces(places: Places, shops: IndexedShop[], signal: AbortSignal | undefined) {
  const [shopOf, categoryOf] = [new Int8Array(places.size), new Int8Array(places.size)];
  const numbers = shops.map(
    ({ categories }) => new Map(categories.map((label, index) => [label.toLowerCase(), index + 1])),
  );
  const isOneIndex = shops[0].sourceId === undefined && shops[0].categories.length === 0;
  await forEachPausing(isOneIndex ? [] : shopOf.keys(), signal, (entity) => {
    const place = places.of(entity);
    if (!place) return;
    shopOf[entity] = shops.findIndex(({ sourceId }) => sourceId === place.sourceId);
    categoryOf[entity] = numbers[shopOf[entity]]?.get(place.category) ?? 0;
  });
  return { shopOf, categoryOf };
}
