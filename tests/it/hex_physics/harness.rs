//! The hex physics on a GPU, alone or in step with the CPU model.

use std::f64::consts::TAU;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use passgraph::{Gpu, Pipeline, Simulation};
use tempfile::TempDir;

use super::laws::{KINDS, SPELLS, Tuning, spells_file, types_file};
use super::model::{Events, Model};
use super::model_spells::Cast;
use super::object::{D, Grid, Object, PITCH, SPEED_LIMIT, Vector, axial, is_close, momentum, total_mass};
use crate::support::{copy_project, gpu};

pub const PIPELINE: &str = "pipelines/hex_physics.ron";
pub const LEFT: u32 = 1;
pub const RIGHT: u32 = 2;

/// Adds a file of rows to a table's folder in a copy of the project.
pub fn add_rows(project: &TempDir, table: &str, rows: &str) {
    let folder = project.path().join("materials/hex_physics").join(table);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("added.ron"), rows).unwrap();
}

/// A copy of the project that also has the tests' own types and spells.
pub fn project_with_test_rows() -> TempDir {
    let project = copy_project();
    add_rows(&project, "types", &types_file());
    add_rows(&project, "spells", &spells_file());
    project
}

/// Uniforms that differ from the defaults.
#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    pub project: Option<&'a TempDir>,
    pub preset: Option<&'a str>,
    pub numbers: &'a [(&'a str, f64)],
    pub seed: u32,
}

pub struct World {
    pub sim: Simulation,
    pub grid: Grid,
}

impl World {
    pub fn new(size: u32, layers: u32, settings: Settings) -> Self {
        Self::on(gpu(), size, layers, settings)
    }

    pub fn on(gpu: &'static Gpu, size: u32, layers: u32, settings: Settings) -> Self {
        let root = settings.project.map_or(Path::new(""), TempDir::path);
        let mut builder = Pipeline::file(root.join(PIPELINE));
        if let Some(preset) = settings.preset {
            builder = builder.preset(preset);
        }
        for &(name, value) in settings.numbers {
            builder = builder.set(name, value);
        }
        let pipeline = builder.set("world_size", size).set("layers", layers).load().unwrap_or_else(|e| panic!("{e}"));
        let sim = Simulation::new(gpu, pipeline, settings.seed).unwrap_or_else(|e| panic!("{e}"));
        Self { sim, grid: Grid { size: size.into(), layers } }
    }

    pub fn empty(size: u32, layers: u32, project: Option<&TempDir>) -> Self {
        Self::new(size, layers, Settings { project, numbers: &[("fill", 0.0)], ..Settings::default() })
    }

    pub fn tune(&mut self, tuning: Tuning) {
        self.sim.set("rest_distance", tuning.rest_distance).unwrap();
        self.sim.set("repulsion", tuning.repulsion).unwrap();
        self.sim.set("attraction", tuning.attraction).unwrap();
        self.sim.set("adhesion", tuning.adhesion).unwrap();
        self.sim.set("viscosity", tuning.viscosity).unwrap();
        self.sim.set("damping", tuning.damping).unwrap();
        self.sim.set("max_rounds", tuning.max_rounds).unwrap();
    }

    /// Fails if one of the pipeline's own checks does.
    pub fn step(&mut self, ticks: u32) {
        self.sim.step(ticks).unwrap_or_else(|e| panic!("{e}"));
    }

    pub fn kind(&self, name: &str) -> u32 {
        self.sim.row("types", name).unwrap_or_else(|| panic!("no type {name}"))
    }

    /// A still object on the ground, at Cartesian coordinates in d.
    pub fn object(&self, kind: &str, mass: u32, x: f64, y: f64) -> Object {
        Object { place: self.grid.wrap(axial(x, y)), mass, kind: self.kind(kind), ..Object::default() }
    }

    pub fn put(&mut self, objects: &[Object]) {
        self.sim.write("cells", &self.grid.pack(objects)).unwrap();
    }

    pub fn cells(&mut self) -> Vec<[u32; 4]> {
        self.sim.read("cells").unwrap()
    }

    pub fn objects(&mut self) -> Vec<Object> {
        self.grid.unpack(&self.cells())
    }

    pub fn count(&mut self, kind: &str) -> usize {
        let kind = self.kind(kind);
        self.objects().iter().filter(|object| object.kind == kind).count()
    }

    pub fn stat(&mut self, field: &str) -> i64 {
        self.sim.value(&format!("stats.{field}")).unwrap() as i64
    }

    pub fn reported_momentum(&mut self) -> Vector {
        ["q", "r"].map(|axis| {
            let high = self.stat(&format!("momentum_{axis}_high"));
            let low = self.stat(&format!("momentum_{axis}_low"));
            (high << 32) + low
        })
    }

