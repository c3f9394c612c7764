//! Joining the parts that files gave into run records.

mod audit;
mod clocks;
mod factor;
mod guess;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use self::guess::{RoleGuess, guess_roles};
use super::cell::parameter_value;
use super::dataset::{Column, Dataset, MetricTotals};
use super::draft::{DraftRun, FileRuns, MetricInfo, MetricOrigin, TRACED_RUNS};
use super::marks::unmark;
use super::names;
use super::names::Spellings;
use super::options::Import;
use super::precision::{Precision, SAMPLED_VALUES};
use super::roles::{Decimal, Format, Role, stored_as, to_json};
use crate::Error;
use crate::capture::{Metric, Statistic, Window, sources_of};
use crate::check::{CheckKind, Demand, Tally};
use crate::error::require;
use crate::record::{End, RunRecord, TimeScale};
use crate::sim::{Params, RunId};

pub(super) fn assemble(mut parts: Vec<FileRuns>, import: &Import) -> Result<Dataset, Error> {
    let scale = import.scale.unwrap_or_default();
    let mut dataset = Dataset { files: parts.len(), scale, ..Dataset::default() };
    dataset
        .learned
        .extend((scale != TimeScale::STEPS).then(|| (TimeScale::KEY.to_owned(), to_json(&scale))));
    let tables = import.findings.as_deref().filter(|all| all.iter().any(|table| !table.is_empty()));
    dataset.learned.extend(tables.map(|tables| ("found tables".to_owned(), to_json(&tables))));
    let mut precisions = BTreeMap::new();
    if !import.is_one_run {
        read_names(&mut parts, import);
    }
    let mut groups: Vec<FileRuns> = Vec::new();
    for mut part in parts {
        audit::check_end(&part, import, &mut dataset.doubts)?;
        dataset.doubts.extend(part.doubt.take());
        let scale = part.scale.unwrap_or_default();
        part.drafts.iter_mut().for_each(|draft| draft.last_step = scale.step(draft.last_time));
        match groups.iter_mut().find(|group| group.signature == part.signature) {
            Some(group) => absorb(group, part),
            None => groups.push(part),
        }
    }
    let met: Vec<_> =
        groups.iter().flat_map(|group| &group.infos).map(|info| info.name.clone()).collect();
    let mut joined: Option<Vec<DraftRun>> = None;
    for mut group in groups {
        let guess = guess_roles(&group, import);
        settle(&mut group, guess, import, &mut dataset)?;
        allow_for_rounding(&mut group, import, &mut precisions);
        // A column that is in doubt may be what tells the runs apart.
        if dataset.doubts.is_empty() {
            audit::check_keys(&group)?;
        }
        if !import.trusts_runs {
            audit::check_parameters(&group)?;
        }
        joined = Some(match joined {
            None => group.drafts,
            Some(drafts) => join(drafts, group)?,
        });
    }
    let drafts = joined.unwrap_or_default();
    dataset.learned.extend(
        (!precisions.is_empty()).then(|| ("found digits".to_owned(), to_json(&precisions))),
    );
    import.require_named_columns(&dataset, &met)?;
    require!(
        !dataset.metrics.is_empty(),
        "the files hold no metric: every column is a label, a parameter or empty"
    );
    dataset.describe_steps(&drafts);
    let (first, last) = dataset.step_range;
    if import.approved.is_some() && first < last && last < dataset.scale.origin {
        dataset.doubts.push(format!("the times end at {last}, and those of the baseline start at {}; give them in the same form, or record the baseline again", scale.show(scale.origin)));
    }
    let has_folders =
        drafts.iter().any(|draft| draft.place.file.parent() != drafts[0].place.file.parent());
    let has_files = drafts.iter().any(|draft| draft.place.file != drafts[0].place.file);
    let (mut points, mut marks) = (HashSet::new(), Vec::new());
    for (index, draft) in drafts.into_iter().enumerate() {
        marks.push((draft.place.clone(), draft.turns));
        let label = label(&draft, has_files, has_folders);
        dataset.runs.push(record(draft, label, index < TRACED_RUNS, &mut points, import));
    }
    for (index, bound) in import.bounds.iter().enumerate().filter(|_| !import.is_one_run) {
        require!(
            dataset.runs.iter().any(|run| run.checks[index].checked > 0),
            "the fact `{}` has nothing to check: no metric `{}` holds a number; the metrics are: {}",
            bound.text,
            bound.metric,
            dataset.metrics.iter().map(|metric| &*metric.name).collect::<Vec<_>>().join(", ")
        );
    }
    dataset.copies = audit::find_copies(&dataset.runs, &marks).filter(|_| !import.trusts_runs);
    dataset.doubts.extend(audit::find_shared_seed(&dataset.runs, &marks));
    dataset
        .doubts
        .extend(audit::find_lost_seed(&dataset.runs, &marks).filter(|_| !import.trusts_runs));
    Ok(dataset)
}

