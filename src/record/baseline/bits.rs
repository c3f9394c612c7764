//! Bits as text that needs no escaping in JSON: 13 bits to two characters, and a checksum at the end.

use crate::sim::stable_hash;

const GROUP: u32 = 13;
/// Printable ASCII without the space, `"`, `<` and `\`.
const DIGITS: &[u8; 91] =
    b"!#$%&'()*+,-./0123456789:;=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_`abcdefghijklmnopqrstuvwxyz{|}~";

fn checksum(text: &[u8]) -> u64 {
    stable_hash(text) % (1 << GROUP)
}

#[derive(Default)]
pub(super) struct BitWriter {
    text: String,
    waiting: u128,
    held: u32,
}

impl BitWriter {
    /// Appends the lowest `bits` bits of a value, the lowest first.
    pub fn put(&mut self, value: u64, bits: u32) {
        self.waiting |= (u128::from(value) & ((1 << bits) - 1)) << self.held;
        self.held += bits;
        while self.held >= GROUP {
            let group = self.waiting as usize % (1 << GROUP);
            self.text.extend([group % 91, group / 91].map(|digit| char::from(DIGITS[digit])));
            (self.waiting, self.held) = (self.waiting >> GROUP, self.held - GROUP);
        }
    }

    /// Appends a number below 2^63: its length in six bits, then all but its highest bit.
    pub fn put_number(&mut self, value: u64) {
        let length = (u64::BITS - value.leading_zeros()).min(63);
        self.put(length.into(), 6);
        self.put(value, length.saturating_sub(1));
    }

    pub fn finish(mut self) -> String {
        self.put(0, (GROUP - self.held) % GROUP);
        self.put(checksum(self.text.as_bytes()), GROUP);
        self.text
    }
}

/// Each read gives `None` past the end.
pub(super) struct BitReader<'a> {
    pairs: std::slice::Iter<'a, [u8; 2]>,
    waiting: u128,
    held: u32,
}

impl<'a> BitReader<'a> {
    /// `None` if the checksum is wrong.
    pub fn new(text: &'a str) -> Option<Self> {
        let (body, &last) = text.as_bytes().split_last_chunk()?;
        let reader = Self { pairs: body.as_chunks().0.iter(), waiting: 0, held: 0 };
        (group(last) == checksum(body)).then_some(reader)
    }

    pub fn take(&mut self, bits: u32) -> Option<u64> {
        while self.held < bits {
            self.waiting |= u128::from(group(*self.pairs.next()?)) << self.held;
            self.held += GROUP;
        }
        let value = self.waiting & ((1 << bits) - 1);
        (self.waiting, self.held) = (self.waiting >> bits, self.held - bits);
        Some(value as u64)
    }

    pub fn take_number(&mut self) -> Option<u64> {
        match self.take(6)? as u32 {
            0 => Some(0),
            length => Some(1 << (length - 1) | self.take(length - 1)?),
        }
    }
}

fn group(pair: [u8; 2]) -> u64 {
    let skipped = |digit: u8| b"\"<\\".iter().filter(|&&gap| gap < digit).count() as u64;
    let [low, high] = pair.map(|digit| u64::from(digit.saturating_sub(b'!')) - skipped(digit));
    low + 91 * high
}
