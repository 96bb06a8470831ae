/** A listing's state as a row of `listings`. The `Stored` type below is the format of its JSON. */
import { currencyOf } from '../compare/currency.ts';
import { currencyName } from '../listing/format.ts';
import type { KnownOffer, ListingState } from '../listing/state.ts';
import { damaged } from './database.ts';

export interface ListingRow {
  title: string | null;
  offers: string | null;
}

/** To keep rows short, the rarer members are in an object at the end, and nulls at the end are left out. */
type Stored = [
  field: string,
  amount?: number | null,
  currency?: string | null,
  since?: number | null,
  previous?: number | null,
  stock?: boolean | string | null,
  more?: More,
];
type More = Pick<KnownOffer, (typeof MORE)[number]> &
  Partial<Pick<NonNullable<KnownOffer['price']>, 'isMarked' | 'wording' | 'ambiguous'>>;

const MORE = [
  'list',
  'id',
  'traits',
  'name',
  'size',
  'title',
  'unreadPrice',
  'isSummary',
  'saleFrom',
  'saleUntil',
  'perUnit',
  'isZero',
  'isGone',
] as const;

export function spellOffers(offers: KnownOffer[]): string | undefined {
  return offers.length > 0 ? JSON.stringify(offers.map(toStored)) : undefined;
}

/** Of a price that has ended, only what the `prices` view shows is kept. */
export const spellEnded = (offers: KnownOffer[]): string | undefined =>
  spellOffers(
    offers.map(({ field, price, since, previous }) => ({
      field,
      since,
      previous,
      price: price && { value: price.value, currency: price.currency, ambiguous: price.ambiguous, isMarked: false },
    })),
  );

function toStored(offer: KnownOffer): Stored {
  const { field, price, since, previous, stock } = offer;
  let more: Record<string, unknown> | undefined;
  for (const name in offer) {
    const value = offer[name as keyof KnownOffer];
    if (value === undefined || value === false || !IS_MORE.has(name)) continue;
    more ??= {};
    more[name] = value;
  }
  if (price?.isMarked || price?.ambiguous)
    more = { ...more, isMarked: price.isMarked, wording: price.wording, ambiguous: price.ambiguous };
  const stored: Stored = [
    field,
    price?.value,
    price?.currency && currencyName(price.currency),
    since,
    previous,
    stock,
    more,
  ];
  while (stored.at(-1) === undefined) stored.pop();
  return stored;
}

const IS_MORE = new Set<string>(MORE);

export function stateOf({ title, offers }: ListingRow, storeName: string): ListingState {
  return readStored(storeName, () => ({
    title: title ?? undefined,
    offers: offers === null ? [] : (JSON.parse(offers) as Stored[]).map(fromStored),
  }));
}

/** Reads a JSON array that has `[entity, offers]` for each of several versions. */
export function offersByEntity(json: string, storeName: string): { entity: number; offers: KnownOffer[] }[] {
  return readStored(storeName, () =>
    (JSON.parse(json) as [number, Stored[]][]).map(([entity, offers]) => ({ entity, offers: offers.map(fromStored) })),
  );
}

function readStored<Result>(storeName: string, read: () => Result): Result {
  try {
    return read();
  } catch {
    throw damaged(storeName, 'a listing cannot be read');
  }
}

function fromStored([field, value, name, since, previous, stock, more]: Stored): KnownOffer {
  const offer: KnownOffer = {
    field,
    since: since ?? undefined,
    previous: previous ?? undefined,
    stock: stock ?? undefined,
  };
  const currency = name ? (currencyOf(name.toLowerCase()) ?? [name]) : undefined;
  if (value != null)
    offer.price = {
      value,
      currency,
      isMarked: more?.isMarked ?? false,
      wording: more?.wording,
      ambiguous: more?.ambiguous,
    };
  if (!more) return offer;
  const { isMarked, wording, ambiguous, ...rest } = more;
  return Object.assign(offer, rest);
}