    /// Presses at the first point, drags to the second, and lets go.
    pub fn drag(&mut self, button: u32, from: [f32; 2], to: [f32; 2]) {
        for (point, buttons) in [(from, button), (to, button), (to, 0)] {
            self.sim.pointer(point, buttons).unwrap();
        }
    }

    pub fn cast(&mut self, spell: &str, at: [f32; 2], toward: [f32; 2]) {
        self.sim.set("spell", spell).unwrap();
        self.drag(RIGHT, at, toward);
    }

    pub fn paint(&mut self, kind: &str, from: [f32; 2], to: [f32; 2]) {
        self.sim.set("brush", kind).unwrap();
        self.drag(LEFT, from, to);
    }
}

#[derive(Clone, Copy)]
pub struct Crowd {
    pub across: i64,
    /// As a share of the limit.
    pub speed: f64,
    pub heaviest: u32,
}

/// A world of the tests' own types that is compared with the model after every tick.
pub struct Twins {
    pub world: World,
    pub model: Model,
}

impl Twins {
    pub fn new(size: u32, layers: u32, tuning: Tuning) -> Self {
        Self::with_tile_size(size, layers, tuning, 16)
    }

    pub fn with_tile_size(size: u32, layers: u32, tuning: Tuning, tile_size: u32) -> Self {
        let project = project_with_test_rows();
        let numbers = &[("fill", 0.0), ("tile_size", tile_size.into())];
        let mut world = World::new(size, layers, Settings { project: Some(&project), numbers, ..Settings::default() });
        world.tune(tuning);
        let kinds = KINDS.into_iter().map(|kind| (world.kind(kind.name), kind)).collect();
        let model = Model {
            grid: world.grid,
            tuning,
            kinds,
            casts: Vec::new(),
            objects: Vec::new(),
            tick: 0,
            events: Events::default(),
        };
        Self { world, model }
    }

    /// A lattice of `across` by `across` objects in each layer, of random types, masses, jitter and velocities.
    pub fn scatter(&mut self, crowd: Crowd, rng: &mut Rng) {
        let grid = self.model.grid;
        let spacing = grid.size * PITCH / crowd.across;
        let jitter = (spacing - D as i64 - 1) / 4;
        let speed = crowd.speed * SPEED_LIMIT as f64;
        let mut objects = Vec::new();
        for layer in 0..grid.layers {
            let kinds: Vec<u32> =
                self.model.kinds.iter().filter(|(_, k)| k.layer == layer).map(|(id, _)| *id).collect();
            for point in 0..crowd.across * crowd.across {
                let lattice = [point % crowd.across, point / crowd.across];
                let (sin, cos) = (rng.f64() * TAU).sin_cos();
                objects.push(Object {
                    layer,
                    place: grid.wrap(lattice.map(|i| i * grid.size * PITCH / crowd.across + rng.i64(-jitter..=jitter))),
                    velocity: axial(cos * speed / D, sin * speed / D),
                    mass: rng.u32(1..=crowd.heaviest),
                    kind: kinds[rng.usize(..kinds.len())],
                    timer: 0,
                });
            }
        }
        self.put(&objects);
    }

    pub fn put(&mut self, objects: &[Object]) {
        self.world.put(objects);
        self.model.objects = objects.to_vec();
    }

    pub fn cast(&mut self, name: &str, at: [f32; 2], toward: [f32; 2]) {
        let spell = SPELLS.into_iter().find(|spell| spell.name == name).expect("a spell of the tests");
        self.world.cast(name, at, toward);
        self.model.casts.push(Cast::new(self.model.grid, spell, at, toward, self.model.tick));
    }

    /// Returns the GPU's objects after the last tick.
    pub fn step(&mut self, ticks: u32) -> Vec<Object> {
        for _ in 0..ticks {
            self.world.step(1);
            self.model.step();
            self.compare_cells();
            self.compare_counts();
        }
        self.world.objects()
    }

    fn compare_cells(&mut self) {
        let expected = self.model.grid.pack(&self.model.objects);
        for (index, (gpu, cpu)) in self.world.cells().iter().zip(&expected).enumerate() {
            assert_eq!(gpu, cpu, "cell {index} after {} ticks", self.model.tick);
        }
    }

    fn compare_counts(&mut self) {
        let Self { world, model } = self;
        let unresolved = model.grid.pairs(&model.objects, is_close).len() as i64;
        let counts = ["objects", "mass", "merges", "unresolved"].map(|field| world.stat(field));
        let expected = [model.objects.len() as i64, total_mass(&model.objects), model.events.merges.into(), unresolved];
        assert_eq!(counts, expected, "objects, mass, merges and unresolved after {} ticks", model.tick);
        assert_eq!(world.reported_momentum(), momentum(&model.objects));
        let report = world.sim.report().unwrap();
        let overlap = &report.loops["overlap"];
        assert_eq!((overlap.rounds, overlap.hit_max), (model.events.rounds, model.events.cut_offs));
    }
}
