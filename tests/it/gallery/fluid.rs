use std::f32::consts::PI;

use passgraph::Simulation;

use super::{LEFT, assert_close, cells, drag, read_halves, start};

const GRID: [i32; 2] = [36, 28];

fn tank(settings: &[(&str, f64)]) -> Simulation {
    start("fluid", &[&[("columns", GRID[0].into()), ("rows", GRID[1].into()), ("detail", 2.0)], settings].concat())
}

fn worst_divergence(sim: &mut Simulation) -> f32 {
    let velocity = sim.read::<[f32; 2]>("velocity").unwrap();
    let flow = |x, y| if x < GRID[0] && y < GRID[1] { velocity[(y * GRID[0] + x) as usize] } else { [0.0; 2] };
    let divergence = |(x, y)| flow(x + 1, y)[0] - flow(x, y)[0] + flow(x, y + 1)[1] - flow(x, y)[1];
    cells(GRID).map(divergence).map(f32::abs).max_by(f32::total_cmp).unwrap()
}

#[test]
fn the_pressure_loop_runs_until_it_meets_the_tolerance() {
    let rounds = [1e-2, 1e-3, 1e-4].map(|tolerance| {
        let mut sim = tank(&[("tolerance", tolerance)]);
        for _ in 0..3 {
            sim.step(1).unwrap();
            // The margin is for the rounding of f32 pressures.
            assert_close("the divergence", worst_divergence(&mut sim), 0.0, tolerance + 2e-6);
        }
        let report = sim.report().unwrap();
        assert_eq!(report.loops["solve"].hit_max, 0);
        report.loops["solve"].rounds
    });
    assert!(rounds[0] < rounds[1] && rounds[1] < rounds[2], "{rounds:?}");

    let mut starved = tank(&[("tolerance", 1e-4), ("max_rounds", 3.0)]);
    starved.step(2).unwrap();
    assert_eq!(starved.report().unwrap().loops["solve"].hit_max, 2);
    assert!(worst_divergence(&mut starved) > 1e-4);
}

/// Helmholtz: a flow is an eddy plus a gradient, and only the eddy is incompressible.
#[test]
fn projection_keeps_the_eddy_and_removes_the_gradient() {
    let mut sim = tank(&[("tolerance", 1e-5), ("max_rounds", 400.0), ("jet_speed", 0.0), ("swirl", 0.0)]);
    sim.enable("advect", false).unwrap();
    let [width, height] = GRID.map(|side| side as f32);
    let stream = |x, y| 5.0 * (PI * x as f32 / width).sin() * (PI * y as f32 / height).sin();
    let potential = |x, y| (2.0 * PI * (x as f32 + 0.5) / width).cos() * (3.0 * PI * (y as f32 + 0.5) / height).cos();
    let eddy = |(x, y)| [stream(x, y + 1) - stream(x, y), stream(x, y) - stream(x + 1, y)];
    let gradient = |(x, y)| [potential(x, y) - potential(x - 1, y), potential(x, y) - potential(x, y - 1)];
    let mixed: Vec<_> = cells(GRID).map(|cell| [0, 1].map(|axis| eddy(cell)[axis] + gradient(cell)[axis])).collect();
    sim.write("velocity", &mixed).unwrap();
    sim.step(1).unwrap();
    for (actual, expected) in sim.read::<f32>("velocity").unwrap().into_iter().zip(cells(GRID).flat_map(eddy)) {
        assert_close("the flow", actual, expected, 2e-4);
    }
}

#[test]
fn dye_travels_at_the_speed_of_the_flow() {
    let mut sim = tank(&[("jet_speed", 0.0), ("swirl", 0.0), ("fade", 0.0), ("max_rounds", 1.0)]);
    for pass in ["advect", "project"] {
        sim.enable(pass, false).unwrap();
    }
    drag(&mut sim, [12.0, 16.0], [12.0, 16.0], LEFT);
    sim.write("velocity", &vec![[0.625f32, -0.375]; cells(GRID).count()]).unwrap();
    sim.step(8).unwrap();

    let (mut total, mut moment) = (0.0, [0.0; 2]);
    for ((x, y), [red, green, blue, _]) in cells(GRID.map(|side| 2 * side)).zip(read_halves(&mut sim, "dye")) {
        let amount = red + green + blue;
        total += amount;
        moment[0] += amount * (f64::from(x) + 0.5) / 2.0;
        moment[1] += amount * (f64::from(y) + 0.5) / 2.0;
    }
    assert_close("the dye's x", moment[0] / total, 12.0 + 8.0 * 0.625, 0.02);
    assert_close("the dye's y", moment[1] / total, 16.0 - 8.0 * 0.375, 0.02);
}

#[test]
fn the_pointer_drags_the_fluid_under_it() {
    let mut sim = tank(&[]);
    drag(&mut sim, [10.5, 12.5], [12.5, 11.5], LEFT);
    let velocity = sim.read::<[f32; 2]>("velocity").unwrap();
    assert_eq!(velocity[(11 * GRID[0] + 12) as usize], [2.0, -1.0]);
    assert_eq!(velocity[(20 * GRID[0] + 20) as usize], [0.0, 0.0]);
}
