import { once } from 'node:events';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FaultBox, NEW, OLD, PAIR, PHASES, SUMMARY, until } from '../support/faults.ts';

type Run = ReturnType<FaultBox['start']>;

/** Death by the signal itself is what tells a calling shell to stop too. */
async function expectDeathBy(signal: NodeJS.Signals, { child, done }: Run, box: FaultBox) {
  child.kill(signal);
  await until(() => child.signalCode !== null || child.exitCode !== null);
  child.stdout.resume();
  expect(await done).toMatchObject({ signal, stderr: '' });
  box.expectNoTrace();
}

describe.each(['SIGINT', 'SIGTERM'] as const)('%s', (signal) => {
  test.each(PHASES)('while %s', async (phase) => {
    const box = new FaultBox();
    await expectDeathBy(signal, await box.holdIn(phase), box);
  });

  test('while OLD is arriving', async () => {
    const box = new FaultBox();
    const run = box.start(['-', 'new.ndjson', '-o', 'out/changes']);
    // More than a pipe holds, so the command has taken most of it.
    await new Promise((resolve) => run.child.stdin.write(OLD, resolve));
    expect(box.scratchFiles()).not.toEqual([]);
    await expectDeathBy(signal, run, box);
  });

  test('while a live NEW is silent', async () => {
    const box = new FaultBox();
    const run = box.start(['old.ndjson', '-']);
    run.child.stdin.write(NEW.slice(0, NEW.indexOf('\n') + 1));
    await once(run.child.stdout, 'data');
    await expectDeathBy(signal, run, box);
  });

  test.each(['--threads=1', '--format=json'])('while the reader stalls, with %s', async (flag) => {
    const box = new FaultBox();
    await expectDeathBy(signal, await box.stallReader([...PAIR, flag, '--only', 'added,removed']), box);
  });
});

describe('a signal', () => {
  test('that cannot kill, as for the first process of a container, still ends the run', async () => {
    const box = new FaultBox();
    const unkillable = box.write('unkillable.cjs', 'process.kill = () => true;');
    const { child, done, release } = await box.holdIn('matching', `--require ${JSON.stringify(unkillable)}`);
    child.kill('SIGTERM');
    await until(() => box.scratchFiles().length === 0);
    release();
    expect(await done).toMatchObject({ status: 143, stderr: '' });
    box.expectNoTrace();
  });

  test('is heard while a failed run waits for the reader of a FIFO', async () => {
    const box = new FaultBox();
    box.shell('mkfifo fifo');
    const { child, done } = box.start(['old.ndjson', box.write('bad.ndjson', `${NEW}{oops\n`), '-o', 'fifo']);
    await once(child.stderr, 'data');
    // Time for it to reach its exit.
    await setTimeout(200);
    child.kill('SIGTERM');
    await until(() => child.signalCode !== null);
    expect(await done).toMatchObject({ signal: 'SIGTERM', stderr: expect.stringMatching(/^error: .*invalid JSON/) });
  });

  test('is heard while -o is a FIFO whose reader stalls', async () => {
    const box = new FaultBox();
    box.shell('mkfifo fifo');
    const reader = fs.openSync(box.path('fifo'), fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    onTestFinished(() => fs.closeSync(reader));
    const run = box.start([...PAIR, '-o', 'fifo']);
    await until(() => fs.readSync(reader, Buffer.alloc(1)) === 1);
    await expectDeathBy('SIGTERM', run, box);
  });
});

describe('a worker', () => {
  test.each(PHASES)('that exits while %s', async (phase) => {
    const box = new FaultBox();
    box.expectFailure(await box.startFaulty(phase, 'exit').done, /a worker thread stopped: exit code 7/);
  });

  test('that throws outside a task', async () => {
    const box = new FaultBox();
    box.expectBug(await box.startFaulty('matching', 'throw').done, /Error: a bug\n +at .*fault-preload.cjs:\d+/);
  });

  test('that runs out of memory', async () => {
    const box = new FaultBox();
    const { done } = box.startFaulty('writing events', 'exhaust', '--max-old-space-size=64');
    box.expectFailure(await done, /a worker thread stopped: .*memory/);
  });

  test('that exits while converting', () => {
    const box = new FaultBox();
    box.write('new.json', `[${NEW.trim().replaceAll('\n', ',')}]`);
    const preload = box.write('exit.cjs', "if (require('node:worker_threads').parentPort) process.exit(7);");
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
    box.expectFailure(box.run(['old.ndjson', 'new.json'], { env }), /the conversion of new.json stopped/);
  });

  test('that cannot start', () => {
    const box = new FaultBox();
    const preload = box.write('fail.cjs', "if (require('node:worker_threads').parentPort) throw new Error('no room');");
    const env = { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` };
    box.expectBug(box.run([...PAIR, '--threads', '2'], { env }), /Error: no room\n +at .*fail.cjs:1/);
  });
});

describe.each(['--threads=1', '--threads=2'])('a reader that stalls, with %s,', (threads) => {
  test('and goes on gets every byte', async () => {
    const box = new FaultBox();
    const { done, release } = await box.stallReader([...PAIR, threads]);
    // A whole run passes meanwhile: time enough to overwrite a buffer that is still waiting to be written.
    const unhindered = box.run([...PAIR, threads]);
    release();
    const { status, stdout, stderr } = await done;
    expect(stderr).toContain(SUMMARY);
    expect(status).toBe(0);
    expect(stdout === unhindered.stdout).toBe(true);
    box.expectNoTrace();
  });

  test('and leaves ends the run silently', async () => {
    const box = new FaultBox();
    const { child, done } = await box.stallReader([...PAIR, threads]);
    child.stdout.destroy();
    expect(await done).toMatchObject({ status: 0, stderr: '' });
    box.expectNoTrace();
  });
});

test.runIf(process.platform === 'linux')('a limit on address space names the option that lifts the need', () => {
  const box = new FaultBox();
  const diff = 'ulimit -v 6000000; crawlsync-stream old.ndjson new.ndjson --threads 1';
  box.expectFailure(box.shell(diff), /NODE_OPTIONS=--disable-wasm-trap-handler/);
  expect(box.shell(`export NODE_OPTIONS=--disable-wasm-trap-handler; ${diff}`).stderr).toBe(SUMMARY);
});
