//! Numbers in, numbers out: the tests and distances that the judges use, for direct use too.
//!
//! Every test takes slices and returns a [`TestResult`] or an [`Error`], never a NaN p-value. It
//! picks an exact or an approximate [`Method`] itself. Values must be independent: one per run.
//!
//! ```
//! use simwarden::stats::{Alternative, mann_whitney};
//!
//! let before = [1.0, 2.0, 3.0, 4.0, 5.0];
//! let after = [6.0, 7.0, 8.0, 9.0, 10.0];
//! let result = mann_whitney(&before, &after, Alternative::TwoSided)?;
//! assert!((result.p_value - 2.0 / 252.0).abs() < 1e-12);
//! # Ok::<(), simwarden::stats::Error>(())
//! ```

mod adjust;
mod binomial;
mod bins;
mod classifier;
mod count_model;
mod counts;
pub(crate) mod describe;
mod distance;
mod distance_matrix;
mod energy;
pub(crate) mod error;
mod graph;
pub(crate) mod jumps;
mod kolmogorov;
pub(crate) mod least_squares;
pub(crate) mod max_t;
mod moments;
mod order_codes;
mod points;
mod pooled;
mod rank_sums;
mod ranks;
mod result;
mod separation;
mod sequential;
mod sorting_network;
pub(crate) mod tails;

pub use adjust::{benjamini_hochberg, holm};
pub use binomial::{binomial, binomial_interval};
pub use classifier::classifier_test;
pub use counts::{chi_square, chi_square_fit, g_test, g_test_fit};
pub use distance::{
    ablation, distribution, hellinger, jensen_shannon, kullback_leibler, total_variation,
    wasserstein,
};
pub use distance_matrix::{DistanceMatrix, OddRun, jensen_shannon_matrix};
pub use energy::{energy, mmd};
pub use error::Error;
pub use graph::{GraphSummary, graph_summary};
pub use kolmogorov::kolmogorov_smirnov;
pub use max_t::{MaxT, max_t, paired_max_t};
pub use moments::{
    brown_forsythe, equivalence, f_test, paired_equivalence, paired_t, welch_interval, welch_t,
};
pub use points::Resampling;
pub use ranks::{mann_whitney, wilcoxon};
pub use result::{Alternative, Interval, Method, TestResult};
pub use separation::{RocPoint, Separation};
pub use sequential::{SequentialShare, ShareDecision};
