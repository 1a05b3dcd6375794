// Triangular solves with a unit diagonal, a thread a row, on sliced ELL in level order:
//   solved[p] = scales[p]·input[inputAt[p]] − Σ values·solved[columns]
// `scales` may be absent. With an `output`, the result also goes there in natural order. Padding has inputAt[p] = −1.

#define TRIANGLE                                                                                          \
  IN(int) sliceStarts, IN(int) columns, IN(Value) values, IN(int) inputAt, IN(Value) scales, IN(int) rowAt, \
      OUT(Value) input, OUT(Value) solved, OUT(Value) output
#define TRIANGLE_ARGUMENTS sliceStarts, columns, values, inputAt, scales, rowAt, input, solved, output

FUNCTION void sweep_place(Offset place, TRIANGLE) {
  if (inputAt[place] < 0) return;
  Value sum = input[inputAt[place]];
  if (scales) sum = times(scales[place], sum);
  Offset at = first_entry(sliceStarts, place);
#pragma unroll 4
  for (int left = slice_width(sliceStarts, place); left > 0; left--, at += SLICE) {
    int column = STREAM(columns + at);
    sum = minus(sum, times(STREAM(values + at), column < 0 ? ZERO : solved[column]));
  }
  solved[place] = sum;
  if (output) output[rowAt[place]] = sum;
}

KERNEL sweep_levels(GUARD, IN(int) levelStarts, int from, int to, TRIANGLE) {
  if (STOPPED) return;
  FOR_EACH_PLACE(place, levelStarts, from, to, sweep_place(place, TRIANGLE_ARGUMENTS))
}

// A launch for each level costs several times the level's work. CUDA keeps every started group running, which OpenCL
// does not promise, so there one launch does it all: `solved` starts as all ones, a NaN that no result is allowed to be,
// and each thread spins until its inputs are something else. The threads of a warp share a level, so none waits for
// another.
#ifndef __OPENCL_VERSION__

FUNCTION bool is_unset(float real) { return __float_as_int(real) == -1; }
FUNCTION bool is_unset(double real) { return __double2hiint(real) == -1; }
FUNCTION Real publishable(Real real) { return is_unset(real) ? (Real)__int_as_float(0x7fc00000) : real; }

// Each real is written once and whole, so a value is ready when all of its reals are.
#if COMPLEX
FUNCTION bool is_pending(Value value) { return is_unset(value.x) || is_unset(value.y); }
FUNCTION Value peek(volatile Value *cell) { return value_of(cell->x, cell->y); }
FUNCTION void publish(volatile Value *cell, Value value) {
  cell->x = publishable(value.x);
  cell->y = publishable(value.y);
}
#else
FUNCTION bool is_pending(Value value) { return is_unset(value); }
FUNCTION Value peek(volatile Value *cell) { return *cell; }
FUNCTION void publish(volatile Value *cell, Value value) { *cell = publishable(value); }
#endif

// Loads BATCH entries before it waits for any of them, which leaves one trip to the cache between a level and the next.
template <int BATCH> FUNCTION void sweep_place_spinning(Offset place, TRIANGLE) {
  int from = STREAM(inputAt + place), left = slice_width(sliceStarts, place);
  Offset at = first_entry(sliceStarts, place);
  if (from < 0) return;
  int row = output ? STREAM(rowAt + place) : 0;
  Value sum = scales ? times(STREAM(scales + place), input[from]) : input[from];

  // The short batch goes first: the last is the one that is waited for.
  for (int count = (left - 1) % BATCH + 1; left > 0; left -= count, at += count * SLICE, count = BATCH) {
    int column[BATCH];
    Value entry[BATCH], known[BATCH];
#pragma unroll
    for (int k = 0; k < BATCH; k++) {
      column[k] = k < count ? STREAM(columns + at + k * SLICE) : -1;
      entry[k] = k < count ? STREAM(values + at + k * SLICE) : ZERO;
    }
#pragma unroll
    for (int k = 0; k < BATCH; k++) known[k] = column[k] < 0 ? ZERO : peek(solved + column[k]);
    for (bool waiting = true; waiting;) {
      waiting = false;
#pragma unroll
      for (int k = 0; k < BATCH; k++) {
        if (!is_pending(known[k])) continue;
        known[k] = peek(solved + column[k]);
        waiting = true;
      }
    }
#pragma unroll
    for (int k = 0; k < BATCH; k++) sum = minus(sum, times(entry[k], known[k]));
  }
  publish(solved + place, sum);
  if (output) output[row] = sum;
}

// Groups take their places by ticket, so whatever a thread waits for belongs to a group that is running or done. The
// ticket counter lies after the last place of `solved`, and so starts at −1.
template <int BATCH> FUNCTION void sweep_spinning(int places, TRIANGLE) {
  SHARED int ticket;
  for (;;) {
    if (LOCAL_ID == 0) ticket = atomicAdd((int *)(solved + places), 1) + 1;
    BARRIER();
    Offset first = (Offset)ticket * GROUP_SIZE;
    if (first >= places) return;
    if (first + LOCAL_ID < places) sweep_place_spinning<BATCH>(first + LOCAL_ID, TRIANGLE_ARGUMENTS);
    BARRIER();
  }
}

KERNEL sweep_short_rows(GUARD, int places, TRIANGLE) {
  if (!STOPPED) sweep_spinning<SHORT_ROW>(places, TRIANGLE_ARGUMENTS);
}

KERNEL sweep_long_rows(GUARD, int places, TRIANGLE) {
  if (!STOPPED) sweep_spinning<16>(places, TRIANGLE_ARGUMENTS);
}

#endif
