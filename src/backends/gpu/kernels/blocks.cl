// What only blocks need: gathering them from CSR, and their product. Each is BLOCK × BLOCK and column-major.

// Copies scale·CSR into the blocks of a pattern, a thread a row. Rows that overhang the matrix get the identity's.
KERNEL gather_blocks(GUARD, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Wide) source, double scale, IN(int) blockPtr,
                     IN(int) blockColumns, OUT(Value) values) {
  FOR_EACH(row, ((Offset)rows + BLOCK - 1) / BLOCK * BLOCK) {
    int k = row < rows ? rowPtr[row] : 0, end = row < rows ? rowPtr[row + 1] : 0;
    for (int block = blockPtr[row / BLOCK]; block < blockPtr[row / BLOCK + 1]; block++) {
      for (int j = 0; j < BLOCK; j++) {
        Offset column = (Offset)blockColumns[block] * BLOCK + j;
        while (k < end && colIdx[k] < column) k++;
        values[(Offset)block * AREA + j * BLOCK + row % BLOCK] =
            k < end && colIdx[k] == column ? narrow(scale, source[k]) : from_real(row >= rows && column == row);
      }
    }
  }
}

// y = Ax on sliced ELL, a thread a block row. Also sums xᴴy if there is somewhere to leave it.
KERNEL multiply_blocks(GUARD, OUT(Scalar) shares, int rows, IN(int) sliceStarts, IN(int) columns, IN(Value) values,
                       int cols, IN(Value) x, OUT(Value) RESTRICT y) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar xy = ZERO_SUM;
  FOR_EACH(place, ((Offset)rows + BLOCK - 1) / BLOCK) {
    Value sum[BLOCK];
#pragma unroll
    for (int i = 0; i < BLOCK; i++) sum[i] = ZERO;
    Offset at = first_entry(sliceStarts, place), block = first_value(sliceStarts, place);
    int left = slice_width(sliceStarts, place), column = left > 0 ? STREAM(columns + at) : -1;
    for (; left > 0; left--, block += AREA * SLICE) {
      // The next column is on its way while this block is.
      int next = left > 1 ? STREAM(columns + (at += SLICE)) : -1;
#if BLOCK <= 6
#pragma unroll
#endif
      for (int j = 0; j < BLOCK; j++) {
        Value element = element_of(x, cols, column, j);
#pragma unroll
        for (int i = 0; i < BLOCK; i++) {
          sum[i] = plus(sum[i], times(STREAM(values + block + (j * BLOCK + i) * SLICE), element));
        }
      }
      column = next;
    }
#pragma unroll
    for (int i = 0; i < BLOCK; i++) {
      Offset row = place * BLOCK + i;
      if (row < rows) y[row] = sum[i];
      if (row < rows && shares) xy = add_product(xy, x[row], sum[i]);
    }
  }
  if (shares) leave_share(0, xy, room, shares);
}
