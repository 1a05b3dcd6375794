// ILU0 and IC0 in place on CSR entries or blocks (Saad, Iterative Methods for Sparse Linear Systems, §10.3), a thread a
// row and a level at a time. They leave L below the diagonal, D⁻¹ on it and U above it, and lower `badRow` to any bad
// pivot's row.

#define PATTERN IN(int) rowPtr, IN(int) colIdx, IN(int) diagonal
#define FACTORING PATTERN, double shift, double threshold, OUT(Value) values, OUT(Value) scratch

// Moves a and b on to the next column that both stretches have, and says whether there is one.
FUNCTION int next_match(IN(int) colIdx, int *a, int aEnd, int *b, int bEnd) {
  while (*a < aEnd && *b < bEnd) {
    int aColumn = colIdx[*a], bColumn = colIdx[*b];
    if (aColumn == bColumn) return 1;
    if (aColumn < bColumn) *a = seek(colIdx, *a + 1, aEnd, bColumn);
    else *b = seek(colIdx, *b + 1, bEnd, aColumn);
  }
  return 0;
}

FUNCTION Value inverse_of(Value a) { return from_scalar(scalar_over(scalar_of(1, 0), to_scalar(a))); }

// Factors a row of entries or blocks, and returns how many of its BLOCK pivots came before the first bad one.
FUNCTION int factor_row(int cholesky, int row, FACTORING);

FUNCTION void factor_and_judge(int cholesky, int row, FACTORING, OUT(int) badRow) {
  int good = row < 0 ? BLOCK : factor_row(cholesky, row, rowPtr, colIdx, diagonal, shift, threshold, values, scratch);
  if (good < BLOCK) ATOMIC_MIN(badRow, row * BLOCK + good);
}

// Only one thread in `spread` has a row. Long rows so share out their scattered loads among more of the device's caches.
KERNEL factor_levels(GUARD, IN(int) levelStarts, int from, int to, int spread, int cholesky, IN(int) rowAt, FACTORING,
                     OUT(int) badRow) {
  FOR_EACH_IN_LEVELS(turn, spread, levelStarts, from, to,
                     factor_and_judge(cholesky, turn % spread ? -1 : rowAt[turn / spread], rowPtr, colIdx, diagonal,
                                      shift, threshold, values, scratch, badRow))
}

// For each place of the backward sweep: where the forward sweep leaves its row, and that row's D⁻¹.
KERNEL link_sweeps(GUARD, int places, IN(int) rowAt, IN(int) forwardPlaceOf, IN(int) diagonal, IN(Value) values,
                   OUT(int) inputAt, OUT(Value) scales) {
  FOR_EACH(place, places) {
    int row = rowAt[place];
    inputAt[place] = row < 0 ? -1 : forwardPlaceOf[row];
    for (int k = 0; k < AREA; k++) {
      scales[spot_of(place, k % BLOCK) * BLOCK + k / BLOCK] = row < 0 ? ZERO : values[(Offset)diagonal[row] * AREA + k];
    }
  }
}
