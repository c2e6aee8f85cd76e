use passgraph::Simulation;

use super::{LEFT, RIGHT, assert_close, start};

// More cells than one block of the prefix sum.
const WORLD: [f64; 2] = [40.0, 30.0];
const SPEED: f64 = 0.1;
const ALIGNMENT: f64 = 0.2;
const COHESION: f64 = 0.1;
const SEPARATION: f64 = 0.15;
const PERSONAL_SPACE: f64 = 0.45;
const BODY_RADIUS: f64 = 0.25;

fn flock() -> Simulation {
    let rules = [("speed", SPEED), ("alignment", ALIGNMENT), ("cohesion", COHESION), ("separation", SEPARATION)];
    start("boids", &[&[("columns", WORLD[0]), ("rows", WORLD[1]), ("population", 1500.0)], &rules[..]].concat())
}

fn read_boids(sim: &mut Simulation) -> Vec<[f64; 4]> {
    sim.read::<[f32; 4]>("boids").unwrap().into_iter().map(|boid| boid.map(f64::from)).collect()
}

fn way(from: &[f64; 4], to: &[f64; 4]) -> [f64; 2] {
    [0, 1].map(|axis| (to[axis] - from[axis] + 1.5 * WORLD[axis]) % WORLD[axis] - 0.5 * WORLD[axis])
}

/// Looks at every other boid, with no grid.
fn fly(boid: &[f64; 4], flock: &[[f64; 4]]) -> [f64; 4] {
    let near = flock.iter().map(|other| (other, way(boid, other))).filter(|(_, [x, y])| x * x + y * y < 1.0);
    let near: Vec<_> = near.collect();
    let mut wish = [boid[2], boid[3]];
    for (other, offset) in &near {
        let gap = offset[0].hypot(offset[1]);
        let crowding = if gap > 0.0 { (1.0 - gap / PERSONAL_SPACE).max(0.0) / gap } else { 0.0 };
        for axis in 0..2 {
            wish[axis] += (ALIGNMENT * other[2 + axis] + COHESION * offset[axis]) / near.len() as f64;
            wish[axis] -= SEPARATION * crowding * offset[axis];
        }
    }
    let [dx, dy] = wish.map(|part| part / wish[0].hypot(wish[1]));
    [boid[0] + SPEED * dx, boid[1] + SPEED * dy, dx, dy]
}

#[test]
fn the_grid_finds_what_a_search_of_all_pairs_finds() {
    let mut sim = flock();
    for _ in 0..2 {
        let before = read_boids(&mut sim);
        sim.step(1).unwrap();
        for (boid, actual) in before.iter().zip(read_boids(&mut sim)) {
            let expected = fly(boid, &before);
            let [x, y] = way(&actual, &expected);
            assert_close("a boid's miss", x.hypot(y), 0.0, 1e-4);
            assert_close("its heading's miss", (actual[2] - expected[2]).hypot(actual[3] - expected[3]), 0.0, 2e-4);
        }
        sim.step(20).unwrap();
    }
}

#[test]
fn a_run_repeats_exactly() {
    let [first, second] = [flock(), flock()].map(|mut sim| {
        sim.step(30).unwrap();
        read_boids(&mut sim)
    });
    assert_eq!(first, second);
}

#[test]
fn exactly_the_boids_in_view_are_drawn() {
    let mut sim = flock();
    // A screen of this shape shows the world's whole width and the middle 10 of its rows.
    let screen = sim.screenshot([800, 200]).unwrap();
    let boids = read_boids(&mut sim);
    let within = |reach: f64| boids.iter().filter(move |boid| (boid[1] - 15.0).abs() < reach);
    assert_eq!(sim.read::<u32>("draw").unwrap(), [3, within(5.0 + BODY_RADIUS).count() as u32, 0, 0]);
    for [x, y, ..] in within(5.0) {
        let pixel = ((y - 10.0) * 20.0) as usize * 800 + (x * 20.0) as usize;
        assert!(screen[4 * pixel..][..3].iter().any(|&channel| channel > 128), "no boid shows at {x}, {y}");
    }
}

#[test]
fn the_pointer_lures_and_scares() {
    let [lured, ignored, scared] = [LEFT, 0, RIGHT].map(|buttons| {
        let mut sim = flock();
        sim.pointer([20.0, 15.0], buttons).unwrap();
        sim.step(40).unwrap();
        read_boids(&mut sim).iter().filter(|[x, y, ..]| (x - 20.0).hypot(y - 15.0) < 4.0).count()
    });
    assert!(lured > 2 * ignored && ignored > 2 * scared, "{lured}, {ignored} and {scared} boids are near");
}
