//! Short pipelines: `Map`, `Reduce`, `Show`, `until`, and what `passgraph/pipeline.wgsl` declares.

mod map;
mod messages;
mod reduce;
mod show;
mod until;

use passgraph::{Gpu, Loader, Pipeline, Simulation};

use crate::inline::{ron, start_on};
use crate::support::gpu;

/// The import stands on the shader's first line, so that its lines keep their numbers.
fn loader(sections: &str, shader: &str) -> Loader {
    let shader = format!("#import \"passgraph/pipeline.wgsl\" {shader}");
    Pipeline::memory("p.ron", [("p.ron", ron(sections)), ("s.wgsl", shader)])
}

/// Started and run for `ticks`. It must have no warnings.
#[track_caller]
fn run_on(gpu: &Gpu, sections: &str, shader: &str, ticks: u32) -> Simulation {
    let mut simulation = start_on(gpu, loader(sections, shader));
    let warnings: Vec<_> = simulation.pipeline().warnings().iter().map(ToString::to_string).collect();
    assert!(warnings.is_empty(), "{}", warnings.join("\n"));
    simulation.step(ticks).unwrap();
    simulation
}

#[track_caller]
fn run(sections: &str, shader: &str, ticks: u32) -> Simulation {
    run_on(gpu(), sections, shader, ticks)
}
