// Builds sliced ELL from CSR. Each SLICE places share a width, and their kth entries lie side by side: entry k of place p
// is at (sliceStarts[p / SLICE] + k)·SLICE + p % SLICE. Column −1 pads a short row. The host defines the PART_ codes.
// An entry is a block of AREA values, which lie SLICE apart.

#define AREA (BLOCK * BLOCK)

// Which entries of which rows. `rowAt` gives each place's row, or −1 for none; without it, place and row are the same.
// A row of more than `longest` entries is left empty.
#define SELECTION int part, int longest, IN(int) rowAt, IN(int) rowPtr, IN(int) diagonal
#define SELECTED part, longest, rowAt, rowPtr, diagonal

// Entries first, first + step, …. U's run backwards, so that in both triangles those nearest the diagonal come last.
typedef struct {
  int first, step, count;
} Stretch;

FUNCTION Stretch stretch_of(int part, int row, IN(int) rowPtr, IN(int) diagonal) {
  Stretch s;
  s.first = part == PART_UPPER ? rowPtr[row + 1] - 1 : rowPtr[row];
  s.step = part == PART_UPPER ? -1 : 1;
  s.count = s.step * ((part == PART_ALL ? rowPtr[row + 1] : diagonal[row]) - s.first);
  return s;
}

FUNCTION Stretch stretch_at(Offset place, int places, SELECTION) {
  int row = place >= places ? -1 : rowAt ? rowAt[place] : (int)place;
  Stretch s = {0, 0, 0};
  if (row >= 0) s = stretch_of(part, row, rowPtr, diagonal);
  if (s.count > longest) s.count = 0;
  return s;
}

FUNCTION Offset first_entry(IN(int) sliceStarts, Offset place) {
  return (Offset)sliceStarts[place / SLICE] * SLICE + place % SLICE;
}

FUNCTION Offset first_value(IN(int) sliceStarts, Offset place) {
  return (Offset)sliceStarts[place / SLICE] * (SLICE * AREA) + place % SLICE;
}

// Where a sweep keeps unknown i of a place: the same unknowns of a slice's places lie side by side.
FUNCTION Offset spot_of(Offset place, int i) {
  return BLOCK == 1 ? place : (Offset)((unsigned)place / SLICE * BLOCK + i) * SLICE + (unsigned)place % SLICE;
}

// Element j of the piece of x that a column meets. It is zero for padding, and where a last block overhangs x's n.
FUNCTION Value element_of(IN(Value) x, int n, int column, int j) {
  Offset at = (Offset)column * BLOCK + j;
  return column >= 0 && (BLOCK == 1 || at < n) ? x[at] : ZERO;
}

FUNCTION int slice_width(IN(int) sliceStarts, Offset place) {
  return sliceStarts[place / SLICE + 1] - sliceStarts[place / SLICE];
}

// A thread a slice. Raises `extremes` to the greatest width, and to the length of the longest row, even one left empty.
KERNEL measure_slices(GUARD, int slices, int places, SELECTION, OUT(int) widths, OUT(int) extremes) {
  FOR_EACH(slice, slices) {
    int width = 0, most = 0;
    for (int lane = 0; lane < SLICE; lane++) {
      int count = stretch_at(slice * SLICE + lane, places, part, 0x7fffffff, rowAt, rowPtr, diagonal).count;
      if (count <= longest) width = max(width, count);
      most = max(most, count);
    }
    widths[slice] = width;
    if (width > extremes[0]) ATOMIC_MAX(extremes, width);
    if (most > extremes[1]) ATOMIC_MAX(extremes + 1, most);
  }
}

// A thread takes FILL_BATCH of one lane's entries, in one slice or several, so that a long row holds none up. With
// `placeOf`, columns are renumbered as places too. Raises `latest`, if there is one, to each slice's last column.
KERNEL fill_slices(GUARD, int slices, int places, SELECTION, IN(int) colIdx, IN(Value) source, IN(int) placeOf,
                   IN(int) sliceStarts, OUT(int) columns, OUT(Value) values, OUT(int) latest) {
  int total = sliceStarts[slices];
  FOR_EACH(turn, ((Offset)total + FILL_BATCH - 1) / FILL_BATCH * SLICE) {
    int lane = (int)(turn % SLICE), next = (int)(turn / SLICE) * FILL_BATCH, end = next + min(FILL_BATCH, total - next);
    for (int slice = bisect(sliceStarts, 0, slices, next + 1) - 1; next < end;
         slice = seek(sliceStarts, slice + 1, slices, next + 1) - 1) {
      Stretch s = stretch_at((Offset)slice * SLICE + lane, places, SELECTED);
      int last = -1;
      for (int k = next - sliceStarts[slice]; next < min(end, sliceStarts[slice + 1]); k++, next++) {
        int column = k < s.count ? colIdx[s.first + k * s.step] : -1;
        if (placeOf && column >= 0) column = placeOf[column];
        columns[(Offset)next * SLICE + lane] = column;
        last = max(last, column);
        for (int e = 0; e < AREA; e++) {
          Offset at = ((Offset)next * AREA + e) * SLICE + lane;
          values[at] = column >= 0 ? source[(Offset)(s.first + k * s.step) * AREA + e] : ZERO;
        }
      }
      if (latest && last > latest[slice]) ATOMIC_MAX(latest + slice, last);
    }
  }
}
