/** A shop's prices by currency and category. They wait on disk, so memory does not follow the number of listings. */

import { type Currency, sharedCurrency } from '../../compare/currency.ts';
import { laterWins } from '../../compare/rules.ts';
import type { FieldPath } from '../../json/path.ts';
import { compareText } from '../../json/text.ts';
import type { JsonObject } from '../../json/value.ts';
import type { ListedOffer } from '../../listing/offers/offer.ts';
import { type ListingReader, lowestIn, unreadIn } from '../../listing/reader.ts';
import type { RecordCollector, Repeats } from '../../match/read-shop.ts';
import { grouped } from '../../runtime/notice.ts';
import type { Scratch } from '../../runtime/scratch.ts';
import type { RecordReader } from '../../stream/records.ts';
import type { WantedMembers } from '../../stream/wanted-members.ts';
import { categoryName, categoryOf } from './category.ts';
import { MAX_NAMES, Numbering } from './numbering.ts';
import { PriceTable } from './price-table.ts';
import { type Spread, spreadsOf } from './spread.ts';

interface CategoryPrices {
  name: string;
  /** The category as `categoryOf` gives it. It is undefined for the charts "No category" and "smaller categories". */
  category: string | undefined;
  spread: Spread;
}

export interface CurrencyPrices {
  /** The currency of the prices, or undefined if they name none. */
  currency: Currency | undefined;
  all: Spread;
  /** The charts by category, largest first. If there are any, together they hold every price of `all`. */
  categories: CategoryPrices[];
}

export interface ShopPrices {
  listingCount: number;
  pricedCount: number;
  /** How many unpriced listings have a price that `--decimal` would make readable. */
  ambiguousCount: number;
  hasCategories: boolean;
  /**
   * How many priced listings are in a category that came after the limit on names, and so was lumped with other late
   * ones.
   */
  lateCategoryCount: number;
  currencies: CurrencyPrices[];
  /** How many listings are priced in a currency too rare to get a chart. */
  unchartedCount: number;
}

const MAX_CURRENCIES = 6;
const MAX_CATEGORIES = 12;
/** Besides its categories, a currency has charts for all, for no category and for the smaller categories. */
const OTHER_CHARTS = 3;
/** These stand in a row's currency where it has no price. */
const UNPRICED = -1;
const AMBIGUOUS = -2;
const NO_CATEGORY = 0;

export class PriceTally implements RecordCollector {
  readonly members: WantedMembers;
  private readonly reader: ListingReader;
  private readonly categoryPaths: FieldPath[];
  /** It gets each priced record's category, in lower case. */
  private readonly onCategory: ((category: string) => void) | undefined;
  private readonly table: PriceTable;
  private readonly currencies = new Numbering();
  private readonly categories = new Numbering();
  /** Nearly every record has the same currency as the one before it. */
  private last: { currency: Currency | undefined; number: number } | undefined;

  constructor(
    reader: ListingReader,
    categoryPaths: FieldPath[],
    scratch: Scratch,
    onCategory?: (category: string) => void,
  ) {
    this.onCategory = onCategory;
    this.reader = reader;
    this.categoryPaths = categoryPaths;
    this.members = reader.offerMembers(categoryPaths);
    this.table = new PriceTable(scratch);
    this.categories.numberOf('');
  }

  keep(record: JsonObject, offers: ListedOffer[], current: RecordReader, index: number): void {
    const price = lowestIn(offers);
    if (!price) {
      const reason = unreadIn(offers)?.isAmbiguous ? AMBIGUOUS : UNPRICED;
      this.table.add(current.hashes(), index, 0, reason, NO_CATEGORY);
      return;
    }
    const { value, currency } = price;
    if (!this.last || this.last.currency !== currency)
      this.last = { currency, number: this.currencies.numberOf(JSON.stringify(currency ?? [])) };
    const label = categoryOf(record, this.categoryPaths);
    const category = label.toLowerCase();
    this.onCategory?.(category);
    this.table.add(current.hashes(), index, value, this.last.number, this.categories.numberOf(category, label));
  }

  settleRepeats(): Repeats {
    return this.table.settleRepeats(laterWins(this.reader.rules.duplicates));
  }

