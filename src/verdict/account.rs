//! The account of a review or an update: how each metric and setting stands against the baseline.

use serde::Serialize;

use super::evidence::Change;
use crate::capture::{Metric, sources_of};
use crate::record::RunRecord;

/// How a metric or a setting stands against the baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Standing {
    /// It would turn a check red.
    Changed,
    /// It would turn a check amber.
    MayHaveChanged,
    /// Its values differ, and no change in its behaviour shows.
    Unchanged,
    /// It has the approved values in every run.
    Identical,
    /// Both sides have it, and the runs could not be compared.
    NotCompared,
    /// The baseline lacks it.
    New,
    /// Only the baseline has it.
    Gone,
    /// It has the values that were approved under another name.
    Renamed,
    /// It is a setting, such as `steps` or a tracker's schedule, that is not the baseline's.
    SetUpOtherwise,
}

impl Standing {
    /// Whether a test fails until it is approved.
    pub(crate) fn needs_approval(self) -> bool {
        !matches!(self, Self::Unchanged | Self::Identical)
    }

    /// Whether it comes of an edit to the test, and not of the model's behaviour.
    pub(crate) fn is_edit(self) -> bool {
        self >= Self::New
    }
}

/// One line of an account.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AccountEntry {
    /// The metric, tracker or setting.
    pub name: String,
    /// How it stands.
    pub standing: Standing,
    /// What happened to a setting or a name, in words.
    pub detail: Option<String>,
    /// Each of these names approves it. The first is the one to offer.
    #[serde(skip)]
    pub(crate) approved_by: Vec<String>,
}

impl AccountEntry {
    pub(crate) fn new(name: &str, standing: Standing) -> Self {
        Self { name: name.to_owned(), standing, detail: None, approved_by: vec![name.to_owned()] }
    }

    pub(crate) fn setting(name: &str, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..Self::new(name, Standing::SetUpOtherwise) }
    }

    /// A category is approved with its column, and a derived metric with any that it is made from.
    pub(crate) fn metric(name: &str, standing: Standing, runs: &[RunRecord]) -> Self {
        let find = |name: &str| runs.iter().find_map(|run| run.metric(name));
        let is_column = |name: &str| runs.iter().any(|run| run.category_of(name).is_some());
        let mut names = match find(name) {
            Some(own) if own.is_derived() => sources_of(name),
            _ => vec![name],
        };
        names.retain(|name| find(name).is_some() || is_column(name));
        let columns = names.into_iter().map(|name| find(name).map_or(name, Metric::source));
        let approved_by = columns.chain([name]).map(str::to_owned).collect();
        Self { approved_by, ..Self::new(name, standing) }
    }

    pub(super) fn of_change(change: &Change, runs: &[RunRecord]) -> Self {
        Self::metric(&change.metric, Standing::Changed, runs)
    }
}

/// The fewest names, with commas between, that approve all that needs it.
pub(super) fn names_to_approve(account: &[AccountEntry]) -> Option<String> {
    let mut names = Vec::new();
    for entry in account.iter().filter(|entry| entry.standing.needs_approval()) {
        if !entry.approved_by.iter().any(|name| names.contains(&&**name)) {
            names.push(&*entry.approved_by[0]);
        }
    }
    // A control character is never sent to a terminal, so it could not be pasted back.
    Some(names.join(",")).filter(|list| !list.is_empty() && !list.contains(char::is_control))
}

/// The account in words. Edits to the test come last, apart from behaviour.
pub(super) fn sentences(account: &[AccountEntry]) -> Vec<String> {
    let mut sorted = Vec::from_iter(account);
    sorted.sort_by_key(|entry| entry.standing);
    let in_words = |alike: &[&AccountEntry]| {
        let list = |mark: &str| {
            Vec::from_iter(alike.iter().map(|own| format!("{mark}{}{mark}", own.name))).join(", ")
        };
        let verb = if alike.len() == 1 { "is" } else { "are" };
        let all = match alike[0].standing {
            Standing::Changed => format!("changed: {}", list("")),
            Standing::MayHaveChanged => format!("may have changed: {}", list("")),
            Standing::Unchanged => format!("unchanged: {}", list("")),
            Standing::Identical => format!("identical: {}", list("")),
            Standing::NotCompared => format!("not compared: {}", list("")),
            Standing::New => format!("{} {verb} new, with nothing to compare with", list("`")),
            Standing::Gone => format!("{} {verb} gone", list("`")),
            Standing::Renamed | Standing::SetUpOtherwise => {
                return alike.iter().filter_map(|entry| entry.detail.clone()).collect();
            }
        };
        vec![all]
    };
    sorted.chunk_by(|a, b| a.standing == b.standing).flat_map(in_words).collect()
}
