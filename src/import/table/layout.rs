//! The role of each column of a table, as far as its header tells.

use std::collections::HashSet;
use std::sync::Arc;

use crate::Error;
use crate::import::batch::FieldKind;
use crate::import::cell::FileCell;
use crate::import::findings::TableFindings;
use crate::import::options::Import;
use crate::import::roles::{Format, Role, Rows};
use crate::import::source::FilePlace;
use crate::import::{limits, names};

#[derive(Clone, Debug)]
pub(in crate::import) struct HeaderColumn {
    pub name: Arc<str>,
    /// Without a role it is a parameter or a metric, as all runs will show.
    pub role: Option<Role>,
    /// Whether it is about the model, and only repeated on each agent's row.
    pub is_repeated: bool,
    pub is_text: bool,
    /// Whether it has one value in the first two rows, and whether it is empty there.
    is_steady: bool,
    is_empty: bool,
    /// Whether it holds `true` or `false`, as a switch such as `random-seed?` does.
    is_switch: bool,
}

#[derive(Clone, Debug)]
pub(in crate::import) struct TableLayout {
    pub format: Format,
    pub columns: Vec<HeaderColumn>,
    /// What the rows are, where no column says.
    pub rows: Option<Rows>,
    pub findings: TableFindings,
    /// Whether the step column is a metric too, as in an event log.
    keeps_times: bool,
}

/// What a file says of a table before its rows.
pub(in crate::import) struct TableHead<'a> {
    pub names: &'a [String],
    /// The first few rows.
    pub sample: &'a [Vec<String>],
    /// The columns that the file marks as parameters.
    pub parameters: &'a [usize],
    /// The format, as far as the file's name and kind tell it.
    pub format: Format,
    pub place: FilePlace,
}

impl TableLayout {
    pub fn of(head: &TableHead, findings: TableFindings, import: &Import) -> Result<Self, Error> {
        let TableHead { names, sample, format, ref place, .. } = *head;
        if names.len() > limits::COLUMNS {
            return Err(place.too_wide(limits::COLUMNS));
        }
        let cells = |index: usize| sample.iter().filter_map(move |row| row.get(index));
        let is_word = |text: &String| {
            text.starts_with(char::is_alphabetic) && FileCell::spelled(text).is_none()
        };
        let column = |(index, name): (usize, &String)| HeaderColumn {
            name: name.as_str().into(),
            role: import.role_of(name),
            is_repeated: false,
            is_switch: cells(index).next().is_some_and(|text| {
                matches!(FileCell::spelled(text), Some(FileCell::TRUE | FileCell::FALSE))
            }),
            is_steady: cells(index).nth(1) == cells(index).next(),
            is_empty: cells(index).take(2).all(String::is_empty),
            is_text: cells(index).next().is_some() && cells(index).all(is_word),
        };
        let columns = names.iter().enumerate().map(column).collect();
        let rows = import.rows.or(findings.rows);
        let mut layout = Self { format, columns, rows, findings, keeps_times: false };
        for (index, name) in names.iter().enumerate() {
            match layout.findings.role_of(name) {
                Some(role @ (Role::Step | Role::Agent)) if layout.find(role).is_some() => {}
                Some(role) => layout.give(index, role),
                None => {}
            }
        }
        layout.recognise_toolkit();
        layout.assign_usual_roles();
        layout.assign_index(sample);
        head.parameters.iter().for_each(|&index| layout.give(index, Role::Parameter));
        layout.finish(place)?;
        let is_approved = |step: usize| import.approves(&names[step]) == Some(true);
        layout.keeps_times =
            layout.findings.is_event_log || layout.find(Role::Step).is_some_and(is_approved);
        Ok(layout)
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = usize> + '_ {
        (0..self.columns.len()).filter(move |&index| self.columns[index].role == Some(role))
    }

