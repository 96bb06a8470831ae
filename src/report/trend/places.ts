/** Finds the shop and the category of each of a store's entities, by its latest record. */

import type { FieldPath } from '../../json/path.ts';
import { detach, foldName } from '../../json/text.ts';
import type { Shop } from '../../match/shops.ts';
import type { StoreReader } from '../../store/reader.ts';
import { SourceFinder } from '../../store/source-finder.ts';
import { RecordReader } from '../../stream/records.ts';
import { WantedMembers } from '../../stream/wanted-members.ts';
import { categoryOf } from '../prices/category.ts';

interface Place {
  sourceId: string | undefined;
  /** The category in lower case. */
  category: string;
}

/** An entity's place is kept as a number of 16 bits. An entity in a later place has its record read again. */
const MAX_PLACES = 2 ** 16;
const LATEST_RECORD =
  'SELECT run, record FROM versions WHERE entity = ? AND record IS NOT NULL ORDER BY run DESC LIMIT 1';

export class Places {
  /** One more than the highest entity number. */
  readonly size: number;
  readonly store: StoreReader;
  private readonly paths: FieldPath[];
  private readonly sources: SourceFinder | undefined;
  private readonly members: WantedMembers;
  private readonly current = new RecordReader();
  /** Number 0 stands for an entity that was not noted. */
  private readonly noted: (Place | undefined)[] = [undefined];
  private readonly numbers: Uint16Array;

  constructor(store: StoreReader, paths: FieldPath[], hasSources: boolean) {
    this.store = store;
    this.paths = paths;
    [{ size: this.size }] = store.all<{ size: number }>('SELECT coalesce(max(entity), 0) + 1 AS size FROM entities');
    this.numbers = new Uint16Array(this.size);
    this.sources = hasSources ? SourceFinder.of(store.settings) : undefined;
    const wanted = [...paths, ...(this.sources ? [this.sources.path] : [])];
    const names = new Set(wanted.map(({ names }) => foldName(names[0])));
    this.members = new WantedMembers(
      (name) => names.has(foldName(name)),
      () => true,
    );
  }

  /**
   * Returns a function that notes the category of the shop's record that is being read. The page reads the whole catalog
   * anyway, so only the other entities' records then have to be looked up.
   */
  noterFor({ sourceId, records }: Shop): (category: string) => void {
    const own = new Map<string, number>();
    return (category) => {
      let number = own.get(category);
      if (number === undefined) {
        if (this.noted.length === MAX_PLACES) return;
        const place = { sourceId, category: detach(category) };
        number = this.noted.push(place) - 1;
        own.set(place.category, number);
      }
      this.numbers[records.entity as number] = number;
    };
  }

  /** It is undefined for an entity whose runs were all undone. */
  of(entity: number): Place | undefined {
    const noted = this.noted[this.numbers[entity]];
    if (noted) return noted;
    const [latest] = this.store.all<{ run: number; record: string }>(LATEST_RECORD, entity);
    if (!latest) return undefined;
    this.store.moveTo(latest, this.current);
    const record = this.current.parse(this.members);
    return { sourceId: this.sources?.findIn(record).id, category: categoryOf(record, this.paths).toLowerCase() };
  }
}
