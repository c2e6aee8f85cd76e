//! The ant farm's state, decoded as docs/ant-farm.md describes it.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;

pub type Place = (i32, i32);

pub const AIR: u32 = 0;
pub const SAND: u32 = 1;
pub const DIRT: u32 = 2;
pub const ROCK: u32 = 3;
pub const FOOD: u32 = 4;
pub const HOME: u32 = 5;

pub const LOOSE: u32 = 1 << 12;
pub const UNDERGROUND: u32 = 1 << 16;

pub fn sides((x, y): Place) -> [Place; 4] {
    [(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]
}

pub fn distance(a: Place, b: Place) -> f64 {
    f64::from(a.0 - b.0).hypot(f64::from(a.1 - b.1))
}

/// Takes the cells that are joined to `start` out of `places`.
pub fn take_joined(places: &mut HashSet<Place>, start: Place) -> Vec<Place> {
    let mut joined = Vec::new();
    let mut next = vec![start];
    while let Some(place) = next.pop() {
        if places.remove(&place) {
            joined.push(place);
            next.extend(sides(place));
        }
    }
    joined
}

/// A value for each cell of the world.
#[derive(Clone, PartialEq)]
pub struct Grid<T> {
    pub width: i32,
    pub height: i32,
    pub values: Vec<T>,
}

impl<T: Copy> Grid<T> {
    pub fn filled(width: i32, height: i32, value: T) -> Self {
        Self { width, height, values: vec![value; (width * height) as usize] }
    }

    pub fn get(&self, (x, y): Place) -> Option<T> {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        inside.then(|| self.values[(y * self.width + x) as usize])
    }

    pub fn set(&mut self, (x, y): Place, value: T) -> &mut Self {
        assert!(self.get((x, y)).is_some(), "({x}, {y}) is outside the world");
        self.values[(y * self.width + x) as usize] = value;
        self
    }

    pub fn fill(&mut self, columns: Range<i32>, rows: Range<i32>, value: T) -> &mut Self {
        for y in rows {
            for x in columns.clone() {
                self.set((x, y), value);
            }
        }
        self
    }

    pub fn iter(&self) -> impl Iterator<Item = (Place, T)> {
        (0..).zip(&self.values).map(|(index, &value)| ((index % self.width, index / self.width), value))
    }
}

pub type Cells = Grid<u32>;

impl Cells {
    /// Beyond the edge is rock.
    pub fn material(&self, place: Place) -> u32 {
        self.get(place).map_or(ROCK, |cell| cell & 0xff)
    }

    pub fn places_of(&self, material: u32) -> Vec<Place> {
        self.iter().filter(|(_, cell)| cell & 0xff == material).map(|(place, _)| place).collect()
    }

    pub fn count(&self, material: u32) -> usize {
        self.places_of(material).len()
    }

    /// The mean place of a material's cells.
    pub fn centre_of(&self, material: u32) -> (f64, f64) {
        let places = self.places_of(material);
        assert!(!places.is_empty(), "there is no material {material}");
        let mean = |axis: fn(&Place) -> i32| f64::from(places.iter().map(axis).sum::<i32>()) / places.len() as f64;
        (mean(|place| place.0), mean(|place| place.1))
    }

    /// How much of a material each column holds.
    pub fn columns_of(&self, material: u32) -> Vec<i32> {
        let count = |x| (0..self.height).filter(|&y| self.material((x, y)) == material).count() as i32;
        (0..self.width).map(count).collect()
    }

    /// Steps through air, side to side, from the nearest of `starts`.
    pub fn steps_from(&self, starts: &[Place]) -> Grid<Option<u32>> {
        let mut steps = Grid::filled(self.width, self.height, None);
        let mut queue: VecDeque<_> = starts.iter().map(|&place| (place, 0)).collect();
        while let Some((place, count)) = queue.pop_front() {
            for next in sides(place) {
                if self.material(next) == AIR && steps.get(next) == Some(None) {
                    steps.set(next, Some(count + 1));
                    queue.push_back((next, count + 1));
                }
            }
        }
        steps
    }
}

/// To-food, repellent, to-home and fresh air.
pub type Scent = Grid<[u16; 4]>;

pub const TO_FOOD: usize = 0;
pub const REPELLENT: usize = 1;
pub const TO_HOME: usize = 2;

impl Scent {
    pub fn total(&self, channel: usize) -> u64 {
        self.values.iter().map(|scent| u64::from(scent[channel])).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    None,
    Fall,
    Deposit,
    Navigate,
    Forage,
    Dig,
    Wander,
    Buried,
}

/// The fields of an ant that tests set or look at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ant {
    pub place: Place,
    pub heading: u16,
    /// The path vector.
    pub home: Place,
    pub cargo: u32,
    pub awake: bool,
    pub forager: bool,
    pub level: Level,
    pub store: u16,
    pub personality: u32,
}

impl Ant {
    pub fn forager(place: Place) -> Self {
        Self {
            place,
            heading: 0,
            home: (0, 0),
            cargo: AIR,
            awake: true,
            forager: true,
            level: Level::None,
            store: 0,
            personality: 0x8080_8080,
        }
    }

    pub fn digger(place: Place) -> Self {
        Self { forager: false, ..Self::forager(place) }
    }

    pub fn carrying(self, cargo: u32) -> Self {
        Self { cargo, ..self }
    }

    pub fn living_at(self, home: Place) -> Self {
        Self { home: (home.0 - self.place.0, home.1 - self.place.1), ..self }
    }

    pub fn unpack([x, y, angles, home, status, store, _, personality]: [u32; 8]) -> Self {
        use Level::*;
        let [cargo, flags, level, _] = status.to_le_bytes();
        Self {
            place: (x as i32 >> 8, y as i32 >> 8),
            heading: angles as u16,
            home: (i32::from(home as i16), home as i32 >> 16),
            cargo: cargo.into(),
            awake: flags & 1 != 0,
            forager: flags & 2 != 0,
            level: [None, Fall, Deposit, Navigate, Forage, Dig, Wander, Buried][usize::from(level)],
            store: store as u16,
            personality,
        }
    }

    pub fn pack(self) -> [u32; 8] {
        let x = self.place.0 as u32;
        let y = self.place.1 as u32;
        [
            x * 256 + 128,
            y * 256 + 128,
            u32::from(self.heading) * 0x1_0001,
            (self.home.0 as u32 & 0xffff) | (self.home.1 as u32) << 16,
            self.cargo | u32::from(self.awake) << 8 | u32::from(self.forager) << 9 | (self.level as u32) << 16,
            u32::from(self.store) | (x & 0xff) << 16 | y << 24,
            0,
            self.personality,
        ]
    }
}
