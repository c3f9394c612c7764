//! How much of what differs from the baseline the user has agreed to.

use crate::verdict::{AccountEntry, Standing};

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Scope {
    /// A review, which writes nothing.
    Nothing,
    /// Metrics, trackers and settings, with commas between them.
    Only(String),
    #[default]
    Everything,
}

#[derive(Clone, Default)]
pub(crate) struct Approval {
    pub scope: Scope,
    /// Why, to be kept in the baseline.
    pub reason: Option<String>,
}

impl Scope {
    fn names(&self, name: &str) -> bool {
        // A name may hold commas itself, so it is looked for as a run of the list's items.
        let fenced =
            |list: &str| format!(",{},", Vec::from_iter(list.split(',').map(str::trim)).join(","));
        match self {
            Self::Nothing => false,
            Self::Only(list) => fenced(list).contains(&fenced(name)),
            Self::Everything => true,
        }
    }

    pub(super) fn covers(&self, entry: &AccountEntry) -> bool {
        entry.approved_by.iter().any(|name| self.names(name))
    }

    /// A list of names must cover all that needs approval, and must name something that differs.
    pub(super) fn grants(&self, account: &[AccountEntry]) -> bool {
        let approves = |own: &AccountEntry| self.covers(own) && own.standing != Standing::Identical;
        *self == Self::Everything
            || (account.iter().all(|own| self.covers(own) || !own.standing.needs_approval())
                && account.iter().any(approves))
    }

    /// The names that stand for nothing in an account.
    pub(super) fn strays<'a>(&'a self, account: &[AccountEntry]) -> Vec<&'a str> {
        let Self::Only(list) = self else { return Vec::new() };
        let known =
            || account.iter().flat_map(|own| &own.approved_by).flat_map(|own| own.split(','));
        let is_stray = |name: &&str| !name.is_empty() && known().all(|own| own.trim() != *name);
        list.split(',').map(str::trim).filter(is_stray).collect()
    }
}
