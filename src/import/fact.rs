//! Simple facts written as text, such as `wealth >= 0`.

use std::sync::Arc;

use crate::Error;

#[derive(Clone, Copy, Debug)]
enum Inequality {
    AtLeast,
    AtMost,
    Equal,
    Unequal,
    Above,
    Below,
}

/// Longer signs come first, so that `>=` is not taken for `>`.
const SIGNS: [(&str, Inequality); 6] = [
    (">=", Inequality::AtLeast),
    ("<=", Inequality::AtMost),
    ("==", Inequality::Equal),
    ("!=", Inequality::Unequal),
    (">", Inequality::Above),
    ("<", Inequality::Below),
];

impl Inequality {
    /// NaN stands in no relation to anything.
    fn holds(self, left: f64, right: f64) -> bool {
        left.partial_cmp(&right).is_some_and(|order| match self {
            Self::AtLeast => order.is_ge(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Above => order.is_gt(),
            Self::Below => order.is_lt(),
        })
    }
}

/// A metric between numbers.
#[derive(Clone, Debug)]
pub(super) struct RangeFact {
    pub text: Arc<str>,
    pub metric: String,
    left: Option<(f64, Inequality)>,
    right: Option<(f64, Inequality)>,
}

impl RangeFact {
    pub fn parse(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| !number.is_nan());
        let mut metric = text;
        let left = SIGNS.iter().find_map(|&(sign, relation)| {
            let (limit, rest) = metric.split_once(sign)?;
            number(limit).map(|limit| (limit, relation)).inspect(|_| metric = rest)
        });
        let right = SIGNS.iter().find_map(|&(sign, relation)| {
            let (rest, limit) = metric.rsplit_once(sign)?;
            number(limit).map(|limit| (limit, relation)).inspect(|_| metric = rest)
        });
        match (metric.trim(), left.or(right)) {
            ("", _) | (_, None) => Err(Error::Setup(format!(
                "`{text}` is not a fact: compare a metric with numbers, as in `wealth >= 0` or `0 <= share < 1`"
            ))),
            (metric, _) => {
                Ok(Self { text: text.trim().into(), metric: metric.to_owned(), left, right })
            }
        }
    }

    pub fn holds(&self, value: f64) -> bool {
        self.left.is_none_or(|(limit, relation)| relation.holds(limit, value))
            && self.right.is_none_or(|(limit, relation)| relation.holds(value, limit))
    }
}