    pub fn find(&self, role: Role) -> Option<usize> {
        self.with_role(role).next()
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| names::is_one_of(&column.name, &[name]))
    }

    /// The columns that tell runs apart.
    pub fn keys(&self) -> Vec<usize> {
        [Role::Run, Role::Seed, Role::Parameter]
            .iter()
            .flat_map(|&role| self.with_role(role))
            .collect()
    }

    /// The columns whose values are summarised.
    pub fn measured(&self) -> Vec<usize> {
        let is_measured =
            |role| matches!(role, None | Some(Role::Metric | Role::Category | Role::Value));
        (0..self.columns.len()).filter(|&index| is_measured(self.columns[index].role)).collect()
    }

    /// The step column, if it may hold the times of events, or is all that the table measures.
    pub fn times(&self) -> Option<usize> {
        let is_time = |&step: &usize| {
            self.keeps_times
                || names::is_one_of(&self.columns[step].name, names::TIMES)
                || self.measured().is_empty()
        };
        self.find(Role::Step).filter(is_time)
    }

    pub fn readings(&self) -> Vec<FieldKind> {
        let reading = |column: &HeaderColumn| match column.role {
            Some(Role::Ignore) => FieldKind::Skip,
            Some(Role::Run | Role::Seed | Role::Agent) => FieldKind::Label,
            _ => FieldKind::Value,
        };
        self.columns.iter().map(reading).collect()
    }

    /// Takes the text columns for what tells the rows of one step apart, if there are any.
    pub fn split_by_text(&mut self) -> bool {
        let measured = self.measured();
        let is_label =
            |&index: &usize| self.columns[index].is_text && self.columns[index].role.is_none();
        let labels: Vec<usize> = measured.iter().copied().filter(is_label).collect();
        // In an event log, rows share a time only now and then.
        let are_events = self.times().is_some_and(|times| !self.columns[times].is_steady);
        let splits = !are_events && !labels.is_empty() && labels.len() < measured.len();
        for index in labels.into_iter().filter(|_| splits) {
            self.columns[index].role = Some(Role::Variable);
            self.findings.roles.insert(self.columns[index].name.to_string(), Role::Variable);
        }
        splits
    }

    fn give(&mut self, index: usize, role: Role) {
        self.columns[index].role.get_or_insert(role);
    }

    /// Gives a role to the first free column with one of these names, unless a column has it.
    fn give_first(&mut self, list: &[&str], role: Role) {
        let simple: Vec<String> =
            self.columns.iter().map(|column| names::simple(&column.name)).collect();
        let free = |name: &&str| {
            (0..simple.len()).find(|&index| {
                self.columns[index].role.is_none()
                    && !self.columns[index].is_switch
                    && simple[index] == *name
            })
        };
        if let (None, Some(index)) = (self.find(role), list.iter().find_map(free)) {
            self.give(index, role);
        }
    }

    fn recognise_toolkit(&mut self) {
        let exactly = |name: &str| {
            self.columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
        };
        let has = |names: &[&str]| names.iter().all(|name| self.named(name).is_some());
        let is_table = matches!(self.format, Format::Table | Format::Parquet);
        if let (Some(run), Some(step)) = (exactly(names::NETLOGO_RUN), exactly("[step]")) {
            self.format = Format::NetLogoTable;
            self.give(run, Role::Run);
            self.give(step, Role::Step);
            for index in 0..self.columns.len() {
                let name = &self.columns[index].name;
                let is_varied = (index < step) == (run < step);
                match is_varied {
                    _ if name.is_empty() || names::is_one_of(name, names::TIMINGS) => {
                        self.give(index, Role::Ignore)
                    }
                    _ if names::is_one_of(name, names::SEEDS) && !self.columns[index].is_switch => {
                        match self.find(Role::Seed) {
                            None => self.give(index, Role::Seed),
                            Some(seed) if seed != index && self.columns[seed].name == *name => {
                                self.columns[index].role = Some(Role::Ignore)
                            }
                            Some(_) => self.give(
                                index,
                                if is_varied { Role::Parameter } else { Role::Metric },
                            ),
                        }
                    }
                    true => self.give(index, Role::Parameter),
                    false => self.give(index, Role::Metric),
                }
            }
        } else if has(&["runid", "iteration", "step"]) {
            self.format = Format::MesaBatch;
        } else if has(&["simulation", "run"]) && (has(&["runduration"]) || has(&["steppersec"])) {
            self.format = Format::Krabmaga;
        } else if is_table && has(&["step", "agentid"]) && !has(&["run"]) && !has(&["seed"]) {
            self.format = Format::MesaDataCollector;
        } else if is_table && has(&["personid"]) && (has(&["time"]) || has(&["t"])) {
            self.format = Format::Ixa;
        }
    }

    fn assign_usual_roles(&mut self) {
        match self.format {
            Format::NetLogoTable => return,
            // These are the toolkits' own columns. All others are the model's, whatever their names.
            Format::MesaBatch | Format::Krabmaga => {
                let own = if self.format == Format::MesaBatch {
                    ["runid", "iteration"]
                } else {
                    ["simulation", "run"]
                };
                for index in own.map(|name| self.named(name)).into_iter().flatten() {
                    self.give(index, Role::Run);
                }
                if self.format == Format::MesaBatch {
                    self.give_first(&["step"], Role::Step);
                    self.give_first(&["agentid"], Role::Agent);
                }
            }
            _ => {
                if self.rows.is_none_or(|rows| rows == Rows::Agents) {
                    self.give_first(names::STEPS, Role::Step);
                }
                let has_run = self.find(Role::Run).is_some();
                for index in (0..self.columns.len()).filter(|_| !has_run) {
                    let HeaderColumn { name, is_steady, .. } = &self.columns[index];
                    let is_replicate = *is_steady
                        && self.named("step").is_some()
                        && names::is_one_of(name, &["iteration"]);
                    if is_replicate || names::is_one_of(name, names::RUNS) {
                        self.give(index, Role::Run);
                    }
                }
                self.give_first(names::AGENTS, Role::Agent);
                let is_long = self.find(Role::Variable).is_some()
                    || self.columns.iter().any(|column| {
                        column.role.is_none() && names::is_one_of(&column.name, names::VARIABLES)
                    });
                if is_long {
                    self.give_first(names::VALUES, Role::Value);
                }
                if self.find(Role::Value).is_some() {
                    self.give_first(names::VARIABLES, Role::Variable);
                }
            }
        }
        // Of `seed` and `rng`, Mesa fills the one that the model takes.
        let is_seed = |column: &HeaderColumn| {
            column.role.is_none() && names::is_one_of(&column.name, names::SEEDS)
        };
        if self.columns.iter().any(|column| is_seed(column) && !column.is_empty) {
            for column in
                self.columns.iter_mut().filter(|column| is_seed(column) && column.is_empty)
            {
                column.role = Some(Role::Ignore);
            }
        }
        self.give_first(names::SEEDS, Role::Seed);
        for index in 0..self.columns.len() {
            if names::is_one_of(&self.columns[index].name, names::TIMINGS) {
                self.give(index, Role::Ignore);
            }
        }
    }

    /// A data frame's unnamed index is the step where nothing else is.
    fn assign_index(&mut self, sample: &[Vec<String>]) {
        let rows_are_runs = self.keys().into_iter().any(|index| !self.columns[index].is_steady);
        for index in 0..self.columns.len() {
            let name = &self.columns[index].name;
            if !names::is_index(name) {
                continue;
            }
            let first = sample
                .first()
                .and_then(|row| row.get(index))
                .and_then(|text| text.parse::<f64>().ok());
            let is_free =
                self.rows.is_none() && self.find(Role::Step).or(self.find(Role::Agent)).is_none();
            let counts_steps = is_free && !rows_are_runs && first.is_some_and(|first| first <= 1.0);
            if counts_steps && self.format == Format::Table && self.keys().is_empty() {
                self.format = Format::MesaDataCollector;
            }
            self.give(index, if counts_steps { Role::Step } else { Role::Ignore });
        }
    }

    /// Whether no column says what the rows are.
    pub fn is_bare(&self) -> bool {
        let has = |role| self.find(role).is_some();
        self.rows.is_none()
            && self.keys().is_empty()
            && ![Role::Step, Role::Agent, Role::Variable].into_iter().any(has)
    }

    fn finish(&mut self, place: &FilePlace) -> Result<(), Error> {
        // NetLogo may report what it also varies, so a name can stand on both sides of its step.
        let middle =
            self.find(Role::Step).filter(|_| self.format == Format::NetLogoTable).unwrap_or(0);
        for side in [&self.columns[..middle], &self.columns[middle..]] {
            let mut seen = HashSet::new();
            if let Some(twice) =
                side.iter().find(|own| !own.name.is_empty() && !seen.insert(&own.name))
            {
                return Err(place.error(format!("two columns are called `{}`", twice.name)));
            }
        }
        for role in [Role::Step, Role::Seed, Role::Agent] {
            if let [first, second, ..] = self.with_role(role).collect::<Vec<_>>()[..] {
                let (first, second) = (&self.columns[first].name, &self.columns[second].name);
                return Err(
                    place.error(format!("`{first}` and `{second}` cannot both be the {role}"))
                );
            }
        }
        let (step, agent) = (self.find(Role::Step), self.find(Role::Agent));
        if let (Format::MesaBatch, Some(step), Some(agent)) = (self.format, step, agent) {
            for (index, column) in self.columns.iter_mut().enumerate() {
                column.is_repeated = (index < agent) == (step < agent);
                if !column.is_repeated && column.role.is_none() {
                    column.role = Some(Role::Metric);
                }
            }
        }
        if self.format == Format::Repast {
            self.measured().into_iter().for_each(|index| self.give(index, Role::Metric));
            self.rows = self.rows.or(Some(Rows::Agents));
        }
        let is_paramscan =
            step == Some(0) && self.columns.iter().any(|column| column.name.contains('#'));
        if self.format == Format::Table && (is_paramscan || self.named("ensemble").is_some()) {
            self.format = Format::AgentsJl;
        }
        Ok(())
    }
}
