import { expect, onTestFinished, test } from 'vitest';
import { BlockTable } from '../../src/runtime/block-table.ts';
import { Sandbox } from '../support/cli.ts';

function tableOf(blocks: number[][]): BlockTable {
  const table = new BlockTable('blocks', { folder: new Sandbox({}).folder, worker: 0, workerCount: 1 });
  onTestFinished(() => table.close());
  for (const block of blocks) table.put(7, Uint8Array.from(block));
  table.seal();
  return table;
}

const BLOCKS = [[1, 2], [], [3]];

test('a block that was read in turn is freed, and can be read again', () => {
  const table = tableOf(BLOCKS);
  const read = Array.from(table.blocks(7), (block) => ({ block, bytes: [...block] }));
  expect(read.map(({ bytes }) => bytes)).toEqual(BLOCKS);
  expect(read.map(({ block }) => block.buffer.byteLength)).toEqual([0, 0, 0]);
  expect(table.allBlocks(7).map((block) => [...block])).toEqual(BLOCKS);
});
