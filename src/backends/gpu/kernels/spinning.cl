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
FUNCTION Value subtract_terms(const int batch, int apart, Value sum, int left, int gate, IN(int) columns,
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

// Adds up, for each of a slice's first `rows`, the sums of the `team` of threads that have shared it.
FUNCTION Value sum_over_team(Value sum, int rows, int team, SHARED_POINTER Value *room) {
  if (team == GROUP_SIZE) {
    room[LOCAL_ID] = sum;
    BARRIER();
    sum = ZERO;
    for (int member = LOCAL_ID % rows; member < GROUP_SIZE; member += rows) sum = plus(sum, room[member]);
    BARRIER();
    return sum;
  }
  Scalar total = to_scalar(sum);
#ifndef __OPENCL_VERSION__
  for (int apart = rows; apart < SLICE; apart *= 2) {
    total = scalar_plus(total, scalar_of(__shfl_xor_sync(~0u, total.x, apart), __shfl_xor_sync(~0u, total.y, apart)));
  }
#endif
  return from_scalar(total);
}

// Solves for a spot if it is the thread's `own`. With a `team`, that many threads call it together, for the spots of one
// slice, and share out the terms of those rows that are not padding. Returns whether the thread's patience has lasted.
FUNCTION bool sweep_spot_spinning(const int batch, int team, bool own, Offset spot, int patience, IN(int) latest, TRIANGLE,
                                  SHARED_POINTER Value *room) {
  Offset place = place_at(spot);
  int gate = (int)place, from = own ? STREAM(inputAt + place) : -1, left = slice_width(sliceStarts, place);
  for (int hop = 0; hop < GATE_LEVELS && gate >= 0; hop++) gate = latest[gate / SLICE];
  columns += first_entry(sliceStarts, place);
  values += first_value(sliceStarts, place) + unknown_at(spot) * SLICE;
  Offset row = output && from >= 0 ? (Offset)STREAM(rowAt + place) * BLOCK + unknown_at(spot) : rows;
  Value sum = from < 0 ? ZERO : right_side(spot, from, rows, scales, input);

  int sharing = SLICE, apart = 1;
  if (team) {
    int lane = LOCAL_ID % SLICE, member = LOCAL_ID % team;
    while (sharing > 1 && inputAt[place - lane + sharing / 2] < 0) sharing /= 2;
    apart = team / sharing;
    left = (left - member / sharing + apart - 1) / apart;
    columns += member % sharing - lane + member / sharing * SLICE;
    values += member % sharing - lane + member / sharing * AREA * SLICE;
  }
  if (team || from >= 0) sum = subtract_terms(batch, apart, sum, left, gate, columns, values, solved, &patience);
  if (team) sum = sum_over_team(sum, sharing, team, room);
  if (from >= 0) publish(solved + spot, sum);
  if (row < rows) output[row] = sum;
  return patience >= 0;
}

// The whole group shares a slice that is this wide. Only CUDA lets a warp share a narrower one.
#define GROUP_WIDTH 2048
#ifdef __OPENCL_VERSION__
#define WARP_TEAM 0
#else
#define WARP_TEAM SLICE
#endif

// Solves for a group's spots. It takes their slices in order, so that none that it shares waits for a later one.
FUNCTION bool sweep_group_spinning(const int batch, const bool mayShare, Offset first, int spots, int patience,
                                   IN(int) latest, TRIANGLE, SHARED_POINTER Value *room) {
  Offset own = first + LOCAL_ID;
  if (!mayShare) return own >= spots || sweep_spot_spinning(batch, 0, true, own, patience, latest, TRIANGLE_ARGUMENTS, room);
  bool lasted = true;
  for (Offset spot = first + LOCAL_ID % SLICE; spot < first + GROUP_SIZE && spot < spots; spot += SLICE) {
    int width = slice_width(sliceStarts, place_at(spot));
    int team = width >= GROUP_WIDTH ? GROUP_SIZE : width >= SHARED_WIDTH ? WARP_TEAM : 0;
    if (team == GROUP_SIZE || spot == own) {
      lasted &= sweep_spot_spinning(batch, team, spot == own, spot, patience, latest, TRIANGLE_ARGUMENTS, room);
    }
  }
  return lasted;
}

// Groups take their spots by ticket, so whatever a thread waits for belongs to a group that is running or done. The ticket
// counter lies after the last spot of `solved`, and so starts at −1. A thread that gives up raises it to GIVEN_UP.
#define SPINNING_SWEEP(name, batch, mayShare)                                                               \
  KERNEL name(GUARD, int spots, int patience, IN(int) latest, TRIANGLE) {                                   \
    SHARED int ticket;                                                                                      \
    SHARED Value room[mayShare ? GROUP_SIZE : 1];                                                           \
    if (STOPPED) return;                                                                                    \
    OUT(int) counter = (OUT(int))(solved + spots);                                                          \
    for (;;) {                                                                                              \
      if (LOCAL_ID == 0) ticket = ATOMIC_ADD(counter, 1) + 1;                                               \
      BARRIER();                                                                                            \
      Offset first = (Offset)ticket * GROUP_SIZE;                                                           \
      if (first >= spots) return;                                                                           \
      if (!sweep_group_spinning(batch, mayShare, first, spots, patience, latest, TRIANGLE_ARGUMENTS, room)) \
        ATOMIC_MAX(counter, GIVEN_UP);                                                                      \
      BARRIER();                                                                                            \
    }                                                                                                       \
  }

SPINNING_SWEEP(sweep_short_rows, (SHORT_ROW < LONG_BATCH ? SHORT_ROW : LONG_BATCH), false)
SPINNING_SWEEP(sweep_long_rows, LONG_BATCH, false)
SPINNING_SWEEP(sweep_shared_rows, LONG_BATCH, true)
