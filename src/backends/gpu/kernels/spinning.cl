// A whole sweep in one launch, since a launch for each level costs several times the level's work. `solved` starts as all
// ones, a NaN that no result is allowed to be, and each thread spins until its inputs are something else. Threads that run in
// step share a level, so none waits for another.

#if SINGLE
FUNCTION bool is_unset(Real real) { return FLOAT_BITS(real) == -1; }
#else
FUNCTION bool is_unset(Real real) { return HIGH_BITS(real) == -1; }
#endif
FUNCTION Real publishable(Real real) { return is_unset(real) ? (Real)BITS_FLOAT(0x7fc00000) : real; }

// Each real is written once and whole, so a value is ready when all of its reals are.
#define REALS(cell) ((volatile GLOBAL Real *)(cell))
#if COMPLEX
FUNCTION bool is_pending(Value value) { return is_unset(value.x) || is_unset(value.y); }
FUNCTION Value peek(OUT(Value) cell) { return value_of(REALS(cell)[0], REALS(cell)[1]); }
FUNCTION void publish(OUT(Value) cell, Value value) {
  REALS(cell)[0] = publishable(value.x);
  REALS(cell)[1] = publishable(value.y);
}
#else
FUNCTION bool is_pending(Value value) { return is_unset(value); }
FUNCTION Value peek(OUT(Value) cell) { return *REALS(cell); }
FUNCTION void publish(OUT(Value) cell, Value value) { *REALS(cell) = publishable(value); }
#endif

// CUDA keeps every started group running. OpenCL does not promise that, so there a thread's patience runs out.
#ifdef __OPENCL_VERSION__
#define STILL_PATIENT(patience) (--*(patience) >= 0)
#else
#define STILL_PATIENT(patience) true
#endif

// Every thread that spins on its inputs slows the others down. So a warp first watches a single place, which is this many
// levels ahead of it.
#define GATE_LEVELS 4

// As many entries as the registers hold, but no more than a triangle of a hexahedral mesh has in a row.
#define HELD ((COMPLEX ? 20 : 40) / BLOCK)
#define LONG_BATCH (HELD < 13 ? HELD : 13)

// Takes the terms of `left` entries, `apart` from one another in their row, from a sum. It loads a `batch` of them before it
// waits for any, which leaves one trip to the cache between a level and the next.
FUNCTION Value subtract_terms(const int batch, const int apart, Value sum, int left, int gate, IN(int) columns,
                              IN(Value) values, OUT(Value) solved, int *patience) {
  // The short batch goes first: the last is the one that is waited for.
  for (int count = (left - 1) % batch + 1; left > 0; left -= count, count = batch) {
    int column[LONG_BATCH];
    Value entry[LONG_BATCH * BLOCK], known[LONG_BATCH * BLOCK];
#pragma unroll
    for (int k = 0; k < LONG_BATCH * BLOCK; k++) {
      if (k >= batch * BLOCK) continue;
      int skipped = k / BLOCK * apart;
      if (k % BLOCK == 0) column[k / BLOCK] = k / BLOCK < count ? STREAM(columns + skipped * SLICE) : -1;
      entry[k] = k / BLOCK < count ? STREAM(values + (skipped * BLOCK + k % BLOCK) * BLOCK * SLICE) : ZERO;
    }
    if (apart > 1 && column[0] < 0) break;
    while (gate >= 0 && is_pending(peek(solved + spot_of(gate, 0))) && STILL_PATIENT(patience)) continue;
    gate = -1;
#pragma unroll
    for (int k = 0; k < LONG_BATCH * BLOCK; k++) {
      if (k >= batch * BLOCK) continue;
      known[k] = column[k / BLOCK] < 0 ? ZERO : peek(solved + spot_of(column[k / BLOCK], k % BLOCK));
    }
    for (bool waiting = true; waiting; waiting = waiting && STILL_PATIENT(patience)) {
      waiting = false;
#pragma unroll
      for (int k = 0; k < LONG_BATCH * BLOCK; k++) {
        if (k >= batch * BLOCK || !is_pending(known[k])) continue;
        known[k] = peek(solved + spot_of(column[k / BLOCK], k % BLOCK));
        waiting = true;
      }
    }
#pragma unroll
    for (int k = 0; k < LONG_BATCH * BLOCK; k++) {
      if (k < batch * BLOCK) sum = minus(sum, times(entry[k], known[k]));
    }
    columns += count * apart * SLICE;
    values += count * apart * AREA * SLICE;
  }
  return sum;
}

