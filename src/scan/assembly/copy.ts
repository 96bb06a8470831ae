/** Returns the end of the copy, and writes up to 32 bytes past it. On short texts that is quicker than `memory.copy`. */
export function copy(start: usize, end: usize, target: usize): usize {
  let at: usize = 0;
  do {
    v128.store(target + at, v128.load(start + at));
    v128.store(target + at, v128.load(start + at, 16), 16);
    at += 32;
  } while (at < end - start);
  return target + end - start;
}
