//! Telling parameters from metrics, where a header does not.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::sync::Arc;

use serde_json::Value;

use crate::import::draft::{DraftRun, FileRuns};
use crate::import::options::Import;
use crate::import::roles::{Format, Role};

#[derive(Default)]
pub(super) struct RoleGuess {
    pub parameters: HashSet<Arc<str>>,
    /// Parameters with one value, which could as well be metrics that never move. They are
    /// watched as metrics, so that a change in either is reported.
    pub fixed: HashSet<Arc<str>>,
    pub doubts: Vec<String>,
}

/// A value for each run, numbered in order of first appearance.
#[derive(Clone)]
struct Factor {
    levels: Vec<u32>,
    count: usize,
}

impl Factor {
    fn of<T: Hash + Eq>(values: impl Iterator<Item = T>) -> Self {
        let mut known = HashMap::new();
        let level = |value| {
            let next = known.len() as u32;
            *known.entry(value).or_insert(next)
        };
        Self { levels: values.map(level).collect(), count: known.len() }
    }

    fn cross(&self, other: &Self) -> Self {
        Self::of(self.levels.iter().zip(&other.levels))
    }

    fn tells_all_apart(&self) -> bool {
        self.count == self.levels.len()
    }

    fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.levels.iter().for_each(|&level| sizes[level as usize] += 1);
        sizes
    }

    /// Whether every value is replicated equally often.
    fn is_balanced(&self) -> bool {
        let sizes = self.sizes();
        self.count > 1 && sizes.iter().all(|&size| size == sizes[0] && size > 1)
    }

    /// Whether the values come round as nested loops would make them.
    fn is_looped(&self) -> bool {
        let block = self.levels.iter().take_while(|&&level| level == 0).count();
        self.levels
            .iter()
            .enumerate()
            .all(|(run, &level)| run / block % self.count == level as usize)
    }

    /// Whether each value fills one stretch of at least three runs.
    fn is_blocked(&self) -> bool {
        self.count > 1 && self.levels.is_sorted() && self.sizes().iter().all(|&size| size > 2)
    }

    /// The chance that an outcome with equally likely values is balanced by luck.
    fn chance_of_balance(&self) -> f64 {
        let ln_factorial = |n: usize| statrs::function::factorial::ln_factorial(n as u64);
        let (runs, count) = (self.levels.len(), self.count as f64);
        (ln_factorial(runs) - count * ln_factorial(runs / self.count) - runs as f64 * count.ln())
            .exp()
    }
}

/// A column without a role. It has a factor if it keeps one value throughout each run.
struct OpenColumn {
    name: Arc<str>,
    position: usize,
    factor: Option<Factor>,
    is_text: bool,
}

pub(super) fn guess_roles(part: &FileRuns, import: &Import) -> RoleGuess {
    let mut values: HashMap<&str, Vec<&Value>> = HashMap::new();
    for (name, value) in part.drafts.iter().flat_map(|draft| &draft.constants) {
        values.entry(name).or_default().push(value);
    }
    let open = part.columns.iter().enumerate().filter(|(_, (_, role))| role.is_none());
    let candidate = |(position, (name, _)): (usize, &(Arc<str>, _))| {
        let own = values
            .get(&**name)
            .filter(|own| own.len() == part.drafts.len() || part.format == Format::Flame);
        OpenColumn {
            name: name.clone(),
            position,
            factor: own.map(|own| Factor::of(own.iter())),
            is_text: own.is_some_and(|own| own.iter().all(|value| value.is_string())),
        }
    };
    let mut candidates: Vec<OpenColumn> = open.map(candidate).collect();
    let mut guess = RoleGuess::default();
    for (name, _) in
        part.columns.iter().filter(|_| part.drafts.len() > 3 && part.format != Format::Flame)
    {
        let is_nearly_steady = |own: &&Vec<&Value>| {
            own.len() + 1 == part.drafts.len() && own.iter().any(|value| *value != own[0])
        };
        let lacks_it = |draft: &&DraftRun| draft.constants.iter().all(|(own, _)| own != name);
        if let Some(draft) = values
            .get(&**name)
            .filter(is_nearly_steady)
            .and_then(|_| part.drafts.iter().find(lacks_it))
        {
            guess.doubts.push(format!(
                "{}: `{name}` changes within {} and no other; mend it if it is a parameter, or else say --metric",
                draft.place,
                draft.name()
            ));
        }
    }
    match part.format {
        Format::Flame => {
            let changes =
                |name: &str| part.infos.iter().any(|info| *info.column == *name && info.is_patchy);
            guess
                .parameters
                .extend(candidates.into_iter().map(|each| each.name).filter(|name| !changes(name)));
        }
        Format::MesaBatch | Format::Krabmaga => {
            let run = part.columns.iter().position(|(_, role)| *role == Some(Role::Run));
            if candidates.first().is_some_and(|first| Some(first.position) < run)
                && candidates.last().is_some_and(|last| Some(last.position) < run)
            {
                candidates.reverse();
            }
            guess.leading(part, &candidates, import);
        }
        _ => guess.anywhere(part, &candidates, import),
    }
    guess
}

fn list<'a>(candidates: impl Iterator<Item = &'a OpenColumn>) -> String {
    candidates.take(8).map(|each| format!("`{}`", each.name)).collect::<Vec<_>>().join(", ")
}

