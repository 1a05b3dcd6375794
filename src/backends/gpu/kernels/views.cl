// Kernels on views, which take every so many values of a vector. The host defines VIEW_BATCH and the REDUCE_ codes.

#define VIEW(v) OUT(Value) v, int v##First, int v##Step
#define AT(v, i) v[v##First + (Offset)(i) * v##Step]
// A number, or else the value in a cell of some vector.
#define WEIGHT(w) Scalar w##Number, OUT(Value) w##Cell, int w##At
#define WEIGHT_OF(w) (w##Cell ? w##Cell[w##At] : from_scalar(w##Number))
// A thread loads a batch of values before it stores any: it cannot know that they do not overlap.
#define FOR_EACH_BATCH(first, count) \
  for (Offset first = THREAD_ID; first < (count); first += VIEW_BATCH * THREAD_COUNT)
#define FOR_EACH_IN_BATCH(k, i, first, count) \
  _Pragma("unroll") for (Offset k = 0, i = first; k < VIEW_BATCH; k++, i += THREAD_COUNT) if (i < (count))

FUNCTION int is_zero(Value a) { return to_scalar(a).x == 0 && to_scalar(a).y == 0; }
FUNCTION Offset place_of(IN(int) indices, Offset i) { return indices ? indices[i] : i; }

// y = x, bit for bit.
KERNEL move_view(GUARD, int n, VIEW(x), IN(int) xIndices, VIEW(y), IN(int) yIndices) {
  if (STOPPED) return;
  FOR_EACH_BATCH(first, n) {
    Value moved[VIEW_BATCH];
    FOR_EACH_IN_BATCH(k, i, first, n) moved[k] = AT(x, place_of(xIndices, i));
    FOR_EACH_IN_BATCH(k, i, first, n) AT(y, place_of(yIndices, i)) = moved[k];
  }
}

// y = αx + βy + γz. A term whose weight is 0 is not read, and an absent x is 1.
KERNEL combine_views(GUARD, int n, WEIGHT(alpha), WEIGHT(beta), WEIGHT(gamma), VIEW(x), VIEW(y), IN(int) yIndices,
                     VIEW(z)) {
  Value alpha = WEIGHT_OF(alpha), beta = WEIGHT_OF(beta), gamma = WEIGHT_OF(gamma);
  int readsX = x && !is_zero(alpha), readsY = !is_zero(beta), readsZ = !is_zero(gamma);
  FOR_EACH_BATCH(first, n) {
    int places[VIEW_BATCH];
    Value xs[VIEW_BATCH], ys[VIEW_BATCH], zs[VIEW_BATCH];
    FOR_EACH_IN_BATCH(k, i, first, n) places[k] = (int)place_of(yIndices, i);
    FOR_EACH_IN_BATCH(k, i, first, n) {
      xs[k] = readsX ? AT(x, i) : ZERO;
      ys[k] = readsY ? AT(y, places[k]) : ZERO;
      zs[k] = readsZ ? AT(z, i) : ZERO;
    }
    FOR_EACH_IN_BATCH(k, i, first, n) {
      Value sum = readsX ? times(alpha, xs[k]) : alpha;
      if (readsY) sum = plus(sum, times(beta, ys[k]));
      AT(y, places[k]) = readsZ ? plus(sum, times(gamma, zs[k])) : sum;
    }
  }
}

// z = x∘y
KERNEL multiply_views(GUARD, int n, VIEW(x), VIEW(y), VIEW(z)) {
  FOR_EACH(i, n) AT(z, i) = times(AT(x, i), AT(y, i));
}

// y = x to a power, by the principal branch.
KERNEL raise_view(GUARD, int n, double exponent, VIEW(x), VIEW(y)) {
  FOR_EACH(i, n) {
    Scalar base = to_scalar(AT(x, i));
#if COMPLEX
    double size = pow(hypot(base.x, base.y), exponent), angle = exponent * atan2(base.y, base.x);
    AT(y, i) = from_scalar(scalar_of(size * cos(angle), size * sin(angle)));
#else
    AT(y, i) = from_real(pow(base.x, exponent));
#endif
  }
}

// Leaves each group's share of one of the sums over x, or its largest magnitude and the first place of that.
KERNEL reduce_view(GUARD, int n, OUT(Scalar) shares, int kind, double scale, VIEW(x), VIEW(y)) {
  SHARED Scalar room[GROUP_SIZE];
  Scalar total = ZERO_SUM;
  if (kind == REDUCE_dot || kind == REDUCE_plainDot) {
#pragma unroll 4
    FOR_EACH(i, n) total = add_product(total, kind == REDUCE_dot ? AT(x, i) : conjugate(AT(x, i)), AT(y, i));
  } else {
    FOR_EACH(i, n) {
      Value value = AT(x, i);
      Scalar term = to_scalar(value);
      if (kind == REDUCE_squares) {
        term = scalar_of(scale * term.x * (scale * term.x) + scale * term.y * (scale * term.y), 0);
      } else if (kind != REDUCE_sum) {
        term = scalar_of(magnitude(value), kind == REDUCE_largest ? (double)i : 0);
      }
      total = combine(kind == REDUCE_largest, total, term);
    }
  }
  total = combine_group(kind == REDUCE_largest, total, room);
  if (LOCAL_ID == 0) shares[GROUP_ID] = total;
}
