//! The result does not depend on the adapter, the tile size, or what is skipped.

use super::harness::{Settings, World, add_rows};
use crate::support::{copy_project, software_gpus};

/// Some of everything that a user can do.
fn play(world: &mut World) {
    world.step(20);
    world.paint("fire", [5.0, 5.0], [20.0, 14.0]);
    world.cast("vortex", [12.0, 10.0], [12.0, 10.0]);
    world.step(20);
    world.sim.set("erase", true).unwrap();
    world.paint("fire", [-2.0, 1.0], [3.0, 3.0]);
    world.cast("gust", [1.0, 20.0], [7.0, 13.0]);
    world.cast("blast", [25.0, 3.0], [25.0, 3.0]);
    world.step(60);
}

const BUSY: &[(&str, f64)] = &[("fill", 0.45), ("start_speed", 0.6)];

#[test]
fn vulkan_and_gl_give_the_same_hashes() {
    let [vulkan, gl] = software_gpus().map(|gpu| {
        let mut world = World::on(gpu, 37, 3, Settings { numbers: BUSY, seed: 1, ..Settings::default() });
        play(&mut world);
        assert!(world.stat("merges") > 100);
        world.sim.report().unwrap().hashes
    });
    assert!(vulkan.contains_key("cells"));
    assert_eq!(vulkan, gl);
}

#[test]
fn the_tile_size_changes_no_bit() {
    let [small, odd, large] = [8.0, 11.0, 16.0].map(|tile_size| {
        let numbers = &[BUSY, &[("tile_size", tile_size)]].concat();
        let mut world = World::new(34, 2, Settings { numbers, seed: 2, ..Settings::default() });
        play(&mut world);
        world.cells()
    });
    assert!(small == large && odd == large);
}

/// Two runs of one world, of which only the first skips.
struct Pair {
    worlds: [World; 2],
    tiles_skipped: i64,
}

impl Pair {
    /// Does `action` to both, and compares them as they run on. Returns whether anything changed.
    fn after(&mut self, ticks: u32, action: impl Fn(&mut World)) -> bool {
        for world in &mut self.worlds {
            action(world);
        }
        let [skipping, thorough] = &mut self.worlds;
        let before = skipping.cells();
        for tick in 0..ticks {
            skipping.step(1);
            thorough.step(1);
            assert!(skipping.cells() == thorough.cells(), "they differ after {tick} ticks");
            assert_eq!(thorough.stat("tiles_awake"), thorough.stat("tiles"));
            self.tiles_skipped += skipping.stat("tiles") - skipping.stat("tiles_awake");
        }
        skipping.cells() != before
    }

    fn settle(&mut self) {
        for _ in 0..100 {
            if !self.after(10, |_| ()) {
                return;
            }
        }
        panic!("the world does not come to rest");
    }
}

#[test]
fn skipping_resting_objects_changes_no_bit() {
    let project = copy_project();
    let clay = |fields: &str| add_rows(&project, "types", &format!("[(name: \"clay\", color: \"#a64\", {fields})]"));
    clay("drag: 0.02");
    let numbers = &[("fill", 0.0), ("damping", 16.0), ("tile_size", 8.0), ("brush_radius", 4.0)];
    let worlds = [true, false].map(|skip| {
        let mut world = World::new(41, 2, Settings { project: Some(&project), numbers, ..Settings::default() });
        world.sim.set("skip_resting", skip).unwrap();
        world
    });
    let mut pair = Pair { worlds, tiles_skipped: 0 };
    pair.after(2, |_| ());
    pair.after(2, |world| world.paint("clay", [-6.0, -2.0], [6.0, 2.0]));
    pair.after(2, |world| world.paint("shrub", [18.0, 12.0], [24.0, 20.0]));

    // Each of these must wake a world at rest.
    let disturbances: [&dyn Fn(&mut World); 5] = [
        &|world| world.cast("blast", [8.0, 4.0], [8.0, 4.0]),
        &|world| world.sim.set("rest_distance", 1.15).unwrap(),
        &|world| world.paint("fire", [14.0, 9.0], [14.0, 9.0]),
        &|world| {
            world.cast("stasis", [0.0, 0.0], [0.0, 0.0]);
            world.sim.set("rest_distance", 1.2).unwrap();
        },
        &|world| {
            clay("drag: 0.02, timer_rate: 1, timer_limit: 5, timer_becomes: \"stone\"");
            world.sim.reload().unwrap();
        },
    ];
    for (number, disturb) in disturbances.into_iter().enumerate() {
        pair.settle();
        // Longer than `stasis` lasts.
        assert!(pair.after(if number == 3 { 250 } else { 20 }, disturb), "disturbance {number} did nothing");
    }
    let tiles = pair.worlds[0].stat("tiles") * pair.worlds[0].sim.report().unwrap().ticks as i64;
    println!("{} of {tiles} tiles skipped", pair.tiles_skipped);
    assert!(pair.tiles_skipped > tiles / 2);
}

#[test]
fn cells_written_into_a_sleeping_world_move_in_the_next_tick() {
    let mut world = World::empty(32, 1, None);
    world.step(2);
    assert_eq!(world.stat("tiles_awake"), 0);
    world.put(&[world.object("sand", 1, 4.7, 4.5), world.object("sand", 1, 5.3, 4.5)]);
    world.step(1);
    assert_eq!(world.stat("merges"), 1);
}
