/** What a store adds to the page. */
import type { Shop } from '../../match/shops.ts';
import type { StoreReader } from '../../store/reader.ts';
import type { ShopPrices } from '../prices/tally.ts';
import type { Places } from './places.ts';
import { type PriceIndex, readIndexes } from './price-index.ts';
import { TimeAxis } from './steps.ts';
import { Timelines } from './timeline.ts';

/** It reads the store, so it serves only while that is open. */
export interface Trend {
  store: StoreReader;
  axis: TimeAxis;
  /** The price indexes of each of the store's shops. */
  indexes: PriceIndex[][];
  /** The size of each entity's biggest price move, in percent and without a sign. */
  biggestMoves: Float32Array;
  timelines: Timelines;
}

const MAX_CATEGORIES = 11;

export async function readTrend(
  places: Places,
  shops: (Pick<Shop, 'sourceId'> & ShopPrices)[],
  signal: AbortSignal | undefined,
): Promise<Trend> {
  const { store } = places;
  const axis = new TimeAxis([...store.runs()]);
  const indexed = shops.map(({ sourceId, currencies }) => {
    const largest = currencies.flatMap(({ categories }) => categories).sort((a, b) => b.spread.count - a.spread.count);
    const categories = [...new Set(largest.flatMap(({ category }) => category ?? []))];
    return { sourceId, categories: categories.slice(0, axis.labels.length > 1 ? MAX_CATEGORIES : 0) };
  });
  const read = await readIndexes(places, indexed, signal);
  return { store, axis, ...read, timelines: new Timelines(store, axis) };
}
