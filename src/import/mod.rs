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

mod assemble;
mod audit;
mod batch;
mod bound;
mod cell;
mod columns;
mod dataset;
mod delimited;
mod field;
mod files;
mod flame;
mod flame_log;
mod fold;
mod guess;
mod header;
mod json;
mod layout;
mod limits;
mod mason;
mod names;
mod netlogo;
mod number;
mod open_run;
mod options;
mod part;
mod repast;
mod scan;
mod series;
mod source;
mod table;

pub use dataset::{Column, Dataset, MetricTotals};
pub use options::{Decimal, Format, Import, Role, Rows};
#[cfg(feature = "cli")]
pub(crate) use {cell::parameter_value, names::is_named_by, source::files_at};
