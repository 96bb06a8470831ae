/**
 * Combines the flags given to `sync` with those that the store remembers, and tells the user when the remembered ones
 * change.
 */

import { excerpt, foldName } from '../../json/text.ts';
import { ignoredFields, KeyRules } from '../../key/key.ts';
import { ListingReader } from '../../listing/reader.ts';
import { flagOf, pick } from '../../options/check.ts';
import { EQUALITIES, ID_FIELDS, REMEMBERED } from '../../options/table.ts';
import { followRenames } from '../../plan/follow-renames.ts';
import { type GivenOptions, makePlan, type Plan } from '../../plan/plan.ts';
import { CrawlsyncError } from '../../runtime/errors.ts';
import { type Notice, shellWord } from '../../runtime/notice.ts';
import { parseRenames, type Rename, renamed } from '../../stream/edit/rename.ts';
import { lineageOf, readVersion } from '../lineage.ts';
import { differIn, IDENTITY, type Remembered, toRemember } from '../remembered.ts';
import type { StoreWriter } from '../transaction.ts';

export function settle(writer: StoreWriter, given: GivenOptions): Plan {
  const before = writer.lastSettings;
  const withLearned = (name: 'pairBy' | 'unordered') =>
    given[name]?.length && { [name]: [...new Set([...given[name], ...(before?.choices?.[name] ?? [])])] };
  const base: GivenOptions | undefined = before && pick(REMEMBERED, before);
  const { hasKeys } = writer;
  if (!hasKeys && base?.keyFields?.join() === ID_FIELDS.join()) base.keyFields = undefined;
  const plan = makePlan({ ...given, ...(withLearned('pairBy') || {}), ...(withLearned('unordered') || {}) }, base);
  // The reader is made only so that a bad --url-template fails now.
  new ListingReader(plan.settings);
  // Key flags may change only with --rematch on a whole dump, where every old key can be paired with its new one.
  const pairsAll = !!given.rematch?.length && !given.partial && given.covers === undefined;
  if (before && hasKeys && !pairsAll) assertSameKeys(writer, before, toRemember(plan.settings));
  return plan;
}

/** Returns the notice that the store's remembered flags have changed, or undefined if they have not. */
export function noticeOfSettings(store: string, before: Remembered, after: Remembered): Notice | undefined {
  const names = Object.keys(REMEMBERED) as (keyof Remembered)[];
  const moved = names.filter((setting) => differIn(before, after, setting));
  if (moved.length === 0) return undefined;
  const message = `from this run on, ${store} uses ${moved.map((name) => spelled(name, after[name])).join(' ')}`;
  const risk =
    'It is remembered, so later runs report less too. If it was for one look, undo the run and use --dry-run';
  return narrows(followRenames(before, after.rename), after)
    ? { level: 'warning', code: 'settings', message: `${message}. ${risk}` }
    : { level: 'note', code: 'settings', message };
}

/** Under other keys every entity would be reported as removed and added again. */
function assertSameKeys(writer: StoreWriter, before: Remembered, after: Remembered): void {
  const advice = 'Leave the flag out, or in a run of the whole catalog add --rematch with a field that stays the same';
  const refuse = (reason: string) => new CrawlsyncError('usage', `${writer.name} ${reason}. ${advice}`);
  const moved = IDENTITY.find((setting) => differIn(before, after, setting));
  if (moved) {
    const made = before[moved] === false ? `without ${spelled(moved, true)}` : `with ${spelled(moved, before[moved])}`;
    throw refuse(`was keyed ${made}, and its keys cannot change`);
  }
  const [was, is] = [followRenames(before, after.rename), after].map(ignoredFields);
  if ((gains(was, is) || gains(is, was)) && writer.hasHashKeys(before)) {
    const flag = spelled('ignoreFields', was);
    throw refuse(`holds records keyed by a hash of their content under ${flag}, so what it ignores cannot change`);
  }
  const added = after.rename.filter((rename) => !before.rename.includes(rename));
  const rekeyed = added.length > 0 && findRekeyed(writer, before, parseRenames(added));
  if (rekeyed) throw refuse(`holds ${excerpt(rekeyed)}, whose key ${spelled('rename', added)} would change`);
}

/** Returns the key of a stored record whose key the renames would change, if there is one. */
function findRekeyed(writer: StoreWriter, settings: Remembered, renames: Rename[]): string | undefined {
  const keys = new KeyRules(settings);
  const lineage = lineageOf(writer, settings, Infinity);
  const catalog = writer.database.prepare<[], { key: string; record: string; run: number }>('SELECT * FROM catalog');
  for (const row of catalog.iterate()) {
    const record = readVersion(row, lineage, writer.name);
    const changed = renamed(record, renames);
    if (changed !== record && keys.keyOf(changed).text !== keys.keyOf(record).text) return row.key;
  }
  return undefined;
}

/** Whether the new settings could hide a change that the old ones reported. */
function narrows(before: Remembered, after: Remembered): boolean {
  return (
    (after.fields !== undefined && (before.fields === undefined || gains(after.fields, before.fields))) ||
    gains(ignoredFields(before), ignoredFields(after)) ||
    gains(before.unordered, after.unordered) ||
    gains(before.tolerance, after.tolerance) ||
    EQUALITIES.indexOf(after.equality) < EQUALITIES.indexOf(before.equality)
  );
}

function gains(before: string[], after: string[]): boolean {
  const known = new Set(before.map(foldName));
  return after.some((item) => !known.has(foldName(item)));
}

function spelled(setting: keyof Remembered, value: Remembered[keyof Remembered]): string {
  const flag = flagOf(setting);
  return value === true ? flag : `${flag} ${shellWord(String(value ?? ''))}`;
}