/// Takes seeds and settings from the names of files and folders, where the files have none.
fn read_names(parts: &mut [FileRuns], import: &Import) {
    let folder_of =
        |part: &FileRuns| (part.place.file.parent().map(Path::to_owned), part.signature.clone());
    let mut neighbours = HashMap::new();
    parts.iter().for_each(|part| *neighbours.entry(folder_of(part)).or_insert(0) += 1);
    for part in parts.iter_mut().filter(|part| part.drafts.len() == 1) {
        let (path, has_own_folder) = (part.place.file.clone(), neighbours[&folder_of(part)] == 1);
        let mut draft = part.drafts.remove(0);
        let seed = path.ancestors().take(1 + usize::from(has_own_folder)).find_map(names::seed_in);
        if draft.seed.is_none() && import.role_of("seed") != Some(Role::Ignore) {
            draft.seed = seed;
        }
        for (name, text) in path.ancestors().take(4).flat_map(names::settings_in) {
            let is_new = !part.columns.iter().any(|(own, _)| names::same(own, &name));
            if is_new {
                part.set(import, &mut draft, &name, parameter_value(&text));
            }
        }
        part.drafts.push(draft);
    }
}

/// Adds the runs of a part to a group with the same columns.
fn absorb(group: &mut FileRuns, part: FileRuns) {
    let known =
        Spellings::new(group.infos.iter().enumerate().map(|(index, info)| (&*info.name, index)));
    let columns = Spellings::new(group.columns.iter().map(|(name, _)| (&**name, name.clone())));
    let mut positions = Vec::new();
    for mut info in part.infos {
        info.column = columns.get(&info.column).unwrap_or(info.column);
        positions.push(known.get(&info.name).unwrap_or(group.infos.len()));
        match group.infos.get_mut(positions[positions.len() - 1]) {
            None => group.infos.push(info),
            Some(own) => {
                (own.count, own.sum) = (own.count + info.count, own.sum + info.sum);
                (own.missing, own.texts) = (own.missing + info.missing, own.texts + info.texts);
                own.is_patchy |= info.is_patchy;
                own.has_dates |= info.has_dates;
                own.long_values
                    .extend(info.long_values.iter().take(SAMPLED_VALUES - own.long_values.len()));
                own.first_number = own.first_number.take().or(info.first_number);
                own.first_text = own.first_text.take().or(info.first_text);
            }
        }
    }
    group.columns.extend(part.columns.into_iter().filter(|(name, _)| columns.get(name).is_none()));
    group.is_event_log |= part.is_event_log;
    for mut draft in part.drafts {
        draft.metrics.iter_mut().for_each(|(info, _)| *info = positions[*info]);
        for (name, _) in draft.params.iter_mut().chain(&mut draft.constants) {
            *name = columns.get(name).unwrap_or(name.clone());
        }
        group.drafts.push(draft);
    }
}

/// Whether a metric goes into the records.
fn is_kept(info: &MetricInfo, group: &FileRuns, guess: &RoleGuess, import: &Import) -> bool {
    let is_ignored = [&info.name, &info.column]
        .iter()
        .any(|name| import.role_of(name) == Some(Role::Ignore) || guess.ignored.contains(*name));
    let is_approved = import.approves(&info.name);
    let is_outcome = || {
        group.drafts.iter().all(|draft| draft.rows == 1)
            && group.drafts.iter().any(|draft| draft.last_time != group.drafts[0].last_time)
    };
    let is_wanted = match info.origin {
        MetricOrigin::Times => is_approved.unwrap_or_else(|| group.is_event_log || is_outcome()),
        MetricOrigin::Events => is_approved
            .unwrap_or(group.is_event_log && group.drafts.iter().any(|draft| draft.rows > 1)),
        MetricOrigin::Floored => {
            is_approved == Some(true) || import.keeps_blank_metrics || info.sum != 0.0
        }
        MetricOrigin::Component => is_approved.unwrap_or(!info.is_patchy),
        MetricOrigin::Listed | MetricOrigin::Derived => {
            let is_blank = info.missing > 0 && info.count + info.texts == 0;
            !guess.parameters.contains(&info.column)
                && (!is_blank || import.keeps_blank_metrics || is_approved == Some(true))
        }
    };
    is_wanted && !is_ignored
}

