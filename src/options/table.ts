/// <reference types="node" preserve="true" />
/**
 * Every option: its flag, parser, default and help, and whether a store remembers it. The commands, the library's
 * types and checks, and a store's memory all come from here. The end of the file says which command or function takes which.
 */
import type { Writable } from 'node:stream';
import type { Notify, Progress } from '../runtime/notice.ts';
import { type Checked, type Given, type Options, rememberedOf, type Settings } from './check.ts';
import * as takes from './parsers.ts';

/** A path (a file, a folder of shards, a FIFO), `-` for stdin, a stream of bytes or text, or the records themselves. */
export type Source = string | AsyncIterable<Uint8Array | string> | Iterable<object> | AsyncIterable<object>;

/** A number, `last`, a date or time (the last run up to the end of it), or how long ago: `7d`, `36h`. */
export type RunName = number | string | Date;

export const EVENT_TYPES = ['added', 'changed', 'unchanged', 'removed'] as const;
export const ID_FIELDS = ['id', 'sku', 'url', 'product_id', 'asin'];
export const CLOCK_FIELDS = ['_scraped_at', 'fetched_at'];
export const TITLE_FIELDS = ['title', 'name'];
/** The modes of `--equality`, from the one that reports the fewest changes to the one that reports the most. */
export const EQUALITIES = ['loose', 'text', 'strict'] as const;

const NONE: string[] = [];
const remembered = true;

function group<const Rows extends Options>(heading: string, rows: Rows): Rows {
  return Object.fromEntries(Object.entries(rows).map(([name, row]) => [name, { heading, ...row }])) as Rows;
}

function row<Parser, const More = unknown>(flag: string, parser: Parser, help: string, more?: More) {
  return { flag, parser, help, ...more } as { flag: string; parser: Parser; help: string } & NoInfer<More>;
}

/** Makes the row of a flag that takes a list of fields, such as `--price-fields`. */
function fields<const More = unknown>(kind: string, usual: string[], help: string, more?: More) {
  return row(`--${kind}-fields <fields>`, takes.list, help, { default: usual, ...more } as { default: string[] } & More);
}

/** These decide a record's key, so a store cannot change them. */
export const KEYS = group('Identity:', {
  keyFields: fields('key', ID_FIELDS, 'the first non-blank of these is the key; site+sku is a composite', { remembered }),
  caseSensitiveKeys: row('--case-sensitive-keys', takes.toggle, 'keep letter case in keys', { default: false, remembered }),
  cleanUrls: row('--clean-urls', takes.toggle, 'drop fragments and tracking parameters from URLs', { default: false, remembered }),
});

const DUPLICATES = group('Identity:', {
  duplicates: row('--duplicates <policy>', takes.choice(['last', 'first', 'error']), 'which record stands for a repeated key', { default: 'last', remembered }),
});

const IGNORING = group('Comparing:', {
  ignore: row('--ignore <fields>', takes.list, 'ignore these besides _scraped_at and fetched_at', { default: NONE, remembered }),
  ignoreFields: fields('ignore', CLOCK_FIELDS, "ignore exactly these, in place of the defaults; '' ignores nothing", { remembered }),
});

const COMPARING = group('Comparing:', {
  fields: row('--fields <fields>', takes.list, 'compare only these', { remembered }),
  equality: row('--equality <mode>', takes.choice(EQUALITIES), 'what counts as equal', { default: 'loose', remembered }),
  tolerance: row('--tolerance <limits>', takes.assignments, 'let numbers move this much: price=0.01,rank=5%', { default: NONE, remembered }),
  unordered: row('--unordered <fields>', takes.list, 'arrays whose order does not matter', { default: NONE, remembered }),
  pairBy: row('--pair-by <members>', takes.list, "pair an array's elements by 'offers[].seller_id', or by position: 'offers[]'", { default: NONE, remembered }),
});

const PRICES = group('Prices:', {
  priceFields: fields('price', ['price'], 'read these as an amount and a currency', { remembered }),
  currencyFields: fields('currency', ['currency', 'currency_code', 'priceCurrency', 'currencyCode'], "where a record names a price's currency", { remembered }),
  decimal: row('--decimal <mark>', takes.choice(['.', ',']), 'the decimal mark of prices like 1.299', { remembered }),
});

