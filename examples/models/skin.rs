//! Keratinocyte colonies on a culture plate, the second case study of the MASTER paper.
//!
//! The rules and constants are those of the FLAME GPU port of Sun, McMinn et al. (2007), without
//! its HaCaT cells. Ids are unique, the elevation is a true angle, and no neighbour is missed.

#[path = "skin_forces.rs"]
mod forces;

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, FRAC_PI_8, PI, TAU};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PLATE: f64 = 500.0;
const DIAMETER: f64 = 20.0;
/// Cells whose centres are this close are in contact.
const CONTACT: f64 = 30.0;
/// A cell lower than this is on the substrate.
const SUBSTRATE: f64 = 5.0;
const FIRST_CELLS: usize = 6;

/// The stages of a cell's life, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Divides slowly, at the core of a colony.
    Stem,
    /// Transit amplifying: divides quickly while near stem cells.
    Transit,
    /// No longer divides.
    Committed,
    /// The dead outer layer.
    Corneocyte,
}

impl Kind {
    fn cycle_length(self) -> Option<u32> {
        match self {
            Self::Stem => Some(120),
            Self::Transit => Some(60),
            Self::Committed | Self::Corneocyte => None,
        }
    }
}

/// One cell.
#[derive(Clone, Debug)]
pub struct Cell {
    /// Its place in [`Plate::cells`].
    pub id: u64,
    /// Its stage.
    pub kind: Kind,
    /// Whether it has changed stage since its birth.
    pub differentiated: bool,
    /// How far it judged the nearest stem cell to be, when it last looked.
    pub distance: f64,
    /// Its centre: x, y and height.
    pub pos: [f64; 3],
    heading: f64,
    motility: f64,
    /// Scales the distance from the stem cells at which it commits.
    reach: f64,
    cycle: u32,
    inhibited_for: u32,
    committed_for: u32,
}

/// What a cell touches at the start of a tick.
#[derive(Clone, Copy, Default)]
struct Bonds {
    lateral: u32,
    vertical: u32,
    stem: u32,
    corneocyte: u32,
    /// Motionless cells on the substrate in the way of its next move.
    obstacles: u32,
}

/// The whole model.
#[derive(Clone, Debug)]
pub struct Plate {
    /// Every cell, oldest first. None is ever removed.
    pub cells: Vec<Cell>,
    noise: f64,
    contacts: forces::Contacts,
    rng: ChaCha8Rng,
}

impl Plate {
    /// Six stem cells at random places. `noise` is the paper's fault: each time a cell judges its
    /// distance from the stem cells, it errs by up to this share.
    pub fn new(seed: u64, noise: f64) -> Self {
        let rng = ChaCha8Rng::seed_from_u64(seed);
        let mut plate = Self { cells: Vec::new(), noise, contacts: Default::default(), rng };
        for _ in 0..FIRST_CELLS {
            let pos = [plate.uniform(0.0, PLATE), plate.uniform(0.0, PLATE), 0.0];
            plate.add_cell(Kind::Stem, pos);
        }
        plate
    }

    /// How many cells are at this stage.
    pub fn count(&self, kind: Kind) -> usize {
        self.cells.iter().filter(|cell| cell.kind == kind).count()
    }

    /// One biological tick, after which the cells push each other apart.
    pub fn step(&mut self) {
        let bonds = self.bonds();
        let stems: Vec<_> =
            self.cells.iter().filter(|cell| cell.kind == Kind::Stem).map(|cell| cell.pos).collect();
        for (cell, bonds) in bonds.iter().enumerate() {
            self.grow(cell, bonds);
            self.differentiate(cell, bonds, &stems);
            self.migrate(cell, bonds);
        }
        forces::relax(&mut self.cells, &mut self.contacts);
    }

    fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.rng.random_range(low..high)
    }

    fn fresh_cycle(&mut self, kind: Kind) -> u32 {
        self.rng.random_range(0..=kind.cycle_length().unwrap_or(0) / 4)
    }

    fn add_cell(&mut self, kind: Kind, pos: [f64; 3]) {
        let cell = Cell {
            id: self.cells.len() as u64,
            kind,
            differentiated: false,
            distance: 0.0,
            pos,
            heading: self.uniform(0.0, TAU),
            motility: if kind == Kind::Transit { self.uniform(0.25, 0.5) } else { 0.0 },
            reach: self.uniform(0.9, 1.1),
            cycle: self.fresh_cycle(kind),
            inhibited_for: 0,
            committed_for: 0,
        };
        self.cells.push(cell);
    }

    fn bonds(&mut self) -> Vec<Bonds> {
        let mut bonds = vec![Bonds::default(); self.cells.len()];
        let centres: Vec<_> = self.cells.iter().map(|cell| cell.pos).collect();
        for &(a, b) in self.contacts.candidates(&centres) {
            if squared(between(centres[a], centres[b])) > CONTACT * CONTACT {
                continue;
            }
            for (me, other) in [(a, b), (b, a)] {
                let (bonds, me, other) = (&mut bonds[me], &self.cells[me], &self.cells[other]);
                let rise = other.pos[2] - me.pos[2];
                bonds.vertical += u32::from(rise > 10.0);
                bonds.lateral += u32::from((0.0..=10.0).contains(&rise));
                bonds.stem += u32::from(other.kind == Kind::Stem);
                bonds.corneocyte += u32::from(other.kind == Kind::Corneocyte);
                if me.kind == Kind::Transit && other.motility == 0.0 && other.pos[2] < SUBSTRATE {
                    let [dx, dy, _] = between(me.ahead(), other.pos);
                    bonds.obstacles += u32::from(dx * dx + dy * dy < DIAMETER * DIAMETER);
                }
            }
        }
        bonds
    }

    fn grow(&mut self, me: usize, bonds: &Bonds) {
        let cell = &mut self.cells[me];
        let at_wall = |&&c: &&f64| c.min(PLATE - c) < DIAMETER / 2.0;
        let walls = cell.pos[..2].iter().filter(at_wall).count() as u32;
        if bonds.lateral + bonds.vertical + 2 * walls <= 6 {
            (cell.cycle, cell.inhibited_for) = (cell.cycle + 1, 0);
        } else {
            cell.inhibited_for += 1;
        }
        let Cell { kind, mut pos, cycle, .. } = *cell;
        if kind.cycle_length().is_some_and(|length| cycle > length) {
            for c in &mut pos[..2] {
                let offset = self.uniform(0.0, 2.0);
                *c += if offset > 0.5 { -offset } else { offset };
            }
            if bonds.lateral >= 4 {
                pos[2] += self.uniform(0.0, 2.0);
            }
            self.cells[me].cycle = self.fresh_cycle(kind);
            self.add_cell(kind, pos);
        }
    }

    fn differentiate(&mut self, me: usize, bonds: &Bonds, stems: &[[f64; 3]]) {
        let Cell { kind, pos, reach, inhibited_for, committed_for, .. } = self.cells[me];
        let others = || stems.iter().filter(|&&stem| stem != pos).map(|&stem| between(pos, stem));
        let mut next = kind;
        match kind {
            Kind::Stem => {
                let crowded = || others().filter(|&way| squared(way) <= 200.0 * 200.0).count() > 20;
                if pos[2] >= SUBSTRATE || (bonds.stem <= 2 && crowded()) {
                    self.judge_distance(me, others());
                    next = Kind::Transit;
                }
            }
            Kind::Transit => {
                let limit = self.judge_distance(me, others());
                if self.cells[me].distance > reach * limit || inhibited_for >= 300 {
                    next = Kind::Committed;
                }
            }
            Kind::Committed if committed_for >= 600 => next = Kind::Corneocyte,
            Kind::Committed => self.cells[me].committed_for += 1,
            Kind::Corneocyte => return,
        }
        let signal = 0.01 * (0.01 * f64::from(bonds.corneocyte.pow(2))).min(1.0);
        if bonds.corneocyte > 0 && self.rng.random_bool(signal) {
            next = Kind::Corneocyte;
        }
        self.cells[me].differentiated |= next != kind;
        self.cells[me].kind = next;
    }

    /// Sets the cell's `distance`, and returns how far the stem cells' signal carries in its direction.
    fn judge_distance(&mut self, me: usize, ways: impl Iterator<Item = [f64; 3]>) -> f64 {
        let nearest = ways.map(|way| (squared(way), way[2])).min_by(|a, b| a.0.total_cmp(&b.0));
        let (squared, rise) = nearest.unwrap_or((PLATE * PLATE, 0.0));
        let mut distance = squared.sqrt();
        if self.noise > 0.0 {
            distance *= 1.0 + self.uniform(-self.noise, self.noise);
        }
        self.cells[me].distance = distance;
        let (wide, high, sine_squared) = (100.0, 30.0, rise * rise / squared);
        wide * high / f64::sqrt(wide * wide * sine_squared + high * high * (1.0 - sine_squared))
    }

    fn migrate(&mut self, me: usize, bonds: &Bonds) {
        if self.cells[me].motility == 0.0 {
            return;
        }
        let turn = if self.rng.random_bool(0.1) { self.uniform(0.0, FRAC_PI_4) } else { 0.0 };
        let cell = &mut self.cells[me];
        cell.heading = (cell.heading + turn + PI * f64::from(bonds.obstacles)) % TAU;
        cell.pos = cell.ahead();
        for (axis, inwards) in [(0, 0.0), (1, FRAC_PI_2)] {
            let c = cell.pos[axis];
            if !(0.0..=PLATE).contains(&c) {
                cell.pos[axis] = c.clamp(0.1, PLATE - 0.1);
                cell.heading = inwards
                    + if c < 0.0 { 0.0 } else { PI }
                    + self.rng.random_range(-FRAC_PI_8..FRAC_PI_8);
            }
        }
    }
}

impl Cell {
    /// Where its own motion would take it.
    fn ahead(&self) -> [f64; 3] {
        let ([x, y, z], (sin, cos)) = (self.pos, self.heading.sin_cos());
        [x + self.motility * cos, y + self.motility * sin, z]
    }
}

fn between(from: [f64; 3], to: [f64; 3]) -> [f64; 3] {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

fn squared([x, y, z]: [f64; 3]) -> f64 {
    x * x + y * y + z * z
}
