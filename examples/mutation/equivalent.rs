//! The mutants whose behaviour provably equals the original's. No rule is scored on them.

use crate::mutants::Mutant;

const WEIGHT: &str = "the weight is 1, so dividing by it is multiplying by it";
const MIRRORED: &str = "the random term is symmetric about zero, so its sign has no effect";

/// Part of the changed line, and why the change does nothing.
const EQUIVALENT: [(&str, &str); 10] = [
    ("/ weights.cohesion", WEIGHT),
    ("/ weights.avoidance", WEIGHT),
    ("/ weights.consistency", WEIGHT),
    ("/ weights.randomness", WEIGHT),
    ("/ weights.momentum", WEIGHT),
    ("- nudge *", MIRRORED),
    (
        "WIDTH / 2.2",
        "it changes offsets of 68 to 75, and only those up to the radius of 10 are used",
    ),
    ("self.x - rng", MIRRORED),
    ("self.y - rng", MIRRORED),
    ("> FIRST_GRASS", "the share is one half, so both sides of it are as likely"),
];

/// Why a mutant is equivalent, if it is.
pub fn reason(mutant: &Mutant) -> Option<&'static str> {
    EQUIVALENT.iter().find(|(part, _)| mutant.line.contains(part)).map(|&(_, reason)| reason)
}
