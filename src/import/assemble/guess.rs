//! Telling parameters from metrics, where a header does not.

use std::collections::{HashMap, HashSet};

use std::sync::Arc;

use serde_json::Value;

use super::clocks::{ClockSign, clock_signs};
use super::factor::Factor;
use crate::import::draft::{DraftRun, FileRuns};
use crate::import::options::Import;
use crate::import::patterns::{is_count, share_of_uneven_gaps};
use crate::import::roles::{Format, Role};
use crate::import::{date, names};

#[derive(Default)]
pub(super) struct RoleGuess {
    pub parameters: HashSet<Arc<str>>,
    /// Parameters with one value, which could as well be metrics that never move. They are
    /// watched as metrics, so that a change in either is reported.
    pub fixed: HashSet<Arc<str>>,
    /// Columns that number the runs or tell the time of day, and the one that labels the runs.
    pub ignored: HashSet<Arc<str>>,
    pub run: Option<Arc<str>>,
    /// Metrics that keep one value throughout each of their runs' many rows.
    pub steady: Vec<Arc<str>>,
    pub doubts: Vec<String>,
}

/// A column without a role. It has a factor if it keeps one value throughout each run.
struct OpenColumn {
    name: Arc<str>,
    position: usize,
    factor: Option<Factor>,
    /// Its different values in order of first appearance, if they are numbers.
    numbers: Option<Vec<f64>>,
    is_date: bool,
}

impl OpenColumn {
    /// Whether its values are whole numbers with no gap between them, in any order, and if so the least.
    fn counts_from(&self) -> Option<f64> {
        let mut sorted = self.numbers.as_ref().filter(|all| all[0].fract() == 0.0)?.clone();
        sorted.sort_by(f64::total_cmp);
        is_count(&sorted).then(|| sorted[0])
    }

    fn is_numbering(&self) -> bool {
        matches!(self.counts_from(), Some(0.0 | 1.0))
    }
}

