use passgraph::{Pipeline, Simulation};

use super::{LEFT, SEED, assert_close, cells, drag, start, wrapped};
use crate::support::gpu;

const GRID: [i32; 2] = [43, 29];
const STENCIL: [f64; 9] = [0.05, 0.2, 0.05, 0.2, -1.0, 0.2, 0.05, 0.2, 0.05];

fn react(dish: &[[f64; 2]], feed: f64, kill: f64) -> Vec<[f64; 2]> {
    let step = |(x, y)| {
        let [u, v] = dish[wrapped(x, y, GRID)];
        let laplacian = |chemical: usize| -> f64 {
            let around = cells([3, 3]).map(|(dx, dy)| dish[wrapped(x + dx - 1, y + dy - 1, GRID)][chemical]);
            around.zip(STENCIL).map(|(value, weight)| value * weight).sum()
        };
        [u + laplacian(0) - u * v * v + feed * (1.0 - u), v + 0.5 * laplacian(1) + u * v * v - (feed + kill) * v]
    };
    cells(GRID).map(step).collect()
}

#[test]
fn each_preset_matches_a_cpu_model() {
    for preset in ["coral", "mitosis", "maze", "holes", "chaos"] {
        let file = Pipeline::file("pipelines/gray_scott.ron").preset(preset);
        // An odd number of steps, so that the double buffer ends each tick on its other side.
        let pipeline = file.set("columns", GRID[0]).set("rows", GRID[1]).set("steps", 15).load().unwrap();
        let mut sim = Simulation::new(gpu(), pipeline, SEED).unwrap();
        drag(&mut sim, [3.0, 3.0], [20.0, 27.0], LEFT);
        let mut dish: Vec<_> = sim.read::<[f32; 2]>("dish").unwrap().iter().map(|cell| cell.map(f64::from)).collect();
        let (feed, kill) = (sim.value("feed").unwrap(), sim.value("kill").unwrap());
        for _ in 0..6 * 15 {
            dish = react(&dish, feed, kill);
        }
        assert!(dish.iter().any(|[_, catalyst]| *catalyst > 0.2), "{preset} died out");
        sim.step(6).unwrap();
        for (actual, expected) in sim.read::<f32>("dish").unwrap().into_iter().zip(dish.into_iter().flatten()) {
            assert_close(preset, actual, expected, 1e-4);
        }
    }
}

#[test]
fn an_even_dish_settles_at_the_analytic_steady_state() {
    let (feed, kill): (f64, f64) = (0.05, 0.05);
    let mut sim = start("gray_scott", &[("columns", 8.0), ("rows", 8.0), ("feed", feed), ("kill", kill)]);
    sim.write("dish", &[[0.5f32, 0.3]; 64]).unwrap();
    sim.step(40).unwrap();
    // The stable root of uv = feed + kill and uv² = feed (1 - u).
    let food = 0.5 * (1.0 - (1.0 - 4.0 * (feed + kill).powi(2) / feed).sqrt());
    for [u, v] in sim.read::<[f32; 2]>("dish").unwrap() {
        assert_close("food", u, food, 1e-4);
        assert_close("catalyst", v, (feed + kill) / food, 1e-4);
    }
}
