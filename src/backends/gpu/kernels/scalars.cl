// Work on scalars, each kernel in one work-group. The host defines PROGRAM_LENGTH and the OP_ codes.

typedef struct {
  int op, a, b, out;
} Instruction;

typedef struct {
  Instruction at[PROGRAM_LENGTH];
  int slots[3 * PROGRAM_LENGTH];
} Program;

// Everything that happens to scalars between two vector kernels, in one launch. The first `sums` instructions finish
// the previous kernel's sums, of `groups` shares each. Operands are places in the program's `slots`, which are all fetched
// at once, and `op` may carry a number above its low byte.
KERNEL run_program(GUARD, IN(Scalar) shares, int groups, int sums, int count, Program program) {
  SHARED Scalar room[GROUP_SIZE], cells[3 * PROGRAM_LENGTH];
  SHARED Instruction instructions[PROGRAM_LENGTH];
  SHARED int slots[3 * PROGRAM_LENGTH];
  if (LOCAL_ID < count) instructions[LOCAL_ID] = program.at[LOCAL_ID];
  if (LOCAL_ID < 3 * PROGRAM_LENGTH) slots[LOCAL_ID] = program.slots[LOCAL_ID];
  BARRIER();
  int stopped = STOPPED;
  if (LOCAL_ID < 3 * PROGRAM_LENGTH) cells[LOCAL_ID] = scalars[slots[LOCAL_ID]];
  for (int i = 0; i < sums; i++) {
    // One call for both kinds of sum: barriers on both arms of a branch in a loop crash PoCL 5's compiler.
    Scalar total = combine_shares(instructions[i].op == OP_LARGEST, shares + i * groups, groups, room);
    if (LOCAL_ID == 0 && !stopped) scalars[slots[instructions[i].out]] = cells[instructions[i].out] = total;
  }
  BARRIER();

  for (int i = sums; LOCAL_ID == 0 && !stopped && i < count; i++) {
    Instruction now = instructions[i];
    Scalar a = cells[now.a], b = cells[now.b], out = cells[now.out];
    int slot = slots[now.out];
    switch (now.op & 0xff) {
      case OP_ADD: out = scalar_plus(a, b); break;
      case OP_SUBTRACT: out = scalar_minus(a, b); break;
      case OP_MULTIPLY: out = scalar_times(a, b); break;
      case OP_DIVIDE: out = scalar_over(a, b); break;
      case OP_COPY: out = a; break;
      case OP_CONJUGATE: out = scalar_conjugate(a); break;
      case OP_SQRT: out = scalar_of(sqrt(a.x), 0); break;
      case OP_STOP:
        if (a.x < b.x) continue;
        out = scalar_of(now.op >> 8, 0);
        stopped = slot == stop;
        break;
      case OP_APPEND:
        scalars[slot + 1 + (Offset)out.x % (now.op >> 8)] = a;
        out = scalar_of(out.x + 1, 0);
        break;
    }
    scalars[slot] = cells[now.out] = out;
  }
}

FUNCTION int packed_offset(int j) { return j * (j + 1) / 2; }

// x = U⁻¹x or U⁻ᴴx. As each unknown becomes known, the threads take it out of the equations that remain.
KERNEL solve_packed(GUARD, int adjoint, int order, int U, int x) {
  SHARED Scalar rest[MAX_COLUMNS];
  if (STOPPED) return;
  for (int i = LOCAL_ID; i < order; i += GROUP_SIZE) rest[i] = scalars[x + i];
  for (int turn = 0; turn < order; turn++) {
    BARRIER();
    int j = adjoint ? turn : order - 1 - turn;
    Scalar diagonal = scalars[U + packed_offset(j) + j];
    for (int i = LOCAL_ID; i < order; i += GROUP_SIZE) {
      if (adjoint ? i < j : i > j) continue;
      Scalar known = scalar_over(rest[j], adjoint ? scalar_conjugate(diagonal) : diagonal);
      Scalar entry = adjoint ? scalar_conjugate(scalars[U + packed_offset(i) + j]) : scalars[U + packed_offset(j) + i];
      if (i == j) scalars[x + j] = known;
      else rest[i] = scalar_minus(rest[i], scalar_times(entry, known));
    }
  }
}

// See Backend.givens. A rotation is [c̄ s; −s c], with s real.
KERNEL givens(GUARD, int j, int column, int below, int rotations, int g, int residual) {
  if (STOPPED || LOCAL_ID != 0) return;
  Scalar carried = scalars[column];
  for (int i = 0; i < j; i++) {
    Scalar c = scalars[rotations + 2 * i], s = scalars[rotations + 2 * i + 1], next = scalars[column + i + 1];
    scalars[column + i] = scalar_plus(scalar_times(scalar_conjugate(c), carried), scalar_times(s, next));
    carried = scalar_minus(scalar_times(c, next), scalar_times(s, carried));
  }
  Scalar diagonal = scalar_of(hypot(hypot(carried.x, carried.y), scalars[below].x), 0);
  Scalar c = scalar_over(carried, diagonal), s = scalar_over(scalars[below], diagonal), last = scalars[g + j];
  Scalar remaining = scalar_minus(ZERO_SUM, scalar_times(s, last));
  scalars[column + j] = diagonal;
  scalars[rotations + 2 * j] = c;
  scalars[rotations + 2 * j + 1] = s;
  scalars[g + j] = scalar_times(scalar_conjugate(c), last);
  scalars[g + j + 1] = remaining;
  scalars[residual] = scalar_of(hypot(remaining.x, remaining.y), 0);
}
