// ILU0 and IC0 of one row of single entries.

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
  Value inverse = inverse_of(values[middle]);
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

FUNCTION int factor_row(int cholesky, int row, FACTORING) {
  return cholesky ? ic0_row(row, rowPtr, colIdx, diagonal, shift, threshold, values)
                  : ilu0_row(row, rowPtr, colIdx, diagonal, shift, threshold, values);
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