impl RoleGuess {
    /// For toolkits that write a grid's parameters first, with no mark where they end: they end
    /// once they and the replicate tell all runs apart.
    fn leading(&mut self, part: &FileRuns, candidates: &[OpenColumn], import: &Import) {
        let drafts = &part.drafts;
        let steady: Vec<(&OpenColumn, &Factor)> =
            candidates.iter().map_while(|each| Some((each, each.factor.as_ref()?))).collect();
        let has_steps = drafts.iter().any(|draft| draft.recorded_steps > 1);
        let mut known =
            Factor::of(drafts.iter().map(|draft| (draft.replicate, draft.seed, &draft.params)));
        let seed = part.columns.iter().position(|(_, role)| *role == Some(Role::Seed));
        let run = part.columns.iter().position(|(_, role)| *role == Some(Role::Run));
        let is_before_seed = |each: &OpenColumn| {
            seed.is_some_and(|seed| (each.position < seed) == (run < Some(seed)))
        };
        let (mut sure, mut grid) = (0, known.count as f64);
        let is_declared = import.names_parameters() && !has_steps;
        for (candidate, factor) in &steady {
            if (known.tells_all_apart() || is_declared) && !is_before_seed(candidate) {
                break;
            }
            let crossed = known.cross(factor);
            grid *= if crossed.count > known.count { factor.count as f64 } else { 1.0 };
            (known, sure) = (crossed, sure + 1);
        }
        let is_grid = known.tells_all_apart() && grid <= 1.5 * drafts.len() as f64;
        let point = Factor::of(drafts.iter().map(|draft| draft.point));
        let is_replicated = part.format == Format::Krabmaga && !point.tells_all_apart();
        let follows_point =
            |factor: &Factor| is_replicated && point.cross(factor).count == point.count;
        if !(has_steps
            || is_grid
            || is_declared
            || steady[..sure].iter().all(|(_, factor)| follows_point(factor)))
        {
            self.doubts.push(format!(
                "{}: nothing shows which of {} are parameters; name them with --param",
                part.place,
                list(steady.iter().map(|(each, _)| *each))
            ));
            sure =
                steady[..sure].iter().take_while(|(_, factor)| !factor.tells_all_apart()).count();
        }
        self.parameters.extend(steady[..sure].iter().map(|(each, _)| each.name.clone()));
        for (candidate, factor) in steady[sure..].iter().filter(|_| !is_declared) {
            // A parameter is a keyword argument or a field, and is spelled like one.
            let name = &candidate.name;
            let is_titled =
                name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            let could_be = !is_titled && !name.contains(' ');
            match () {
                () if could_be && factor.count == 1 && (has_steps || drafts.len() > 1) => {
                    self.fixed.insert(name.clone())
                }
                () if could_be && follows_point(factor) => self.parameters.insert(name.clone()),
                () => break,
            };
        }
    }

    /// For tables in which parameters may stand anywhere.
    fn anywhere(&mut self, part: &FileRuns, candidates: &[OpenColumn], import: &Import) {
        let drafts = &part.drafts;
        let is_long = part.columns.iter().any(|(_, role)| *role == Some(Role::Value));
        let has_rows = 2 * drafts.iter().filter(|draft| draft.rows > 1).count() >= drafts.len();
        let steady = candidates.iter().filter_map(|each| Some((each, each.factor.as_ref()?)));
        let varying: Vec<_> = steady.filter(|(_, factor)| factor.count > 1 || is_long).collect();
        let mut known = Factor::of(
            drafts.iter().map(|draft| (&draft.place.file, &draft.key, draft.seed, &draft.params)),
        );
        let is_keyed = drafts.iter().any(|draft| draft.key.is_some() || draft.seed.is_some());
        let seeds = Factor::of(drafts.iter().map(|draft| (draft.seed, &draft.params)));
        if drafts.iter().all(|draft| draft.seed.is_some()) {
            known = seeds;
        }
        let mut doubtful = Vec::new();
        for (candidate, factor) in varying {
            let name = &candidate.name;
            if has_rows
                && candidate.is_text
                && factor.tells_all_apart()
                && drafts.len() > 4
                && known.tells_all_apart()
            {
                self.doubts.push(format!(
                    "{}: `{name}` has another text in each run; say --ignore if it is a label, or --param if it is a parameter",
                    part.place
                ));
            }
            let crossed = known.cross(factor);
            let completes_grid = is_keyed
                && known.count > 1
                && crossed.count == known.count * factor.count
                && !known.tells_all_apart();
            let is_balanced = factor.is_balanced();
            let is_designed = is_balanced
                && (factor.is_looped() && drafts.len() >= 8 || factor.chance_of_balance() < 1e-3);
            if has_rows
                || (!import.names_parameters() && (is_designed || is_balanced && completes_grid))
            {
                self.parameters.insert(name.clone());
                known = crossed;
            } else if !import.names_parameters() && (is_balanced || factor.is_blocked()) {
                doubtful.push(candidate);
            }
        }
        if !doubtful.is_empty() {
            self.doubts.push(format!(
                "{}: with one row to a run, {} could be set or measured; say which with --param or --metric",
                part.place,
                list(doubtful.into_iter())
            ));
        }
    }
}
