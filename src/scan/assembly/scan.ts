/** The scanner's entry points, and the one that takes many lines. */
import * as layout from '../layout';
import { findKey } from './key';
import { scan } from './record';

export { findKey, hashKey, hashValue, useChain } from './key';
export { hashName, useNames } from './names';
export { keepDiffering, listDifferences } from './pair';
export { spellEvents, useRows } from './plain-events';
export { configure, scan } from './record';

/**
 * Scans lines and lists the usual records among them, since a call from JavaScript for each costs a third as much as
 * the scan. It stops at a line that is unusual, that reaches `end` or that there is no room for, and returns what
 * `scan` did for that line, which is not listed.
 */
export function scanBatch(start: usize, end: usize): i32 {
  let row: usize = layout.BATCH_AT;
  let keysEnd: i32 = layout.BATCH_KEYS_AT;
  let line = start;
  let found = scan(line, layout.MEMBERS_AT);
  while (found === layout.RECORD && row < usize(layout.BATCH_KEYS_AT) && keysEnd < layout.BATCH_KEYS_FULL_AT) {
    const next: usize = load<u32>(layout.LINE_END_AT) + 1;
    if (next >= end || load<u32>(layout.NON_FINITE_AT) !== 0) break;
    keysEnd = findKey(keysEnd);
    if (keysEnd < 0 || load<u32>(layout.FALLBACK_AT) !== 0) break;
    v128.store(row, v128.load(layout.KEY_HASH_AT));
    store<u64>(row, load<u64>(layout.FINGERPRINT_AT), layout.FINGERPRINT_AT - layout.KEY_HASH_AT);
    store<u32>(row, line, layout.BATCH_LINE);
    store<u32>(row, load<u32>(layout.RECORD_END_AT), layout.BATCH_RECORD_END);
    store<u32>(row, keysEnd, layout.BATCH_KEY_END);
    row += layout.BATCH_ROW_BYTES;
    line = next;
    found = scan(line, layout.MEMBERS_AT);
  }
  store<u32>(layout.BATCH_END_AT, row);
  store<u32>(layout.BATCH_STOP_AT, line);
  return found;
}
