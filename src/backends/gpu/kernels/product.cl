// The sparse product with single entries.

#define PRODUCT_BATCH 4

// One row of a slice times x. Columns come from `shapes` if the slice is aligned. A batch's loads are all under way
// before any of them is used.
FUNCTION Value multiply_row(int isAligned, int row, int width, IN(int2) shapes, IN(int) columns, IN(Value) values,
                            IN(Value) x) {
  Value sum = ZERO;
  for (int left = width; left > 0; left -= PRODUCT_BATCH) {
    Value entry[PRODUCT_BATCH], element[PRODUCT_BATCH];
#pragma unroll
    for (int k = 0; k < PRODUCT_BATCH; k++) entry[k] = k < left ? STREAM(values + k * SLICE) : ZERO;
#pragma unroll
    for (int k = 0; k < PRODUCT_BATCH; k++) {
      int column = k >= left ? -1 : isAligned ? column_in_shape(shapes[k], row) : STREAM(columns + k * SLICE);
      element[k] = column < 0 ? ZERO : x[column];
    }
#pragma unroll
    for (int k = 0; k < PRODUCT_BATCH; k++) sum = plus(sum, times(entry[k], element[k]));
    shapes += PRODUCT_BATCH;
    columns += PRODUCT_BATCH * SLICE;
    values += PRODUCT_BATCH * SLICE;
  }
  return sum;
}

// y = Ax on sliced ELL, a thread a row. Also sums xᴴy if there is somewhere to leave it.
KERNEL multiply(GUARD, OUT(Scalar) shares, int rows, IN(int) sliceStarts, IN(int) columns, IN(Value) values,
                IN(int) aligned, IN(int2) shapes, IN(Value) x, OUT(Value) RESTRICT y) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar xy = ZERO_SUM;
  for (unsigned row = (unsigned)THREAD_ID; row < (unsigned)rows; row += (unsigned)THREAD_COUNT) {
    int start = sliceStarts[row / SLICE], width = slice_width(sliceStarts, row);
    Offset at = first_entry(sliceStarts, row);
    Value sum = aligned[row / SLICE] ? multiply_row(1, row, width, shapes + start, columns + at, values + at, x)
                                     : multiply_row(0, row, width, shapes + start, columns + at, values + at, x);
    y[row] = sum;
    if (shares) xy = add_product(xy, x[row], sum);
  }
  if (shares) leave_share(0, xy, room, shares);
}
