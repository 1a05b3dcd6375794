// A pack is two reals in memory, so two real values or one complex. In registers it is always two doubles.

export function loadPack(address: usize): v128 {
  return SINGLE ? f64x2.promote_low_f32x4(v128.load64_zero(address)) : v128.load(address)
}

export function storePack(address: usize, pack: v128): void {
  if (SINGLE) v128.store64_lane(address, f32x4.demote_f64x2_zero(pack), 0)
  else v128.store(address, pack)
}

export function swapLanes(pack: v128): v128 {
  return v128.shuffle<f64>(pack, pack, 1, 0)
}

export function lowLane(pack: v128): f64 {
  return f64x2.extract_lane(pack, 0)
}

export function highLane(pack: v128): f64 {
  return f64x2.extract_lane(pack, 1)
}

export function lanes(low: f64, high: f64): v128 {
  return f64x2.replace_lane(f64x2.splat(low), 1, high)
}
