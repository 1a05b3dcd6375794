// What sparse/inspection.ts finds on the host, from CSR in double precision, a thread a row.

// Leaves each group's largest sum of magnitudes as its share.
KERNEL measure_rows(GUARD, OUT(Scalar) shares, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Value) values,
                    OUT(double) rowMax, OUT(Value) diagonal) {
  SHARED Scalar room[GROUP_SIZE];
  double largestSum = 0;
  FOR_EACH(row, rows) {
    double largest = 0, sum = 0;
    Value own = ZERO;
    for (int k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
      largest = fmax(largest, magnitude(values[k]));
      sum += magnitude(values[k]);
      if (colIdx[k] == row) own = values[k];
    }
    rowMax[row] = largest;
    diagonal[row] = own;
    largestSum = fmax(largestSum, sum);
  }
  Scalar total = combine_group(1, scalar_of(largestSum, 0), room);
  if (LOCAL_ID == 0) shares[GROUP_ID] = total;
}

FUNCTION void lower_to(OUT(int) least, int candidate) {
  if (candidate < *least) ATOMIC_MIN(least, candidate);
}

// Lowers firsts[0], [1] and [2] to the first entry that differs from Aᴴ's at all, from Aᴴ's by more than rounding, and
// from Aᵀ's by more than rounding.
KERNEL compare_mirrors(GUARD, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Value) values, IN(double) rowMax,
                       double rounding, OUT(int) firsts) {
  FOR_EACH(row, rows) {
    for (int k = rowPtr[row]; k < rowPtr[row + 1]; k++) {
      int column = colIdx[k], end = rowPtr[column + 1], m = seek(colIdx, rowPtr[column], end, (int)row);
      int stored = m < end && colIdx[m] == row;
      Scalar a = to_scalar(values[k]), b = stored ? to_scalar(values[m]) : ZERO_SUM;
      double allowed = rounding * fmin(rowMax[row], rowMax[column]), realGap = fabs(a.x - b.x);
      if (!stored || realGap + fabs(a.y + b.y) > 0) lower_to(firsts, k);
      if (realGap + fabs(a.y + b.y) > allowed) lower_to(firsts + 1, k);
      if (realGap + fabs(a.y - b.y) > allowed) lower_to(firsts + 2, k);
    }
  }
}
