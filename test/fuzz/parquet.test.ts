/** Holds the Parquet reader to the rows that a writer was given, and its Snappy to the library's. */
import fc from 'fast-check';
import { compressors } from 'hyparquet-compressors';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { expect, test } from 'vitest';
import { PageBytes } from '../../src/stream/formats/parquet/page-bytes.ts';
import { convert } from '../../src/stream/formats/parquet/parquet.ts';
import { unsnap } from '../../src/stream/formats/parquet/snappy.ts';
import { fixture, parquet } from '../stream/formats/write.ts';
import { Sandbox } from '../support/cli.ts';
import { anyBytes, convertBytes, damage, TIMEOUT_MS } from '../support/conversion.ts';
import { FUZZ } from '../support/fuzz.ts';

/** A column's type: its part of the schema, and its values. */
interface Kind {
  schema(name: string): object[];
  values: fc.Arbitrary<unknown>;
}

const leaf = (element: object, values: fc.Arbitrary<unknown>): Kind => ({
  schema: (name) => [{ name, repetition_type: 'REQUIRED', ...element }],
  values,
});
const group = (name: string, count: number, more = {}) => ({
  name,
  repetition_type: 'REQUIRED',
  num_children: count,
  ...more,
});
const REPEATED = { repetition_type: 'REPEATED' };
const TEXT = leaf(
  { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  fc.oneof(fc.constant('same'), fc.string({ unit: 'binary' })),
);
const leaves = fc.constantFrom(
  TEXT,
  leaf({ type: 'BOOLEAN' }, fc.boolean()),
  leaf({ type: 'INT32' }, fc.integer()),
  leaf({ type: 'INT64' }, fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n })),
  leaf({ type: 'DOUBLE' }, fc.double({ noNaN: true, noDefaultInfinity: true })),
);
const { kind } = fc.letrec<{ kind: Kind; required: Kind }>((tie) => ({
  kind: fc.tuple(tie('required'), fc.boolean()).map(([inner, isOptional]) => (isOptional ? optional(inner) : inner)),
  required: fc.oneof(
    { maxDepth: 3 },
    leaves,
    tie('kind').map(list),
    tie('kind').map(map),
    fc.tuple(tie('kind'), tie('kind')).map(struct),
  ),
}));

function optional({ schema, values }: Kind): Kind {
  const change = (element: object, index: number) =>
    index === 0 ? { ...element, repetition_type: 'OPTIONAL' } : element;
  return { schema: (name) => schema(name).map(change), values: fc.option(values, { freq: 3 }) };
}

function list({ schema, values }: Kind): Kind {
  return {
    schema: (name) => [group(name, 1, { converted_type: 'LIST' }), group('list', 1, REPEATED), ...schema('element')],
    values: fc.array(values, { maxLength: 3 }),
  };
}

function map({ schema, values }: Kind): Kind {
  const entries = [group('key_value', 2, REPEATED), ...TEXT.schema('key'), ...schema('value')];
  return {
    schema: (name) => [group(name, 1, { converted_type: 'MAP' }), ...entries],
    values: fc.dictionary(fc.constantFrom('k', '"', 'é'), values),
  };
}

function struct([a, b]: Kind[]): Kind {
  return {
    schema: (name) => [group(name, 2), ...a.schema('a'), ...b.schema('b')],
    values: fc.record({ a: a.values, b: b.values }),
  };
}

const layout = fc.record({
  pageSize: fc.constantFrom(8, 40, 1 << 20),
  rowGroupSize: fc.constantFrom(1, 5, 100),
  codec: fc.constantFrom('SNAPPY', 'UNCOMPRESSED'),
});
const table = fc.tuple(kind, kind, layout).chain(([a, b, options]) =>
  fc
    .array(struct([a, b]).values as fc.Arbitrary<Record<string, unknown>>, { minLength: 1, maxLength: 12 })
    .map((rows) => {
      const schema = [{ name: 'root', num_children: 2 }, ...a.schema('a'), ...b.schema('b')];
      const columns = ['a', 'b'].map((name) => ({ name, data: rows.map((row) => row[name]) }));
      return { rows, bytes: parquet(columns, { schema, ...options }) };
    }),
);

const BIG = /"big:(-?\d+)"/g;
const jsonOf = (row: object) =>
  JSON.stringify(row, (_, value) => (typeof value === 'bigint' ? `big:${value}` : value)).replace(BIG, '$1');

test('a file gives the rows that it was written from', { timeout: TIMEOUT_MS }, async () => {
  const box = new Sandbox();
  const agrees = fc.asyncProperty(table, async ({ rows, bytes }) => {
    expect(await convertBytes(box, convert, bytes)).toEqual(rows.map(jsonOf));
  });
  await fc.assert(agrees, FUZZ);
});

test('a damaged file gives every row, or is refused', { timeout: TIMEOUT_MS }, async () => {
  const box = new Sandbox();
  const saved = ['gzip', 'brotli', 'zstd', 'lz4', 'v2', 'duckdb', 'duckdb-v2'].map(
    (name) => [`rows-${name}`, 60] as const,
  );
  const files = fc.oneof(
    table.map(({ rows, bytes }) => ({ count: rows.length, bytes })),
    fc
      .constantFrom(...saved, ['types-pyarrow', 2], ['types-duckdb', 2])
      .map(([name, count]) => ({ count, bytes: fixture(`${name}.parquet`) })),
  );
  const holds = fc.asyncProperty(files, damage(anyBytes), async ({ count, bytes }, damaged) => {
    expect((await convertBytes(box, convert, damaged(bytes)))?.length ?? count).toBe(count);
  });
  await fc.assert(holds, FUZZ);
});

test('Snappy in chunks is Snappy', { timeout: TIMEOUT_MS }, () => {
  const run = fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 300, size: 'max' }), fc.nat(40_000));
  const agrees = fc.property(
    fc.array(run, { maxLength: 6 }),
    fc.integer({ min: 50, max: 5000 }),
    damage(anyBytes),
    (runs, chunkBytes, damaged) => {
      const plain = Buffer.concat(runs.map(([pattern, length]) => Buffer.alloc(length + 1, pattern)));
      const unpacked = (packed: Buffer) => {
        const starts = Array.from({ length: Math.ceil(packed.length / chunkBytes) }, (_, index) => index * chunkBytes);
        const chunks = starts.map((start) => packed.subarray(start, start + chunkBytes));
        return Buffer.concat([...unsnap(new PageBytes(chunks), plain.length)]);
      };
      const packed = Buffer.from(snappyCompress(plain));
      expect(unpacked(packed).equals(plain)).toBe(true);
      const ours = attempt(() => unpacked(damaged(packed)));
      // The one that unpacks small pages. hyparquet's own never returns from a literal whose length passes 2^31.
      const theirs = attempt(() => compressors.SNAPPY?.(damaged(packed), plain.length));
      if (ours && theirs) expect(ours.equals(theirs)).toBe(true);
    },
  );
  fc.assert(agrees, FUZZ);
});

function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
