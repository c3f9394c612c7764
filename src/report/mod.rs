//! A verdict, or a whole suite of them, as a web page, JSON, JUnit XML, Markdown or CSV.

mod colour;
mod csv;
mod digest;
mod escape;
mod film;
mod formats;
mod html;
mod json;
mod junit;
mod markdown;
pub(crate) mod numbers;
mod phrases;
mod summary;
mod text;

pub(crate) use colour::coloured;
pub(crate) use digest::Digest;
pub(crate) use film::{Film, Reel, Scene};
pub use formats::Report;
pub(crate) use formats::{Format, save};
pub(crate) use html::{Flags, page_with};
#[cfg(feature = "cli")]
pub(crate) use numbers::{counted, digits};
pub use summary::SuiteReport;
