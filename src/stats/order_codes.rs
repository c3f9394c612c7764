//! How values and their places are coded while two samples are put in one order.

/// Flags of one place in the order.
pub(super) const FROM_X: u8 = 1;
pub(super) const TIED_WITH_NEXT: u8 = 2;

#[inline(always)]
pub(super) fn place(from_x: bool, tied_with_next: bool) -> u8 {
    (u8::from(from_x) * FROM_X) | (u8::from(tied_with_next) * TIED_WITH_NEXT)
}

/// An integer that sorts as the value does, with -0 equal to 0.
pub(super) fn key(value: f64) -> i64 {
    let bits = (value + 0.0).to_bits() as i64;
    bits ^ ((bits >> 63) & i64::MAX)
}
