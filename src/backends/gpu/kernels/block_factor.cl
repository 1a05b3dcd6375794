// ILU0 on blocks, as factor.cl does it on entries. On a Hermitian matrix it is IC0 too.

#define BLOCK_AT(k) (values + (Offset)(k) * AREA)

// The columns of a product that are summed before any is stored: all, if the registers hold them.
#define TOGETHER (BLOCK <= 4 ? BLOCK : 1)

// c = ab, or c −= ab if `subtract`. c may be b.
FUNCTION void multiply_into(int subtract, OUT(Value) a, OUT(Value) b, OUT(Value) c) {
  for (int first = 0; first < AREA; first += TOGETHER * BLOCK) {
    Value sum[TOGETHER * BLOCK];
#pragma unroll
    for (int e = 0; e < TOGETHER * BLOCK; e++) sum[e] = ZERO;
    for (int j = 0; j < BLOCK; j++) {
#pragma unroll
      for (int e = 0; e < TOGETHER * BLOCK; e++) {
        sum[e] = plus(sum[e], times(a[j * BLOCK + e % BLOCK], b[first + e / BLOCK * BLOCK + j]));
      }
    }
#pragma unroll
    for (int e = 0; e < TOGETHER * BLOCK; e++) sum[e] = subtract ? minus(c[first + e], sum[e]) : sum[e];
#pragma unroll
    for (int e = 0; e < TOGETHER * BLOCK; e++) c[first + e] = sum[e];
  }
}

FUNCTION void copy_block(OUT(Value) from, OUT(Value) to) {
  for (int k = 0; k < AREA; k++) to[k] = from[k];
}

FUNCTION void swap_rows(OUT(Value) block, int a, int b) {
  for (int column = 0; a != b && column < AREA; column += BLOCK) {
    Value kept = block[column + a];
    block[column + a] = block[column + b];
    block[column + b] = kept;
  }
}

// Divides row c of `block` by `work`'s pivot, and takes from the other rows the multiples that clear work's column c.
FUNCTION void eliminate(OUT(Value) work, int c, OUT(Value) block, int firstColumn) {
  Value inverse = inverse_of(work[c * BLOCK + c]);
  for (int column = firstColumn * BLOCK; column < AREA; column += BLOCK) {
    Value scaled = times(block[column + c], inverse);
    for (int i = 0; i < BLOCK; i++) {
      block[column + i] = i == c ? scaled : minus(block[column + i], times(work[c * BLOCK + i], scaled));
    }
  }
}

// Inverts a block by Gauss-Jordan elimination, with row exchanges unless it must be `definite`. Each pivot is judged
// against the entry of `original` that it came from. Returns the first column with a bad one, or BLOCK.
FUNCTION int invert(int definite, double threshold, OUT(Value) block, OUT(Value) original, OUT(Value) work) {
  copy_block(block, work);
  for (int k = 0; k < AREA; k++) block[k] = from_real(k % (BLOCK + 1) == 0);
  for (int c = 0; c < BLOCK; c++) {
    int largest = c;
    for (int i = c + 1; i < BLOCK && !definite; i++) {
      if (magnitude(work[c * BLOCK + i]) > magnitude(work[c * BLOCK + largest])) largest = i;
    }
    swap_rows(work, c, largest);
    swap_rows(block, c, largest);
    swap_rows(original, c, largest);
    double strength = definite ? to_scalar(work[c * BLOCK + c]).x : magnitude(work[c * BLOCK + c]);
    eliminate(work, c, block, 0);
    eliminate(work, c, work, c + 1);
    int good = strength > threshold * magnitude(original[c * BLOCK + c]) && isfinite(strength);
    for (int j = 0; j < BLOCK; j++) good = good && isfinite(magnitude(block[j * BLOCK + c]));
    if (!good) return c;
  }
  return BLOCK;
}

// `scratch` has two blocks for each row.
FUNCTION int factor_row(int cholesky, int row, FACTORING) {
  OUT(Value) spare = scratch + (Offset)row * 2 * AREA;
  OUT(Value) original = spare + AREA;
  int middle = diagonal[row], end = rowPtr[row + 1];
  for (int k = 0; k < AREA; k += BLOCK + 1) BLOCK_AT(middle)[k] = times(from_real(1 + shift), BLOCK_AT(middle)[k]);
  copy_block(BLOCK_AT(middle), original);
  for (int k = rowPtr[row]; k < middle; k++) {
    int earlier = colIdx[k], earlierEnd = rowPtr[earlier + 1];
    copy_block(BLOCK_AT(k), spare);
    multiply_into(0, spare, BLOCK_AT(diagonal[earlier]), BLOCK_AT(k));
    for (int a = k + 1, b = diagonal[earlier] + 1; next_match(colIdx, &a, end, &b, earlierEnd); a++, b++) {
      multiply_into(1, spare, BLOCK_AT(b), BLOCK_AT(a));
    }
  }
  int good = invert(cholesky, threshold, BLOCK_AT(middle), original, spare);
  for (int k = middle + 1; k < end; k++) multiply_into(0, BLOCK_AT(middle), BLOCK_AT(k), BLOCK_AT(k));
  return good;
}