#ifndef __OPENCL_VERSION__
// The same for a slice's first `rows`, whose first entries are at `columns` and `values`, with a warp on each.
FUNCTION Value subtract_together(Value own, int rows, int width, int gate, IN(int) columns, IN(Value) values,
                                 OUT(Value) solved) {
  int lane = LOCAL_ID % SLICE, left = (width - lane + SLICE - 1) / SLICE;
  for (int row = 0; row < rows; row++, gate = -1) {
    Scalar sum = to_scalar(subtract_terms(LONG_BATCH, SLICE, ZERO, left, gate, columns + row + lane * SLICE,
                                          values + row + lane * AREA * SLICE, solved, 0));
    for (int apart = SLICE / 2; apart > 0; apart /= 2) {
      sum = scalar_plus(sum, scalar_of(__shfl_xor_sync(~0u, sum.x, apart), __shfl_xor_sync(~0u, sum.y, apart)));
    }
    if (row == lane) own = plus(own, from_scalar(sum));
  }
  return own;
}
#endif

// A whole warp calls it together. Returns whether the thread's patience has lasted.
FUNCTION bool sweep_spot_spinning(const int batch, const bool mayShare, Offset spot, int patience, IN(int) latest,
                                  TRIANGLE) {
  Offset place = place_at(spot);
  int gate = (int)place, from = STREAM(inputAt + place), width = slice_width(sliceStarts, place);
  for (int hop = 0; hop < GATE_LEVELS && gate >= 0; hop++) gate = latest[gate / SLICE];
  columns += first_entry(sliceStarts, place);
  values += first_value(sliceStarts, place) + unknown_at(spot) * SLICE;
  Offset row = output && from >= 0 ? (Offset)STREAM(rowAt + place) * BLOCK + unknown_at(spot) : rows;
  Value sum = from < 0 ? ZERO : right_side(spot, from, rows, scales, input);

  bool alone = true;
#ifndef __OPENCL_VERSION__
  int lane = LOCAL_ID % SLICE, filled = mayShare ? __popc(__ballot_sync(~0u, from >= 0)) : 0;
  alone = !mayShare || width < SHARED_WIDTH * filled;
  if (!alone) sum = subtract_together(sum, filled, width, gate, columns - lane, values - lane, solved);
#endif
  if (alone && from >= 0) sum = subtract_terms(batch, 1, sum, width, gate, columns, values, solved, &patience);
  if (from >= 0) publish(solved + spot, sum);
  if (row < rows) output[row] = sum;
  return patience >= 0;
}

// Groups take their spots by ticket, so whatever a thread waits for belongs to a group that is running or done. The ticket
// counter lies after the last spot of `solved`, and so starts at −1. A thread that gives up raises it to GIVEN_UP.
#define SPINNING_SWEEP(name, batch, mayShare)                                                              \
  KERNEL name(GUARD, int spots, int patience, IN(int) latest, TRIANGLE) {                                  \
    SHARED int ticket;                                                                                     \
    if (STOPPED) return;                                                                                   \
    OUT(int) counter = (OUT(int))(solved + spots);                                                         \
    for (;;) {                                                                                             \
      if (LOCAL_ID == 0) ticket = ATOMIC_ADD(counter, 1) + 1;                                              \
      BARRIER();                                                                                           \
      Offset first = (Offset)ticket * GROUP_SIZE, spot = first + LOCAL_ID;                                 \
      if (first >= spots) return;                                                                          \
      if (spot < spots && !sweep_spot_spinning(batch, mayShare, spot, patience, latest, TRIANGLE_ARGUMENTS)) \
        ATOMIC_MAX(counter, GIVEN_UP);                                                                     \
      BARRIER();                                                                                           \
    }                                                                                                      \
  }

SPINNING_SWEEP(sweep_short_rows, (SHORT_ROW < LONG_BATCH ? SHORT_ROW : LONG_BATCH), false)
SPINNING_SWEEP(sweep_long_rows, LONG_BATCH, false)
SPINNING_SWEEP(sweep_shared_rows, LONG_BATCH, true)
