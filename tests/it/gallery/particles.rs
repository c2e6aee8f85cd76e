use passgraph::Simulation;

use super::{LEFT, assert_close, read_halves, start};

const CORE_RADIUS: f64 = 0.15;
const TIME_STEP: f64 = 0.004;
const LIFETIME: u32 = 100_000;

/// Position and velocity.
type Star = [[f64; 2]; 2];

/// So few stars, with such long lives, that none is born again during a test.
fn galaxy() -> Simulation {
    start("particles", &[("side", 7.0), ("lifetime", LIFETIME.into()), ("time_step", TIME_STEP)])
}

fn read_stars(sim: &mut Simulation) -> Vec<Star> {
    let [positions, velocities] = ["positions", "velocities"].map(|name| read_halves(sim, name));
    positions.into_iter().zip(velocities).map(|(a, b)| [a, b].map(|[x, y, dx, dy]| [x + dx, y + dy])).collect()
}

fn energy([[x, y], [u, v]]: Star) -> f64 {
    0.5 * (u * u + v * v) + 0.5 * (x * x + y * y + CORE_RADIUS * CORE_RADIUS).ln()
}

fn angular_momentum([[x, y], [u, v]]: Star) -> f64 {
    x * v - y * u
}

#[test]
fn disturbed_orbits_keep_their_energy_and_angular_momentum() {
    let mut sim = galaxy();
    sim.pointer([1.5, 0.8], LEFT).unwrap();
    sim.step(80).unwrap();
    sim.pointer([1.5, 0.8], 0).unwrap();
    let before = read_stars(&mut sim);
    sim.step(301).unwrap();
    let mut radial_travel = 0.0;
    for (&before, after) in before.iter().zip(read_stars(&mut sim)) {
        assert_close("the energy", energy(after), energy(before), 5e-4);
        assert_close("the angular momentum", angular_momentum(after), angular_momentum(before), 1e-5);
        radial_travel += (after[0][0].hypot(after[0][1]) - before[0][0].hypot(before[0][1])).abs();
    }
    assert!(radial_travel / before.len() as f64 > 0.03, "the pointer left the orbits circular");
}

#[test]
fn stars_are_born_on_circular_orbits_of_the_analytic_period() {
    let mut sim = galaxy();
    let before = read_stars(&mut sim);
    sim.step(200).unwrap();
    for ([[x, y], _], [after, _]) in before.into_iter().zip(read_stars(&mut sim)) {
        assert!(x.hypot(y) > 0.0);
        let (sin, cos) = (200.0 * TIME_STEP / x.hypot(y).hypot(CORE_RADIUS)).sin_cos();
        assert_close("a star's miss", (after[0] - x * cos + y * sin).hypot(after[1] - x * sin - y * cos), 0.0, 1e-4);
    }
}
