//! What all files together show, and a single one could not: one layout, and one scale of times.

use std::collections::BTreeMap;

use super::draft::FileRuns;
use super::options::Import;
use super::roles::{Role, Rows};
use super::time::TimeSpan;
use crate::record::TimeScale;

impl Import {
    /// Takes on what the files showed, and says whether they have to be read again with it.
    pub(super) fn revise(&mut self, parts: &[FileRuns]) -> bool {
        (self.findings.is_none() && self.settle_layouts(parts))
            || (self.scale.is_none() && self.settle_scale(parts))
    }

    /// Of files with the same columns, the longest shows their layout best.
    fn settle_layouts(&mut self, parts: &[FileRuns]) -> bool {
        let mut alike = BTreeMap::<_, Vec<&FileRuns>>::new();
        for part in parts.iter().filter(|part| !part.findings.columns.is_empty()) {
            alike.entry(&part.findings.columns).or_default().push(part);
        }
        let (mut all, mut differs) = (Vec::new(), false);
        for parts in alike.values() {
            let rows = |part: &&&FileRuns| part.drafts.iter().map(|draft| draft.rows).sum::<u64>();
            let Some(longest) = parts.iter().max_by_key(rows) else { continue };
            let mut findings = longest.findings.clone();
            let step = longest.columns.iter().find(|(_, role)| *role == Some(Role::Step));
            if let Some((name, _)) =
                step.filter(|(name, _)| self.role_of(name).is_none() && is_wall_clock(parts))
            {
                findings.roles.insert(name.to_string(), Role::Ignore);
                (findings.rows, findings.is_event_log) = (Some(Rows::Steps), false);
            }
            differs |= parts.iter().any(|part| part.findings != findings);
            all.push(findings);
        }
        self.findings = Some(all.into());
        // A doubt stops the import, and would not come up again.
        differs && parts.iter().all(|part| part.doubt.is_none())
    }

    fn settle_scale(&mut self, parts: &[FileRuns]) -> bool {
        let timed = || parts.iter().filter(|part| part.scale.is_some());
        let Some(used) = timed().find_map(|part| part.scale) else { return false };
        let fitted = TimeScale::fit(&spans(timed()), used.is_date);
        // A scale fitted to irregular times is a little different each time, and any will do.
        let usable = self
            .earlier_scale
            .into_iter()
            .chain(timed().any(|part| part.is_event_log).then_some(used));
        let scale = usable.into_iter().find(|scale| scale.is_near(&fitted)).unwrap_or(fitted);
        self.scale = Some(scale);
        timed().any(|part| part.scale != Some(scale))
            && parts.iter().all(|part| part.doubt.is_none())
    }
}

fn spans<'a>(parts: impl Iterator<Item = &'a FileRuns>) -> Vec<TimeSpan> {
    parts
        .flat_map(|part| &part.drafts)
        .map(|draft| (draft.first_time, draft.last_time, draft.recorded_steps))
        .collect()
}

/// Whether each run starts when the last has ended, where a model's own time would start again.
fn is_wall_clock(parts: &[&FileRuns]) -> bool {
    let mut spans = spans(parts.iter().copied().filter(|part| part.scale.is_some()));
    spans.sort_by(|a, b| a.0.total_cmp(&b.0));
    let longest = spans.iter().map(|span| span.1 - span.0).fold(0.0, f64::max);
    spans.len() > 4
        && spans.iter().all(|span| span.2 > 2)
        && spans[spans.len() - 2].0 - spans[1].0 > 2.0 * longest
}
