// Products with a dense column-major matrix, for gemv and for Gram-Schmidt's two passes over a basis. Share g of value i
// lies at shares[i·parts + g]. The host defines PANEL.

#define DENSE IN(Value) A, int origin, int leading, int rows, int cols
#define ENTRY(i, column) (A + origin + (Offset)(column) * leading + (i))
#define UPDATE WEIGHT(alpha), WEIGHT(beta), VIEW(y)

FUNCTION Value update(Value alpha, Value sum, Value beta, OUT(Value) y) {
  Value term = is_zero(alpha) ? ZERO : times(alpha, sum);
  return *y = is_zero(beta) ? term : plus(term, times(beta, *y));
}

// Up to PANEL values along a row, and then zeros. Loading them all before any is used keeps them in flight together.
FUNCTION void load_panel(IN(Value) first, int leading, int count, Value *entries) {
#pragma unroll
  for (int c = 0; c < PANEL; c++) entries[c] = c < count ? STREAM(first + (Offset)c * leading) : ZERO;
}

// Sums Aᴴx, or Aᴴx̄ if `conjugated`; then, if there is a v, Aᴴv. A group takes PANEL columns of some
// rows; the groups that share those rows are neighbours, so that they find x and v in the cache.
LEAN_KERNEL dot_columns(GUARD, OUT(Scalar) shares, DENSE, IN(Value) v, int conjugated, VIEW(x)) {
  SHARED Scalar room[GROUP_SIZE], totals[2 * PANEL];
  if (STOPPED) return;
  int panels = (cols - 1) / PANEL + 1, parts = GROUP_COUNT / panels;
  int first = GROUP_ID % panels * PANEL, part = GROUP_ID / panels;
  Scalar withX[PANEL], withV[PANEL];
#pragma unroll
  for (int c = 0; c < PANEL; c++) withX[c] = withV[c] = ZERO_SUM;

  for (Offset i = (Offset)part * GROUP_SIZE + LOCAL_ID; i < rows; i += (Offset)parts * GROUP_SIZE) {
    Value entries[PANEL];
    load_panel(ENTRY(i, first), leading, cols - first, entries);
    Value xValue = conjugated ? conjugate(AT(x, i)) : AT(x, i), vValue = v ? v[i] : ZERO;
#pragma unroll
    for (int c = 0; c < PANEL; c++) {
      withX[c] = add_product(withX[c], entries[c], xValue);
      withV[c] = add_product(withV[c], entries[c], vValue);
    }
  }
#pragma unroll
  for (int c = 0; c < PANEL; c++) {
    Scalar total = combine_group(0, withX[c], room);
    if (LOCAL_ID == 0) totals[c] = total;
  }
  if (v) {
#pragma unroll
    for (int c = 0; c < PANEL; c++) {
      Scalar total = combine_group(0, withV[c], room);
      if (LOCAL_ID == 0) totals[PANEL + c] = total;
    }
  }
  BARRIER();
  int column = first + LOCAL_ID % PANEL;
  if (LOCAL_ID < (v ? 2 : 1) * PANEL && column < cols) {
    shares[((Offset)(LOCAL_ID / PANEL) * cols + column) * parts + part] = totals[LOCAL_ID];
  }
}

// Finishes the sums of a dot_columns with a v into scalars, a group for each.
KERNEL finish_basis(GUARD, IN(Scalar) shares, int parts, int count, int h, int gram) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar total = combine_shares(0, shares + GROUP_ID * parts, parts, room);
  if (LOCAL_ID == 0) scalars[GROUP_ID < count ? h + GROUP_ID : gram + GROUP_ID - count] = total;
}

// y = αAx + βy, a thread a row, summing ‖y‖² if there are `shares`. Without x, the scalars from slot h on stand for it.
// With the columns cut into several `parts`, it leaves the shares of Ax instead.
LEAN_KERNEL sum_columns(GUARD, OUT(Scalar) shares, DENSE, int parts, int h, VIEW(x), UPDATE) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  int groups = GROUP_COUNT / parts, part = GROUP_ID / groups;
  int from = (int)((Offset)cols * part / parts), to = (int)((Offset)cols * (part + 1) / parts);
  Scalar squares = ZERO_SUM;
  for (Offset i = (Offset)(GROUP_ID % groups) * GROUP_SIZE + LOCAL_ID; i < rows; i += (Offset)groups * GROUP_SIZE) {
    Value sum = ZERO;
#pragma unroll 1
    for (int first = from; first < to; first += PANEL) {
      Value entries[PANEL];
      load_panel(ENTRY(i, first), leading, to - first, entries);
#pragma unroll
      for (int c = 0; c < PANEL; c++) {
        if (first + c >= to) continue;
        sum = plus(sum, times(x ? AT(x, first + c) : from_scalar(scalars[h + first + c]), entries[c]));
      }
    }
    if (parts > 1) {
      shares[i * parts + part] = to_scalar(sum);
    } else {
      Value updated = update(WEIGHT_OF(alpha), sum, WEIGHT_OF(beta), &AT(y, i));
      squares = add_product(squares, updated, updated);
    }
  }
  if (shares && parts == 1) leave_share(0, scalar_of(squares.x, 0), room, shares);
}

// y = α·(the sum of its shares, conjugated if need be) + βy, with a group or a thread for each value.
KERNEL finish_gemv(GUARD, IN(Scalar) shares, int n, int parts, int byGroup, int conjugated, UPDATE) {
  SHARED Scalar room[GROUP_SIZE];
  Scalar total = combine_shares(0, shares + (Offset)GROUP_ID * parts, byGroup ? parts : 0, room);
  for (Offset i = !byGroup ? THREAD_ID : LOCAL_ID == 0 ? GROUP_ID : n; i < n; i += THREAD_COUNT) {
    if (!byGroup) total = ZERO_SUM;
    for (int part = 0; !byGroup && part < parts; part++) total = scalar_plus(total, shares[i * parts + part]);
    update(WEIGHT_OF(alpha), from_scalar(conjugated ? scalar_conjugate(total) : total), WEIGHT_OF(beta), &AT(y, i));
  }
}
