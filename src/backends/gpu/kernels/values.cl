// Arithmetic on Scalar, a complex double; on Value, what vectors hold; and on Wide, a Value in double precision.

typedef double2 Scalar;

FUNCTION Scalar scalar_of(double real, double imaginary) {
  Scalar s;
  s.x = real;
  s.y = imaginary;
  return s;
}

FUNCTION Scalar scalar_plus(Scalar a, Scalar b) { return scalar_of(a.x + b.x, a.y + b.y); }
FUNCTION Scalar scalar_minus(Scalar a, Scalar b) { return scalar_of(a.x - b.x, a.y - b.y); }
FUNCTION Scalar scalar_times(Scalar a, Scalar b) { return scalar_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
FUNCTION Scalar scalar_conjugate(Scalar a) { return scalar_of(a.x, -a.y); }

// Goes through b/|b|, so that no square overflows.
FUNCTION Scalar scalar_over(Scalar a, Scalar b) {
  if (b.y == 0) return scalar_of(a.x / b.x, a.y / b.x);
  double size = hypot(b.x, b.y);
  Scalar turned = scalar_times(a, scalar_of(b.x / size, -b.y / size));
  return scalar_of(turned.x / size, turned.y / size);
}

#if SINGLE
typedef float Real;
typedef float2 RealPair;
#else
typedef double Real;
typedef double2 RealPair;
#endif

#if COMPLEX
typedef RealPair Value;
typedef double2 Wide;

FUNCTION Value value_of(Real real, Real imaginary) {
  Value v;
  v.x = real;
  v.y = imaginary;
  return v;
}

FUNCTION Value plus(Value a, Value b) { return value_of(a.x + b.x, a.y + b.y); }
FUNCTION Value minus(Value a, Value b) { return value_of(a.x - b.x, a.y - b.y); }
FUNCTION Value times(Value a, Value b) { return value_of(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
FUNCTION Value conjugate(Value a) { return value_of(a.x, -a.y); }
FUNCTION Value from_scalar(Scalar s) { return value_of((Real)s.x, (Real)s.y); }
FUNCTION Scalar to_scalar(Value a) { return scalar_of(a.x, a.y); }
FUNCTION Wide widen(Value a) { return scalar_of(a.x, a.y); }
FUNCTION Value narrow(double scale, Wide a) { return value_of((Real)(scale * a.x), (Real)(scale * a.y)); }
FUNCTION double magnitude(Value a) { return hypot((double)a.x, (double)a.y); }
// sum + conj(a)·b
FUNCTION Scalar add_product(Scalar sum, Value a, Value b) {
  return scalar_plus(sum, scalar_times(to_scalar(conjugate(a)), to_scalar(b)));
}
#else
typedef Real Value;
typedef double Wide;

FUNCTION Value plus(Value a, Value b) { return a + b; }
FUNCTION Value minus(Value a, Value b) { return a - b; }
FUNCTION Value times(Value a, Value b) { return a * b; }
FUNCTION Value conjugate(Value a) { return a; }
FUNCTION Value from_scalar(Scalar s) { return (Real)s.x; }
FUNCTION Scalar to_scalar(Value a) { return scalar_of(a, 0); }
FUNCTION Wide widen(Value a) { return a; }
FUNCTION Value narrow(double scale, Wide a) { return (Real)(scale * a); }
FUNCTION double magnitude(Value a) { return fabs((double)a); }
FUNCTION Scalar add_product(Scalar sum, Value a, Value b) { return scalar_of(sum.x + (double)a * b, 0); }
#endif

FUNCTION Value from_real(double real) { return from_scalar(scalar_of(real, 0)); }

#define ZERO from_real(0)
#define ZERO_SUM scalar_of(0, 0)
