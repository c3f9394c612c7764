//! The kinds of derived metric, and their names. A name says which metrics it is made from.

/// The words before, between and after the names of one or two metrics.
#[derive(Clone, Copy)]
pub(super) struct Derivation(&'static str, &'static str, &'static str);

macro_rules! derivations {
    ($($name:ident = $before:literal $between:literal $after:literal;)*) => {
        impl Derivation {
            $(pub const $name: Self = Self($before, $between, $after);)*
            const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

derivations! {
    SKEW = "skew of " "" "";
    KURTOSIS = "kurtosis of " "" "";
    OWN_CHANGE = "each agent's change in " "" "";
    OWN_RISES = "each agent's rises against falls in " "" "";
    STILL = "share of agents with unchanged " "" "";
    MOVES = "moves from " " to " "";
    AMONG = "" ", among " "";
    SPREAD_AMONG = "spread of " ", among " "";
    CORRELATION = "correlation of " " and " "";
    DEPENDENCE = "dependence of " " and " "";
    OWN_LEAD = "each agent's lead of " " over " "";
    ELEMENT = "mean of " "" "";
    SKEW_OVER_TIME = "skew of " "" " over time";
    KURTOSIS_OVER_TIME = "kurtosis of " "" " over time";
    JUMP = "largest jump in " "" "";
    RISES = "rises against falls in " "" "";
    CORRELATION_OVER_TIME = "correlation of " " and " " over time";
    LEAD = "lead of " " over " "";
}

impl Derivation {
    /// `second` is empty for a kind that is made from one metric.
    pub fn name(self, first: &str, second: &str) -> String {
        [self.0, first, self.1, second, self.2].concat()
    }
}

/// The metrics that the derived metric with this name is made from. Where the name can be read in
/// several ways, those of every reading.
pub(crate) fn sources_of(name: &str) -> Vec<&str> {
    let mut sources = Vec::new();
    for Derivation(before, between, after) in Derivation::ALL {
        match name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)) {
            Some(one) if between.is_empty() => sources.push(one),
            Some(two) => sources.extend(
                two.match_indices(between)
                    .flat_map(|(at, _)| [&two[..at], &two[at + between.len()..]]),
            ),
            None => {}
        }
    }
    let lists = Vec::from_iter(sources.iter().copied().filter_map(list_of));
    sources.extend(lists);
    sources
}

/// `sir` for `sir[0]`.
pub(super) fn list_of(element: &str) -> Option<&str> {
    element.strip_suffix(']')?.rsplit_once('[').map(|(list, _)| list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gives_its_sources_back_and_no_part_of_them() {
        for kind in Derivation::ALL {
            let second = if kind.1.is_empty() { "" } else { "sir[2]" };
            let name = kind.name("supply and demand x", second);
            let sources = sources_of(&name);
            assert!(sources.contains(&"supply and demand x") && !sources.contains(&"x"), "{name}");
            assert_eq!(sources.contains(&"sir"), !second.is_empty(), "{name}");
        }
    }
}
