//! The rules on the CPU: a list of objects, 64-bit integers, and searches that compare all pairs.
//! It has no rings, tiles or queues, and uses cells only where the rules name them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::laws::{Effect, Kind, Tuning};
use super::model_spells::Cast;
use super::object::{Grid, Object, PITCH, SPEED_LIMIT, VELOCITY_SCALE, Vector, add, is_close};
use super::object::{length_squared, sub};

/// An object, and the index of the cell that stores it. After a move, that need not be the cell that holds its place.
type Stored = (usize, Object);

pub struct Model {
    pub grid: Grid,
    pub tuning: Tuning,
    /// By row id.
    pub kinds: BTreeMap<u32, Kind>,
    pub casts: Vec<Cast>,
    pub objects: Vec<Object>,
    pub tick: u32,
    pub events: Events,
}

/// What has happened, so that a test can tell that it reached the cases it is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Events {
    pub merges: u32,
    /// In the last tick.
    pub rounds: u32,
    pub most_rounds: u32,
    pub cut_offs: u32,
    pub largest_group: usize,
    pub landings: u32,
    pub landings_rounded_out: u32,
    pub layer_changes: u32,
    pub speed_clamps: u32,
    /// The sum of the masses of all merged groups.
    pub merged_mass: i64,
}

/// To the nearest, halves away from zero.
pub fn round_div(value: i64, divisor: i64) -> i64 {
    value.signum() * ((2 * value.abs() + divisor) / (2 * divisor))
}

fn fixed(value: impl Into<f64>, one: i64) -> i64 {
    (value.into() * one as f64).round() as i64
}

fn in_range(way: Vector) -> bool {
    3 * length_squared(way) < 7 * PITCH * PITCH
}

impl Model {
    pub fn step(&mut self) {
        let mut moved = self.forces();
        self.events.rounds = 0;
        loop {
            let merges_before = self.events.merges;
            self.regrid(moved);
            moved = self.absorb();
            self.events.rounds += 1;
            if self.events.merges == merges_before {
                break;
            }
            if self.events.rounds == self.tuning.max_rounds {
                self.events.cut_offs += 1;
                break;
            }
        }
        self.regrid(moved);
        self.events.most_rounds = self.events.most_rounds.max(self.events.rounds);
        self.tick += 1;
    }

    fn id(&self, name: &str) -> u32 {
        *self.kinds.iter().find(|(_, kind)| kind.name == name).expect("a type of the tests").0
    }

    fn pair_force(&self, a: &Object, b: &Object) -> Vector {
        let tuning = self.tuning;
        let way = self.grid.way(a.place, b.place);
        let rest = fixed(f64::from(tuning.rest_distance).powi(2) * 4.0 / 3.0, PITCH * PITCH);
        let range = 7 * PITCH * PITCH / 3 + 1;
        let stretch = (length_squared(way) - rest).min(range - length_squared(way));
        let stiffness = |o: &Object| fixed(self.kinds[&o.kind].stiffness, 256) * fixed(tuning.repulsion, 256) / 256;
        let cohesion = |o: &Object| fixed(self.kinds[&o.kind].cohesion, 256) * fixed(tuning.attraction, 256) / 512;
        let colliding = stretch < 0;
        let viscosity = if colliding { fixed(tuning.viscosity, 8192) } else { 0 };
        let strength = if colliding {
            (stiffness(a) + stiffness(b)) / 2
        } else if a.kind == b.kind {
            cohesion(a)
        } else {
            cohesion(a).min(cohesion(b)) * fixed(tuning.adhesion, 256) / 256
        };
        let gain = (stretch.div_euclid(16384) * strength).div_euclid(64);
        let slip = sub(b.velocity, a.velocity);
        let weight = i64::from(a.mass.min(b.mass).min(1024));
        [0, 1].map(|axis| (way[axis] * gain + slip[axis] * viscosity) / 8192 * weight)
    }

    fn react(&self, object: &mut Object, neighbors: &[u32]) {
        let kind = self.kinds[&object.kind];
        let rules: Vec<_> = neighbors
            .iter()
            .filter_map(|other| kind.touches.iter().find(|rule| rule.with == self.kinds[other].name))
            .collect();
        if let Some(changed) = rules.iter().filter_map(|rule| rule.becomes).map(|name| self.id(name)).max() {
            object.change_to(changed);
        } else if let Some((limit, expires)) = kind.timer {
            let heat: i64 = rules.iter().map(|rule| rule.heat).sum();
            object.timer = (i64::from(object.timer) + kind.timer_rate + heat).max(0) as u32;
            if object.timer >= limit {
                object.kind = self.id(expires);
                object.timer = 0;
            }
        }
    }

    fn apply_spells(&self, object: &mut Object, force: &mut Vector) {
        for cast in &self.casts {
            let spell = cast.spell;
            let spared =
                (spell.only_metal && !self.kinds[&object.kind].is_metal) || (spell.only_ground && object.layer > 0);
            if spared {
                continue;
            }
            let Some(way) = cast.reaches(self.grid, object.place, self.tick) else { continue };
            match spell.effect {
                Effect::Force(flow) => *force = add(*force, cast.vector(flow, way)),
                Effect::Velocity(flow) => {
                    object.velocity = cast.vector(flow, way);
                    *force = [0, 0];
                }
                Effect::Change(name) => object.change_to(self.id(name)),
            }
        }
    }