pub(super) fn guess_roles(part: &FileRuns, import: &Import) -> RoleGuess {
    if import.is_one_run {
        let mut guess = RoleGuess::default();
        guess.clocks(part, import);
        return guess;
    }
    let mut values: HashMap<&str, Vec<&Value>> = HashMap::new();
    for (name, value) in part.drafts.iter().flat_map(|draft| &draft.constants) {
        values.entry(name).or_default().push(value);
    }
    let open = part.columns.iter().enumerate().filter(|(_, (_, role))| role.is_none());
    let candidate = |(position, (name, _)): (usize, &(Arc<str>, _))| {
        let own = values
            .get(&**name)
            .filter(|own| own.len() == part.drafts.len() || part.format == Format::Flame);
        let factor = own.map(|own| Factor::of(own.iter()));
        let numbers = own
            .zip(factor.as_ref())
            .and_then(|(own, factor)| factor.first_runs().map(|run| own[run].as_f64()).collect());
        OpenColumn {
            name: name.clone(),
            position,
            factor,
            numbers,
            is_date: own.and_then(|own| date::seconds(own.first()?.as_str()?, false)).is_some(),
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
    guess.clocks(part, import);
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

    /// For tables in which parameters may stand anywhere. A column is one only if its values are
    /// laid out as a design, or seeds recur across them. Any other is compared as a result: taken
    /// for a parameter, a result would hide its own change.
    fn anywhere(&mut self, part: &FileRuns, candidates: &[OpenColumn], import: &Import) {
        let drafts = &part.drafts;
        let is_long = part.columns.iter().any(|(_, role)| *role == Some(Role::Value));
        let has_rows = 2 * drafts.iter().filter(|draft| draft.rows > 1).count() >= drafts.len();
        let is_seeded = drafts.iter().all(|draft| draft.seed.is_some());
        let is_keyed = drafts.iter().any(|draft| draft.key.is_some() || draft.seed.is_some());
        let keys = Factor::of(drafts.iter().map(|draft| {
            ((!is_seeded).then_some((&draft.place.file, &draft.key)), draft.seed, &draft.params)
        }));
        let steady = candidates.iter().filter_map(|each| Some((each, each.factor.as_ref()?)));
        let (mut open, fixed): (Vec<_>, Vec<_>) = steady.partition(|(_, factor)| factor.count > 1);
        self.parameters.extend(
            fixed.iter().filter(|_| is_long && has_rows).map(|(each, _)| each.name.clone()),
        );
        if import.approved.is_none() && candidates.len() + usize::from(is_long) > 1 {
            self.run_numbers(part, &mut open, is_keyed);
        }
        if import.names_parameters() && !has_rows {
            return;
        }
        // With nothing else to tell runs apart, values in order are a scan of one parameter.
        let is_scan = |each: &OpenColumn, factor: &Factor| {
            let is_in_order = |values: &Vec<f64>| {
                values.is_sorted() && share_of_uneven_gaps(values) == 0.0 && values[0] < 1e9
            };
            has_rows
                && !is_keyed
                && keys.count == 1
                && factor.tells_all_apart()
                && each.numbers.as_ref().is_some_and(is_in_order)
        };
        let (mut chosen, mut open): (Vec<_>, Vec<_>) = open
            .into_iter()
            .partition(|(each, factor)| factor.is_designed() || is_scan(each, factor));
        let mut known = chosen.iter().fold(keys.clone(), |known, (_, factor)| known.cross(factor));
        // Seeds recur across a parameter's values, so that the two nearly fill a grid.
        let (designed, most_levels) =
            (chosen.len(), (drafts.len() / 2).max(if has_rows { 3 } else { 0 }));
        open.sort_by_key(|(_, factor)| std::cmp::Reverse(factor.count));
        for &(each, factor) in
            open.iter().filter(|(_, factor)| is_keyed && factor.count <= most_levels)
        {
            let crossed = known.cross(factor);
            let is_grid = 4 * crossed.count >= 3 * known.count * factor.count;
            if !known.tells_all_apart()
                && (is_grid || crossed.tells_all_apart() && factor.is_blocked())
            {
                chosen.push((each, factor));
                known = crossed;
            }
        }
        chosen.truncate(if known.tells_all_apart() { chosen.len() } else { designed });
        self.parameters.extend(chosen.iter().map(|(each, _)| each.name.clone()));
        for (each, factor) in
            chosen.iter().filter(|(_, factor)| is_keyed && keys.cross(factor).count > keys.count)
        {
            let is_inner = factor.changes_often();
            let may_be_time = each.is_date
                || (each.is_numbering() && factor.count >= 12)
                || (is_inner && factor.count >= if each.is_numbering() { 3 } else { 5 });
            // Rows that have a time may yet have a coarser one, as years beside months, or be agents' rows.
            let is_count = each.counts_from().is_some() && factor.count > 3;
            let may_be_agent = is_inner
                && (is_count
                    || each.is_date
                    || names::is_one_of(&each.name, names::STEPS)
                    || factor.count >= 12 && each.numbers.is_none());
            if import.approved.is_none() && if has_rows { may_be_agent } else { may_be_time } {
                self.doubts.push(format!(
                    "{}: each seed or run goes through the values of `{}`, which may be a parameter, the time or an agent; say which with --param, --step or --agent",
                    part.place, each.name
                ));
            }
        }
        open.retain(|(each, _)| !self.parameters.contains(&each.name));
        let doubtful =
            open.iter().filter(|(_, factor)| factor.is_balanced() || factor.is_blocked());
        let doubtful = list(doubtful.map(|(each, _)| *each));
        if !doubtful.is_empty() {
            self.doubts.push(format!(
                "{}: {doubtful} could be set or measured; say which with --param or --metric",
                part.place
            ));
        }
        self.steady.extend(open.iter().filter(|_| has_rows).map(|(each, _)| each.name.clone()));
    }

    /// Takes out the columns that merely number the runs, or the replicates of each point.
    fn run_numbers(
        &mut self,
        part: &FileRuns,
        open: &mut Vec<(&OpenColumn, &Factor)>,
        is_keyed: bool,
    ) {
        let is_index = |(each, factor): &mut (&OpenColumn, &Factor)| {
            let is_in_order = each.numbers.as_deref().is_some_and(is_count);
            factor.tells_all_apart()
                && factor.count >= if is_in_order { 5 } else { 10 }
                && (each.is_numbering() || !is_keyed && each.counts_from().is_some())
        };
        let mut numbers: Vec<_> = open.extract_if(.., is_index).map(|(each, _)| each).collect();
        let is_replicate = |(each, factor): &mut (&OpenColumn, &Factor)| {
            !is_keyed && factor.count >= 10 && factor.is_designed() && each.counts_from().is_some()
        };
        numbers.extend(open.extract_if(.., is_replicate).map(|(each, _)| each));
        if numbers.len() > 1 && !is_keyed {
            self.doubts.push(format!(
                "{}: {} each count the runs; say what they are with --run, --seed, --param or --step",
                part.place, list(numbers.iter().copied())
            ));
        }
        self.run = numbers.first().filter(|_| !is_keyed).map(|each| each.name.clone());
        self.ignored.extend(numbers.iter().map(|each| each.name.clone()));
    }

    /// Leaves out wall clocks, and asks about what may be one.
    fn clocks(&mut self, part: &FileRuns, import: &Import) {
        if import.approved.is_some() {
            return;
        }
        let points = Factor::of(part.drafts.iter().map(|draft| {
            let guessed = draft.constants.iter().filter(|(name, _)| self.parameters.contains(name));
            Vec::from_iter(draft.params.iter().chain(guessed))
        }));
        for (info, sign) in clock_signs(part, &points.levels, import.is_one_run) {
            let (info, name) = (&part.infos[info], &part.infos[info].column);
            let is_settled = import.role_of(name).or(import.role_of(&info.name)).is_some()
                || self.parameters.contains(name)
                || self.ignored.contains(name);
            match sign {
                _ if is_settled => {}
                ClockSign::Sure => _ = self.ignored.insert(info.name.clone()),
                ClockSign::Doubtful(why) => {
                    self.doubts.push(format!(
                        "{}: `{}` {why}; say what it is with --ignore, --param or --metric",
                        part.place, info.name
                    ));
                }
            }
        }
    }
}
