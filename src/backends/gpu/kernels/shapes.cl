// On a structured mesh, neighbouring rows have their entries at the same distances from the diagonal, but for those that
// a boundary takes away. A slice is aligned if each of its rows has only distances that its longest row has. One shape
// for each distance then stands for SLICE columns: x is the distance and y a bit for each row that has such an entry.

FUNCTION int column_in_shape(int2 shape, int row) { return shape.y >> (row & (SLICE - 1)) & 1 ? row + shape.x : -1; }

// A thread a slice. The shapes of a slice that proves not to be aligned mean nothing.
KERNEL find_shapes(GUARD, int rows, int longest, IN(int) rowPtr, IN(int) colIdx, IN(int) sliceStarts, OUT(int) aligned,
                   OUT(int2) allShapes) {
  FOR_EACH(slice, (rows + (Offset)SLICE - 1) / SLICE) {
    int first = (int)slice * SLICE, lanes = min(SLICE, rows - first), width = slice_width(sliceStarts, first);
    OUT(int2) shapes = allShapes + sliceStarts[slice];
    int leader = first, fits = 1;
    for (int row = first; row < first + lanes; row++) {
      if (rowPtr[row + 1] - rowPtr[row] == width) leader = row;
      if (rowPtr[row + 1] - rowPtr[row] > longest) fits = 0;
    }
    for (int k = 0; fits && k < width; k++) {
      shapes[k].x = colIdx[rowPtr[leader] + k] - leader;
      shapes[k].y = 0;
    }
    for (int row = first; fits && row < first + lanes; row++) {
      int next = rowPtr[row], end = rowPtr[row + 1];
      for (int k = 0; k < width && next < end; k++) {
        if (colIdx[next] - row != shapes[k].x) continue;
        shapes[k].y |= (int)(1u << (row - first));
        next++;
      }
      fits = next == end;
    }
    aligned[slice] = fits;
  }
}

// Moves the values of aligned slices to where their shapes are. A thread a row.
KERNEL align_values(GUARD, int rows, IN(int) rowPtr, IN(int) sliceStarts, IN(int) aligned, IN(int2) shapes,
                    IN(Value) source, OUT(Value) values) {
  FOR_EACH(row, rows) {
    if (!aligned[row / SLICE]) continue;
    int next = rowPtr[row];
    Offset at = first_entry(sliceStarts, row);
    for (int k = sliceStarts[row / SLICE]; k < sliceStarts[row / SLICE + 1]; k++, at += SLICE) {
      values[at] = column_in_shape(shapes[k], (int)row) < 0 ? ZERO : source[next++];
    }
  }
}
