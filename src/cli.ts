#!/usr/bin/env node
/** The command's entry: it registers the commands, and turns signals and errors into exit codes. */
import { constants } from 'node:os';
import { Command, CommanderError } from 'commander';
import { addCrawlCommand } from './commands/crawl.ts';
import { addDiffCommand } from './commands/diff.ts';
import { addDigestCommand } from './commands/digest.ts';
import { withDiffForDump } from './commands/dump-names.ts';
import { addHistoryCommand } from './commands/history.ts';
import { addMatchCommand } from './commands/match.ts';
import { exitAfterMessages, say } from './commands/messages.ts';
import { addMirrorCommand } from './commands/mirror.ts';
import { addReportCommand } from './commands/report.ts';
import { addSyncCommand } from './commands/sync.ts';
import { addUndoCommand } from './commands/undo.ts';
import { bugReport } from './runtime/bug-report.ts';
import { cleanUpAll } from './runtime/cleanup.ts';
import { CrawlsyncError, causeOf, isBug } from './runtime/errors.ts';

/** Filled in by the build. */
declare const PACKAGE_VERSION: string;

const program = new Command('crawlsync-stream').version(PACKAGE_VERSION).exitOverride();
addDiffCommand(program);
addSyncCommand(program);
addDigestCommand(program);
addHistoryCommand(program);
addUndoCommand(program);
addMirrorCommand(program);
addCrawlCommand(program);
addMatchCommand(program);
addReportCommand(program);

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
for (const signal of SIGNALS) {
  process.once(signal, () => {
    cleanUpAll();
    // A shell stops its own script only if the command died of the signal, rather than exited.
    process.kill(process.pid, signal);
    // The first process of a container does not die of it.
    process.exit(128 + constants.signals[signal]);
  });
}
// An exit can wait, as for the reader of a FIFO that is being opened. No listener runs by then, so none may be left.
process.on('exit', () => {
  cleanUpAll();
  for (const signal of SIGNALS) process.removeAllListeners(signal);
});
// With stderr gone there is nobody to tell, and the data may still be wanted.
process.stderr.on('error', () => {});
// Help that is piped into `head` has not failed.
program.on('beforeAllHelp', () => process.stdout.on('error', () => {}));

let hasFailed = false;
process.on('uncaughtException', fail);
program.parseAsync(withDiffForDump(process.argv.slice(2)), { from: 'user' }).catch(fail);

function fail(error: unknown): void {
  // While the message waits for a slow reader, work that is still running must not commit, nor report its own failure.
  if (hasFailed) return;
  hasFailed = true;
  cleanUpAll();
  if (!(error instanceof CommanderError)) say(`error: ${isBug(error) ? bugReport(error) : causeOf(error)}`);
  exitAfterMessages(exitCodeOf(error));
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  return error instanceof CrawlsyncError && (error.code === 'guard' || error.code === 'incomplete') ? 3 : 2;
}
