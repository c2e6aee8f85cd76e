//! An object by its place in the world, and the plain geometry that the tests and the CPU model share.

/// Position units from one cell's centre to the next.
pub const PITCH: i64 = 8192;
/// Velocity units to a position unit.
pub const VELOCITY_SCALE: i64 = 16;
pub const SPEED_LIMIT: i64 = 1526 * VELOCITY_SCALE;
/// Position units in a d.
pub const D: f64 = PITCH as f64 * 1.154_700_538_379_251_5;

/// Axial (q, r).
pub type Vector = [i64; 2];

pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1]]
}

pub fn length_squared(v: Vector) -> i64 {
    v[0] * v[0] + v[0] * v[1] + v[1] * v[1]
}

/// Strictly closer than d, whose square is 4/3 of the pitch's.
pub fn is_close(way: Vector) -> bool {
    3 * length_squared(way) < 4 * PITCH * PITCH
}

/// The axial vector for a Cartesian one in d.
pub fn axial(x: f64, y: f64) -> Vector {
    [((x - y / 3f64.sqrt()) * D).round() as i64, (y * 2.0 / 3f64.sqrt() * D).round() as i64]
}

/// The Cartesian vector in d for an axial one.
pub fn cartesian([q, r]: Vector) -> [f64; 2] {
    [(q as f64 + r as f64 / 2.0) / D, r as f64 * 3f64.sqrt() / 2.0 / D]
}

/// The half-open hexagon that holds `point`, found by trying the four around it.
pub fn cell_holding(point: Vector, pitch: i64) -> Vector {
    let corner = point.map(|x| x.div_euclid(pitch));
    let mut holders = [[0, 0], [1, 0], [0, 1], [1, 1]].into_iter().map(|step| add(corner, step)).filter(|cell| {
        let [q, r] = sub(point, cell.map(|x| x * pitch));
        [2 * q + r, q + 2 * r, q - r].iter().all(|side| (-pitch..pitch).contains(side))
    });
    let cell = holders.next().expect("a cell holds every point");
    assert_eq!(holders.next(), None, "two cells hold {point:?}");
    cell
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Object {
    pub layer: u32,
    /// From the centre of cell (0, 0).
    pub place: Vector,
    pub velocity: Vector,
    pub mass: u32,
    pub kind: u32,
    pub timer: u32,
}

impl Object {
    pub fn change_to(&mut self, kind: u32) {
        if kind != self.kind {
            self.kind = kind;
            self.timer = 0;
        }
    }
}

/// The wrapped world's shape.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub size: i64,
    pub layers: u32,
}

impl Grid {
    pub fn wrap(self, place: Vector) -> Vector {
        place.map(|x| x.rem_euclid(self.size * PITCH))
    }

    /// From one wrapped place to another. It is the shortest way for any that are within a few cells.
    pub fn way(self, from: Vector, to: Vector) -> Vector {
        [self.fold(to[0] - from[0]), self.fold(to[1] - from[1])]
    }

    fn fold(self, difference: i64) -> i64 {
        let period = self.size * PITCH;
        if 2 * difference > period {
            difference - period
        } else if 2 * difference < -period {
            difference + period
        } else {
            difference
        }
    }

    /// The index of the cell that holds `object`.
    pub fn index(self, object: &Object) -> usize {
        let [q, r] = cell_holding(object.place, PITCH).map(|x| x.rem_euclid(self.size));
        ((i64::from(object.layer) * self.size + r) * self.size + q) as usize
    }

    /// Every pair in one layer whose way passes `test`, by comparing all of them.
    pub fn pairs(self, objects: &[Object], test: fn(Vector) -> bool) -> Vec<(usize, usize)> {
        let mut pairs = Vec::new();
        for (i, a) in objects.iter().enumerate() {
            for (j, b) in objects[..i].iter().enumerate() {
                if a.layer == b.layer && test(self.way(a.place, b.place)) {
                    pairs.push((i, j));
                }
            }
        }
        pairs
    }

    /// The contents of the `cells` buffer.
    pub fn pack(self, objects: &[Object]) -> Vec<[u32; 4]> {
        let halves = |[q, r]: Vector| (q as u32 & 0xffff) | (r as u32) << 16;
        let mut cells = vec![[0; 4]; (self.size * self.size) as usize * self.layers as usize];
        for object in objects {
            let offset = sub(object.place, cell_holding(object.place, PITCH).map(|x| x * PITCH));
            let cell = &mut cells[self.index(object)];
            assert_eq!(*cell, [0; 4], "{object:?} shares a cell");
            *cell = [halves(offset), halves(object.velocity), object.mass, object.kind | object.timer << 16];
        }
        cells
    }

    /// The objects in `cells`, in cell order.
    pub fn unpack(self, cells: &[[u32; 4]]) -> Vec<Object> {
        let halves = |word: u32| [i64::from(word as i16), i64::from((word >> 16) as i16)];
        let mut objects = Vec::new();
        for (index, &words) in (0i64..).zip(cells) {
            if words == [0; 4] {
                continue;
            }
            let [offset, velocity, mass, state] = words;
            let center = [index % self.size * PITCH, index / self.size % self.size * PITCH];
            objects.push(Object {
                layer: (index / self.size / self.size) as u32,
                place: self.wrap(add(center, halves(offset))),
                velocity: halves(velocity),
                mass,
                kind: state & 0xffff,
                timer: state >> 16,
            });
        }
        objects
    }
}

pub fn total_mass(objects: &[Object]) -> i64 {
    objects.iter().map(|object| i64::from(object.mass)).sum()
}

pub fn momentum(objects: &[Object]) -> Vector {
    objects.iter().fold([0, 0], |sum, object| add(sum, object.velocity.map(|v| v * i64::from(object.mass))))
}