const CHOOSING = group('Identity:', {
  auto: row('--auto', takes.toggle, 'choose flags from the data more boldly: in dumps under 20 records, and for a key that loses only a few', {
    negation: 'choose no flags from the data, and only warn',
  }),
});

const REMATCH = group('Identity:', {
  rematch: row('--rematch <fields>', takes.list, 'where keys changed, pair removed and added records by these fields', { default: NONE, remembered }),
});

/** Each of these is given once for all dumps, or once for each dump. */
export const PER_DUMP = group('Reading:', {
  records: row('--records <path>', takes.repeated(), "where the records are: 'shops[].products', 'models.*', or a sheet"),
  encoding: row('--encoding <name>', takes.repeated(), 'the encoding of text without a BOM, such as windows-1252 (default: utf-8)'),
  inputFormat: row('--input-format <format>', takes.repeated(), 'ndjson, json, csv, tsv, xml, parquet, xlsx (default: by content)'),
  header: row('--header <line>', takes.repeated<number>(), "the line of a table's header, or none (default: detected)"),
  quote: row('--quote <style>', takes.repeated(), 'how a table escapes quotes: backslash (Spark) or none. Give any of these five flags once for all dumps, or once for each'),
});

const READING = group('Reading:', {
  ...PER_DUMP,
  carry: row('--carry <name=path>', takes.repeated(), "copy a value from above into each record: shop='shops[].name', shop=@file"),
  rename: row('--rename <from=to>', takes.repeated(), 'rename a top-level field as records are read', { default: NONE, remembered }),
  exclude: row('--exclude <glob>', takes.repeated(), 'leave files out of a folder'),
  skipBad: row('--skip-bad', takes.toggle, 'count and pass over bad lines and rows instead of stopping'),
});

const EVENTS = group('Output:', {
  only: row('--only <types>', takes.someOf(EVENT_TYPES), 'emit only these of added, changed, unchanged, removed'),
  full: row('--full', takes.toggle, 'add record to unchanged events and previous to changed ones'),
});

const GUARDS = group('Guards (exit 3 and no events):', {
  maxRemoved: row('--max-removed <limit>', takes.any<string | number>(), 'stop if more old entities than this are missing: 20% or a count'),
  maxBlanked: row('--max-blanked <limit>', takes.any<string | number>(), 'stop if one field went blank in more records than this'),
  maxChanged: row('--max-changed <limit>', takes.limits, 'stop if more records than this changed: 30%, or price=30%'),
  by: row('--by <field>', takes.oneField, "the field that names a record's source; guards then apply to each source", { remembered }),
  accept: row('--accept', takes.toggle, 'let this dump in, whatever the guards say'),
  hold: row('--hold', takes.toggle, 'hold back a source that trips a guard, warn, and go on'),
});

const PARTS = group('When NEW is not the whole catalog:', {
  covers: row('--covers <sources>', takes.names, 'it holds only these sources (with --by)'),
  partial: row('--partial', takes.toggle, 'it has only some of the records, so none is removed'),
  merge: row('--merge', takes.toggle, 'it has only some of the fields, and the rest keep their values'),
});

const SCRATCH = group('Running:', {
  tmpDir: row('--tmp-dir <folder>', takes.text, 'where scratch files go (default: $TMPDIR, else /var/tmp)'),
});

const THREADS = group('Running:', {
  threads: row(
    '--threads <count>',
    takes.number('a whole number from 1 to 64', (count) => Number.isInteger(count) && count >= 1 && count <= 64),
    'threads (default: the cores, up to 4)',
  ),
});

const SPOOL = group('Running:', {
  spool: row('--spool', takes.toggle, 'buffer a piped NEW to disk, which gives exactly one event a key'),
});

const STAMP = group('Output:', {
  stamp: row('--stamp', takes.toggle, 'put run and at on each event and CSV row'),
});

