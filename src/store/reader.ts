/** The questions that a store answers. All of one reader's answers are of the store as it stood when it was opened. */

import type { Statement } from 'better-sqlite3';
import { type JsonObject, stringify } from '../json/value.ts';
import type { KnownOffer, ListingState } from '../listing/state.ts';
import type { RunName } from '../options/table.ts';
import { renamed } from '../stream/edit/rename.ts';
import type { RecordReader } from '../stream/records.ts';
import { type Connection, damaged, reading, readingAll, storeError } from './database.ts';
import { EVENTS, type EventRow, eventsOfRun } from './events.ts';
import { type Lineage, lineageOf, parseStored, readVersion, renamesAfter } from './lineage.ts';
import { type ListingRow, offersByEntity, stateOf } from './listing-row.ts';
import { openForReading, type ReaderOptions } from './readable.ts';
import { type Remembered, rememberedIn } from './remembered.ts';
import { isBeforeFirstRun, lastRunOf, runAfter, runBefore, runNamed, runNumbered, sizeAfter } from './runs.ts';
import { ENTITY_WITH_KEY, keyAfter, type RunRow } from './schema.ts';

/** An entity as one run left it. */
export interface VersionRow {
  entity: number;
  key: string;
  run: number;
  /** The record as JSON. It is null where the run removed the entity. */
  record: string | null;
}

const VERSIONS = `SELECT entity, ${keyAfter('versions.run')} AS key, run, record FROM entities JOIN versions USING (entity)`;

/** SQLite joins many rows into one JSON text, since handing a row over to JavaScript costs more than finding it. */
const OFFERS_OF_RUN = `
SELECT max(version) AS last, '[' || group_concat('[' || entity || ',' || coalesce(offers, '[]') || ']') || ']' AS json
FROM (
  SELECT version, entity, offers FROM versions LEFT JOIN listings USING (version)
  WHERE run = ? AND version > ? ORDER BY version LIMIT 64
)`;

export class StoreReader {
  readonly name: string;
  readonly database: Connection;
  readonly lastRun: RunRow;
  /** The settings of the last run. */
  readonly settings: Remembered;
  readonly close: () => void;
  private readonly statements = new Map<string, Statement>();
  private knownLineage: Lineage | undefined;

  constructor(name: string, options: ReaderOptions = {}) {
    this.name = name;
    ({ database: this.database, close: this.close } = openForReading(name, options));
    try {
      this.database.pragma('query_only = ON');
      this.lastRun = lastRunOf(this);
      this.settings = rememberedIn(this.lastRun, name);
    } catch (error) {
      this.close();
      throw storeError(name, 'read', error);
    }
  }

  runs(): Generator<RunRow> {
    return this.rows('SELECT * FROM runs ORDER BY run');
  }

  /** Finds a run by its number or its time. With `orFirst`, a time before the first run gives the first. */
  run(name: RunName, orFirst = false): RunRow {
    return reading(this.name, () => runNamed(this, name, orFirst));
  }

  isBeforeFirstRun(name: RunName): boolean {
    return reading(this.name, () => isBeforeFirstRun(this, name));
  }

  findRun(run: number): RunRow | undefined {
    return reading(this.name, () => runNumbered(this, run));
  }

  runBefore(run: number): RunRow | undefined {
    return reading(this.name, () => runBefore(this, run));
  }

  runAfter(run: number): RunRow | undefined {
    return reading(this.name, () => runAfter(this, run));
  }

  /** How many entities the catalog held after a run. */
  sizeAt(run: number): number {
    return reading(this.name, () => sizeAfter(this, run));
  }

  /**
   * Gives the catalog after a run, in the order in which the store first saw the entities, with the keys that they had
   * then.
   */
  catalogAt(run: number): Generator<VersionRow & { record: string }> {
    return this.rows(
      `SELECT entities.entity, ${keyAfter('@run')} AS key, run, record FROM entities JOIN versions ON version = (
        SELECT version FROM versions WHERE entity = entities.entity AND run <= @run ORDER BY run DESC LIMIT 1
      ) WHERE record IS NOT NULL ORDER BY entities.entity`,
      { run },
    );
  }

