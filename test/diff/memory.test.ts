import fs from 'node:fs';
import { expect, test } from 'vitest';
import { Sandbox } from '../support/cli.ts';

const ROWS = 400_000;

/** The keys alone would take more than the heap that the runs below are given. */
function writeNight(box: Sandbox, name: string, first: number, price: number): void {
  for (let row = first; row < first + ROWS; row += 10_000) {
    const lines = Array.from(
      { length: 10_000 },
      (_, at) => `{"sku":"${'k'.repeat(80)}${row + at}","price":${price}}\n`,
    );
    fs.appendFileSync(box.path(name), lines.join(''));
  }
}

test('a night on which every record is added, removed or changed runs in a heap of 24 MiB', () => {
  const box = new Sandbox();
  writeNight(box, 'old.ndjson', 0, 1);
  writeNight(box, 'new.ndjson', ROWS / 2, 2);
  // From Node 22 on, V8 may abort with room to spare when its young generation is larger than the free old space.
  const env = { NODE_OPTIONS: '--max-old-space-size=24 --max-semi-space-size=2' };
  const run = (...args: string[]) => box.run([...args, '--threads', '1', '-o', '/dev/null'], { env }).stderr;
  const summary = /\+200000 added, -200000 removed, ~200000 changed, =0 unchanged\n$/;
  expect(run('old.ndjson', 'new.ndjson')).toMatch(summary);
  expect(run('sync', 'shop.db', 'old.ndjson')).toMatch(/\+400000 added/);
  expect(run('sync', 'shop.db', 'new.ndjson')).toMatch(summary);
});
