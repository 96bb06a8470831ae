/** Reads the dumps, the stores and the events into what the page shows. */

import { linkAdvice } from '../listing/link-advice.ts';
import { ListingReader } from '../listing/reader.ts';
import { type Catalog, fieldObstacle } from '../match/hints.ts';
import { ListingCollector } from '../match/listing.ts';
import { type Matches, matchCatalogs } from '../match/matches.ts';
import { readShop } from '../match/read-shop.ts';
import { type OpenShops, type Shop, sizeObstacle, withShops } from '../match/shops.ts';
import { listOf, pathsOf } from '../options/parsers.ts';
import { REPORT, type ReportOptions, type Source } from '../options/table.ts';
import { CrawlsyncError } from '../runtime/errors.ts';
import type { Notify } from '../runtime/notice.ts';
import { listAs } from '../store/listings.ts';
import type { StoreReader } from '../store/reader.ts';
import type { ReadContext } from '../stream/source.ts';
import { type Changes, readLastRun } from './changes/changes.ts';
import { type ChangesFile, openChanges } from './changes/file.ts';
import { readChanges, shopOfEvents } from './changes/read.ts';
import { PriceTally, type ShopPrices } from './prices/tally.ts';
import { Places } from './trend/places.ts';
import type { PriceIndex } from './trend/price-index.ts';
import type { SearchedStore } from './trend/products.ts';
import { readTrend, type Trend } from './trend/trend.ts';

export interface ReportedShop extends ShopPrices {
  name: string;
  skippedCount: number;
  /** How many records gave way to another with the same key. */
  repeatCount: number;
  /** It is set where the page names some of the shop's listings but can link to none. It says why, and which flag helps. */
  unlinked?: { reason: string; flag: string };
  /** The prices over time. Only a store, or one of its sources, has them. */
  trend?: Trend;
  indexes?: PriceIndex[];
}

export interface Report {
  shops: ReportedShop[];
  /** The changes from `--changes`, and from the last run of each store that it is not about. */
  changes: Changes[];
  stores: SearchedStore[];
  /** The matched products. They are undefined for a single dump, and where `unmatchedBecause` gives a reason. */
  matches: Matches | undefined;
  unmatchedBecause: string | undefined;
}

/** This limit is shared among the dumps, so that more dumps don't make a larger page. */
const MAX_CHARTS = 200;

/** `use` runs while the stores are open, so that it reads the past of only those products that it has room for. */
export async function withReport<Result>(
  sources: readonly Source[],
  options: ReportOptions,
  use: (report: Report) => Result,
): Promise<Result> {
  if (!Array.isArray(sources) || sources.length === 0 || sources.length > MAX_CHARTS) {
    throw new CrawlsyncError('usage', `report takes from 1 to ${MAX_CHARTS} dumps`);
  }
  return withShops(sources, options, async (opened) => {
    if (options.decisions !== undefined && opened.shops.length === 1) {
      throw new CrawlsyncError('usage', '--decisions is about pairs of listings, so it takes two or more dumps');
    }
    const report = await gather(opened, options);
    const isBare =
      report.changes.length === 0 && !report.matches && report.shops.every((shop) => shop.pricedCount === 0);
    if (isBare && report.shops.some((shop) => shop.listingCount > 0)) {
      throw new CrawlsyncError('input', 'without prices the page would be empty. Name their field with --price-fields');
    }
    return use(report);
  });
}

async function gather({ shops, sheet, context }: OpenShops, options: ReportOptions): Promise<Report> {
  const { notify } = context;
  const changesFile = options.changes === undefined ? undefined : await openChanges(options.changes, context);
  let unmatchedBecause = shops.length > 1 ? sizeObstacle(shops) : undefined;
  const isMatching = shops.length > 1 && !unmatchedBecause;

  const reported: ReportedShop[] = [];
  const catalogs: Catalog[] = [];
  const places = new Map<StoreReader | undefined, Places>();
  const maxCharts = Math.max(1, Math.floor(MAX_CHARTS / shops.length));
  for (const shop of shops) {
    const { store, sourceId } = shop;
    if (store && !places.has(store))
      places.set(store, new Places(store, categoryPathsOf(shop), sourceId !== undefined));
    const read = await readPrices(shop, places.get(store), context, maxCharts, isMatching);
    reported.push(read.reported);
    catalogs.push(read.catalog);
  }
  const stores = await readStores(shops, reported, [...places.values()], context.signal);
  const named = listOf(options.categoryFields ?? []);
  if (named.length > 0 && !reported.some((shop) => shop.hasCategories)) {
    notify({
      level: 'warning',
      code: 'missing-field',
      message: `--category-fields: no priced record has ${named.join(' or ')}. Check the spelling`,
    });
  }

  const changes = await gatherChanges(changesFile, catalogs, stores, context);

  unmatchedBecause ??= catalogs.map(fieldObstacle).find(Boolean);
  if (unmatchedBecause)
    notify({ level: 'warning', code: 'no-matches', message: `the page has no matched products: ${unmatchedBecause}` });
  const matches = isMatching && !unmatchedBecause ? await matchCatalogs(catalogs, sheet, options, notify) : undefined;

  for (const [index, catalog] of catalogs.entries()) {
    const matched = matches?.products.flatMap(({ listings }) => listings[index] ?? []) ?? [];
    const items = changes
      .filter(({ shop }) => shop === index)
      .flatMap(({ sections }) => sections.flatMap(({ items }) => items));
    const links = [...matched.map(({ link }) => link), ...items.map(({ url }) => url)];
    if (links.length > 0 && !links.some(Boolean)) reported[index].unlinked = adviseOnLinks(catalog, notify);
  }
  return { shops: reported, changes, stores, matches, unmatchedBecause };
}

