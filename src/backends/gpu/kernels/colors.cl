// Renumbers a matrix by its colours. `order` has the old row at each new one, and `placeOf` the reverse.

KERNEL measure_in_order(GUARD, int rows, IN(int) order, IN(int) rowPtr, OUT(int) lengths) {
  FOR_EACH(row, rows) lengths[row] = rowPtr[order[row] + 1] - rowPtr[order[row]];
}

// The rows of a colour keep their order, so a pass for each of its colours sorts a row. Without `values`, only the columns.
KERNEL copy_in_order(GUARD, int rows, IN(int) order, IN(int) placeOf, IN(int) color, IN(int) rowPtr, IN(int) colIdx,
                     IN(Value) values, IN(int) newRowPtr, OUT(int) newColIdx, OUT(Value) newValues) {
  FOR_EACH(row, rows) {
    int from = rowPtr[order[row]], to = rowPtr[order[row] + 1];
    for (int at = newRowPtr[row], wanted = 0; at < newRowPtr[row + 1];) {
      int next = 0x7fffffff;
      for (int k = from; k < to; k++) {
        int its = color[colIdx[k]];
        if (its > wanted) next = min(next, its);
        if (its != wanted) continue;
        for (int e = 0; values && e < AREA; e++) newValues[(Offset)at * AREA + e] = values[(Offset)k * AREA + e];
        newColIdx[at++] = placeOf[colIdx[k]];
      }
      wanted = next;
    }
  }
}

// Gives the rows of a sweep's places their old numbers.
KERNEL restore_rows(GUARD, int places, IN(int) order, IN(int) rowAt, OUT(int) oldRowAt) {
  FOR_EACH(place, places) oldRowAt[place] = rowAt[place] < 0 ? -1 : order[rowAt[place]];
}
