//! The values that trackers capture.

use std::collections::{BTreeMap, HashMap, VecDeque};

use serde::Serialize;

/// One captured piece of information.
///
/// Numbers, `bool`, text, and options, tuples, vectors and maps of them are infolets already. Your own
/// serde type needs one line. Each number in it becomes the metric `tracker.field`, and each text
/// or plain enum value is counted as a category:
///
/// ```
/// #[derive(serde::Serialize)]
/// struct Trade {
///     price: f64,
///     volume: u32,
/// }
///
/// impl simwarden::Infolet for Trade {}
/// ```
pub trait Infolet: Serialize {
    /// Whether the infolet is one number, given by [`number`](Self::number). That skips serde.
    const IS_NUMBER: bool = false;

    /// Whether that number is an `f32`, whose rounding errors are larger and have to be forgiven.
    const IS_F32: bool = false;

    /// The infolet's number, where `IS_NUMBER` is set. NaN stands for a missing value.
    fn number(&self) -> f64 {
        f64::NAN
    }
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Infolet for $type {
            const IS_NUMBER: bool = true;
            const IS_F32: bool = matches!(stringify!($type).as_bytes(), b"f32");

            #[inline(always)]
            fn number(&self) -> f64 {
                *self as f64
            }
        }
    )*};
}
numbers!(f64 f32 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl Infolet for bool {
    const IS_NUMBER: bool = true;

    #[inline(always)]
    fn number(&self) -> f64 {
        f64::from(*self)
    }
}

/// `None` is a missing value. How often that happens is compared too.
impl<I: Infolet> Infolet for Option<I> {
    const IS_NUMBER: bool = I::IS_NUMBER;
    const IS_F32: bool = I::IS_F32;

    #[inline]
    fn number(&self) -> f64 {
        self.as_ref().map_or(f64::NAN, I::number)
    }
}

impl<I: Infolet + ?Sized> Infolet for &I {
    const IS_NUMBER: bool = I::IS_NUMBER;
    const IS_F32: bool = I::IS_F32;

    #[inline]
    fn number(&self) -> f64 {
        I::number(self)
    }
}

impl Infolet for str {}
impl Infolet for String {}
impl Infolet for char {}
impl Infolet for serde_json::Value {}
impl<I: Infolet> Infolet for [I] {}
impl<I: Infolet> Infolet for Vec<I> {}
impl<I: Infolet> Infolet for VecDeque<I> {}
impl<I: Infolet, const N: usize> Infolet for [I; N] where Self: Serialize {}
impl<K: Serialize, I: Infolet> Infolet for BTreeMap<K, I> {}
impl<K: Serialize, I: Infolet, H> Infolet for HashMap<K, I, H> {}
impl<A: Infolet, B: Infolet> Infolet for (A, B) {}
impl<A: Infolet, B: Infolet, C: Infolet> Infolet for (A, B, C) {}
