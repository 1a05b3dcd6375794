// The few rows that are too long for a thread, in a CSR of their own.

// A group a row.
KERNEL fill_long_rows(GUARD, IN(int) rowPtr, IN(int) colIdx, IN(Value) source, IN(int) rows, IN(int) starts,
                      OUT(int) columns, OUT(Value) values) {
  int shift = rowPtr[rows[GROUP_ID]] - starts[GROUP_ID];
  for (Offset k = starts[GROUP_ID] + LOCAL_ID; k < starts[GROUP_ID + 1]; k += GROUP_SIZE) {
    columns[k] = colIdx[k + shift];
    for (int e = 0; e < AREA; e++) values[k * AREA + e] = source[(k + shift) * AREA + e];
  }
}

// y = Ax, a group for each row of numbers.
KERNEL multiply_long_rows(GUARD, IN(int) rowOf, IN(int) starts, IN(int) columns, IN(Value) values, int rows, int cols,
                          IN(Value) x, OUT(Value) y) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  int own = GROUP_ID / BLOCK, i = GROUP_ID % BLOCK;
  Scalar sum = ZERO_SUM;
#pragma unroll 4
  for (Offset k = starts[own] + LOCAL_ID; k < starts[own + 1]; k += GROUP_SIZE) {
    for (int j = 0; j < BLOCK; j++) {
      sum = add_product(sum, conjugate(values[k * AREA + j * BLOCK + i]), element_of(x, cols, columns[k], j));
    }
  }
  sum = combine_group(0, sum, room);
  Offset row = (Offset)rowOf[own] * BLOCK + i;
  if (LOCAL_ID == 0 && row < rows) y[row] = from_scalar(sum);
}
