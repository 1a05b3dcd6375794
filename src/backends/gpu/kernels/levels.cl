// Level analysis of a triangle. A row's level is one more than the deepest of the rows it needs, so the rows of one
// level are independent. The rows are then sorted by level, keeping their order inside it so that neighbours stay close.

KERNEL find_diagonal(GUARD, int rows, IN(int) rowPtr, IN(int) colIdx, OUT(int) diagonal) {
  FOR_EACH(row, rows) diagonal[row] = seek(colIdx, rowPtr[row], rowPtr[row + 1], (int)row);
}

// The least colour that none of these rows has. The first 32 that they have are the bits of `taken`.
FUNCTION int free_color(unsigned taken, Stretch s, IN(int) colIdx, volatile OUT(int) color) {
  int first = 0;
  while (taken == ~0u) {
    first += 32;
    taken = 0;
    for (int k = 0; k < s.count; k++) {
      unsigned its = color[colIdx[s.first + k * s.step]] - first;
      if (its < 32) taken |= 1u << its;
    }
  }
  return first + POPCOUNT(taken & ~(taken + 1));
}

// One pass, which settles every row whose needs are settled in that many `tries`; the host repeats it until none is. A
// level is written once, so a stale read only delays its row. Until then level[row] is −1, or −2 − r once the row is
// known to wait for row r. progress[0] is the last pass that settled a row and progress[1] the deepest level.
// When `coloring`, a row gets the least colour that none of its needs has, in the place of a level.
KERNEL settle_levels(GUARD, int pass, int tries, int coloring, int rows, int part, IN(int) rowPtr, IN(int) diagonal,
                     IN(int) colIdx, volatile OUT(int) level, OUT(int) progress) {
  FOR_EACH(turn, rows) {
    int row = part == PART_UPPER ? rows - 1 - (int)turn : (int)turn;
    int state = level[row];
    if (state >= 0) continue;
    for (int left = tries; left > 0 && state < 0; left--) {
      if (state < -1 && level[-2 - state] < 0) continue;
      Stretch s = stretch_of(part, row, rowPtr, diagonal);
      unsigned taken = 0;
      state = 0;
      for (int k = s.count - 1; k >= 0 && state >= 0; k--) {
        int needed = colIdx[s.first + k * s.step], its = level[needed];
        state = its < 0 ? -2 - needed : max(state, its + 1);
        if ((unsigned)its < 32) taken |= 1u << its;
      }
      if (coloring && state >= 0) state = free_color(taken, s, colIdx, level);
      level[row] = state;
    }
    if (state >= 0 && progress[0] != pass) progress[0] = pass;
    if (state > progress[1]) ATOMIC_MAX(progress + 1, state);
  }
}

// Sets `found` if an entry has no mirror image.
KERNEL find_lone_entry(GUARD, int rows, int entries, IN(int) rowPtr, IN(int) colIdx, OUT(int) found) {
  FOR_EACH(k, entries) {
    int row = bisect(rowPtr, 0, rows, (int)k + 1) - 1;
    if (locate(rowPtr, colIdx, colIdx[k], row) < 0) *found = 1;
  }
}

// On a symmetric pattern, L's levels serve U from the last to the first.
KERNEL reverse_levels(GUARD, int rows, int levels, OUT(int) level) {
  FOR_EACH(row, rows) level[row] = levels - 1 - level[row];
}

// The sort counts in a table of levels × chunks, where a chunk is `size` consecutive rows that one thread walks.
KERNEL count_levels(GUARD, int rows, int chunks, int size, IN(int) level, OUT(int) table) {
  FOR_EACH(chunk, chunks) {
    for (Offset row = chunk * size; row < (chunk + 1) * size && row < rows; row++) {
      table[(Offset)level[row] * chunks + chunk]++;
    }
  }
}

// From the table's offsets: the rows before each level, and its own rounded up to a `multiple`. A thread a level.
KERNEL pad_levels(GUARD, int levels, int chunks, int multiple, IN(int) table, OUT(int) before, OUT(int) places) {
  FOR_EACH(level, levels) {
    before[level] = table[level * chunks];
    places[level] = (table[(level + 1) * chunks] - before[level] + multiple - 1) / multiple * multiple;
  }
}

KERNEL place_rows(GUARD, int rows, int chunks, int size, IN(int) level, IN(int) levelStarts, IN(int) before,
                  OUT(int) table, OUT(int) placeOf, OUT(int) rowAt) {
  FOR_EACH(chunk, chunks) {
    for (Offset row = chunk * size; row < (chunk + 1) * size && row < rows; row++) {
      int its = level[row], place = levelStarts[its] - before[its] + table[(Offset)its * chunks + chunk]++;
      placeOf[row] = place;
      rowAt[place] = (int)row;
    }
  }
}

// Runs `work` `perPlace` times for each place of levels from…to. Several levels need a launch of one group, for the
// barrier to order them.
#define FOR_EACH_IN_LEVELS(i, perPlace, levelStarts, from, to, work)                                       \
  for (int level = (from); level < (to); level++) {                                                        \
    Offset end = (Offset)levelStarts[level + 1] * (perPlace);                                              \
    for (Offset i = (Offset)levelStarts[level] * (perPlace) + THREAD_ID; i < end; i += THREAD_COUNT) work; \
    BARRIER();                                                                                             \
  }
