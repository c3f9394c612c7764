//! Which tracked values each line of the two models writes, or decides to write. It is model-labelled.

/// Part of a line that no mutation alters, and parts of the names of those values. The first entry
/// that fits counts. Lines of shared arithmetic, which feed nearly everything, have none.
const FEEDS: [(&[&str], &[&str]); 19] = [
    (&["params.dead", "dead: 0", ".dead {", "flockers: "], &["position", "momentum", "distance"]),
    (&["away = away", "bird.avoidance = "], &["avoidance"]),
    (&["apart = apart", "bird.cohesion = "], &["cohesion"]),
    (&["heading = heading", "bird.consistency = "], &["consistency"]),
    (&["mut live)", "live +=", "live -="], &["cohesion", "consistency"]),
    (
        &["others +=", "others -=", "radius", "let around", "let direct = (", "if direct"],
        &["neighbours", "avoidance"],
    ),
    (&["WIDTH:", "pos: Vec2", "let next", "coordinate"], &["position", "distance"]),
    (
        &[
            "weights.",
            "draw",
            "cohesion: ",
            "avoidance: ",
            "consistency: ",
            "randomness: ",
            "momentum: ",
            "jump: ",
        ],
        &["momentum", "orientation", "distance"],
    ),
    (&["SIDE:", "self.x = ", "self.y = "], &[" x", " y", "grass"]),
    (&["GRASS", "REGROWTH", "steps == 0", "steps != 0", "saturating_sub"], &["grass"]),
    (&["FIRST_SHEEP", "SHEEP:"], &["sheep", "births", "deaths"]),
    (&["FIRST_WOLVES", "WOLF:"], &["wol", "births", "deaths"]),
    (&["let able", "(able ", "self.births"], &["births", "sheep", "wolves"]),
    (&["&& self.age", "|| self.age", "self.deaths"], &["deaths", "sheep", "wolves"]),
    (&["*bare_for"], &["grass", "sheep energy"]),
    (&["WOLF.sated", "wolf.patch()", "self.kills"], &["kills", "sheep", "wolf energy"]),
    (&["energy", "MOVE_COST"], &["energy"]),
    (&["age"], &[" age"]),
    (&["self.y * SIDE", "self.y / SIDE"], &["grass", "kills"]),
];

/// Whether the line feeds the metric directly, unless it has no label.
pub fn feeds(line: &str, metric: &str) -> Option<bool> {
    let (_, fed) = FEEDS.iter().find(|(parts, _)| parts.iter().any(|part| line.contains(part)))?;
    Some(fed.iter().any(|part| metric.contains(part)))
}
