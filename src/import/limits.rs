//! What the readers refuse. docs/importing.md states the same limits.

/// Bytes in one line of a table, or in one XML text or tag.
pub(super) const LINE: usize = 16 << 20;
/// Columns of a table, keys of JSON Lines, and metrics of one file.
pub(super) const COLUMNS: usize = 10_000;
/// Columns of a NetLogo spreadsheet or a MASON sweep, which lay runs or steps side by side.
pub(super) const SIDE_BY_SIDE: usize = 500_000;
/// Levels of JSON, of XML and of folders.
pub(super) const NESTING: usize = 32;
/// Values in one JSON object. An object within it takes the memory of eight, and counts as that.
pub(super) const VALUES: usize = 4_000_000;
/// Bytes of one JSON object, which has to be held whole.
pub(super) const DOCUMENT: u64 = 64 << 20;
/// Cells of a table whose rows are out of order and have to be sorted in memory.
pub(super) const SORTED_CELLS: usize = 50_000_000;
/// Runs times metrics in one file.
pub(super) const SERIES: usize = 2_000_000;

/// What a gzip file of this size may unpack to. Real output packs by 3 to 50 times.
pub(super) fn unpacked(packed: u64) -> u64 {
    packed.saturating_mul(300).max(128 << 20)
}
