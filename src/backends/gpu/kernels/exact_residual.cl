// b − Ax as if in twice double precision, as sparse/distributed/exact-residual.ts finds it on the host.

#if !SINGLE
typedef struct {
  double rounded, error, size;
} ExactSum;

FUNCTION ExactSum add_exactly(ExactSum sum, double a, double b) {
  // A plain product might be fused with the addition after it.
  double product = fma(a, b, 0.0), next = sum.rounded + product, added = next - sum.rounded;
  sum.error += fma(a, b, -product) + ((sum.rounded - (next - added)) + (product - added));
  sum.size += fabs(product);
  sum.rounded = next;
  return sum;
}

FUNCTION double total_of(ExactSum sum) { return isfinite(sum.error) ? sum.rounded + sum.error : sum.rounded; }

FUNCTION void subtract_exactly(ExactSum *real, ExactSum *imaginary, Value entry, Value known) {
  Scalar a = to_scalar(entry), v = to_scalar(known);
  *real = add_exactly(*real, -a.x, v.x);
#if COMPLEX
  *real = add_exactly(*real, a.y, v.y);
  *imaginary = add_exactly(add_exactly(*imaginary, -a.x, v.y), -a.y, v.x);
#endif
}

// `first` and a sum from each thread of the group. Only thread 0 gets it.
FUNCTION ExactSum join_exactly(double first, ExactSum own, SHARED_POINTER ExactSum *room) {
  ExactSum all = {first, 0, 0};
  room[LOCAL_ID] = own;
  BARRIER();
  for (int i = 0; LOCAL_ID == 0 && i < GROUP_SIZE; i++) {
    ExactSum next = add_exactly(all, room[i].rounded, 1);
    all.rounded = next.rounded;
    all.error = next.error + room[i].error;
    all.size += room[i].size;
  }
  BARRIER();
  return all;
}

// Also leaves |A||x| in `terms`. A thread for each row of numbers, on the layout of `multiply` or of `multiply_blocks`.
KERNEL exact_residual(GUARD, int rows, IN(int) sliceStarts, IN(int) columns, IN(Value) values,
#if BLOCK == 1
                      IN(int) aligned, IN(int4) shapes,
#else
                      int cols,
#endif
                      IN(Value) b, IN(Value) x, OUT(Value) r, OUT(Value) terms) {
  FOR_EACH(row, rows) {
    int place = (int)row / BLOCK, lane = place % SLICE;
    ExactSum real = {to_scalar(b[row]).x, 0, 0}, imaginary = {to_scalar(b[row]).y, 0, 0};
    for (int k = sliceStarts[place / SLICE]; k < sliceStarts[place / SLICE + 1]; k++) {
      for (int j = 0; j < BLOCK; j++) {
        int column = columns[(Offset)k * SLICE + lane];
        Value entry = values[((Offset)k * AREA + j * BLOCK + row % BLOCK) * SLICE + lane];
#if BLOCK == 1
        if (aligned[place / SLICE]) {
          column = column_in_shape(shapes[k], place);
          if (column >= 0) entry = entry_in_shape(shapes[k], k, place, values);
        }
#endif
        subtract_exactly(&real, &imaginary, entry, element_of(x, rows, column, j));
      }
    }
    r[row] = from_scalar(scalar_of(total_of(real), total_of(imaginary)));
    terms[row] = from_scalar(scalar_of(real.size, imaginary.size));
  }
}

// The same for the rows of long_rows.cl, with a group for each row of numbers.
KERNEL exact_long_rows(GUARD, IN(int) rowOf, IN(int) firstPieces, IN(int) starts, IN(int) columns, IN(Value) values,
                       int rows, IN(Value) b, IN(Value) x, OUT(Value) r, OUT(Value) terms) {
  SHARED ExactSum room[GROUP_SIZE];
  int own = GROUP_ID / BLOCK, i = GROUP_ID % BLOCK;
  Offset row = (Offset)rowOf[own] * BLOCK + i;
  ExactSum real = {0, 0, 0}, imaginary = {0, 0, 0};
  for (Offset k = starts[firstPieces[own]] + LOCAL_ID; k < starts[firstPieces[own + 1]]; k += GROUP_SIZE) {
    for (int j = 0; j < BLOCK; j++) {
      subtract_exactly(&real, &imaginary, values[k * AREA + j * BLOCK + i], element_of(x, rows, columns[k], j));
    }
  }
  Scalar load = row < rows ? to_scalar(b[row]) : ZERO_SUM;
  real = join_exactly(load.x, real, room);
#if COMPLEX
  imaginary = join_exactly(load.y, imaginary, room);
#endif
  if (LOCAL_ID > 0 || row >= rows) return;
  r[row] = from_scalar(scalar_of(total_of(real), total_of(imaginary)));
  terms[row] = from_scalar(scalar_of(real.size, imaginary.size));
}
#endif
