use std::f64::consts::{FRAC_PI_2, PI};

use passgraph::{Pipeline, Simulation};

use super::{SEED, assert_close, cells, start, wrapped};
use crate::support::gpu;

/// The complete elliptic integral of the first kind, by the arithmetic-geometric mean.
fn elliptic_integral(modulus: f64) -> f64 {
    let mut arithmetic = 1.0;
    let mut geometric = (1.0 - modulus * modulus).sqrt();
    for _ in 0..10 {
        let mean = (arithmetic + geometric) / 2.0;
        geometric = (arithmetic * geometric).sqrt();
        arithmetic = mean;
    }
    FRAC_PI_2 / arithmetic
}

/// For each spin of an endless lattice.
fn onsager_energy(temperature: f64) -> f64 {
    let coupling = 2.0 / temperature;
    let integral = elliptic_integral(2.0 * coupling.sinh() / coupling.cosh().powi(2));
    -(1.0 + 2.0 / PI * (2.0 * coupling.tanh().powi(2) - 1.0) * integral) / coupling.tanh()
}

fn onsager_magnetisation(temperature: f64) -> f64 {
    (1.0 - (2.0 / temperature).sinh().powi(-4)).max(0.0).powf(0.125)
}

#[test]
fn energy_and_magnetisation_match_onsagers_solution() {
    const SAMPLES: u32 = 250;
    for temperature in [1.5, 2.0, 3.0] {
        let file = Pipeline::file("pipelines/ising.ron").set("size", 64).set("start", "Aligned").set("T", temperature);
        let mut sim = Simulation::new(gpu(), file.load().unwrap(), SEED).unwrap();
        sim.step(40).unwrap();
        let mut energy = 0.0;
        let mut magnetisation = 0.0;
        for _ in 0..SAMPLES {
            sim.step(1).unwrap();
            energy += sim.value("energy").unwrap() / f64::from(SAMPLES);
            magnetisation += sim.value("m").unwrap() / f64::from(SAMPLES);
        }
        // One sample's energy deviates by T sqrt(C / 4096), at most 0.03, so this is about four standard errors.
        assert_close("the energy", energy, onsager_energy(temperature), 0.008);
        // The disordered magnet swings more widely, and more slowly.
        let expected = onsager_magnetisation(temperature);
        assert_close("the magnetisation", magnetisation, expected, if expected > 0.0 { 0.005 } else { 0.02 });
    }
}

#[test]
fn an_odd_size_is_rounded_up_and_the_readbacks_are_those_of_the_spins() {
    const GRID: [i32; 2] = [22, 22];
    let mut sim = start("ising", &[("size", 21.0)]);
    sim.step(3).unwrap();
    let spins = sim.read::<i32>("spins").unwrap();
    assert_eq!(spins.len(), 22 * 22);
    let spin = |x, y| f64::from(spins[wrapped(x, y, GRID)]);
    let total: f64 = cells(GRID).map(|(x, y)| spin(x, y)).sum();
    let energy: f64 = cells(GRID).map(|(x, y)| -spin(x, y) * (spin(x + 1, y) + spin(x, y + 1))).sum();
    assert_close("m", sim.value("m").unwrap(), total / 484.0, 1e-6);
    assert_close("the energy", sim.value("energy").unwrap(), energy / 484.0, 1e-6);
}

#[test]
fn a_run_repeats_by_its_seed() {
    let pipeline = Pipeline::file("pipelines/ising.ron").set("size", 32).set("start", "Aligned").load().unwrap();
    let [first, again, other] = [1, 1, 2].map(|seed| {
        let mut sim = Simulation::new(gpu(), pipeline.clone(), seed).unwrap();
        sim.step(5).unwrap();
        sim.read::<i32>("spins").unwrap()
    });
    assert_eq!(first, again);
    assert_ne!(first, other);
}
