// Gram-Schmidt's two passes over a basis V, whose columns lie `stride` values apart. The host defines PANEL.

// Sums Vᴴw, then Vᴴv for V's last column v. A group takes PANEL columns of some rows; the groups that share those rows
// are neighbours, so that they find w and v in the cache. A short last panel repeats its final column.
KERNEL multi_dot(GUARD, OUT(Scalar) shares, int n, IN(Value) V, int stride, int count, IN(Value) w) {
  SHARED Scalar room[GROUP_SIZE], totals[2 * PANEL];
  if (STOPPED) return;
  int panels = (count + PANEL - 1) / PANEL, groups = GROUP_COUNT / panels;
  int first = GROUP_ID % panels * PANEL, group = GROUP_ID / panels;
  Scalar withW[PANEL], withV[PANEL];
#pragma unroll
  for (int c = 0; c < PANEL; c++) withW[c] = withV[c] = ZERO_SUM;

  for (Offset i = (Offset)group * GROUP_SIZE + LOCAL_ID; i < n; i += (Offset)groups * GROUP_SIZE) {
    Value wValue = w[i], vValue = V[(Offset)(count - 1) * stride + i];
#pragma unroll
    for (int c = 0; c < PANEL; c++) {
      Value entry = STREAM(V + (Offset)min(first + c, count - 1) * stride + i);
      withW[c] = add_product(withW[c], entry, wValue);
      withV[c] = add_product(withV[c], entry, vValue);
    }
  }
#pragma unroll
  for (int c = 0; c < PANEL; c++) {
    Scalar h = combine_group(0, withW[c], room), gram = combine_group(0, withV[c], room);
    if (LOCAL_ID == 0) {
      totals[c] = h;
      totals[PANEL + c] = gram;
    }
  }
  BARRIER();
  int column = first + LOCAL_ID % PANEL;
  if (LOCAL_ID < 2 * PANEL && column < count) {
    shares[(LOCAL_ID / PANEL * count + column) * groups + group] = totals[LOCAL_ID];
  }
}

// Finishes the sums of multi_dot, a group for each.
KERNEL finish_multi_dot(GUARD, IN(Scalar) shares, int groups, int count, int h, int gram) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar total = combine_shares(0, shares + GROUP_ID * groups, groups, room);
  if (LOCAL_ID == 0) scalars[GROUP_ID < count ? h + GROUP_ID : gram + GROUP_ID - count] = total;
}

// w += sign·Vh, summing ‖w‖².
KERNEL multi_axpy(GUARD, OUT(Scalar) shares, int n, double sign, IN(Value) V, int stride, int count, int h,
                  OUT(Value) w) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar squares = ZERO_SUM;
  FOR_EACH(i, n) {
    Value change = ZERO;
#pragma unroll 4
    for (int c = 0; c < count; c++) {
      change = plus(change, times(from_scalar(scalars[h + c]), STREAM(V + (Offset)c * stride + i)));
    }
    Value updated = sign < 0 ? minus(w[i], change) : plus(w[i], change);
    w[i] = updated;
    squares = add_product(squares, updated, updated);
  }
  leave_share(0, scalar_of(squares.x, 0), room, shares);
}
