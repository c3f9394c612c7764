//! The physics of the skin model: cells stick together, push apart and sink.

use super::{CONTACT, Cell, DIAMETER, Kind, PLATE, SUBSTRATE, between, squared};

const MAX_PASSES: usize = 200;
/// The colony is at rest once no cell moves this far in a pass.
const AT_REST: f64 = 0.25;
/// How far a cell may stray before its pairs are listed again.
const SLACK: f64 = 2.0;

/// How strongly two cells that touch without overlapping draw together, by the [`Kind`] of each.
const ATTRACTION: [[f64; 4]; 4] = [
    [0.06, 0.01, 0.01, 0.01],
    [0.01, 0.01, 0.01, 0.01],
    [0.01, 0.01, 0.06, 0.01],
    [0.01, 0.01, 0.01, 0.08],
];

/// Moves the cells until the forces between them balance.
pub fn relax(cells: &mut [Cell], contacts: &mut Contacts) {
    let kinds: Vec<_> = cells.iter().map(|cell| cell.kind).collect();
    let mut centres: Vec<_> = cells.iter().map(|cell| cell.pos).collect();
    for _ in 0..MAX_PASSES {
        let pulls = pulls(&centres, &kinds, contacts);
        let mut at_rest = true;
        for ((centre, pull), &kind) in centres.iter_mut().zip(pulls).zip(&kinds) {
            let next = pulled(*centre, pull, kind);
            at_rest &= squared(between(*centre, next)) < AT_REST * AT_REST;
            *centre = next;
        }
        if at_rest {
            break;
        }
    }
    for (cell, centre) in cells.iter_mut().zip(centres) {
        cell.pos = centre;
    }
}

fn pulls(centres: &[[f64; 3]], kinds: &[Kind], contacts: &mut Contacts) -> Vec<[f64; 3]> {
    let mut pulls = vec![[0.0; 3]; centres.len()];
    for &(a, b) in contacts.candidates(centres) {
        let way = between(centres[a], centres[b]);
        let distance = squared(way).sqrt().max(f64::EPSILON);
        // A look-up by zone, since branches on the distance can't be predicted.
        let zone = usize::from(distance > DIAMETER) + usize::from(distance > CONTACT);
        let strength = [0.5, ATTRACTION[kinds[a] as usize][kinds[b] as usize], 0.0][zone];
        let pull = 0.4 * strength * (distance - DIAMETER) / distance;
        for (axis, along) in way.into_iter().enumerate() {
            pulls[a][axis] += pull * along;
            pulls[b][axis] -= pull * along;
        }
    }
    pulls
}

fn pulled([x, y, z]: [f64; 3], pull: [f64; 3], kind: Kind) -> [f64; 3] {
    let (sinking, yielding) = match kind {
        Kind::Stem => (0.3, 0.1),
        Kind::Committed => (0.2, 0.3),
        Kind::Transit | Kind::Corneocyte => (0.1, 0.6),
    };
    let scale = if z < SUBSTRATE { yielding } else { 1.0 };
    let sinking = if z <= 30.0 { sinking } else { 0.0 };
    [
        (x + scale * pull[0]).clamp(0.0, PLATE),
        (y + scale * pull[1]).clamp(0.0, PLATE),
        (z + scale * pull[2] - sinking).max(0.0),
    ]
}

/// The pairs of cells that may be in contact, kept from one pass to the next.
#[derive(Clone, Debug, Default)]
pub struct Contacts {
    pairs: Vec<(usize, usize)>,
    /// Where each cell was when its pairs were listed.
    anchors: Vec<[f64; 3]>,
}

impl Contacts {
    /// Every pair in contact, once, and some that are nearly so.
    pub fn candidates(&mut self, centres: &[[f64; 3]]) -> &[(usize, usize)] {
        self.anchors.resize(centres.len(), [f64::INFINITY; 3]);
        let strayed: Vec<bool> = (self.anchors.iter().zip(centres))
            .map(|(&anchor, &centre)| squared(between(anchor, centre)) > SLACK * SLACK)
            .collect();
        if strayed.contains(&true) {
            self.pairs.retain(|&(a, b)| !(strayed[a] | strayed[b]));
        }
        for me in (0..centres.len()).filter(|&me| strayed[me]) {
            self.anchors[me] = centres[me];
            for (other, &anchor) in self.anchors.iter().enumerate() {
                let near = squared(between(anchor, centres[me])) <= (CONTACT + 2.0 * SLACK).powi(2);
                // Of two cells that both strayed, the later one lists the pair.
                if near && (other < me || !strayed[other]) {
                    self.pairs.push((me, other));
                }
            }
        }
        &self.pairs
    }
}
