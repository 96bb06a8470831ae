import fs from 'node:fs';
import { reportDumps } from 'crawlsync-stream/report';
import { syncStore } from 'crawlsync-stream/store';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Shop, sampleShop } from '../store/support.ts';
import { parseLines } from '../support/cli.ts';

const textOf = (html: string) => html.replace(/<(style|script).*?<\/\1>|<[^>]*>/gs, ' ').replace(/\s+/g, ' ');
const day = (night: number) => new Date(Date.UTC(2026, 2, 1 + night)).toISOString().slice(0, 10);

async function storeOf(nights: object[][], options: object = {}, shop = new Shop()): Promise<Shop> {
  for (const [night, records] of nights.entries()) {
    const all = { at: day(night), maxRemoved: '100%', tmpDir: shop.tmpDir, ...options };
    for await (const _ of syncStore(shop.path('shop.db'), records, all));
  }
  return shop;
}

const pageOf = (shop: Shop) => reportDumps([shop.path('shop.db')], { tmpDir: shop.tmpDir });

/** Each index by its name, with a value and a count a run. */
function indexesOf(html: string): Record<string, number[][]> {
  const figures = html.matchAll(/<figure class="card index.*?<strong>(.*?)<(.*?)<\/figure>/gs);
  return Object.fromEntries(
    Array.from(figures, ([, name, rest]) => {
      const rows = rest.matchAll(/<td>([\d.]+)<\/td><td>(\d+)<\/td>/g);
      return [name, Array.from(rows, ([, value, count]) => [Number(value), Number(count)]).reverse()];
    }),
  );
}

test("a store of format 1 gives its last run's changes and its prices over time, and is left as it was", () => {
  const shop = sampleShop();
  const before = fs.readFileSync(shop.path('shop.db'));
  expect(shop.run(['report', 'shop.db', '-o', 'page.html']).status).toBe(0);
  const { at, added, removed, changed, unchanged } = parseLines(shop.history()).at(-1);
  const text = textOf(shop.read('page.html'));
  expect(text).toContain(`Changes at shop Period: 2026-03-03 to ${at.slice(0, 10)} (days are UTC)`);
  expect(text).toContain(`added ${added} removed ${removed} changed ${changed} unchanged ${unchanged}`);
  expect(indexesOf(shop.read('page.html'))['All listings'][1][0]).toBeLessThan(100);
  expect(fs.readFileSync(shop.path('shop.db')).equals(before)).toBe(true);
  expect(shop.run(['report', 'shop.db', '-o', 'shop.db-wal']).stderr).toContain('is also an input');
});

test("a product's chart is steps, with a gap where it was away, free or in another currency", async () => {
  const lamp = (price: string) => [{ id: 1, title: 'Lamp', price }];
  const other = { id: 2, price: '1 EUR' };
  const nights = [
    lamp('900 JPY'),
    lamp('10 EUR'),
    lamp('20 EUR'),
    lamp('0 EUR'),
    lamp('20 EUR'),
    [],
    lamp('15 EUR'),
    lamp('12 EUR'),
  ];
  const html = await pageOf(await storeOf(nights.map((night) => [...night, other])));
  expect(html).toContain('<path d="M125 100H250V0H375M500 0H625M750 50H875V80H1000"/>');
  expect(textOf(html)).toContain(
    'Lamp 30-day low 10.00 EUR Lowest 10.00 EUR on 2026-03-02 Highest 20.00 EUR 2026-03-08 12.00 EUR 2026-03-07 15.00 EUR 2026-03-06 not listed ' +
      '2026-03-05 20.00 EUR 2026-03-04 no price 2026-03-03 20.00 EUR 2026-03-02 10.00 EUR 2026-03-01 900 JPY',
  );
});

test('a move charts the variant that moved, also across an absence', async () => {
  const rug = (large: number) => ({
    id: 1,
    title: 'Rug',
    variants: [
      { id: 1, title: 'Small', price: 5 },
      { id: 2, title: 'Large', price: large },
    ],
  });
  const text = textOf(await pageOf(await storeOf([[rug(50)], [{ id: 2 }], [rug(40)]])));
  expect(text).toMatch(/1 price drop .* Rug Large .*Lowest 40.00 on 2026-03-03 Highest 50.00 .* 50.00 40.00 −20%/);
  expect(text).toContain('1 listing added Rug 5.00 Always 5.00');
  expect(text).toContain('2026-03-03 89.44 2');
});

test('an index is the chained geometric mean over the offers, each against its last price', async () => {
  const price = fc.constantFrom(undefined, null, 0, 8, 8, 10, 10, 12.5);
  const night = fc.array(price, { minLength: 6, maxLength: 6 });
  const agrees = fc.asyncProperty(fc.array(night, { minLength: 1, maxLength: 4 }), async (earlier) => {
    const nights = [...earlier, [8, 10, 8, 10, 8, 10], [8, 8, 8, 10, 12.5, 10]];
    const category = (id: number) => (id < 4 ? 'Lamps' : 'Rugs');
    const records = nights.map((prices) => [
      { id: 'unpriced' },
      ...prices.flatMap((price, id) => (price === undefined ? [] : { id, price, category: category(id) })),
    ]);
    const indexes = indexesOf(await pageOf(await storeOf(records)));
    for (const name of ['All listings', 'Lamps', 'Rugs']) {
      let value = 100;
      for (const [run, prices] of nights.entries()) {
        const ratios = prices.flatMap((now, id) => {
          const was = nights.slice(0, run).findLast((earlier) => earlier[id])?.[id];
          return now && was && [category(id), 'All listings'].includes(name) ? now / was : [];
        });
        if (ratios.length > 0) value *= ratios.reduce((a, b) => a * b) ** (1 / ratios.length);
        expect(Math.abs(indexes[name][run][0] - value)).toBeLessThan(0.0051);
        expect(indexes[name][run][1]).toBe(ratios.length);
      }
    }
  });
  await fc.assert(agrees, { seed: 1, numRuns: 8 });
});

test('a product counts in the index of its latest category, also once it is gone or has no price', async () => {
  const lamps = Array.from({ length: 200 }, (_, id) => ({ id, price: 10, category: 'Lamps' }));
  const rug = (id: string, price?: number, category = 'RUGS') => ({ id, price, category });
  const nights = [
    [...lamps, rug('gone', 10), rug('unpriced', 10), rug('moved', 10, 'Lamps')],
    [...lamps, rug('gone', 20), rug('unpriced', 20), rug('moved', 20, 'Lamps')],
    [...lamps, rug('unpriced'), rug('moved', 20, 'Rugs')],
  ];
  const { Lamps, Rugs } = indexesOf(await pageOf(await storeOf(nights)));
  expect(Lamps[1]).toEqual([100, 200]);
  expect(Rugs[1]).toEqual([200, 3]);
});

test('a store brings its own key and price flags to match, beside a dump with others', async () => {
  const lamp = (cost: string) => [{ code: 'A1', title: 'Oak lamp KL-100', cost }];
  const shop = await storeOf([lamp('1.500'), lamp('1.200')], { keyFields: 'code', priceFields: 'cost', decimal: ',' });
  shop.write('other.json', JSON.stringify({ goods: [{ ref: 7, title: 'Oak lamp KL-100', price: 1100 }] }));
  for (const records of [
    ['--records', 'goods'],
    ['--records', '', '--records', 'goods'],
  ]) {
    const [match] = parseLines(shop.run(['match', 'shop.db', 'other.json', '--key-fields', 'ref', ...records]).stdout);
    expect(match).toMatchObject({
      listings: [
        { source: 'shop', key: 'code:a1', price: '1.200' },
        { source: 'other', key: 'ref:7' },
      ],
      cheapest: 'other',
    });
  }
  shop.run(['report', 'shop.db', 'other.json', '-o', 'page.html']);
  expect(textOf(shop.read('page.html'))).toMatch(/Matched products.*Lowest 1,200.00 on 2026-03-02 Highest 1,500.00/);
});

test("--changes takes the place of the store's last run", async () => {
  const shop = await storeOf([10, 5, 4].map((price) => [{ id: 1, title: 'Lamp', price }]));
  shop.history('--run', '2', '-o', 'events');
  shop.run(['report', 'shop.db', '--changes', 'events', '-o', 'page.html']);
  const text = textOf(shop.read('page.html'));
  expect(text).toMatch(/Lamp Lowest 4.00 on 2026-03-03 Highest 10.00 .* 10.00 5.00 −50%/);
  expect(text.match(/Changes at/g)).toHaveLength(1);
});

test('a history goes on through a rename, a new key and an undone run', async () => {
  const shop = new Shop();
  shop.sync(
    [
      { id: 1, ean: 7, title: 'Lamp', cost: 10 },
      { id: 5, title: 'Rug', cost: 3 },
    ],
    '--at',
    day(0),
  );
  const night = (price: number) => [
    { id: 2, ean: 7, title: 'Lamp', cost: price },
    { id: 5, title: 'Rug', cost: 3 },
  ];
  shop.sync(night(8), '--at', day(1), '--rename', 'cost=price', '--rematch', 'ean');
  shop.sync(night(800), '--at', day(2));
  expect(shop.run(['undo', 'shop.db']).status).toBe(0);
  shop.sync(night(6.4), '--at', day(3));
  const html = await pageOf(shop);
  expect(textOf(html)).toContain('Highest 10.00 2026-03-04 6.40 2026-03-02 8.00 2026-03-01 10.00 8.00 6.40 −20%');
  expect(textOf(html)).toContain('2 listings, 2 with a price');
  expect(indexesOf(html)['All listings']).toEqual([
    [100, 0],
    [89.44, 2],
    [80, 2],
  ]);
});

test('a store of one run says when prices over time start', async () => {
  expect(textOf(await pageOf(await storeOf([[{ id: 1, price: 5 }]])))).toContain('start with the second');
});

test('long titles and links give a page under 2 MB that says what it left out', async () => {
  const night = (first: number) =>
    Array.from({ length: 120 }, (_, index) => ({
      id: first + index,
      title: '"'.repeat(200),
      url: `https://shop.example/${'&'.repeat(1900)}`,
      price: 5,
    }));
  const html = await pageOf(await storeOf([night(0), night(1000)]));
  expect(Buffer.byteLength(html)).toBeLessThan(2e6);
  expect(html).toContain('The first 50 of 120 listings added');
});

test("another program's database is refused", () => {
  const shop = new Shop();
  shop.sql('CREATE TABLE products (id)');
  expect(shop.run(['report', 'shop.db', '-o', 'page.html'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is not a crawlsync-stream store'),
  });
});