    fn limit_speed(&mut self, mut velocity: Vector, drag: i64) -> Vector {
        if length_squared(velocity) > SPEED_LIMIT * SPEED_LIMIT {
            self.events.speed_clamps += 1;
            while velocity.iter().any(|v| v.abs() >= 32768) {
                velocity = velocity.map(|v| v / 2);
            }
            return velocity.map(|v| v * SPEED_LIMIT / (length_squared(velocity).isqrt() + 1));
        }
        if drag > 0 && velocity.iter().all(|v| v.abs() < 2 * VELOCITY_SCALE) { [0, 0] } else { velocity }
    }

    fn forces(&mut self) -> Vec<Stored> {
        let mut forces = vec![[0, 0]; self.objects.len()];
        let mut neighbors = vec![Vec::new(); self.objects.len()];
        for (i, j) in self.grid.pairs(&self.objects, in_range) {
            // Worked out once and applied both ways. The GPU can match only if its forces are equal and opposite.
            let force = self.pair_force(&self.objects[i], &self.objects[j]);
            forces[i] = add(forces[i], force);
            forces[j] = sub(forces[j], force);
            neighbors[i].push(self.objects[j].kind);
            neighbors[j].push(self.objects[i].kind);
        }
        let mut moved = Vec::new();
        for (i, object) in std::mem::take(&mut self.objects).into_iter().enumerate() {
            moved.push(self.advance(object, forces[i], &neighbors[i]));
        }
        moved
    }

    fn advance(&mut self, mut object: Object, mut force: Vector, neighbors: &[u32]) -> Stored {
        let index = self.grid.index(&object);
        let drag = (fixed(self.kinds[&object.kind].drag, 65536) * fixed(self.tuning.damping, 256) / 256).min(65536);
        self.react(&mut object, neighbors);
        object.velocity = object.velocity.map(|v| v * (65536 - drag) / 65536);
        self.apply_spells(&mut object, &mut force);
        let pushed = add(object.velocity, force.map(|f| round_div(f, object.mass.into())));
        object.velocity = self.limit_speed(pushed, drag);
        object.place = self.grid.wrap(add(object.place, object.velocity.map(|v| v / VELOCITY_SCALE)));

        let home = self.kinds[&object.kind].layer;
        if home != object.layer && home < self.grid.layers && self.grid.index(&object) == index {
            object.layer = home;
            self.events.layer_changes += 1;
        }
        (index, object)
    }

    fn merged_kind(&self, heavier: u32, lighter: u32) -> u32 {
        let rule = |a: u32, b: u32| self.kinds[&a].merges.iter().find(|(with, _)| *with == self.kinds[&b].name);
        rule(heavier, lighter).or(rule(lighter, heavier)).map_or(heavier, |(_, becomes)| self.id(becomes))
    }

    /// Returns the greatest member, and the merged object.
    fn merge(&mut self, mut group: Vec<Stored>) -> (Stored, Object) {
        group.sort_by_key(|(index, object)| Reverse((object.mass, *index)));
        let leader = group[0].1;
        let mut merged = leader;
        let mut places = [0, 0];
        let mut velocities = [0, 0];
        for (_, other) in &group[1..] {
            let mass = i64::from(other.mass);
            places = add(places, self.grid.way(leader.place, other.place).map(|x| x * mass));
            velocities = add(velocities, sub(other.velocity, leader.velocity).map(|v| v * mass));
            merged.change_to(self.merged_kind(merged.kind, other.kind));
            merged.mass += other.mass;
        }
        let mass = i64::from(merged.mass);
        merged.place = self.grid.wrap(add(leader.place, places.map(|x| round_div(x, mass))));
        merged.velocity = add(leader.velocity, velocities.map(|v| round_div(v, mass)));

        self.events.merges += group.len() as u32 - 1;
        self.events.largest_group = self.events.largest_group.max(group.len());
        if group.len() > 1 {
            self.events.merged_mass += mass;
        }
        (group[0], merged)
    }

    fn regrid(&mut self, moved: Vec<Stored>) {
        let mut cells = BTreeMap::<usize, Vec<Stored>>::new();
        for stored in moved {
            cells.entry(self.grid.index(&stored.1)).or_default().push(stored);
        }
        self.objects.clear();
        for (index, group) in cells {
            self.events.landings += u32::from(group.len() > 1);
            let ((_, leader), mut merged) = self.merge(group);
            if self.grid.index(&merged) != index {
                merged.place = leader.place;
                self.events.landings_rounded_out += 1;
            }
            self.objects.push(merged);
        }
    }

    fn absorb(&mut self) -> Vec<Stored> {
        let stored: Vec<Stored> = self.objects.iter().map(|object| (self.grid.index(object), *object)).collect();
        let rank = |i: usize| (stored[i].1.mass, stored[i].0);
        let mut picks: Vec<usize> = (0..stored.len()).collect();
        for (i, j) in self.grid.pairs(&self.objects, is_close) {
            for (chooser, other) in [(i, j), (j, i)] {
                if rank(other) > rank(picks[chooser]) {
                    picks[chooser] = other;
                }
            }
        }
        let mut groups = BTreeMap::<usize, Vec<Stored>>::new();
        for (i, &pick) in picks.iter().enumerate() {
            groups.entry(if picks[pick] == pick { pick } else { i }).or_default().push(stored[i]);
        }
        groups.into_iter().map(|(leader, group)| (stored[leader].0, self.merge(group).1)).collect()
    }
}
