//! Text with separators, as batches of rows.

mod field;
pub(super) mod header;
mod number;
mod rewrite;
mod scan;
pub(super) mod stream;
