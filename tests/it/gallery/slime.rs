use super::{LEFT, assert_close, cells, drag, start, wrapped};

const GRID: [i32; 2] = [75, 50];

#[test]
fn a_million_agents_lay_a_trail_whose_mean_is_a_geometric_series() {
    let mut sim = start("slime", &[("columns", GRID[0].into()), ("rows", GRID[1].into()), ("fade", 0.25)]);
    assert_eq!(sim.read::<[f32; 4]>("agents").unwrap().len(), 1_000_000);
    for ticks in 1..=3 {
        sim.step(1).unwrap();
        let trail = sim.read::<f32>("trail").unwrap();
        let mean = trail.iter().copied().map(f64::from).sum::<f64>() / trail.len() as f64;
        assert_close("the mean", mean, 1.0 - 0.75f64.powi(ticks), 1e-6);
    }
}

#[test]
fn agents_steer_as_a_cpu_model_does() {
    let (reach, speed, sensor, turn) = (6.0, 2.0, 40f64, 30f64);
    let world = [("columns", GRID[0].into()), ("rows", GRID[1].into()), ("population", 300.0), ("wobble", 0.0)];
    let habits = [("reach", reach), ("speed", speed), ("sensor_angle", sensor), ("turn_angle", turn)];
    let mut sim = start("slime", &[world, habits].concat());
    let mut random = fastrand::Rng::with_seed(1);
    let trail: Vec<f32> = cells(GRID).map(|_| 10.0 * random.f32()).collect();
    sim.write("trail", &trail).unwrap();
    let before = sim.read::<[f32; 4]>("agents").unwrap();
    sim.step(1).unwrap();

    let trail_at = |x: f64, y: f64| trail[wrapped(x.floor() as i32, y.floor() as i32, GRID)];
    for (before, after) in before.into_iter().zip(sim.read::<[f32; 4]>("agents").unwrap()) {
        let [x, y, dx, dy] = before.map(f64::from);
        let angle = dy.atan2(dx);
        let sense = |side: f64| {
            let (sin, cos) = (angle + side * sensor.to_radians()).sin_cos();
            trail_at(x + reach * cos, y + reach * sin)
        };
        let best = [-1.0, 0.0, 1.0].into_iter().max_by(|a, b| sense(*a).total_cmp(&sense(*b))).unwrap();
        let side = if trail_at(x, y) > 8.0 { -best } else { best };
        let (sin, cos) = (angle + side * turn.to_radians()).sin_cos();
        let moved = [(x + speed * cos).rem_euclid(GRID[0].into()), (y + speed * sin).rem_euclid(GRID[1].into())];
        for (actual, expected) in after.into_iter().zip([moved[0], moved[1], cos, sin]) {
            assert_close("an agent's state", actual, expected, 1e-3);
        }
    }
}

#[test]
fn the_pointer_pours_a_disc_of_bait() {
    let mut sim = start("slime", &[("columns", GRID[0].into()), ("rows", GRID[1].into()), ("population", 1.0)]);
    drag(&mut sim, [30.0, 25.0], [30.0, 25.0], LEFT);
    for ((x, y), strength) in cells(GRID).zip(sim.read::<f32>("trail").unwrap()) {
        assert_eq!(strength > 0.0, (f64::from(x) - 29.5).hypot(f64::from(y) - 24.5) < 20.0, "at {x}, {y}");
    }
}
