//! What a table's values showed of its layout. A baseline keeps it, so later files are read alike.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::names;
use super::roles::{Role, Rows};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct TableFindings {
    /// The table's columns, by which it is known again.
    pub columns: BTreeSet<String>,
    /// The roles that the columns' names did not give, or gave wrongly.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub roles: BTreeMap<String, Role>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<Rows>,
    /// What numbered columns such as `run_1, run_2` are: runs or steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbered: Option<Rows>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_event_log: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_day_first: Option<bool>,
}

impl TableFindings {
    /// Nothing yet, about a table with these columns. Numbered columns count as one.
    pub fn about(columns: &[String]) -> Self {
        let plain = |name: &String| names::simple(name).replace(|c: char| c.is_ascii_digit(), "");
        Self { columns: columns.iter().map(plain).collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self { columns: self.columns.clone(), ..Self::default() }
    }

    /// Those of the known table that shares most columns with this one, which may have gained some.
    pub fn recall(self, known: &[Self]) -> Self {
        let likeness = |other: &&Self| {
            (
                other.columns.intersection(&self.columns).count(),
                std::cmp::Reverse(other.columns.len()),
            )
        };
        match known
            .iter()
            .max_by_key(likeness)
            .filter(|best| 2 * likeness(best).0 >= best.columns.len())
        {
            Some(best) => Self { columns: self.columns, ..best.clone() },
            None => self,
        }
    }

    pub fn role_of(&self, name: &str) -> Option<Role> {
        self.roles.iter().find(|(own, _)| names::same(own, name)).map(|(_, role)| *role)
    }
}
