//! Run records from the output files of other toolkits.
//!
//! ```no_run
//! use simwarden::Judge;
//! use simwarden::import::Import;
//!
//! let import = Import::new().fact("wealth >= 0")?;
//! let baseline = import.baseline(import.read(["before.csv"])?)?;
//! let runs = Import::new().like(&baseline)?.read(["after.csv"])?.into_runs()?;
//! println!("{}", Judge::new().compare("economy", &baseline, runs)?);
//! # Ok::<(), simwarden::Error>(())
//! ```

mod approved;
mod assemble;
mod batch;
mod cell;
mod dataset;
mod date;
mod delimited;
mod draft;
mod fact;
mod feed;
mod files;
mod findings;
mod identify;
mod json;
mod limits;
mod marks;
mod names;
mod options;
mod patterns;
mod precision;
mod revise;
mod roles;
mod source;
mod table;
mod time;
mod toolkits;

pub use dataset::{Column, Dataset, MetricTotals};
pub use options::Import;
pub use roles::{Decimal, Format, Role, Rows};
#[cfg(feature = "cli")]
pub(crate) use {cell::parameter_value, names::is_named_by, source::files_at};
