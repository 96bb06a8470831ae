/** Where a shop's records come from: a dump, or the catalog that a store's run left. */

import { sourceLabel } from '../diff/guard/trip.ts';
import type { ListingOptions } from '../options/table.ts';
import type { StoreReader } from '../store/reader.ts';
import { SourceFinder } from '../store/source-finder.ts';
import { countRecords, RecordReader, type SkipOptions } from '../stream/records.ts';
import type { Dump } from '../stream/source.ts';

export interface ShopRecords {
  /** The name that messages use for the dump or the store. */
  name: string;
  /** Bad rows that conversion passed over. */
  skipped: number;
  /** Moves the reader to each record in turn. */
  read(reader: RecordReader, options: SkipOptions): Iterable<unknown>;
  /** In a store, the entity whose record `read` last moved to. */
  entity?: number;
  /** Returns the number of records, but may stop counting above `limit`. It parses none, so it is quick. */
  count(limit: number): number;
}

/**
 * Selects records in the order in which they lie on disk, which is several times quicker than the order of their
 * entities.
 */
const recordsIn = (versions: string) =>
  `SELECT version, entity, run, record FROM versions WHERE record IS NOT NULL AND version IN (${versions}) ORDER BY version`;
const CATALOG = recordsIn(
  'SELECT version FROM (SELECT version, max(run) FROM versions WHERE run <= ? GROUP BY entity)',
);
const NAMED_VERSIONS = recordsIn('SELECT value FROM json_each(?)');

interface StoredRecord {
  version: number;
  entity: number;
  run: number;
  record: string;
}

/** One source of a store that was synced with `--by`. */
interface StoredSource {
  /** The source's name, as its first record spells it. */
  name: string;
  versions: number[];
}

export function recordsOfDump(dump: Dump): ShopRecords {
  return {
    name: dump.name,
    skipped: dump.skipped,
    read: (reader, options) => reader.read(dump, options),
    count: (limit) => countRecords(dump, limit + 1),
  };
}

/** The catalog after a run, or one source's part of it. */
export function recordsOfStore(store: StoreReader, run: number, source?: StoredSource): ShopRecords {
  const rows = () =>
    source
      ? store.rows<StoredRecord>(NAMED_VERSIONS, JSON.stringify(source.versions))
      : store.rows<StoredRecord>(CATALOG, run);
  return {
    name: source?.name ? `${store.name} (${sourceLabel(source.name)})` : store.name,
    skipped: 0,
    *read(reader) {
      for (const version of rows()) {
        this.entity = version.entity;
        yield store.moveTo(version, reader);
      }
    },
    count: () => source?.versions.length ?? store.sizeAt(run),
  };
}

/** Returns a store's sources by id, or undefined for a store without `--by` or with more than `limit` sources. */
export function sourcesOfStore(store: StoreReader, run: number, limit: number): Map<string, StoredSource> | undefined {
  const finder = SourceFinder.of(store.settings);
  if (!finder) return undefined;
  const current = new RecordReader({}, [finder.path]);
  const sources = new Map<string, StoredSource>();
  for (const stored of store.rows<StoredRecord>(CATALOG, run)) {
    store.moveTo(stored, current);
    const { id, name } = finder.find(current.valueAt(finder.path));
    const source = sources.get(id) ?? { name, versions: [] };
    if (sources.set(id, source).size > limit) return undefined;
    source.versions.push(stored.version);
  }
  return sources;
}

/** The flags that a store remembers hold unless others are given. Its keys are always its own, as its events have them. */
export function withRemembered<Options extends ListingOptions>(given: Options, store: StoreReader): Options {
  const { settings } = store;
  const { keyFields, caseSensitiveKeys, cleanUrls, ignore, ignoreFields } = settings;
  const defined = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as Options;
  return { ...settings, ...defined, keyFields, caseSensitiveKeys, cleanUrls, ignore, ignoreFields };
}