/// Fixes the roles and names in a group, and lists them in the dataset.
fn settle(
    group: &mut FileRuns,
    mut guess: RoleGuess,
    import: &Import,
    dataset: &mut Dataset,
) -> Result<(), Error> {
    dataset.doubts.append(&mut guess.doubts);
    if !dataset.formats.contains(&group.format) {
        dataset.formats.push(group.format);
    }
    let approved = |name: &Arc<str>| {
        import.approved.as_ref().and_then(|known| known.names.get(name)).unwrap_or(name.clone())
    };
    let taken: HashSet<Arc<str>> =
        dataset.metrics.iter().map(|metric| metric.name.clone()).collect();
    let report = names::numbers_and_words(&group.place.file).1;
    let mut metric_names = Vec::new();
    for info in &group.infos {
        let is_taken = taken.contains(&info.name);
        let name = approved(&if is_taken {
            format!("{report}.{}", info.name).into()
        } else {
            info.name.clone()
        });
        let is_kept =
            is_kept(&MetricInfo { name: name.clone(), ..info.clone() }, group, &guess, import);
        if let (true, false, Some(number), Some((place, text))) =
            (is_kept, info.is_category, &info.first_number, &info.first_text)
        {
            let flag = crate::shell::quoted(&info.column);
            let hint = if unmark(text, Some(Decimal::Point)).is_some() && text.contains(',') {
                "--decimal, "
            } else {
                ""
            };
            return Err(place.error(format!(
                "`{}` is `{text}` here, and a number at {number}; mend the cell, or say {hint}--category {flag} or --ignore {flag}",
                info.name
            )));
        }
        metric_names.push(is_kept.then_some(name));
    }
    let mut categories: Vec<BTreeSet<String>> = vec![BTreeSet::new(); group.infos.len()];
    let spelled: HashMap<Arc<str>, Arc<str>> =
        group.columns.iter().map(|(name, _)| (name.clone(), approved(name))).collect();
    for draft in &mut group.drafts {
        let constants = std::mem::take(&mut draft.constants);
        if let Some((name, number)) =
            constants.iter().find(|(name, _)| Some(name) == guess.run.as_ref())
        {
            draft.key = Some(format!("{} {number}", names::run_label(name)).into());
        }
        draft
            .params
            .extend(constants.into_iter().filter(|(name, _)| guess.parameters.contains(name)));
        for (name, value) in &mut draft.params {
            *name = spelled.get(name).unwrap_or(name).clone();
            if let Some(same) =
                import.approved.as_ref().and_then(|runs| runs.spelling_of(name, value))
            {
                *value = same;
            }
        }
        draft.params.sort_by(|a, b| a.0.cmp(&b.0));
        let is_lost = |(info, _): &&(usize, Metric)| {
            metric_names[*info].as_ref() != Some(&group.infos[*info].name)
        };
        let lost =
            Vec::from_iter(draft.metrics.iter().filter(is_lost).map(|(_, metric)| &*metric.name));
        draft.derived.retain(|own| {
            lost.is_empty() || !sources_of(&own.name).iter().any(|source| lost.contains(source))
        });
        draft.metrics.retain_mut(|(info, metric)| {
            let Some(name) = &metric_names[*info] else { return false };
            let own = group.infos[*info].name.chars().count();
            match metric.name.char_indices().nth(own).map(|(at, _)| metric.name[at..].to_owned()) {
                None => metric.name = name.clone(),
                Some(label) => {
                    metric.name = format!("{name}{label}").into();
                    categories[*info].insert(label.chars().skip(1).collect());
                }
            }
            true
        });
    }
    let mut kept = HashSet::new();
    for ((info, name), categories) in group.infos.iter().zip(metric_names).zip(categories) {
        let Some(name) = name else { continue };
        kept.insert(&info.column);
        dataset.doubts.extend(audit::find_free_text(info, &name, &categories, import));
        dataset.metrics.push(MetricTotals {
            name,
            count: info.count + info.texts,
            mean: (info.count > 0).then(|| info.sum / info.count as f64),
            missing: info.missing,
            categories: categories.into_iter().collect(),
            is_derived: matches!(
                info.origin,
                MetricOrigin::Derived | MetricOrigin::Floored | MetricOrigin::Events
            ) || guess.fixed.contains(&info.column),
        });
    }
    for name in guess.ignored.iter().filter(|&name| Some(name) != guess.run.as_ref()) {
        dataset.learned.insert(format!("guess {name}"), stored_as(&Role::Ignore));
    }
    dataset.steady_metrics.extend(guess.steady.iter().filter(|name| kept.contains(name)).cloned());
    let lists_seed = !matches!(
        group.format,
        Format::Table | Format::Parquet | Format::JsonLines | Format::Mason | Format::FlameGpuLog
    );
    for (name, role) in &group.columns {
        let is_open = role.is_none() || guess.ignored.contains(name);
        let is_guess = is_open || group.findings.role_of(name).is_some();
        let role = match *role {
            None if Some(name) == guess.run.as_ref() => Role::Run,
            None if guess.parameters.contains(name) => Role::Parameter,
            None | Some(Role::Metric) if !kept.contains(name) => Role::Ignore,
            role => role.unwrap_or(Role::Metric),
        };
        let is_parameter = role == Role::Parameter
            || guess.fixed.contains(name)
            || (role == Role::Seed && lists_seed);
        if is_parameter && !dataset.parameters.contains(name) {
            dataset.parameters.push(name.clone());
        }
        if is_open && role != Role::Ignore && !import.is_one_run {
            dataset.learned.insert(format!("guess {}", spelled[name]), stored_as(&role));
        }
        let column = Column { name: spelled[name].clone(), role, is_guess };
        if !dataset.columns.contains(&column) {
            dataset.columns.push(column);
        }
    }
    Ok(())
}

