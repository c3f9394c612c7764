//! A verdict, or a whole suite of them, as a web page, JSON, JUnit XML, Markdown or CSV.

mod colour;
mod content;
mod csv;
mod digest;
mod escape;
mod film;
mod flags;
mod formats;
mod html;
mod json;
mod junit;
mod markdown;
pub(crate) mod numbers;
mod origin;
mod phrases;
mod summary;
mod text;
mod wording;

pub(crate) use colour::coloured;
pub use content::Report;
pub(crate) use digest::Digest;
pub(crate) use film::{Film, Reel, Scene};
pub(crate) use flags::Flags;
pub(crate) use formats::{ReportFormat, save};
#[cfg(feature = "cli")]
pub(crate) use numbers::{counted, digits};
pub use summary::SuiteReport;
pub(crate) use wording::Wording;
