// What sparse/inspection.ts and sparse/blocks.ts find on the host, from CSR in double precision.

// Leaves each group's shares of three maxima: of the rows' sums of magnitudes, of their largest magnitudes, and of the
// inverses of those, which carries the least along. Adds the DIAGONAL_ bits that the host defines to `traits`.
KERNEL measure_rows(GUARD, OUT(Scalar) shares, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Value) values, double weak,
                    OUT(Value) rowMax, OUT(Value) diagonal, OUT(int) traits) {
  SHARED Scalar room[GROUP_SIZE];
  Scalar extremes[3] = {ZERO_SUM, ZERO_SUM, ZERO_SUM};
  int seen = 0;
  FOR_EACH(row, rows) {
    double largest = 0, sum = 0;
    int start = rowPtr[row], end = rowPtr[row + 1], at = locate(rowPtr, colIdx, (int)row, (int)row);
    Value own = at < 0 ? ZERO : values[at];
    // A long row's time is that of its trips to memory.
#if !COMPLEX
#pragma unroll 32
#endif
    for (int k = start; k < end; k++) {
      largest = fmax(largest, magnitude(values[k]));
      sum += magnitude(values[k]);
    }
    rowMax[row] = from_real(largest);
    diagonal[row] = own;
    if (magnitude(own) == 0) seen |= DIAGONAL_ZERO;
    if (largest == 0) continue;
    extremes[0].x = fmax(extremes[0].x, sum);
    extremes[1].x = fmax(extremes[1].x, largest);
    extremes[2] = combine(1, extremes[2], scalar_of(1 / largest, largest));
    if (to_scalar(own).x <= 0) seen |= DIAGONAL_NOT_POSITIVE;
    if (to_scalar(own).x >= 0) seen |= DIAGONAL_NOT_NEGATIVE;
    if (magnitude(own) < weak * largest) seen |= DIAGONAL_WEAK;
  }
  if (seen & ~*traits) ATOMIC_OR(traits, seen);
#pragma unroll
  for (int i = 0; i < 3; i++) {
    Scalar total = combine_group(1, extremes[i], room);
    if (LOCAL_ID == 0) shares[i * GROUP_COUNT + GROUP_ID] = total;
  }
}

FUNCTION void lower_to(OUT(int) least, int candidate) {
  if (candidate < *least) ATOMIC_MIN(least, candidate);
}

// Lowers the four `firsts` to the first entry that differs from Aᴴ's at all, from Aᴴ's by more than rounding, from Aᵀ's by
// more than rounding, and that has no mirror image. A thread takes four neighbouring entries, so that a long row holds none up.
KERNEL compare_mirrors(GUARD, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Value) values, IN(Value) rowMax,
                       double rounding, OUT(int) firsts) {
  FOR_EACH(turn, ((Offset)rowPtr[rows] + 3) / 4) {
    int first = (int)turn * 4, row = bisect(rowPtr, 0, rows, first + 1) - 1;
    for (int k = first; k - first < 4 && k < rowPtr[rows]; k++) {
      while (rowPtr[row + 1] <= k) row++;
      int column = colIdx[k], end = rowPtr[column + 1], m = seek(colIdx, rowPtr[column], end, row);
      int stored = m < end && colIdx[m] == row;
      Scalar a = to_scalar(values[k]), b = stored ? to_scalar(values[m]) : ZERO_SUM;
      double allowed = rounding * fmin(to_scalar(rowMax[row]).x, to_scalar(rowMax[column]).x);
      double realGap = fabs(a.x - b.x);
      if (!stored) lower_to(firsts + 3, k);
      if (realGap + fabs(a.y + b.y) > 0) lower_to(firsts, k);
      if (realGap + fabs(a.y + b.y) > allowed) lower_to(firsts + 1, k);
      if (realGap + fabs(a.y - b.y) > allowed) lower_to(firsts + 2, k);
    }
  }
}

// Merges the rows of each block row, a thread for each. It lists the blocks that they have entries in, and the diagonal
// one, from `starts` on in `blocks`. Without `blocks` it leaves their counts in `starts`.
KERNEL list_blocks(GUARD, int rows, int size, IN(int) rowPtr, IN(int) colIdx, OUT(int) starts, OUT(int) blocks) {
  FOR_EACH(own, ((Offset)rows + size - 1) / size) {
    int first = (int)own * size, height = min(size, rows - first), count = 0, next[MAX_BLOCK_SIZE];
    for (int i = 0; i < height; i++) next[i] = rowPtr[first + i];
    for (int last = -1;; count++) {
      int block = last < own ? (int)own : rows;
      for (int i = 0; i < height; i++) {
        int end = rowPtr[first + i + 1];
        while (next[i] < end && colIdx[next[i]] < (Offset)(last + 1) * size) next[i]++;
        if (next[i] < end) block = min(block, colIdx[next[i]] / size);
      }
      if (block == rows) break;
      if (blocks) blocks[starts[own] + count] = block;
      last = block;
    }
    if (!blocks) starts[own] = count;
  }
}
