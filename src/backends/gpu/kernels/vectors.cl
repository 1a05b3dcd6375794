// Elementwise kernels and their sums. Neighbouring threads take neighbouring elements.

// factor·scalars[slot], where slot 0 stands for 1.
FUNCTION Value coefficient(OUT(Scalar) scalars, double factor, int slot) {
  return slot ? from_scalar(scalar_of(factor * scalars[slot].x, factor * scalars[slot].y)) : from_real(factor);
}

// Sets 32-bit words, of any buffer.
KERNEL fill_words(GUARD, int word, double first, double count, OUT(int) words) {
  if (STOPPED) return;
  FOR_EACH(i, (Offset)count) words[(Offset)first + i] = word;
}

// y = scale·x, rounded from double precision.
KERNEL from_wide(GUARD, int n, double scale, IN(Wide) x, OUT(Value) y) {
  if (STOPPED) return;
  FOR_EACH(i, n) y[i] = narrow(scale, x[i]);
}

KERNEL to_wide(GUARD, int n, IN(Value) x, OUT(Wide) y) {
  if (STOPPED) return;
  FOR_EACH(i, n) y[i] = widen(x[i]);
}

// y = αx + βy, where y is not read if β's factor is 0. x may be y.
KERNEL axpby(GUARD, int n, double alphaFactor, int alphaSlot, OUT(Value) x, double betaFactor, int betaSlot,
             OUT(Value) y) {
  if (STOPPED) return;
  Value alpha = coefficient(scalars, alphaFactor, alphaSlot), beta = coefficient(scalars, betaFactor, betaSlot);
  if (betaFactor == 0) {
    FOR_EACH(i, n) y[i] = times(alpha, x[i]);
  } else {
    FOR_EACH(i, n) y[i] = plus(times(alpha, x[i]), times(beta, y[i]));
  }
}

// y = d∘x. x may be y.
KERNEL pointwise(GUARD, int n, IN(Value) d, OUT(Value) x, OUT(Value) y) {
  if (STOPPED) return;
  FOR_EACH(i, n) y[i] = times(d[i], x[i]);
}

// y = 1/(factor·x), or `forZero`. x may be y.
KERNEL invert_values(GUARD, int n, double factor, OUT(Value) x, double forZero, OUT(Value) y) {
  FOR_EACH(i, n) {
    Value divisor = times(from_real(factor), x[i]);
    y[i] = magnitude(divisor) == 0 ? from_real(forZero) : inverse_of(divisor);
  }
}

// Sums xᴴy.
KERNEL dot_product(GUARD, OUT(Scalar) shares, int n, IN(Value) x, IN(Value) y) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar sum = ZERO_SUM;
  FOR_EACH(i, n) sum = add_product(sum, x[i], y[i]);
  leave_share(0, sum, room, shares);
}

// Leaves each group's largest magnitude as its share.
KERNEL max_abs(GUARD, OUT(Scalar) shares, int n, IN(Value) x) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Scalar largest = ZERO_SUM;
  FOR_EACH(i, n) largest = combine(1, largest, scalar_of(magnitude(x[i]), 0));
  largest = combine_group(1, largest, room);
  if (LOCAL_ID == 0) shares[GROUP_ID] = largest;
}

// x += αp and r −= αq, summing ‖r‖². With a diagonal d, also z = d∘r, summing rᴴz.
KERNEL advance(GUARD, OUT(Scalar) shares, int n, int alphaSlot, IN(Value) p, IN(Value) q, OUT(Value) RESTRICT x,
               OUT(Value) RESTRICT r, IN(Value) d, OUT(Value) RESTRICT z) {
  SHARED Scalar room[GROUP_SIZE];
  if (STOPPED) return;
  Value alpha = coefficient(scalars, 1, alphaSlot);
  Scalar squares = ZERO_SUM, rho = ZERO_SUM;
  FOR_EACH(i, n) {
    Value residual = minus(r[i], times(alpha, STREAM(q + i)));
    Value preconditioned = d ? times(STREAM(d + i), residual) : ZERO;
    STREAM_TO(x + i, plus(STREAM(x + i), times(alpha, p[i])));
    r[i] = residual;
    if (d) z[i] = preconditioned;
    squares = add_product(squares, residual, residual);
    rho = add_product(rho, residual, preconditioned);
  }
  leave_share(0, scalar_of(squares.x, 0), room, shares);
  leave_share(1, rho, room, shares);
}
