//! The CPU model's spell geometry, in 64ths of a pitch.

use super::laws::{Flow, Shape, Spell};
use super::object::{Grid, PITCH, Vector, add, cell_holding, sub};

/// The length of a direction.
const UNIT: i64 = 4096;

pub struct Cast {
    pub spell: Spell,
    origin: Vector,
    direction: [i64; 2],
    tick: u32,
}

/// The place that spells see: 64ths of a pitch, rounded towards the centre of the cell.
fn coarse(place: Vector) -> Vector {
    let center = cell_holding(place, PITCH).map(|x| x * PITCH);
    add(center.map(|x| x / 128), sub(place, center).map(|x| x / 128))
}

fn in_coarse_units(length: f64) -> i64 {
    (length * 73.9).round() as i64
}

/// Cartesian, by the nearest copy of `to`.
fn shortest_way(grid: Grid, from: Vector, to: Vector) -> [i64; 2] {
    let way = sub(to, from);
    let period = grid.size * 64;
    let [q, r] = sub(way, cell_holding(way, period).map(|x| x * period));
    [(2 * q + r) / 2, r * 14189 / 16384]
}

fn length([x, y]: [i64; 2]) -> i64 {
    (x * x + y * y).isqrt()
}

fn direction(way: [i64; 2]) -> [i64; 2] {
    way.map(|x| x * UNIT / length(way).max(1))
}

impl Cast {
    /// Cast and aimed with the pointer at these world coordinates, after `tick` ticks.
    pub fn new(grid: Grid, spell: Spell, at: [f32; 2], toward: [f32; 2], tick: u32) -> Self {
        let [origin, target] = [at, toward].map(|point| {
            let [x, y] = point.map(f64::from);
            [x * 2.0 / 3f64.sqrt() - y / 1.5, y / 0.75].map(|pitches| (pitches * 64.0).round() as i64)
        });
        let aim = shortest_way(grid, origin, target);
        Self { spell, origin, direction: if length(aim) >= 64 { direction(aim) } else { [UNIT, 0] }, tick }
    }

    /// The way from the origin to `place`, if the spell acts there in `tick`.
    pub fn reaches(&self, grid: Grid, place: Vector, tick: u32) -> Option<[i64; 2]> {
        let first = self.tick + self.spell.delay;
        if !(first..first + self.spell.duration).contains(&tick) {
            return None;
        }
        let way = shortest_way(grid, self.origin, coarse(place));
        let along = way[0] * self.direction[0] + way[1] * self.direction[1];
        let across = way[1] * self.direction[0] - way[0] * self.direction[1];
        let reach = in_coarse_units(self.spell.reach);
        let inside = match self.spell.shape {
            Shape::Circle => length(way) < reach,
            Shape::Rectangle { breadth } => {
                (0..reach * UNIT).contains(&along) && across.abs() < in_coarse_units(breadth / 2.0) * UNIT
            }
            Shape::Cone { angle } => {
                let cosine = ((angle / 2.0).to_radians().cos() * UNIT as f64).round() as i64;
                length(way) < reach && along >= length(way) * cosine
            }
        };
        inside.then_some(way)
    }

    /// The axial force or velocity at `way` from the origin.
    pub fn vector(&self, flow: Flow, way: [i64; 2]) -> Vector {
        let outward = direction(way);
        let clockwise = [-outward[1], outward[0]];
        let mut sum = [0, 0];
        for ([x, y], strength) in [self.direction, outward, clockwise].into_iter().zip(flow) {
            let strength = (strength * 151_349.0).round() as i64;
            let axial = [x - y * 9459 / 16384, y * 9459 / 8192];
            sum = add(sum, axial.map(|part| part * strength / UNIT));
        }
        sum
    }
}
