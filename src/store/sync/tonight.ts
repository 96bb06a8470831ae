/** Opens tonight's dump and joins it with a store. The key is picked in the first run, and noise on any night that shows it. */

import { KeyRules } from '../../key/key.ts';
import { groupsInDump } from '../../listing/groups.ts';
import { CLOCK_FIELDS, type Source } from '../../options/table.ts';
import { chooseAndJoin } from '../../plan/choose.ts';
import { isEmpty } from '../../plan/chosen.ts';
import { withImpliedKey } from '../../plan/diff.ts';
import { countsRows } from '../../plan/doubts.ts';
import { isTelling } from '../../plan/evidence/joined.ts';
import { type Joined, join } from '../../plan/execute.ts';
import { chooseFields, sampleOf } from '../../plan/fields.ts';
import { remediesIn } from '../../plan/findings.ts';
import { isKeyOpen } from '../../plan/key.ts';
import { type Plan, replan } from '../../plan/plan.ts';
import { mayChooseNoise } from '../../plan/revise.ts';
import type { RunContext } from '../../plan/run.ts';
import { openByStructure } from '../../plan/structure.ts';
import type { Notify } from '../../runtime/notice.ts';
import type { OpenedDump } from '../../stream/opened-dump.ts';
import type { Dump } from '../../stream/source.ts';
import { sampleOfStore } from '../found-fields.ts';
import { groupsInStore } from '../listings.ts';
import { type Choices, type Remembered, toRemember } from '../remembered.ts';
import type { StoreWriter } from '../transaction.ts';
import { type NewRun, StoredCatalog } from './baseline.ts';

/** Joins the dump with the store, and sets `night.settings` to what the store is to remember. */
export async function joinTonight(
  writer: StoreWriter,
  night: NewRun,
  source: Source,
  first: Plan,
  context: RunContext,
) {
  const { given, settings } = first;
  const before = choicesOf(writer.lastSettings);
  // The store's key may use a field from --carry, which the records lack until they are opened, so it is not used here.
  const keys = settings.auto === false ? context.keys : new KeyRules(given);
  const opened = await openByStructure([source], settings, { ...context, keys }, { remembered: before.structure });
  const dumps = opened.dumps as OpenedDump[];
  const { hasKeys } = writer;
  const structured = replan(hasKeys || first.base.keyFields ? first : withImpliedKey(first, dumps), opened.chosen);
  const stored = writer.lastRun && (() => sampleOfStore(writer, toRemember(settings)));
  // A dump for --merge has only some fields, so it cannot show where the catalog keeps its title or price.
  const sample = given.merge && stored ? [] : sampleOf(dumps[0], structured);
  // An older store has never been searched for its fields, so its own records stand in for a dump that shows none.
  const fields =
    sample.length === 0 && stored && !writer.lastSettings?.choices
      ? chooseFields(stored(), structured)
      : chooseFields(sample, structured, stored);
  const plan = replan(structured, fields.chosen);
  const groups =
    fields.layout?.group && groupsInDump(dumps[0], writer.lastRun && groupsInStore(writer, toRemember(settings)));

  let catalog!: StoredCatalog;
  const start = (plan: Plan, [dump]: Dump[]) => {
    night.settings = toRemember(plan.settings);
    catalog = new StoredCatalog(writer, night, groups);
    return context.startEngine(plan, catalog.baseline, dump);
  };
  let hasHashKeys: boolean | undefined;
  const memory = hasKeys
    ? { ...before, hasHashKeys: () => (hasHashKeys ??= writer.hasHashKeys(toRemember(settings))) }
    : undefined;
  const joined = await (settings.auto === false
    ? join(plan, await start(plan, dumps))
    : chooseAndJoin(plan, dumps, { ...context, start, memory }));
  if (!hasKeys && isKeyOpen(plan)) await tellOfFirstKey(joined, context.notify);

  if (fields.noPrice && !before.hasToldOfNoPrice)
    context.notify({ level: 'warning', code: 'price', message: `${dumps[0].name}: ${fields.noPrice}` });

  const { pairBy = [], unordered = [] } = joined.plan.chosen;
  const kept = (name: 'pairBy' | 'unordered') => before[name]?.filter((field) => settings[name].includes(field)) ?? [];
  night.settings.choices = {
    hasToldOfNoPrice: before.hasToldOfNoPrice || fields.noPrice !== undefined,
    isIgnoreFixed: given.ignoreFields !== undefined || before.isIgnoreFixed,
    // A --partial dump cannot show which dates change in every record, so the last run's finding stays.
    movedDates: given.partial ? before.movedDates : await doubtfulDates(joined),
    pairBy: [...kept('pairBy'), ...pairBy],
    unordered: [...kept('unordered'), ...unordered],
    structure: { ...before.structure, ...(!isEmpty(opened.chosen) && { [String(opened.format)]: opened.chosen }) },
  };
  return { catalog, joined };
}

/**
 * Older stores have no `choices`. In those, an ignore list other than the default was given by the user, unless
 * `--auto` made it.
 */
function choicesOf(settings: Remembered | undefined): Choices {
  if (!settings || settings.choices) return settings?.choices ?? {};
  return { isIgnoreFixed: !('auto' in settings) && settings.ignoreFields.join() !== CLOCK_FIELDS.join() };
}

async function doubtfulDates(run: Joined): Promise<string[]> {
  if (!mayChooseNoise(run) || run.samples.differing.total < run.matched / 2) return [];
  return (await remediesIn(run)).remedies
    .filter(({ isDoubtful, isAdvice }) => isDoubtful && !isAdvice)
    .map(({ value }) => value);
}

/** Warns if the first run's key may not stay with its products. It is hard to change once a history rests on it. */
async function tellOfFirstKey(run: Joined, notify: Notify): Promise<void> {
  const { chosen, settings } = run.plan;
  const isRowNumber = (settings.auto || isTelling(run)) && (await countsRows(run));
  if (!isRowNumber && !settings.auto) return;
  const key = chosen.keyFields?.[0] ?? 'the key';
  const risk = isRowNumber ? 'it counts the lines, as a row number does' : 'it may be made anew each night';
  const message =
    `there was one dump to pick the key from. ${key} tells its records apart, but one dump cannot show that it stays with them: ${risk}. ` +
    'A store changes its key only through --rematch, so it is safer to run diff --auto on two dumps, and give the flags that it prints to the first sync of a new store';
  notify({ level: 'warning', code: 'key', message });
}
