/** Where a shop's records come from: a dump, or the catalog that a store's last run left. */
import { stringify } from '../json/value.ts';
import type { ListingOptions } from '../listing/options.ts';
import { RECORD } from '../scan/layout.ts';
import type { Scanner } from '../scan/scanner.ts';
import { damaged, reading } from '../store/database.ts';
import { lineageOf, renamesAfter } from '../store/lineage.ts';
import type { StoreReader } from '../store/reader.ts';
import { isBlankLine, readLines } from '../stream/lines.ts';
import { type SkipOptions, scanRecords } from '../stream/records.ts';
import type { Dump } from '../stream/source.ts';

export interface ShopRecords {
  /** As messages call it. */
  name: string;
  /** Bad rows that conversion passed over. */
  skipped: number;
  /** Stops at every record, where the scanner's accessors speak of it. */
  scan(scanner: Scanner, options: SkipOptions): Iterable<void>;
  /** How many there are, or any number above `limit`. It parses none, so it is quick. */
  count(limit: number): number;
}

interface Version {
  run: number;
  record: string;
}

/** In the order in which the records lie on disk, which is several times quicker to read than that of `catalogAt`. */
const CATALOG = `SELECT run, record FROM versions WHERE record IS NOT NULL
  AND version IN (SELECT version FROM (SELECT version, max(run) FROM versions GROUP BY entity)) ORDER BY version`;

export function recordsOfDump(dump: Dump): ShopRecords {
  return {
    name: dump.name,
    skipped: dump.skipped,
    scan: (scanner, options) => scanRecords(dump, scanner, options),
    count(limit) {
      let count = 0;
      for (const part of dump.parts)
        for (const { bytes } of readLines(part)) if (!isBlankLine(bytes) && ++count > limit) return count;
      return count;
    },
  };
}

export function recordsOfStore(store: StoreReader): ShopRecords {
  return {
    name: store.name,
    skipped: 0,
    *scan(scanner) {
      const scan = versionScanner(store, scanner);
      for (const version of store.rows<Version>(CATALOG)) yield scan(version);
    },
    count: () => store.sizeAt(store.lastRun.run),
  };
}

/** Gives a function that has the scanner's accessors speak of a stored record, under today's names. */
export function versionScanner(store: StoreReader, scanner: Scanner): (version: Version) => void {
  const lineage = reading(store.name, () => lineageOf(store, store.settings, store.lastRun.run));
  const start = scanner.textStart;
  return (version) => {
    const text = renamesAfter(lineage, version.run).length > 0 ? stringify(store.recordOf(version)) : version.record;
    scanner.loadText(text, start);
    if (scanner.scan(start) !== RECORD) throw damaged(store.name, 'a record cannot be read');
  };
}

/** The flags that a store remembers hold unless others are given. Its keys are always its own, as its events have them. */
export function withRemembered<Options extends ListingOptions>(given: Options, store: StoreReader): Options {
  const { settings } = store;
  const { keyFields, caseSensitiveKeys, cleanUrls, ignore, ignoreFields } = settings;
  const defined = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) as Options;
  return { ...settings, ...defined, keyFields, caseSensitiveKeys, cleanUrls, ignore, ignoreFields };
}
