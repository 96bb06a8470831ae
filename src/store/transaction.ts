/** The transaction of one sync or undo. Nothing in it is seen by anyone, or survives a crash, until `commit`. */

import fs from 'node:fs';
import { parseJson } from '../json/parse.ts';
import type { JsonObject } from '../json/value.ts';
import { HASH_PREFIX, KeyRules } from '../key/key.ts';
import { onExit } from '../runtime/cleanup.ts';
import { attempt } from '../runtime/errors.ts';
import type { Notify } from '../runtime/notice.ts';
import { openDatabase } from '../runtime/sqlite.ts';
import { type Connection, connect, inUse, READER_PATIENCE_MS, storeError, storeFormatOf } from './database.ts';
import { Draft } from './draft.ts';
import { withFoundFields } from './found-fields.ts';
import { listsAlike, rewriteListings } from './listings.ts';
import { type Remembered, rememberedIn } from './remembered.ts';
import { lastRunOf } from './runs.ts';
import { FORMAT_VERSION, INDEXES, type RunRow } from './schema.ts';
import { upgradeFrom } from './upgrade.ts';

interface Mode {
  /** A dry run takes the lock, so that the store stands still, but writes nothing. */
  isDry?: boolean;
  mayCreate?: boolean;
}

/** How long a writer waits for the lock: long enough for a reader that is closing, and too short for a person to notice. */
const LOCK_PATIENCE_MS = 100;
const PAGE_BYTES = 4096;
const CACHE_KIB = 8 * 1024;

export class StoreWriter {
  readonly name: string;
  readonly database: Connection;
  readonly isDry: boolean;
  /** The last run and its settings when the transaction began. Both are undefined before the first run. */
  readonly lastRun: RunRow | undefined;
  readonly lastSettings: Remembered | undefined;
  /** The highest entity number that the transaction found. */
  readonly knownEntities: number;
  /** Closes the store, and rolls the transaction back unless it was committed. */
  readonly close: () => void;
  /** The store's format before any upgrade, or 0 where there was no store. */
  private readonly format: number;
  private readonly inode: number | undefined;
  private readonly draft: Draft | undefined;

  constructor(name: string, { isDry = false, mayCreate = false }: Mode = {}) {
    this.name = name;
    this.isDry = isDry;
    this.inode = attempt(`cannot open ${name}`, () => this.fileNow?.ino);
    const isNew = mayCreate && this.inode === undefined && name !== '-';
    this.draft = isNew && !isDry ? new Draft(name) : undefined;
    this.database = this.draft?.database ?? (isNew ? openDatabase(':memory:') : connect(name, LOCK_PATIENCE_MS));
    this.close = onExit(() => {
      this.database.close();
      this.draft?.discard();
    });
    try {
      this.format = isNew ? this.beginFirst() : this.begin();
      if (this.format < FORMAT_VERSION) this.database.exec(upgradeFrom(this.format));
      this.lastRun = isNew ? undefined : lastRunOf(this);
      this.lastSettings = this.lastRun && rememberedIn(this.lastRun, name);
      this.knownEntities = this.value('SELECT coalesce(max(entity), 0) FROM entities');
    } catch (error) {
      this.close();
      throw storeError(name, 'write', error);
    }
  }

  /** A store that began with empty dumps has no entities, and so has yet to pick its key. */
  get hasKeys(): boolean {
    return this.knownEntities > 0;
  }

  /** The one number that a query gives. */
  value(sql: string, ...parameters: unknown[]): number {
    return this.database
      .prepare(sql)
      .pluck()
      .get(...parameters) as number;
  }

  /**
   * Whether any record is keyed by a hash of its content. The key's prefix is not enough, since a key field may be
   * called `hash`.
   */
  hasHashKeys(settings: Remembered): boolean {
    const keys = new KeyRules(settings);
    const records = this.database.prepare<[], string>(`SELECT record FROM catalog WHERE key GLOB '${HASH_PREFIX}*'`);
    for (const record of records.pluck().iterate()) {
      if (!keys.namedKeyOf(parseJson(record) as JsonObject)) return true;
    }
    return false;
  }

  /**
   * Brings the indexes and the `listings` table up to date after the other writes. `touched` is a query for the
   * entities whose past an undo rewrote.
   */
  finish(settings: Remembered, scratchFolder: string, touched?: string): void {
    const { lastRun, format } = this;
    if (format < FORMAT_VERSION) this.buildIndexes(scratchFolder);
    if (!lastRun) return;
    if (this.relists(settings))
      rewriteListings(this, format < FORMAT_VERSION ? withFoundFields(this, settings) : settings);
    else if (touched) rewriteListings(this, settings, settings, touched);
  }

  /** Whether `finish` will recompute the whole `listings` table, so that no row of it needs writing before then. */
  relists(settings: Remembered): boolean {
    const { lastSettings, format } = this;
    return lastSettings !== undefined && (format < FORMAT_VERSION || !listsAlike(lastSettings, settings));
  }

  commit(notify: Notify | undefined): void {
    if (this.isDry) return;
    try {
      if (this.fileNow?.ino !== this.inode) throw inUse(this.name);
      this.database.exec('COMMIT');
    } catch (error) {
      throw storeError(this.name, 'write', error);
    }
    try {
      this.database.pragma('journal_mode = WAL');
    } catch {
      // The run is committed, so it must not be reported as failed. The next run will switch to WAL mode.
    }
    this.draft?.publish();
    const message = `${this.name} is now in store format ${FORMAT_VERSION}, which earlier releases do not open`;
    if (this.format > 0 && this.format < FORMAT_VERSION) notify?.({ level: 'note', code: 'upgrade', message });
  }

  private get fileNow(): fs.Stats | undefined {
    return fs.statSync(this.name, { throwIfNoEntry: false });
  }

  /**
   * Builds the indexes, sorting in scratch space. SQLite's setting for that holds for the whole process, so it is put
   * back.
   */
  private buildIndexes(scratchFolder: string): void {
    const sortIn = (folder: string) => this.database.pragma(`temp_store_directory = '${folder.replaceAll("'", "''")}'`);
    const usual = this.database.pragma('temp_store_directory', { simple: true }) as string | undefined;
    sortIn(scratchFolder);
    try {
      this.database.pragma('threads = 2');
      this.database.exec(INDEXES);
    } finally {
      sortIn(usual ?? '');
    }
  }

  /** Takes the write lock, and gives the format. A store is in WAL mode so that readers and a run never wait for each other. */
  private begin(): number {
    const { database, name } = this;
    const format = storeFormatOf(database, name);
    // A dry run upgrades an older store too, in pages that never leave memory.
    database.pragma(this.isDry ? 'cache_spill = OFF' : 'journal_mode = WAL');
    this.lock();
    // Another run may have upgraded the store between reading its format and taking the lock.
    if (!fs.existsSync(name) || storeFormatOf(database, name) !== format) throw inUse(name);
    return format;
  }

  /** A first run needs no journal on disk, since it writes a separate file that is thrown away if it fails. */
  private beginFirst(): number {
    this.database.pragma(`page_size = ${PAGE_BYTES}`);
    this.database.pragma('journal_mode = MEMORY');
    this.lock();
    this.draft?.clearRivals();
    return 0;
  }

  private lock(): void {
    const { database } = this;
    database.pragma('synchronous = FULL');
    database.pragma(`cache_size = -${CACHE_KIB}`);
    database.exec('BEGIN IMMEDIATE');
    database.pragma(`busy_timeout = ${READER_PATIENCE_MS}`);
  }
}