const NIGHT = group('Options:', {
  grace: row('--grace <limit>', takes.runsOrTime, 'let an entity be missing this long before it is removed: 2 runs in a row, 2d or 36h', { default: 0, remembered }),
  at: row('--at <time>', takes.any<string | Date>(), 'date the run: 2026-03-01, 2026-03-01T02:30+01:00 (default: now)'),
  git: row('--git', takes.toggle, 'back-fill from each commit of the file or folder, at its date'),
  dryRun: row('--dry-run', takes.toggle, 'give the events and the exit code, and leave the store as it is'),
});

const LISTINGS = "A listing's fields (the first non-blank is used, and '' means none):";

const NAMING = group(LISTINGS, {
  titleFields: fields('title', TITLE_FIELDS, 'the title; brand+model joins two', { remembered }),
  urlFields: fields('url', ['url', 'link'], "the link to a listing's page", { remembered }),
  urlTemplate: row('--url-template <url>', takes.text, "make links from fields: 'https://shop.example/products/{handle}'", { remembered }),
});

const OFFERS = group(LISTINGS, {
  stockFields: fields('stock', ['in_stock', 'available', 'availability'], 'where a product says whether it can be bought', { remembered }),
  sizeFields: fields('size', ['size', 'pack_size', 'package_size', 'net_content', 'net_weight', 'unit_pricing_measure'], 'the size of the pack, where it has a field of its own', { remembered }),
});

const GOODS = group(LISTINGS, {
  gtinFields: fields('gtin', ['gtin', 'ean', 'upc', 'barcode'], 'the barcode', { remembered }),
  modelFields: fields('model', ['model', 'mpn'], "the maker's model number", { remembered }),
  brandFields: fields('brand', ['brand', 'manufacturer'], 'the brand', { remembered }),
  categoryFields: fields('category', ['category', 'product_type', 'categories'], "split a page's histograms by this", { remembered }),
});

const MATCHING = group('Matching:', {
  minScore: row(
    '--min-score <score>',
    takes.number('a number from 0 to 1, such as 0.8', (score) => score >= 0 && score <= 1),
    'from 0 to 1; higher gives fewer matches and fewer wrong ones',
    { default: 0.6 },
  ),
  decisions: row('--decisions <file>', takes.any<Source>(), 'a sheet from match --format csv, in which yes pins a pair and no forbids it'),
});

const OWN_SHOP = group('Matching:', {
  me: row('--me <shop>', takes.text, 'your own shop, to see where it is dearer than its rivals'),
});

const PER_SHOP = group('Prices:', {
  urlTemplate: {
    ...NAMING.urlTemplate,
    parser: takes.repeated(),
    help: `${NAMING.urlTemplate.help}; once, or once a dump`,
  },
  currency: row('--currency <code>', takes.repeated(), 'the currency of prices that name none; once, or once a dump'),
});

const PAGE = {
  changes: row('--changes <file>', takes.any<Source>(), 'add what changed, from the events or the --json document of a diff or sync'),
};

const NEWS = group('Options:', {
  from: row('--from <run>', takes.any<RunName>(), 'the news since this run (default: the night before --to)'),
  to: row('--to <run>', takes.any<RunName>(), 'up to this run (default: last)'),
  watch: row('--watch <file>', takes.any<string | readonly string[]>(), 'only these products: a key or its value a line'),
  minMove: row('--min-move <percent>', takes.any<string>(), 'leave out smaller moves of a price: 10%'),
  top: row(
    '--top <count>',
    takes.number('a whole number', (count) => Number.isInteger(count) && count >= 0),
    'how many products each section lists',
    { default: 10 },
  ),
  format: row('--format <format>', takes.choice(['text', 'markdown', 'html', 'ndjson']), 'the form of the news', { default: 'text' }),
});

const CRAWL_FILES = group('Output:', {
  output: row('-o, --output <file>', takes.any<string | Writable>(), 'write here, whole or not at all'),
  resume: row('--resume', takes.toggle, 'go on from where the last crawl stopped'),
  state: row('--state <file>', takes.text, 'where an unfinished crawl is kept (default: the output file with .state)'),
});

