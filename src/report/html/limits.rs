//! Keeping the page small, and saying what that left out.

use crate::report::numbers::grouped;

/// At most so many items, evenly spread.
pub(super) fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let kept = items.len().min(most);
    (0..kept).map(|index| items[index * (items.len() - 1) / (kept - 1).max(1)]).collect()
}

/// Says so if only some of a kind are on the page.
pub(super) fn note_cut(left_out: &mut Vec<String>, shown: usize, all: usize, what: &str) {
    if shown < all {
        left_out.push(format!("Only {shown} of {} {what}.", grouped(all as u64)));
    }
}
