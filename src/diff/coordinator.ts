/** What every stage works with on the coordinating thread: the dumps, the workers, and batches from them in order. */
import type { Progress } from '../runtime/notice.ts';
import type { Pool, Remote } from '../runtime/pool.ts';
import type { Scratch } from '../runtime/scratch.ts';
import { EVENTS_BYTES } from '../scan/layout.ts';
import { RANGE_BYTES } from '../stream/dump-file.ts';
import type { Baseline } from './baseline.ts';
import type { CheckedOptions } from './checked-options.ts';
import { BATCH_BYTES, type Batch, type EmitOptions } from './emit/batch.ts';
import type { Side } from './index/entry.ts';
import { noIndexCounts } from './index/index-range.ts';
import { type IndexedDump, type IndexTask, tasksOf } from './index/indexed-dump.ts';
import { noJoinCounts } from './join/join.ts';
import type { Summary } from './options.ts';
import type { DiffWorker } from './worker.ts';

export interface RunPlan {
  checked: CheckedOptions;
  scratch: Scratch;
  baseline: Baseline;
  next: IndexedDump;
  bucketCount: number;
  pool: Pool<DiffWorker>;
  /** Filled in as the stages go. */
  summary: Summary;
}

const BUFFER_BYTES = BATCH_BYTES + EVENTS_BYTES;
const CHECK_EVERY_SECONDS = 0.05;
/** Checking a folder of many shards is slow, so checks take at most this share of the run. */
const CHECKING_SHARE = 0.05;

export class Coordinator {
  readonly plan: RunPlan;
  /** NEW, after OLD where that is a dump too. */
  readonly dumps = new Map<Side, IndexedDump>();
  /** What the join found. A pair that `--rematch` makes is taken off the absent. */
  readonly joined = noJoinCounts();
  private readonly spareBuffers: ArrayBuffer[] = [];
  private nextCheckAt = 0;

  constructor(plan: RunPlan) {
    this.plan = plan;
    if (plan.baseline.dump) this.dumps.set('old', plan.baseline.dump);
    this.dumps.set('new', plan.next);
  }

  get matchedCount(): number {
    return this.joined.entities.old - this.joined.absent;
  }

  get addedCount(): number {
    return this.joined.entities.new - this.matchedCount;
  }

  /** The tasks that go through one side's verdicts. */
  verdictTasks(side: Side): IndexTask[] {
    return side === 'old' ? tasksOf(0, this.plan.baseline.sectionCount, 1) : this.plan.next.indexTasks;
  }

  /** Runs a task for each item, and gives the results in order. */
  async *each<Item, Result>(items: Item[], task: (worker: Remote<DiffWorker>, item: Item) => Promise<Result>) {
    for await (const result of this.plan.pool.inOrder(0, items.length, (worker, at) => task(worker, items[at]))) {
      this.plan.checked.options.signal?.throwIfAborted();
      yield result;
    }
  }

  /** Ends a stage: what each worker wrote becomes readable to the others. */
  async seal(): Promise<void> {
    await this.plan.pool.onEach((worker) => worker.seal());
  }

  /** The batches of NEW's ranges or OLD's sections: all, or those of `span`. */
  async *batches(side: Side, options: EmitOptions, span?: IndexTask): AsyncGenerator<Batch> {
    const { pool, baseline, next } = this.plan;
    const { rangeCount, sizeBytes } = next.file;
    const { first, end } = span ?? { first: 0, end: side === 'old' ? baseline.sectionCount : rangeCount };
    const bufferBytes = BUFFER_BYTES + (baseline.keeper?.appendixBytes ?? 0);
    const emit = (worker: Remote<DiffWorker>, range: number, from: number) =>
      worker.emit(side, range, from, options, this.spareBuffers.pop() ?? Buffer.allocUnsafeSlow(bufferBytes).buffer);
    let range = first;
    for await (let batch of pool.inOrder(first, end, (worker, index) => emit(worker, index, 0))) {
      while (true) {
        // Records are read a second time here, and must be the ones that were indexed.
        if (process.uptime() > this.nextCheckAt) this.assertUnchanged();
        yield batch;
        if (batch.buffer.byteLength === bufferBytes) this.spareBuffers.push(batch.buffer);
        if (batch.resumeAt === undefined) break;
        batch = await emit(pool.freest, range, batch.resumeAt);
      }
      range++;
      if (side === 'old') this.advance('comparing', 1, sizeBytes);
      else if (rangeCount > 0) this.advance('comparing', range / rangeCount, sizeBytes);
      else this.advance('comparing', range * RANGE_BYTES, undefined);
    }
  }

  emitOptions(): EmitOptions {
    const [old, next] = [this.plan.baseline.dump?.counts ?? noIndexCounts(), this.plan.next.counts];
    const { only, options } = this.plan.checked;
    const { full = false, merge = false } = options;
    const uncertain = [
      ...(old.skipped > 0 ? ['added' as const] : []),
      ...(next.skipped > 0 ? ['removed' as const] : []),
    ];
    return { only, full, merge, uncertain, nonFinite: old.nonFinite + next.nonFinite > 0 };
  }

  assertUnchanged(): void {
    const started = process.uptime();
    this.plan.scratch.assertPresent();
    for (const { opened } of this.dumps.values()) opened.assertUnchanged();
    const now = process.uptime();
    this.nextCheckAt = now + Math.max(CHECK_EVERY_SECONDS, (now - started) / CHECKING_SHARE);
  }

  /** `done` is a share of `totalBytes`, or bytes where the total is unknown. */
  advance(phase: Progress['phase'], done: number, totalBytes: number | undefined): void {
    const { signal, onProgress } = this.plan.checked.options;
    signal?.throwIfAborted();
    onProgress?.({ phase, doneBytes: Math.round(done * (totalBytes ?? 1)), totalBytes: totalBytes || undefined });
  }
}