/// Notes how many digits each metric has, and allows for a baseline that was saved with more or fewer.
fn allow_for_rounding(
    group: &mut FileRuns,
    import: &Import,
    precisions: &mut BTreeMap<String, Precision>,
) {
    let mut pairs = Vec::new();
    for info in &group.infos {
        let own = Precision::of(&info.long_values);
        precisions.extend(own.map(|own| (info.name.to_lowercase(), own)));
        let approved = import
            .approved
            .as_ref()
            .and_then(|runs| runs.precisions.get(&info.name.to_lowercase()));
        pairs
            .push(own.zip(approved.copied()).filter(|(own, approved)| own.differs_from(*approved)));
    }
    for DraftRun { metrics, derived, .. } in &mut group.drafts {
        for (info, metric) in metrics {
            let Some((own, approved)) = pairs[*info] else { continue };
            metric.allow_rounding(|size| own.allowance(approved, size));
            let whole = metric.summary(Window::WHOLE);
            let share = whole
                .get(Statistic::Size)
                .zip(whole.get(Statistic::Spread))
                .map(|(size, spread)| own.allowance(approved, size) / spread);
            for made in
                derived.iter_mut().filter(|made| sources_of(&made.name).contains(&&*metric.name))
            {
                made.allow_rounded_sources(share.filter(|share| !share.is_nan()).unwrap_or(0.0));
            }
        }
    }
}

