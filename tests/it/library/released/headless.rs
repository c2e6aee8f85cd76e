//! Runs Life with no window, changes a uniform, reads the state back, and saves it.
//!
//! `cargo run --example headless --no-default-features`

use passgraph::{Gpu, Pipeline, Simulation};

fn main() -> passgraph::Result<()> {
    let pipeline = Pipeline::builtin("life").set("size", 64).load()?;
    let mut life = Simulation::new(&Gpu::new()?, pipeline, 1)?;
    life.step(100)?;
    println!("{} alive after {} ticks", life.value("census.alive")?, life.ticks());

    // Growing the world keeps what is in it.
    life.set("size", 96)?;
    life.step(100)?;
    for row in life.read::<u32>("cells")?.chunks(96).take(24) {
        println!("{}", row.iter().map(|&cell| if cell & 1 == 1 { '#' } else { ' ' }).collect::<String>());
    }

    let path = std::env::temp_dir().join("life.snapshot");
    life.snapshot()?.save(&path)?;
    println!("Go on from here with: passgraph run life --load {}", path.display());
    Ok(())
}
