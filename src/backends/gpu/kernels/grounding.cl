// Shows that every row is connected with a grounded one. A row's parent is an earlier row that it is connected with, or
// itself, or −1 once that has led to the ground. Parents only fall, so it does no harm to read one that is out of date.

// Parents that a row follows in one round.
#define HOPS 16
// A longer row would hold up the launch, and is not taken for grounded by itself.
#define LONGEST_SUMMED 2048

// A row is grounded if its sum is over `share` of its magnitudes.
KERNEL find_grounded(GUARD, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Value) values, double share, OUT(int) parents) {
  FOR_EACH(row, rows) {
    Scalar sum = ZERO_SUM;
    double size = 0;
    int parent = (int)row, length = rowPtr[row + 1] - rowPtr[row];
    for (int k = rowPtr[row], end = k + min(length, LONGEST_SUMMED); k < end; k++) {
      Scalar entry = to_scalar(values[k]);
      sum = scalar_plus(sum, entry);
      size += fabs(entry.x) + fabs(entry.y);
      if (entry.x != 0 || entry.y != 0) parent = min(parent, colIdx[k]);
    }
    parents[row] = length <= LONGEST_SUMMED && fabs(sum.x) + fabs(sum.y) > share * size ? -1 : parent;
  }
}

// Sets news[0] to `round` if a parent has changed, and news[1] if a row has yet to reach the ground.
KERNEL spread_ground(GUARD, int rows, IN(int) rowPtr, IN(int) colIdx, IN(Value) values, OUT(int) parents, int round,
                     OUT(int) news) {
  int changed = 0, left = 0;
  FOR_EACH(row, rows) {
    int parent = parents[row], top = parent;
    if (parent < 0) continue;
    for (int hop = 0; hop < HOPS && top >= 0; hop++) top = parents[top];
    int least = top;
    for (int k = rowPtr[row], end = rowPtr[row + 1]; k < end && least >= 0; k++) {
      if (parents[colIdx[k]] < least && magnitude(values[k]) > 0) least = min(least, parents[colIdx[k]]);
    }
    // What a neighbour has found serves all the rows under the same ancestor.
    if (least < top) lower_to(parents + top, least);
    if (least < parent) ATOMIC_MIN(parents + row, least);
    changed |= least < parent;
    left |= least >= 0;
  }
  if (changed) news[0] = round;
  if (left) news[1] = round;
}
