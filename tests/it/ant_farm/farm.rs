//! A running ant farm, with worlds that tests lay out themselves.

use std::collections::VecDeque;
use std::fs;
use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use passgraph::{Gpu, Loader, Pipeline, Simulation};
use tempfile::TempDir;

use super::state::{AIR, Ant, Cells, Grid, Scent};
use crate::support::{copy_project, gpu};

const FILE: &str = "pipelines/ant_farm.ron";

pub fn is_long_run() -> bool {
    std::env::var("PASSGRAPH_LONG").is_ok_and(|value| value == "1")
}

pub fn quick_or_long<T>(quick: T, long: T) -> T {
    if is_long_run() { long } else { quick }
}

pub fn seeds(quick: u32, long: u32) -> Range<u32> {
    1..1 + quick_or_long(quick, long)
}

/// The pipelines that were started last. Analysing the shaders takes longer than most tests do, so loads reuse theirs.
static RECENT: Mutex<VecDeque<Pipeline>> = Mutex::new(VecDeque::new());
const MOST_RECENT: usize = 16;

pub fn start(gpu: &Gpu, mut loader: Loader, seed: u32) -> Result<Simulation, passgraph::Error> {
    for earlier in RECENT.lock().unwrap().iter() {
        loader = loader.reusing(earlier);
    }
    let sim = Simulation::new(gpu, loader.load()?, seed)?;
    let mut recent = RECENT.lock().unwrap();
    recent.push_front(sim.pipeline().clone());
    recent.truncate(MOST_RECENT);
    Ok(sim)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// "mean (least to most)", for the printed figures.
pub fn spread(values: &[f64]) -> String {
    let least = values.iter().copied().fold(f64::MAX, f64::min);
    let most = values.iter().copied().fold(f64::MIN, f64::max);
    format!("{:.2} ({least:.2} to {most:.2}, n = {})", mean(values), values.len())
}

/// The shipped ant farm, `size` cells a side.
pub fn shipped(size: i32) -> Loader {
    Pipeline::file(FILE).set("world_size", size)
}

pub fn preset(name: &str) -> Loader {
    Pipeline::file(FILE).preset(name)
}

/// A copy of the project to edit.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(copy_project())
    }

    /// With these rows as one more file of materials.
    pub fn with_rows(rows: &str) -> Self {
        let project = Self::new();
        project.write("materials/ant_farm/test.ron", &format!("[\n{rows}\n]"));
        project
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    pub fn write(&self, file: &str, text: &str) {
        fs::write(self.path().join(file), text).unwrap();
    }

    pub fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "{file} does not have `{old}`");
        self.write(file, &text.replace(old, new));
    }

    pub fn pipeline(&self, size: i32) -> Loader {
        Pipeline::file(self.path().join(FILE)).set("world_size", size)
    }
}

pub struct Farm {
    pub sim: Simulation,
    width: i32,
    height: i32,
}

impl Farm {
    pub fn new(pipeline: Loader, seed: u32) -> Self {
        let mut sim = start(gpu(), pipeline, seed).unwrap_or_else(|error| panic!("{error}"));
        let width = sim.value("width(cells)").unwrap() as i32;
        let height = sim.value("height(cells)").unwrap() as i32;
        Self { sim, width, height }
    }

    /// Air, and no ants.
    pub fn empty(pipeline: Loader, seed: u32) -> Self {
        Self::new(pipeline.set("seed_world", false).set("ants_start_count", 0), seed)
    }

    /// Empty, and with the passes that only ants need switched off, which makes it quicker.
    pub fn without_ants(pipeline: Loader, seed: u32) -> Self {
        let mut farm = Self::empty(pipeline, seed);
        for pass in ["scent", "ants", "clear_presence", "discretize", "merge"] {
            farm.sim.enable(pass, false).unwrap();
        }
        farm
    }

    pub fn blank(&self) -> Cells {
        Grid::filled(self.width, self.height, AIR)
    }

    /// Starts again from this world and these ants, with no scent and a new ledger.
    pub fn lay_out(&mut self, cells: &Cells, ants: &[Ant]) {
        let mut pool: Vec<_> = ants.iter().map(|ant| ant.pack()).collect();
        let budget = self.sim.value("ant_budget").unwrap() as usize;
        assert!(pool.len() <= budget);
        pool.resize(budget, [0; 8]);
        self.sim.write("ants", &pool).unwrap();
        self.sim.write("cells", &cells.values).unwrap();
        self.set_scent(&Grid::filled(self.width, self.height, [0; 4]));
        let ledger = self.sim.read::<u32>("ledger").unwrap();
        self.sim.write("ledger", &vec![0_u32; ledger.len()]).unwrap();
    }

    pub fn set_scent(&mut self, scent: &Scent) {
        self.sim.write("scent", &scent.values).unwrap();
    }

    /// Panics if one of the pipeline's conservation checks fails.
    pub fn run(&mut self, ticks: u32) -> &mut Self {
        self.sim.step(ticks).unwrap_or_else(|error| panic!("{error}"));
        self
    }

    /// The ticks until `done`, which is asked every `stride` ticks; `None` if that is over `limit`.
    pub fn ticks_until(&mut self, stride: u32, limit: u32, mut done: impl FnMut(&mut Self) -> bool) -> Option<u32> {
        (1..=limit / stride).find(|_| done(self.run(stride))).map(|strides| strides * stride)
    }

    pub fn id(&self, material: &str) -> u32 {
        self.sim.row("materials", material).unwrap_or_else(|| panic!("no material is named {material}"))
    }

    pub fn stat(&mut self, field: &str) -> f64 {
        self.sim.value(&format!("stats.{field}")).unwrap()
    }

    pub fn cells(&mut self) -> Cells {
        Grid { width: self.width, height: self.height, values: self.sim.read("cells").unwrap() }
    }

    pub fn scent(&mut self) -> Scent {
        Grid { width: self.width, height: self.height, values: self.sim.read("scent").unwrap() }
    }

    /// Those that are awake.
    pub fn ants(&mut self) -> Vec<Ant> {
        self.sim.read("ants").unwrap().into_iter().map(Ant::unpack).filter(|ant| ant.awake).collect()
    }

    /// How much of each material there is: in the world, carried and delivered. Air is left at 0.
    pub fn amounts(&mut self) -> Vec<u32> {
        let mut amounts = self.sim.read::<u32>("ledger").unwrap()[256..512].to_vec();
        let cargoes = self.ants().into_iter().map(|ant| ant.cargo);
        for material in cargoes.chain(self.cells().values.iter().map(|cell| cell & 0xff)) {
            amounts[material as usize] += 1;
        }
        amounts[AIR as usize] = 0;
        amounts
    }
}
