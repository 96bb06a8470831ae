/** A diff from start to end. docs/architecture.md tells how the stages fit together. */

import { Pool, sendable, workerCountFor } from '../runtime/pool.ts';
import { Scratch } from '../runtime/scratch.ts';
import { openDumps, openPair } from '../stream/open.ts';
import { withDefaultKey } from '../stream/settings.ts';
import type { Dump, LiveDump, ReadContext, Source } from '../stream/source.ts';
import { type CheckedOptions, checkRunOptions } from './checked-options.ts';
import type { RunPlan } from './coordinator.ts';
import { DumpWorker, dumpBaseline } from './dump-baseline.ts';
import { bucketCountFor } from './index/index-range.ts';
import { IndexedDump } from './index/indexed-dump.ts';
import type { DiffOptions, DiffRun, Summary } from './options.ts';
import { MIN_PIPE_BUCKETS, pipeEvents, Spool } from './pipe.ts';
import { Stages } from './stages.ts';
import type { DiffWorker, WorkerSetup } from './worker.ts';

/** What a run's body works with. */
export interface RunContext extends ReadContext {
  checked: CheckedOptions;
  summary: Summary;
  /** Registers a clean-up for the run's `close`. The last registered runs first. */
  onClose(cleanUp: () => void | Promise<void>): void;
}

export function startDiff(old: Source, next: Source, options: DiffOptions = {}): DiffRun {
  return startRun(options, (context) => diff(old, next, context));
}

/** Checks the options now. Scratch space is made, and `body` starts, when the first line is asked for. */
export function startRun(options: DiffOptions, body: (context: RunContext) => AsyncIterable<Uint8Array>): DiffRun {
  const checked = checkRunOptions(options);
  const summary: Summary = {
    ...{ added: 0, removed: 0, changed: 0, unchanged: 0 },
    duplicates: { old: 0, new: 0 },
    skipped: { old: 0, new: 0 },
    fields: [],
  };
  const cleanUps: (() => void | Promise<void>)[] = [];

  async function* lines() {
    options.signal?.throwIfAborted();
    const scratch = new Scratch(options.tmpDir);
    // The readers get a signal of the run's own, so that closing it lets go of a pipe that is still open.
    const closing = new AbortController();
    const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
    cleanUps.push(
      () => scratch.close(),
      () => closing.abort(),
    );
    let doneBytes = 0;
    const onBytes = (count: number) => {
      doneBytes += count;
      options.onProgress?.({ phase: 'reading', doneBytes });
    };
    const { notify, rules } = checked;
    const onClose = (cleanUp: () => void | Promise<void>) => void cleanUps.push(cleanUp);
    try {
      yield* body({ checked, summary, scratch, notify, keys: rules.keys, signal, onBytes, onClose });
    } catch (error) {
      options.signal?.throwIfAborted();
      throw error;
    }
  }

  async function close() {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  }

  return { lines: lines(), summary, close };
}

/** Starts the workers, and stops them when the run is closed. `start` adds what the baseline's reader needs. */
export function startStages(
  context: RunContext,
  plan: Pick<RunPlan, 'baseline' | 'next' | 'bucketCount'>,
  start: (setup: WorkerSetup) => Pool<DiffWorker>,
): Stages {
  const { checked, scratch, summary } = context;
  const { options } = checked;
  const pool = start({
    folder: scratch.folder,
    rules: sendable(options),
    next: plan.next.plain,
    bucketCount: plan.bucketCount,
    skipBad: options.skipBad ?? false,
    by: checked.by,
    rematch: checked.rematch,
    guarded: checked.guards.fields.map(({ path }) => path),
    // A record that lacks a field is merged, also where that field is not compared.
    coversUnselected: options.merge,
  });
  const stages = new Stages({ ...plan, checked, scratch, summary, pool });
  context.onClose(() => stages.close());
  return stages;
}

async function* diff(oldSource: Source, newSource: Source, context: RunContext): AsyncGenerator<Uint8Array> {
  let { options } = context.checked;
  let both: [Dump, Dump | LiveDump];
  if (options.auto) {
    const { openWithAuto } = await import('../auto/auto.ts');
    const { dumps, flags } = await openWithAuto([oldSource, newSource], options, context);
    both = dumps as [Dump, Dump];
    options = { ...options, ...flags };
  } else if (context.checked.needsWholeDump) {
    both = (await openDumps([oldSource, newSource], options, context)) as [Dump, Dump];
  } else both = await openPair(oldSource, newSource, options, context);
  options = withDefaultKey(options, both);
  if (options !== context.checked.options) context.checked = checkRunOptions(options);
  const spool = 'chunks' in both[1] ? new Spool(both[1], context.scratch) : undefined;
  const [old, next] = [both[0], spool?.dump ?? (both[1] as Dump)].map((dump) => new IndexedDump(dump));
  const [oldBytes, newBytes] = [old.file.sizeBytes, next.file.sizeBytes];
  if (spool) context.onClose(() => spool.stop());
  spool?.start(oldBytes);

  const bucketCount = Math.max(bucketCountFor(Math.max(oldBytes, newBytes)), spool ? MIN_PIPE_BUCKETS : 1);
  const stages = startStages(context, { baseline: dumpBaseline(old), next, bucketCount }, (setup) =>
    Pool.start(DumpWorker, 'diff-worker', { ...setup, old: old.plain }, workerCountFor(options, oldBytes + newBytes)),
  );
  yield* stages.lines(spool && pipeEvents(spool, stages));
}
