//! Tables from any kind of file: the roles of their columns, and their rows as runs.

mod columns;
pub(super) mod json_lines;
pub(super) mod layout;
mod numbered;
mod open_run;
#[cfg(feature = "parquet")]
pub(super) mod parquet;
pub(super) mod read;
mod sample;
mod sorter;
mod survey;
