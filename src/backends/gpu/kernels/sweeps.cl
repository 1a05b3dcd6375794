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
  FOR_EACH_IN_LEVELS(spot, SLICE * BLOCK, levelStarts, from, to, sweep_spot(spot, TRIANGLE_ARGUMENTS))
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

// Every thread that spins on its inputs slows the others down. So a warp first watches a single place, which is this many
// levels ahead of it.
#define GATE_LEVELS 4

// Takes the terms of `left` entries, `apart` from one another in their row, from a sum. It loads BATCH of them before it
// waits for any, which leaves one trip to the cache between a level and the next.
template <int BATCH, int apart>
FUNCTION Value subtract_terms(Value sum, int left, int gate, IN(int) columns, IN(Value) values, OUT(Value) solved) {
  // The short batch goes first: the last is the one that is waited for.
  for (int count = (left - 1) % BATCH + 1; left > 0; left -= count, count = BATCH) {
    int column[BATCH];
    Value entry[BATCH * BLOCK], known[BATCH * BLOCK];
#pragma unroll
    for (int k = 0; k < BATCH * BLOCK; k++) {
      int skipped = k / BLOCK * apart;
      if (k % BLOCK == 0) column[k / BLOCK] = k / BLOCK < count ? STREAM(columns + skipped * SLICE) : -1;
      entry[k] = k / BLOCK < count ? STREAM(values + (skipped * BLOCK + k % BLOCK) * BLOCK * SLICE) : ZERO;
    }
    if (apart > 1 && column[0] < 0) break;
    while (gate >= 0 && is_pending(peek(solved + spot_of(gate, 0)))) continue;
    gate = -1;
#pragma unroll
    for (int k = 0; k < BATCH * BLOCK; k++) {
      known[k] = column[k / BLOCK] < 0 ? ZERO : peek(solved + spot_of(column[k / BLOCK], k % BLOCK));
    }
    for (bool waiting = true; waiting;) {
      waiting = false;
#pragma unroll
      for (int k = 0; k < BATCH * BLOCK; k++) {
        if (!is_pending(known[k])) continue;
        known[k] = peek(solved + spot_of(column[k / BLOCK], k % BLOCK));
        waiting = true;
      }
    }
#pragma unroll
    for (int k = 0; k < BATCH * BLOCK; k++) sum = minus(sum, times(entry[k], known[k]));
    columns += count * apart * SLICE;
    values += count * apart * AREA * SLICE;
  }
  return sum;
}

// The same for a slice's first `rows`, whose first entries are at `columns` and `values`, with a warp on each.
template <int BATCH>
FUNCTION Value subtract_together(Value own, int rows, int width, int gate, IN(int) columns, IN(Value) values,
                                 OUT(Value) solved) {
  int lane = LOCAL_ID % SLICE, left = (width - lane + SLICE - 1) / SLICE;
  for (int row = 0; row < rows; row++, gate = -1) {
    Scalar sum = to_scalar(subtract_terms<BATCH, SLICE>(ZERO, left, gate, columns + row + lane * SLICE,
                                                        values + row + lane * AREA * SLICE, solved));
    for (int apart = SLICE / 2; apart > 0; apart /= 2) {
      sum = scalar_plus(sum, scalar_of(__shfl_xor_sync(~0u, sum.x, apart), __shfl_xor_sync(~0u, sum.y, apart)));
    }
    if (row == lane) own = plus(own, from_scalar(sum));
  }
  return own;
}

// A whole warp calls it together.
template <int BATCH, bool mayShare> FUNCTION void sweep_spot_spinning(Offset spot, IN(int) latest, TRIANGLE) {
  Offset place = place_at(spot);
  int gate = (int)place, lane = LOCAL_ID % SLICE;
  int from = STREAM(inputAt + place), width = slice_width(sliceStarts, place);
  for (int hop = 0; hop < GATE_LEVELS && gate >= 0; hop++) gate = latest[gate / SLICE];
  columns += first_entry(sliceStarts, place);
  values += first_value(sliceStarts, place) + unknown_at(spot) * SLICE;
  Offset row = output && from >= 0 ? (Offset)STREAM(rowAt + place) * BLOCK + unknown_at(spot) : rows;
  Value sum = from < 0 ? ZERO : right_side(spot, from, rows, scales, input);

  int filled = mayShare ? __popc(__ballot_sync(~0u, from >= 0)) : 0;
  if (mayShare && width >= SHARED_WIDTH * filled) {
    sum = subtract_together<BATCH>(sum, filled, width, gate, columns - lane, values - lane, solved);
  } else if (from >= 0) {
    sum = subtract_terms<BATCH, 1>(sum, width, gate, columns, values, solved);
  }
  if (from >= 0) publish(solved + spot, sum);
  if (row < rows) output[row] = sum;
}

// Groups take their spots by ticket, so whatever a thread waits for belongs to a group that is running or done. The
// ticket counter lies after the last spot of `solved`, and so starts at −1.
template <int BATCH, bool mayShare> FUNCTION void sweep_spinning(int spots, IN(int) latest, TRIANGLE) {
  SHARED int ticket;
  for (;;) {
    if (LOCAL_ID == 0) ticket = atomicAdd((int *)(solved + spots), 1) + 1;
    BARRIER();
    Offset first = (Offset)ticket * GROUP_SIZE;
    if (first >= spots) return;
    if (first + LOCAL_ID < spots) sweep_spot_spinning<BATCH, mayShare>(first + LOCAL_ID, latest, TRIANGLE_ARGUMENTS);
    BARRIER();
  }
}

// As many entries as the registers hold, but no more than a triangle of a hexahedral mesh has in a row.
#define HELD ((COMPLEX ? 20 : 40) / BLOCK)
#define LONG_BATCH (HELD < 13 ? HELD : 13)

KERNEL sweep_short_rows(GUARD, int spots, IN(int) latest, TRIANGLE) {
  if (STOPPED) return;
  sweep_spinning<(SHORT_ROW < LONG_BATCH ? SHORT_ROW : LONG_BATCH), false>(spots, latest, TRIANGLE_ARGUMENTS);
}

KERNEL sweep_long_rows(GUARD, int spots, IN(int) latest, TRIANGLE) {
  if (!STOPPED) sweep_spinning<LONG_BATCH, false>(spots, latest, TRIANGLE_ARGUMENTS);
}

KERNEL sweep_shared_rows(GUARD, int spots, IN(int) latest, TRIANGLE) {
  if (!STOPPED) sweep_spinning<LONG_BATCH, true>(spots, latest, TRIANGLE_ARGUMENTS);
}

#endif
