use std::f64::consts::PI;

use super::{assert_close, cells, start};

const GRID: [i32; 2] = [320, 180];
const WAVES: [f64; 2] = [15.0, 9.0];
const SPREAD: f64 = 0.8;
const STEPS_IN_A_TICK: i32 = 8;

/// A sine that is zero just beyond each edge keeps its shape, and shrinks by the same factor in each step.
#[test]
fn a_sine_mode_decays_at_the_analytic_rate() {
    let [across, down] = [0, 1].map(|axis| PI * WAVES[axis] / f64::from(GRID[axis] + 1));
    let mode = |(x, y): (i32, i32)| (across * f64::from(x + 1)).sin() * (down * f64::from(y + 1)).sin();
    let mut sim = start("heat", &[("spread", SPREAD)]);
    sim.write("heat", &cells(GRID).map(|cell| mode(cell) as f32).collect::<Vec<_>>()).unwrap();
    sim.step(5).unwrap();

    let left = (1.0 - SPREAD + SPREAD * (across.cos() + down.cos()) / 2.0).powi(5 * STEPS_IN_A_TICK);
    for (cell, heat) in cells(GRID).zip(sim.read::<f32>("heat").unwrap()) {
        assert_close("the heat", heat, left * mode(cell), 1e-5);
    }
    assert_close("the total", sim.value("total").unwrap(), left * cells(GRID).map(mode).sum::<f64>(), 0.01);
}
