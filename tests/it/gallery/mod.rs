//! Each pipeline of the gallery against a known answer, and all of them on both software back ends.

mod bloom;
mod boids;
mod cavity;
mod cloth;
mod fluid;
mod granular;
mod gray_scott;
mod heat;
mod image_filter;
mod ising;
mod life;
mod particles;
mod shadows;
mod slime;

use passgraph::{Gpu, Pipeline, Simulation};

use crate::support::{gpu, software_gpus};

const SEED: u32 = 7;
const LEFT: u32 = 1;
const RIGHT: u32 = 2;

fn start_on(gpu: &Gpu, name: &str, settings: &[(&str, f64)]) -> Simulation {
    let file = Pipeline::file(format!("pipelines/{name}.ron"));
    let pipeline = settings.iter().fold(file, |file, &(uniform, value)| file.set(uniform, value)).load().unwrap();
    Simulation::new(gpu, pipeline, SEED).unwrap()
}

fn start(name: &str, settings: &[(&str, f64)]) -> Simulation {
    start_on(gpu(), name, settings)
}

/// Moves the pointer to `from`, presses, drags to `to` and lets go.
fn drag(sim: &mut Simulation, from: [f32; 2], to: [f32; 2], buttons: u32) {
    for (point, buttons) in [(from, 0), (from, buttons), (to, buttons), (to, 0)] {
        sim.pointer(point, buttons).unwrap();
    }
}

/// Fails on a NaN too.
#[track_caller]
fn assert_close(what: &str, actual: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (actual, expected) = (actual.into(), expected.into());
    assert!((actual - expected).abs() <= tolerance, "{what} is {actual}, not within {tolerance} of {expected}");
}

/// The index of a cell in a grid that wraps.
fn wrapped(x: i32, y: i32, [columns, rows]: [i32; 2]) -> usize {
    (y.rem_euclid(rows) * columns + x.rem_euclid(columns)) as usize
}

/// A grid's cells, rows first.
fn cells([columns, rows]: [i32; 2]) -> impl Iterator<Item = (i32, i32)> {
    (0..rows).flat_map(move |y| (0..columns).map(move |x| (x, y)))
}

/// The texels of an `Rgba16Float` texture.
fn read_halves(sim: &mut Simulation, texture: &str) -> Vec<[f64; 4]> {
    let decode = |half: u16| {
        let size = match (i32::from((half >> 10) & 0x1f), f64::from(half & 0x3ff)) {
            (0, fraction) => fraction * 2f64.powi(-24),
            (31, _) => panic!("`{texture}` holds a value that is not finite"),
            (exponent, fraction) => (1024.0 + fraction) * 2f64.powi(exponent - 25),
        };
        if half >> 15 == 0 { size } else { -size }
    };
    sim.read::<[u16; 4]>(texture).unwrap().into_iter().map(|texel| texel.map(decode)).collect()
}

#[test]
fn vulkan_and_gl_draw_the_same_pictures() {
    let gallery: [(&str, &[(&str, f64)]); 14] = [
        ("life", &[("size", 32.0)]),
        ("gray_scott", &[("columns", 96.0), ("rows", 54.0)]),
        ("slime", &[("columns", 96.0), ("rows", 54.0), ("population", 5000.0)]),
        ("fluid", &[("columns", 64.0), ("rows", 48.0), ("detail", 1.0), ("max_rounds", 30.0)]),
        ("boids", &[("columns", 8.0), ("rows", 5.0), ("population", 100.0)]),
        ("particles", &[("side", 64.0)]),
        ("bloom", &[("side", 10.0)]),
        ("image_filter", &[("radius", 1.0)]),
        ("heat", &[]),
        ("cavity", &[("n", 24.0)]),
        ("ising", &[("size", 32.0)]),
        ("granular", &[("population", 40.0), ("side", 8.0), ("steps", 2.0)]),
        ("shadows", &[("map_size", 256.0)]),
        ("cloth", &[("side", 21.0)]),
    ];
    let difference = |a: &[u8], b: &[u8]| -> f64 { a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum() };
    for (name, settings) in gallery {
        let [vulkan, gl] = software_gpus().map(|gpu| {
            let mut sim = start_on(gpu, name, settings);
            sim.step(3).unwrap();
            sim.screenshot([160, 90]).unwrap()
        });
        // Measured against how far the picture is from a blank one, so that two blank pictures fail.
        let content = difference(&vulkan, &vulkan[..4].repeat(160 * 90));
        let mismatch = difference(&vulkan, &gl);
        assert!(mismatch < 0.05 * content, "{name}: the pictures differ by {mismatch}, and from a blank by {content}");
    }
}
