//! A parameter sweep, as CSV: how many cells of Life survive, by starting density, over several seeds.
//!
//! `cargo run --example sweep --no-default-features`

use std::io::Write;

use passgraph::{Gpu, Pipeline, Simulation};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let gpu = Gpu::new()?;
    let mut csv = std::io::stdout();
    writeln!(csv, "density,seed,alive")?;
    for density in [0.05, 0.2, 0.35, 0.5, 0.65, 0.8] {
        let pipeline = Pipeline::builtin("life").set("size", 64).set("density", density).load()?;
        for seed in 0..5 {
            // The `Gpu` keeps compiled shaders, so starting again is cheap.
            let mut life = Simulation::new(&gpu, pipeline.clone(), seed)?;
            life.step(200)?;
            writeln!(csv, "{density},{seed},{}", life.value("census.alive")?)?;
        }
    }
    Ok(())
}
