//! Tables from any kind of file: the roles of their columns, and their rows as runs.

mod columns;
pub(super) mod json_lines;
pub(super) mod layout;
mod open_run;
pub(super) mod read;
mod sorter;
