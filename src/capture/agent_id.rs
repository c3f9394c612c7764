//! What can serve as an agent's id.

use std::num::NonZero;

use crate::sim::stable_hash;

/// What [`Agents::id`](crate::trackers::Agents::id) takes: any integer, or an id type of your own.
///
/// Violations and logs show an id as a `u64`. A negative one wraps, as with `as u64`, and one that
/// needs more than 64 bits is hashed.
pub trait AgentId {
    /// The id as a number that no other agent has.
    fn to_u64(self) -> u64;
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl AgentId for $type {
            #[inline]
            fn to_u64(self) -> u64 {
                let fits = u64::try_from(self).is_ok() || i64::try_from(self).is_ok();
                if fits { self as u64 } else { stable_hash(&self.to_le_bytes()) }
            }
        }

        impl AgentId for NonZero<$type> {
            #[inline]
            fn to_u64(self) -> u64 {
                self.get().to_u64()
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
