//! Vertex buffers, meshes, the rest of the render state, and the orbit camera.

mod camera;
mod geometry;
mod meshes;
mod mistakes;
mod state;

use passgraph::{Loader, Simulation};

use crate::inline::start_on;
use crate::support::software_gpus;

/// A target of 8 by 8 pixels.
const OUT: &str = r#""out": Texture(format: Rgba8Unorm, size: (8, 8))"#;

/// After one tick, on each adapter.
fn on_each(loader: Loader) -> impl Iterator<Item = Simulation> {
    assert_eq!(loader.clone().load().unwrap_or_else(|error| panic!("{error}")).warnings().len(), 0);
    software_gpus().into_iter().map(move |gpu| {
        let mut simulation = start_on(gpu, loader.clone());
        simulation.step(1).unwrap();
        simulation
    })
}

fn pixel(simulation: &mut Simulation, x: usize, y: usize) -> [u8; 4] {
    simulation.read("out").unwrap()[8 * y + x]
}

/// The red of each pixel of one row.
fn row(simulation: &mut Simulation, y: usize) -> [u8; 8] {
    std::array::from_fn(|x| pixel(simulation, x, y)[0])
}
