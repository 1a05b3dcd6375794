// Sparse products.

// y = Ax on sliced ELL, a thread a row. Also sums xᴴy if there is somewhere to leave it.
KERNEL multiply(GUARD, OUT(Scalar) shares, int rows, IN(int) sliceStarts, IN(int) columns, IN(Value) values,
                IN(Value) x, OUT(Value) RESTRICT y) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar xy = ZERO_SUM;
  FOR_EACH(row, rows) {
    Offset at = first_entry(sliceStarts, row);
    Value sum = ZERO;
#pragma unroll 4
    for (int left = slice_width(sliceStarts, row); left > 0; left--, at += SLICE) {
      int column = STREAM(columns + at);
      sum = plus(sum, times(STREAM(values + at), column < 0 ? ZERO : x[column]));
    }
    y[row] = sum;
    if (shares) xy = add_product(xy, x[row], sum);
  }
  if (shares) leave_share(0, xy, room, shares);
}

// y = Ax on the few rows too long for a thread, a group a row.
KERNEL multiply_long_rows(GUARD, IN(int) rows, IN(int) starts, IN(int) columns, IN(Value) values, IN(Value) x,
                          OUT(Value) y) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar sum = ZERO_SUM;
#pragma unroll 4
  for (Offset k = starts[GROUP_ID] + LOCAL_ID; k < starts[GROUP_ID + 1]; k += GROUP_SIZE) {
    sum = add_product(sum, conjugate(values[k]), x[columns[k]]);
  }
  sum = combine_group(0, sum, room);
  if (LOCAL_ID == 0) y[rows[GROUP_ID]] = from_scalar(sum);
}
