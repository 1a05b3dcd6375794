// ILU0 and IC0 in place on CSR values (Saad, Iterative Methods for Sparse Linear Systems, §10.3), a thread a row and a
// level at a time. They leave L below the diagonal, D⁻¹ on it and U above it, and lower `badRow` to any bad pivot's row.

#define PATTERN IN(int) rowPtr, IN(int) colIdx, IN(int) diagonal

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

FUNCTION int ilu0_row(int row, PATTERN, double shift, double threshold, OUT(Value) values) {
  int middle = diagonal[row], end = rowPtr[row + 1];
  Value shifted = times(from_real(1 + shift), values[middle]);
  values[middle] = shifted;
  for (int k = rowPtr[row]; k < middle; k++) {
    int earlier = colIdx[k], earlierEnd = rowPtr[earlier + 1];
    Value entry = values[k];
    values[k] = times(entry, values[diagonal[earlier]]);
    for (int a = k + 1, b = diagonal[earlier] + 1; next_match(colIdx, &a, end, &b, earlierEnd); a++, b++) {
      values[a] = minus(values[a], times(entry, values[b]));
    }
  }
  double size = magnitude(values[middle]);
  Value inverse = from_scalar(scalar_over(scalar_of(1, 0), to_scalar(values[middle])));
  values[middle] = inverse;
  for (int k = middle + 1; k < end; k++) values[k] = times(values[k], inverse);
  return size > threshold * magnitude(shifted) && isfinite(size * magnitude(inverse));
}

// Works on the lower triangle only: first the row of L·D, which its own later entries need, and then the row of L.
FUNCTION int ic0_row(int row, PATTERN, double shift, double threshold, OUT(Value) values) {
  int start = rowPtr[row], middle = diagonal[row];
  for (int k = start; k < middle; k++) {
    int earlier = colIdx[k], earlierEnd = diagonal[earlier];
    Value entry = values[k];
    for (int a = start, b = rowPtr[earlier]; next_match(colIdx, &a, k, &b, earlierEnd); a++, b++) {
      entry = minus(entry, times(values[a], conjugate(values[b])));
    }
    values[k] = entry;
  }
  double shifted = (1 + shift) * to_scalar(values[middle]).x, pivot = shifted;
  for (int k = start; k < middle; k++) {
    Value entry = times(values[k], values[diagonal[colIdx[k]]]);
    pivot -= add_product(ZERO_SUM, entry, values[k]).x;
    values[k] = entry;
  }
  values[middle] = from_real(1 / pivot);
  return pivot > threshold * fabs(shifted) && isfinite(pivot * magnitude(values[middle]));
}

FUNCTION void factor_row(int cholesky, int row, PATTERN, double shift, double threshold, OUT(Value) values,
                         OUT(int) badRow) {
  if (row < 0) return;
  int good = cholesky ? ic0_row(row, rowPtr, colIdx, diagonal, shift, threshold, values)
                      : ilu0_row(row, rowPtr, colIdx, diagonal, shift, threshold, values);
  if (!good) ATOMIC_MIN(badRow, row);
}

KERNEL factor_levels(GUARD, IN(int) levelStarts, int from, int to, int cholesky, IN(int) rowAt, PATTERN, double shift,
                     double threshold, OUT(Value) values, OUT(int) badRow) {
  FOR_EACH_PLACE(place, levelStarts, from, to,
                 factor_row(cholesky, rowAt[place], rowPtr, colIdx, diagonal, shift, threshold, values, badRow))
}

// U = Lᴴ, on a symmetric pattern.
KERNEL mirror_lower(GUARD, int rows, PATTERN, OUT(Value) values) {
  FOR_EACH(row, rows) {
    for (int k = diagonal[row] + 1; k < rowPtr[row + 1]; k++) {
      int later = colIdx[k];
      values[k] = conjugate(values[seek(colIdx, rowPtr[later], diagonal[later], (int)row)]);
    }
  }
}

// For each place of the backward sweep: where the forward sweep leaves its row, and that row's D⁻¹.
KERNEL link_sweeps(GUARD, int places, IN(int) rowAt, IN(int) forwardPlaceOf, IN(int) diagonal, IN(Value) values,
                   OUT(int) inputAt, OUT(Value) scales) {
  FOR_EACH(place, places) {
    int row = rowAt[place];
    inputAt[place] = row < 0 ? -1 : forwardPlaceOf[row];
    scales[place] = row < 0 ? ZERO : values[diagonal[row]];
  }
}
