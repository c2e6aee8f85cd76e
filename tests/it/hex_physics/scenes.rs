//! Seeding, and that each preset does what its name says.

use super::harness::{Settings, World, add_rows};
use super::object::{Object, SPEED_LIMIT, axial, cartesian, is_close, length_squared, total_mass};
use crate::support::copy_project;

fn preset(name: &str, size: u32, layers: u32) -> World {
    World::new(size, layers, Settings { preset: Some(name), seed: 1, ..Settings::default() })
}

#[test]
fn seeding_gives_each_layer_its_fill_and_speed_with_no_overlap() {
    for (size, fill, speed) in [(16, 0.6, 1.0), (17, 0.6, 0.0), (45, 0.5, 0.3), (50, 0.03, 0.5), (32, 0.0, 0.3)] {
        let numbers = &[("fill", fill), ("start_speed", speed)];
        let mut world = World::new(size, 3, Settings { numbers, ..Settings::default() });
        let objects = world.objects();
        for layer in 0..3 {
            let count = objects.iter().filter(|object| object.layer == layer).count() as f64;
            assert!((count - fill * f64::from(size * size)).abs() <= 1.0, "{count} in a world of {size} at {fill}");
        }
        for object in &objects {
            let share = (length_squared(object.velocity) as f64).sqrt() / SPEED_LIMIT as f64;
            assert!(share <= 1.0001 && (share - speed).abs() < 0.01, "{object:?}");
        }
        assert_eq!(world.grid.pairs(&objects, is_close), []);
        assert_eq!((world.stat("objects"), world.stat("mass")), (objects.len() as i64, total_mass(&objects)));
    }
}

#[test]
fn the_seed_decides_the_world() {
    let [first, again, other] =
        [1, 1, 2].map(|seed| World::new(32, 1, Settings { seed, ..Settings::default() }).cells());
    assert!(first == again && first != other);
}

#[test]
fn seeding_keeps_the_total_mass_within_a_word() {
    let project = copy_project();
    add_rows(&project, "types", r##"[(name: "lead", layer: Ground, mass: 10000, color: "#556")]"##);
    let bands = project.path().join("materials/hex_physics/bands.ron");
    std::fs::write(bands, r#"[(name: "all", scene: "islands", places: "lead")]"#).unwrap();
    // Half a million of 10,000 each would not fit.
    let mut world = World::new(1024, 1, Settings { project: Some(&project), ..Settings::default() });
    let objects = world.objects();
    assert!(objects.len() > 500_000);
    assert_eq!(total_mass(&objects), world.stat("mass"));
}

#[test]
fn the_benchmark_stays_full_and_busy() {
    let mut world = preset("benchmark", 96, 3);
    world.step(10);
    let merges = world.stat("merges");
    world.step(90);
    let objects = world.stat("objects") as f64;
    assert!(objects > 0.4 * 96.0 * 96.0 * 3.0 && world.stat("moving") as f64 > 0.9 * objects);
    assert!(world.stat("merges") > merges);
    assert_eq!(world.stat("tiles_awake"), world.stat("tiles"));
}

#[test]
fn the_planets_fly_whole_and_then_melt_where_they_hit() {
    let mut world = preset("collision", 64, 2);
    world.step(5);
    assert!(world.stat("objects") > 400);
    assert_eq!((world.stat("merges"), world.count("lava")), (0, 0));
    world.step(95);
    assert!(world.stat("merges") > 30 && world.count("lava") > 5);
}

#[test]
fn the_vortex_turns_the_world_clockwise() {
    let mut world = preset("vortex", 48, 2);
    world.step(100);
    let center = axial(48.0 * 3f64.sqrt() / 4.0, 48.0 * 0.375);
    let turn = |object: &Object| {
        let [x, y] = cartesian(world.grid.way(center, object.place));
        let [vx, vy] = cartesian(object.velocity);
        (x.hypot(y) < 12.0).then_some(x * vy - y * vx)
    };
    let turns: Vec<f64> = world.grid.unpack(&world.sim.read("cells").unwrap()).iter().filter_map(turn).collect();
    assert!(turns.len() > 50 && turns.iter().filter(|turn| **turn > 0.0).count() > turns.len() * 9 / 10);
}

#[test]
fn the_forest_fire_spreads_and_leaves_ash_and_smoke() {
    let mut world = preset("forest_fire", 48, 3);
    let trees = |world: &mut World| world.count("oak") + world.count("pine") + world.count("shrub");
    let before = trees(&mut world);
    world.step(1);
    let struck = before - trees(&mut world);
    world.step(300);
    assert!(struck > 0 && before - trees(&mut world) > 4 * struck);
    assert!(world.count("ash") > 0 && world.count("smoke") > 0);
}