async function readPrices(
  shop: Shop,
  places: Places | undefined,
  context: ReadContext,
  maxCharts: number,
  isMatching: boolean,
) {
  const tally = new PriceTally(shop.reader, categoryPathsOf(shop), context.scratch, places?.noterFor(shop));
  const listings = new ListingCollector(shop, true);
  try {
    const survey = await readShop(shop, isMatching ? [tally, listings] : [tally], context.notify);
    const counts = { skippedCount: survey.skipped, repeatCount: survey.repeats };
    const reported: ReportedShop = { name: shop.name, ...counts, ...tally.finish(maxCharts) };
    return { reported, catalog: { shop, survey, listings: listings.listings() } };
  } finally {
    tally.close();
  }
}

const categoryPathsOf = ({ options }: Shop) => pathsOf(options.categoryFields ?? REPORT.categoryFields.default);

/** Reads each store's past once, and gives its shops their part of it. */
async function readStores(
  shops: Shop[],
  reported: ReportedShop[],
  placesOfStores: Places[],
  signal?: AbortSignal,
): Promise<SearchedStore[]> {
  const stores: SearchedStore[] = [];
  for (const places of placesOfStores) {
    const { store } = places;
    const own = [...shops.keys()].filter((index) => shops[index].store === store);
    const options = sharedOptions(own.map((index) => shops[index]));
    listAs(store, options);
    const priced = own.map((index) => ({ ...reported[index], sourceId: shops[index].sourceId }));
    const trend = await readTrend(places, priced, signal);
    for (const [at, index] of own.entries()) Object.assign(reported[index], { trend, indexes: trend.indexes[at] });
    const source = shops.length > 1 ? shops[own[0]].name : undefined;
    stores.push({
      store,
      trend,
      reader: new ListingReader(options),
      source,
      period: { from: undefined, to: store.lastRun },
    });
  }
  return stores;
}

/** A file of events takes the place of the last run of the store that it is about. */
async function gatherChanges(
  file: ChangesFile | undefined,
  catalogs: Catalog[],
  stores: SearchedStore[],
  context: ReadContext,
): Promise<Changes[]> {
  const shops = catalogs.map(({ shop }) => shop);
  const all: Changes[] = [];
  if (file) {
    const shop = shopOfEvents(file.events, catalogs);
    const reader = shop === undefined ? new ListingReader(sharedOptions(shops)) : shops[shop].reader;
    all.push({ ...(await readChanges(file, reader, context)), shop });
  }
  const taken = all[0]?.shop === undefined ? undefined : shops[all[0].shop].store;
  for (const { store, reader } of stores.filter(({ store }) => store !== taken)) {
    const shop = shops.findIndex((each) => each.store === store);
    all.push({ ...(await readLastRun(store, reader, context.signal)), shop });
  }
  return all;
}

/**
 * Returns options for listings that may be of any of the shops. A currency or a URL template is kept only if all share
 * it.
 */
function sharedOptions([{ options }, ...others]: Shop[]): Shop['options'] {
  const shared = (name: 'currency' | 'urlTemplate') =>
    others.every((other) => other.options[name] === options[name]) ? options[name] : undefined;
  return { ...options, currency: shared('currency'), urlTemplate: shared('urlTemplate') };
}

function adviseOnLinks({ shop, survey }: Catalog, notify: Notify): ReportedShop['unlinked'] {
  const advice = survey.sample && linkAdvice(shop.reader, shop.options.urlTemplate, survey.sample);
  const level = shop.options.urlTemplate ? 'warning' : 'note';
  if (advice)
    notify({
      level,
      code: 'missing-field',
      message: `${shop.records.name}: the page has no links, since ${advice.reason}. Give ${advice.flag}`,
    });
  return advice;
}