/// Adds the metrics of another report to the runs that it is about.
fn join(mut drafts: Vec<DraftRun>, group: FileRuns) -> Result<Vec<DraftRun>, Error> {
    let identity = |draft: &DraftRun| {
        let is_numbered = draft.seed.is_none() && group.format != Format::Repast;
        let numbers = draft.place.file.ancestors().take(if is_numbered { 2 } else { 0 });
        (
            draft.key.clone(),
            draft.seed,
            numbers.map(|path| names::numbers_and_words(path).0).collect::<Vec<_>>(),
        )
    };
    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    drafts
        .iter()
        .enumerate()
        .for_each(|(index, draft)| waiting.entry(identity(draft)).or_default().push_back(index));
    let unmatched = |draft: &DraftRun, other: &Path| {
        draft.place.error(format!(
            "{} has other columns than {}, and no file with those columns is about the same run",
            draft.name(),
            other.display()
        ))
    };
    for other in group.drafts {
        let agrees = |&index: &usize| {
            let own: &DraftRun = &drafts[index];
            own.params.iter().all(|(name, value)| {
                other.params.iter().all(|theirs| theirs.0 != *name || theirs.1 == *value)
            })
        };
        let found = waiting
            .get_mut(&identity(&other))
            .and_then(|queue| queue.remove(queue.iter().position(agrees)?));
        let Some(index) = found else { return Err(unmatched(&other, &drafts[0].place.file)) };
        let own = &mut drafts[index];
        own.params.extend(other.params);
        own.metrics.extend(other.metrics);
        own.derived.extend(other.derived);
        own.tallies.extend(other.tallies);
        (own.first_time, own.last_time) =
            (own.first_time.min(other.first_time), own.last_time.max(other.last_time));
        own.last_step = own.last_step.max(other.last_step);
        own.recorded_steps = own.recorded_steps.max(other.recorded_steps);
        own.turns += other.turns;
        own.failure = own.failure.take().or(other.failure);
    }
    match waiting.into_values().flatten().min() {
        Some(index) => Err(unmatched(&drafts[index], &group.place.file)),
        None => Ok(drafts),
    }
}

/// What the user can find the run by. It holds no more of the path than tells files apart.
fn label(draft: &DraftRun, has_files: bool, has_folders: bool) -> Option<Arc<str>> {
    let mut path: Vec<_> = draft
        .place
        .file
        .iter()
        .rev()
        .take(1 + usize::from(has_folders))
        .map(|name| name.to_string_lossy())
        .collect();
    path.reverse();
    match (&draft.key, has_files) {
        (Some(key), true) => Some(format!("{key} of {}", path.join("/")).into()),
        (None, true) => Some(path.join("/").into()),
        (None, false) if draft.seed.is_none() && draft.place.line > 0 => {
            Some(format!("the run from line {}", draft.place.line).into())
        }
        (key, false) => key.clone(),
    }
}

fn record(
    draft: DraftRun,
    label: Option<Arc<str>>,
    keeps_trace: bool,
    points: &mut HashSet<Params>,
    import: &Import,
) -> RunRecord {
    let params: BTreeMap<Arc<str>, Value> = draft.params.into_iter().collect();
    let params: Params =
        params.into_iter().map(|(name, value)| (name.to_string(), value)).collect();
    let params = points.get(&params).cloned().unwrap_or(params);
    points.insert(params.clone());
    let id = RunId { seed: draft.seed, params, label };
    let mut metrics: Vec<_> = draft.metrics.into_iter().map(|(_, metric)| metric).collect();
    metrics.iter_mut().filter(|_| !keeps_trace).for_each(|metric| metric.trace = None);
    let mut run = RunRecord::new(id, draft.last_step, metrics);
    run.derived = draft.derived;
    run.end = draft.failure.map_or(End::Completed, |cause| End::Failed(cause.into()));
    run.checks = import.tallies();
    run.time_scale = import.scale.filter(|scale| *scale != TimeScale::STEPS).map(Box::new);
    for (bound, tally) in draft.tallies {
        let own = &mut run.checks[bound];
        (own.checked, own.violations) =
            (own.checked + tally.checked, own.violations + tally.violations);
        own.first = own.first.take().into_iter().chain(tally.first).min_by_key(|first| first.step);
        own.first.iter_mut().for_each(|first| first.run = run.id.clone());
    }
    run
}

impl Import {
    fn tallies(&self) -> Vec<Tally> {
        self.bounds
            .iter()
            .map(|bound| Tally::new(bound.text.clone(), CheckKind::Fact, Demand::EveryRun))
            .collect()
    }
}

impl Dataset {
    fn describe_steps(&mut self, drafts: &[DraftRun]) {
        self.step_range = (f64::INFINITY, f64::NEG_INFINITY);
        for draft in drafts {
            *self.recorded_steps.entry(draft.recorded_steps).or_default() += 1;
            self.step_range =
                (self.step_range.0.min(draft.first_time), self.step_range.1.max(draft.last_time));
        }
    }
}