const QUEUE = group('Many machines:', {
  redis: row('--redis <url>', takes.any<string>(), 'queue the requests on BullMQ, for workers to share'),
  concurrency: row(
    '--concurrency <count>',
    takes.number('a whole number up to 256', (count) => Number.isInteger(count) && count >= 0 && count <= 256),
    'requests in flight from this process (default: 1); with --redis, 0 sends none',
  ),
});

const STAY = group('Many machines:', {
  stay: row('--stay', takes.toggle, 'with --worker, wait for the next crawl instead of ending'),
});

const TABLE = {
  table: row('--table <name>', takes.any<string>(), 'the table to keep in step', { default: 'listings' }),
};

// Through these a program aborts a long task, and receives its notices and progress.
const NOTICES = { onNotice: { parser: takes.any<Notify>() } };
const TASK = { ...NOTICES, signal: { parser: takes.any<AbortSignal>() } };
const progress = <State>() => ({ onProgress: { parser: takes.any<(progress: State) => void>() } });

// What the library's functions take.
export const KEYING = { ...KEYS, ...IGNORING };
export const RULES = { ...KEYS, ...DUPLICATES, ...IGNORING, ...COMPARING, ...PRICES };
export const IN_MEMORY = { ...RULES, ...REMATCH };
const ENGINE = { ...IN_MEMORY, ...CHOOSING, ...READING, ...EVENTS, ...GUARDS, ...PARTS, ...SCRATCH, ...THREADS };
const LISTING_PARTS = { ...NAMING, ...OFFERS, ...GOODS };
const ACROSS_SHOPS = { ...OWN_SHOP, ...MATCHING, ...LISTING_PARTS, ...PRICES };
export const DIFF = { ...ENGINE, ...SPOOL, ...TASK, ...progress<Progress>() };
export const SYNC = {
  ...{ ...NIGHT, ...ENGINE, ...STAMP, ...LISTING_PARTS, ...TASK, ...progress<Progress>() },
  maxRemoved: { ...GUARDS.maxRemoved, help: `${GUARDS.maxRemoved.help} (default: 50%, or a sudden 20%)` },
  maxBlanked: { ...GUARDS.maxBlanked, help: `${GUARDS.maxBlanked.help} (default: half of the prices)` },
  maxChanged: { ...GUARDS.maxChanged, help: `${GUARDS.maxChanged.help} (default: when half of the prices move 50 times or more)` },
};
export const REMEMBERED = rememberedOf(SYNC);
export const LISTING = { ...RULES, ...LISTING_PARTS, currency: { parser: takes.text } };
export const MATCH = {
  ...ACROSS_SHOPS,
  ...PER_SHOP,
  ...KEYS,
  ...DUPLICATES,
  ...CHOOSING,
  ...READING,
  ...SCRATCH,
  ...TASK,
  threads: { parser: THREADS.threads.parser },
};
export const REPORT = { ...PAGE, ...MATCH };
export const DIGEST = {
  ...NEWS,
  ...ACROSS_SHOPS,
  currency: { ...PER_SHOP.currency, help: 'with --me, the currency of prices that name none; once, or once a store' },
  ...TASK,
};
export const PERIOD = {
  only: {
    ...EVENTS.only,
    parser: takes.list,
    help: 'emit only these of added, changed, removed; with --from, unchanged too',
  },
};
export const UNDO = { dryRun: { ...NIGHT.dryRun, help: 'say which run would be removed, and leave the store as it is' }, ...SCRATCH, ...NOTICES };
export const MIRROR = { ...TABLE, ...TASK };
export const CRAWL = {
  ...CRAWL_FILES,
  ...QUEUE,
  ...SCRATCH,
  ...TASK,
  ...progress<{ items: number; requests: number; total?: number }>(),
};
export const CRAWL_WORKER = { ...QUEUE, ...STAY, ...TASK };

