// Triangular solves with a unit diagonal on sliced ELL in level order, a thread for each row of numbers:
//   solved[p] = scales[p]·input[inputAt[p]] − Σ values·solved[columns]
// Going forward there are no `scales`, and the input is in natural order. Going backward the result also goes to `output`
// in natural order. Padding has inputAt[p] = −1. A spot is a thread's place in `solved`; see spot_of.

#define TRIANGLE                                                                                                   \
  int rows, IN(int) sliceStarts, IN(int) columns, IN(Value) values, IN(int) inputAt, IN(Value) scales, IN(int) rowAt, \
      OUT(Value) input, OUT(Value) solved, OUT(Value) output
#define TRIANGLE_ARGUMENTS rows, sliceStarts, columns, values, inputAt, scales, rowAt, input, solved, output

FUNCTION Offset place_at(Offset spot) { return BLOCK == 1 ? spot : spot / (SLICE * BLOCK) * SLICE + spot % SLICE; }
FUNCTION int unknown_at(Offset spot) { return (int)(spot / SLICE % BLOCK); }

FUNCTION Value right_side(Offset spot, int from, int rows, IN(Value) scales, OUT(Value) input) {
  Offset row = (Offset)from * BLOCK + unknown_at(spot);
  if (!scales) return BLOCK == 1 || row < rows ? input[row] : ZERO;
  Value sum = times(STREAM(scales + spot * BLOCK), input[spot_of(from, 0)]);
  for (int j = 1; j < BLOCK; j++) sum = plus(sum, times(STREAM(scales + spot * BLOCK + j), input[spot_of(from, j)]));
  return sum;
}

FUNCTION void sweep_spot(Offset spot, TRIANGLE) {
  Offset place = place_at(spot);
  if (inputAt[place] < 0) return;
  Value sum = right_side(spot, inputAt[place], rows, scales, input);
  Offset at = first_entry(sliceStarts, place), value = first_value(sliceStarts, place) + unknown_at(spot) * SLICE;
#pragma unroll 4
  for (int left = slice_width(sliceStarts, place); left > 0; left--, at += SLICE) {
    int column = STREAM(columns + at);
    for (int j = 0; j < BLOCK; j++, value += BLOCK * SLICE) {
      sum = minus(sum, times(STREAM(values + value), column < 0 ? ZERO : solved[spot_of(column, j)]));
    }
  }
  solved[spot] = sum;
  Offset row = output ? (Offset)rowAt[place] * BLOCK + unknown_at(spot) : rows;
  if (row < rows) output[row] = sum;
}

KERNEL sweep_levels(GUARD, IN(int) levelStarts, int from, int to, TRIANGLE) {
  if (STOPPED) return;
  FOR_EACH_IN_LEVELS(spot, BLOCK, levelStarts, from, to, sweep_spot(spot, TRIANGLE_ARGUMENTS))
}