  /** The rarer currencies and categories give way, so that there are at most `maxCharts`. */
  finish(maxCharts: number): ShopPrices {
    const totals = { listingCount: 0, pricedCount: 0, ambiguousCount: 0, hasCategories: false, lateCategoryCount: 0 };
    const countsByCurrency = new Uint32Array(MAX_NAMES + 1);
    this.table.forEach((_, currency, category) => {
      totals.listingCount++;
      if (currency === AMBIGUOUS) totals.ambiguousCount++;
      if (currency < 0) return;
      totals.pricedCount++;
      countsByCurrency[currency]++;
      totals.hasCategories ||= category !== NO_CATEGORY;
      if (category === MAX_NAMES) totals.lateCategoryCount++;
    });
    const charted = this.commonCurrencies(countsByCurrency).slice(0, Math.min(maxCharts, MAX_CURRENCIES));
    const maxCategories = Math.min(MAX_CATEGORIES, Math.floor(maxCharts / charted.length) - OTHER_CHARTS);
    const currencies = charted.map(({ currency, numbers }) => ({
      currency,
      ...this.spreadsIn(numbers, maxCategories),
    }));
    const unchartedCount = currencies.reduce((rest, { all }) => rest - all.count, totals.pricedCount);
    return { ...totals, currencies, unchartedCount };
  }

  close(): void {
    this.table.close();
  }

  /**
   * Groups the currencies, commonest first. A shop that writes `$5`, `5 USD` and `5` has one, unless it writes `5 CAD`
   * too.
   */
  private commonCurrencies(counts: Uint32Array) {
    const numbers = largest(counts, 3 * MAX_CURRENCIES);
    const written = numbers.map((number): Currency => JSON.parse(this.currencies.labels[number]));
    const named = written.filter((currency) => currency.length > 0);
    const united = new Map<string, { currency: Currency | undefined; numbers: number[]; count: number }>();
    for (const [index, own] of written.entries()) {
      const alike = named.filter((other) => own.length === 0 || sharedCurrency(own, other).length > 0);
      const shared = alike.reduce(sharedCurrency, alike[0] ?? []);
      const codes = shared.length > 0 ? shared : own;
      const group = united.get(codes.join()) ?? {
        currency: codes.length > 0 ? codes : undefined,
        numbers: [],
        count: 0,
      };
      group.numbers.push(numbers[index]);
      group.count += counts[numbers[index]];
      united.set(codes.join(), group);
    }
    return [...united].sort(([a, x], [b, y]) => y.count - x.count || compareText(a, b)).map(([, group]) => group);
  }

  private spreadsIn(currencies: number[], maxCategories: number): Omit<CurrencyPrices, 'currency'> {
    const forEach = (visit: (amount: number, category: number) => void) =>
      this.table.forEach((amount, currency, category) => {
        if (currencies.includes(currency)) visit(amount, category);
      });
    const counts = new Uint32Array(MAX_NAMES + 1);
    forEach((_, category) => category !== NO_CATEGORY && counts[category]++);
    const charted = largest(counts, Math.max(0, maxCategories))
      .map((number) => ({ number, name: this.categories.labels[number] }))
      .sort((a, b) => counts[b.number] - counts[a.number] || compareText(a.name, b.name));
    const restCount = counts.reduce((sum, count) => sum + Math.sign(count), 0) - charted.length;
    const noun = restCount === 1 ? 'category' : 'categories';
    const rest =
      counts[MAX_NAMES] > 0 ? `At least ${grouped(restCount)} other ${noun}` : `${grouped(restCount)} smaller ${noun}`;
    const names = charted.length > 0 ? [...charted.map(({ name }) => categoryName(name)), 'No category', rest] : [];
    const chartOf = new Map(
      [...charted.map(({ number }) => number), NO_CATEGORY].map((number, chart) => [number, chart]),
    );
    const spreads = spreadsOf(names.length + 1, (add) =>
      forEach((amount, category) => {
        add(names.length, amount);
        if (names.length > 0) add(chartOf.get(category) ?? names.length - 1, amount);
      }),
    );
    const categories = names.map((name, chart) => ({ name, spread: spreads[chart], category: charted[chart]?.name }));
    return { all: spreads[names.length], categories: categories.filter(({ spread }) => spread.count > 0) };
  }
}

/** The numbers of the names with the highest counts above 0, highest first. */
function largest(counts: Uint32Array, limit: number): number[] {
  const indexes: number[] = [];
  for (let index = 0; index < MAX_NAMES && limit > 0; index++) {
    if (counts[index] <= (counts[indexes[limit - 1]] ?? 0)) continue;
    indexes.push(index);
    indexes.sort((a, b) => counts[b] - counts[a]).splice(limit);
  }
  return indexes;
}
