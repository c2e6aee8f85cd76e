use super::{assert_close, start};

const CELLS: usize = 48;

// Ghia, Ghia and Shin (1982), tables I and II, at Re 100. Lengths are in sides and speeds in the lid's, with y upward.
const HEIGHTS: [f64; 15] = [
    0.0547, 0.0625, 0.0703, 0.1016, 0.1719, 0.2813, 0.4531, 0.5, 0.6172, 0.7344, 0.8516, 0.9531, 0.9609, 0.9688, 0.9766,
];
const RIGHTWARD: [f64; 15] = [
    -0.03717, -0.04192, -0.04775, -0.06434, -0.10150, -0.15662, -0.21090, -0.20581, -0.13641, 0.00332, 0.23151,
    0.68717, 0.73722, 0.78871, 0.84123,
];
const DISTANCES: [f64; 15] = [
    0.0625, 0.0703, 0.0781, 0.0938, 0.1563, 0.2266, 0.2344, 0.5, 0.8047, 0.8594, 0.9063, 0.9453, 0.9531, 0.9609, 0.9688,
];
const UPWARD: [f64; 15] = [
    0.09233, 0.10091, 0.10890, 0.12317, 0.16077, 0.17507, 0.17527, 0.05454, -0.24533, -0.22445, -0.16914, -0.10313,
    -0.08864, -0.07391, -0.05906,
];

/// One lane of the velocity between the cells' centres, at shares of the side from the top left corner.
fn interpolate(velocities: &[[f32; 2]], lane: usize, point: [f64; 2]) -> f64 {
    let [x, y] = point.map(|share| share * CELLS as f64 - 0.5);
    let at = |right: usize, down: usize| f64::from(velocities[(y as usize + down) * CELLS + x as usize + right][lane]);
    let row = |down| at(0, down) * (1.0 - x.fract()) + at(1, down) * x.fract();
    row(0) * (1.0 - y.fract()) + row(1) * y.fract()
}

#[test]
fn the_steady_flow_matches_ghia_ghia_and_shin() {
    let mut sim = start("cavity", &[("n", CELLS as f64), ("re", 100.0)]);
    sim.step(160).unwrap();
    assert_close("the residual", sim.value("residual").unwrap(), 0.0, 2e-5);
    let velocities = sim.read::<[f32; 2]>("vel").unwrap();
    for (height, expected) in HEIGHTS.into_iter().zip(RIGHTWARD) {
        assert_close(&format!("u at y = {height}"), interpolate(&velocities, 0, [0.5, 1.0 - height]), expected, 0.012);
    }
    for (distance, expected) in DISTANCES.into_iter().zip(UPWARD) {
        assert_close(&format!("v at x = {distance}"), -interpolate(&velocities, 1, [distance, 0.5]), expected, 0.012);
    }
}

#[test]
fn it_is_at_most_45_lines() {
    let text = [include_str!("../../../pipelines/cavity.ron"), include_str!("../../../shaders/cavity.wgsl")].concat();
    assert!(text.lines().count() <= 45);
    assert!(text.lines().all(|line| line.chars().count() <= 120));
}