export interface KeyOptions extends Given<typeof KEYING> {}
export interface CompareOptions extends Given<typeof RULES> {}
export interface InMemoryOptions extends Given<typeof IN_MEMORY> {}
export interface ReadOptions extends Given<typeof READING & typeof THREADS> {}
export interface DiffOptions extends Given<typeof DIFF> {}
export interface SyncOptions extends Given<typeof SYNC> {}
export interface ListingOptions extends Given<typeof LISTING> {}
export interface MatchOptions extends Given<typeof MATCH> {}
export interface ReportOptions extends Given<typeof REPORT> {}
export interface DigestOptions extends Given<typeof DIGEST> {}
export interface CrawlOptions extends Given<typeof CRAWL> {
  output: string | Writable;
}
export interface WorkerOptions extends Given<typeof CRAWL_WORKER> {
  redis: string;
}
export interface UndoOptions extends Given<typeof UNDO> {}
export interface MirrorOptions extends Given<typeof MIRROR> {}

/** The options that name a listing's fields, and can be found in the data. */
export const LISTING_FIELDS = ['titleFields', 'urlFields', 'priceFields', 'currencyFields', 'stockFields', 'sizeFields', 'gtinFields', 'brandFields'] as const;
export type ListingFields = Record<(typeof LISTING_FIELDS)[number], string[]>;

/** What can be picked from the data, in the order in which a note gives it. */
export const CHOOSABLE = [...['records', 'carry', 'exclude', 'rename'], ...['keyFields', 'caseSensitiveKeys', 'ignore', 'pairBy', 'unordered', 'decimal'], ...LISTING_FIELDS] as const;
/** The lists of `exclude`, `rename`, `ignore`, `pairBy` and `unordered` are added to the given ones. */
export type Chosen = Pick<Checked<typeof SYNC>, (typeof CHOOSABLE)[number]>;

export type RuleSettings = Settings<typeof RULES>;
/** All that the engine is told. It is plain data, so that threads can be sent it. */
export type EngineSettings = Settings<typeof ENGINE>;
export type RememberedSettings = Settings<typeof REMEMBERED>;
export type RunOptions = Checked<typeof DIFF> & Checked<typeof SYNC>;

// What only the commands take.
export const OUTPUT = group('Output:', {
  output: { ...CRAWL_FILES.output, parser: takes.any<string>() },
  quiet: row('-q, --quiet', takes.toggle, 'drop progress, notes and the summary line; keep warnings', {
    heading: 'Running:',
  }),
});

export const FORMATTING = group('Output:', {
  format: row('--format <format>', takes.choice(['ndjson', 'table', 'json', 'csv']), 'ndjson unless given, or table on a terminal'),
  json: row('-j, --json', takes.toggle, 'short for --format json', { conflicts: 'format' }),
  columns: row('--columns <fields>', takes.list, 'add these fields of the record to the table and to CSV rows'),
  output: OUTPUT.output,
});

export const EVENT_OUTPUT = group('Output:', {
  ...FORMATTING,
  summary: row('--summary <file>', takes.any<string>(), 'write the counts, and the changes by field, as JSON'),
  exitCode: row('--exit-code', takes.toggle, 'exit with 1 when there are differences'),
  quiet: OUTPUT.quiet,
});

export const DEMO = { demo: row('--demo', takes.toggle, 'diff a built-in example') };

export const MATCH_OUTPUT = {
  format: {
    ...FORMATTING.format,
    parser: takes.choice(['ndjson', 'table', 'csv']),
    help: `${FORMATTING.format.help}; csv has a row a pair`,
  },
  ...OUTPUT,
};

export const HISTORY = {
  run: row('--run <run>', takes.any<string>(), "replay this run's added, changed and removed events"),
  from: { ...NEWS.from, help: 'give the net events since this run' },
  to: { ...NEWS.to, help: 'with --from: up to this run (default: last)' },
  asOf: row('--as-of <run>', takes.any<string>(), 'print the catalog after this run, as a dump'),
  find: row('--find <words>', takes.any<string>(), 'list the entities whose key or title has all these words'),
  ...{ ...FORMATTING, ...PERIOD, ...STAMP, quiet: OUTPUT.quiet },
};

export const CRAWL_COMMAND = {
  summary: { ...EVENT_OUTPUT.summary, help: 'write items, requests and complete as JSON' },
  worker: { ...STAY.stay, flag: '--worker', help: 'send requests for the crawls in --redis, until they end' },
  ...{ ...STAY, quiet: OUTPUT.quiet },
};