  eventsOfRun(run: number): Generator<EventRow> {
    return readingAll(this.name, () => eventsOfRun(this, run));
  }

  eventsOfEntity(entity: number): Generator<EventRow> {
    return this.rows(`${EVENTS} AND entity = ? ORDER BY versions.run`, entity);
  }

  /**
   * Gives every version that a run stored. Unlike its events, these include records that were stored with no change to
   * report.
   */
  versionsOfRun(run: number): Generator<VersionRow> {
    return this.rows(`${VERSIONS} WHERE run = ? ORDER BY version`, run);
  }

  /** Gives the offers of every version that a run stored. */
  *offersOfRun(run: number): Generator<{ entity: number; offers: KnownOffer[] }> {
    for (let after = 0; ; ) {
      const [{ last, json }] = this.all<{ last: number; json: string | null }>(OFFERS_OF_RUN, run, after);
      if (json === null) return;
      yield* offersByEntity(json, this.name);
      after = last;
    }
  }

  /** An entity's listing after each run that stored it. */
  statesOf(entity: number): (ListingState & { run: number; at: string; isRemoved: boolean })[] {
    const rows = this.all<ListingRow & { run: number; at: string; type: string }>(
      `SELECT run, at, type, title, offers FROM versions JOIN runs USING (run) LEFT JOIN listings USING (version)
       WHERE entity = ? ORDER BY run`,
      entity,
    );
    return Array.from(rows, ({ run, at, type, ...row }) => ({
      run,
      at,
      isRemoved: type === 'removed',
      ...stateOf(row, this.name),
    }));
  }

  /** The entity that has this key or, failing that, the last that had it. It comes with its present key. */
  findEntity(storedKey: string): { entity: number; key: string } | undefined {
    for (const found of [ENTITY_WITH_KEY, 'SELECT entity FROM former_keys WHERE key = ? ORDER BY run DESC LIMIT 1']) {
      const [row] = this.rows<{ entity: number; key: string }>(
        `SELECT entity, key FROM entities
         WHERE entity = (${found}) AND EXISTS (SELECT 1 FROM versions WHERE entity = entities.entity)`,
        storedKey,
      );
      if (row) return row;
    }
    return undefined;
  }

  /** A version's record, with the renames that the store has taken on since. */
  recordOf(version: { record: string; run: number }): JsonObject {
    return readVersion(version, this.lineage, this.name);
  }

  /** Loads a version's record into a reader. That is quicker than `recordOf` where only some members are needed. */
  moveTo(version: { record: string; run: number }, reader: RecordReader): void {
    if (!reader.readText(this.textOf(version))) throw damaged(this.name, 'a record cannot be read');
  }

  /** Like `recordOf`, but returns JSON text. A record that no rename touches stays exactly as it was written. */
  textOf(version: { record: string; run: number }): string {
    const renames = renamesAfter(this.lineage, version.run);
    if (renames.length === 0) return version.record;
    const stored = parseStored(version.record, this.name);
    const record = renamed(stored, renames);
    return record === stored ? version.record : stringify(record);
  }

  rows<Row>(sql: string, ...parameters: unknown[]): Generator<Row> {
    return readingAll(this.name, () => this.database.prepare<unknown[], Row>(sql).iterate(...parameters));
  }

  /** For a small query that is asked many times, and so is prepared once. */
  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return reading(this.name, () => {
      const statement = this.statements.get(sql) ?? this.database.prepare(sql);
      this.statements.set(sql, statement);
      return statement.all(...parameters) as Row[];
    });
  }

  private get lineage(): Lineage {
    this.knownLineage ??= reading(this.name, () => lineageOf(this, this.settings, this.lastRun.run));
    return this.knownLineage;
  }
}
