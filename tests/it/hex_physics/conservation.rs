//! Mass, momentum, rest and separation.

use std::fs;

use fastrand::Rng;

use super::harness::{Crowd, Settings, Twins, World, add_rows};
use super::laws::Tuning;
use super::object::{add, cartesian, is_close, momentum, sub, total_mass};
use crate::support::{copy_project, quick_or_long};

#[test]
fn mass_is_exact_through_violent_ticks() {
    let numbers = &[("fill", 0.6), ("start_speed", 1.0), ("damping", 0.0), ("max_rounds", 2.0), ("brush_radius", 12.0)];
    let project = copy_project();
    add_rows(&project, "spells", r#"[(name: "quake", reach: 20, duration: 30, outward: 0.2, swirl: 0.1)]"#);
    let mut world = World::new(32, 2, Settings { project: Some(&project), numbers, seed: 1, preset: None });
    let mut rng = Rng::with_seed(1);
    let mut mass = total_mass(&world.objects());
    let refills = quick_or_long(20, 100);
    // Merging thins a world out, so it is refilled and blown up every 50 ticks. The pipeline's checks run every tick.
    for kind in ["water", "fire", "wood", "basalt"].into_iter().cycle().take(refills) {
        let mut point = || [rng.f32() * 28.0, rng.f32() * 24.0];
        let placed = world.stat("mass_placed");
        world.paint(kind, point(), point());
        world.paint("sand", point(), point());
        world.cast("quake", point(), point());
        mass += world.stat("mass_placed") - placed;
        let merges = world.stat("merges");
        world.step(50);
        assert!(world.stat("merges") > merges);
        assert_eq!(total_mass(&world.objects()), mass);
    }
    println!("{} merges, mass {mass}", world.stat("merges"));
    assert!(world.stat("merges") > quick_or_long(2_000, 10_000));
}

#[test]
fn the_pipelines_checks_catch_broken_shaders() {
    let faults = [
        ("merge.wgsl", "merged.mass += other.mass;", "merged.mass += other.mass / 2u;", "mass is kept"),
        ("absorb.wgsl", "merges += countOneBits(others);", "merges += 1u;", "objects end only by merging"),
        ("send.wgsl", "= hex_holds(object.offset, PITCH);", "= true;", "every object is in its cell"),
        ("absorb.wgsl", "claim_picked_another(claim)", "claim != 0u", "leaves no close pair"),
    ];
    for (file, sound, broken, check) in faults {
        let project = copy_project();
        let path = project.path().join("shaders/hex_physics").join(file);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(sound), "{file} has no `{sound}`");
        fs::write(&path, text.replace(sound, broken)).unwrap();
        let numbers = &[("fill", 0.6), ("start_speed", 1.0)];
        let mut world = World::new(32, 1, Settings { project: Some(&project), numbers, ..Settings::default() });
        let error = world.sim.step(5).expect_err(check).to_string();
        assert!(error.contains(check), "{error}");
    }
}

#[test]
fn momentum_stays_within_the_rounding_bound() {
    let mut twins = Twins::new(24, 1, Tuning { damping: 0.0, ..Tuning::LIVELY });
    twins.scatter(Crowd { across: 17, speed: 0.35, heaviest: 9 }, &mut Rng::with_seed(2));
    let mass = total_mass(&twins.model.objects);
    let start = momentum(&twins.model.objects);
    let mut before = start;
    let mut worst = 0.0f64;
    for _ in 0..300 {
        let merged_before = twins.model.events.merged_mass;
        let after = momentum(&twins.step(1));
        let twice_bound = mass + twins.model.events.merged_mass - merged_before;
        for change in sub(after, before) {
            assert!(2 * change.abs() <= twice_bound, "{change} in one tick, against {twice_bound} / 2");
            worst = worst.max(2.0 * change.abs() as f64 / twice_bound as f64);
        }
        before = after;
    }
    let events = twins.model.events;
    println!("worst tick: {worst:.3} of the bound; in all {:?}, for mass {mass}; {events:?}", sub(before, start));
    assert!(events.merges > 10 && events.speed_clamps == 0, "{events:?}");
}

#[test]
fn momentum_is_exact_where_no_division_rounds() {
    let mut twins = Twins::new(24, 1, Tuning { damping: 0.0, ..Tuning::LIVELY });
    twins.scatter(Crowd { across: 18, speed: 0.1, heaviest: 1 }, &mut Rng::with_seed(3));
    let start = twins.model.objects.clone();
    twins.world.step(1000);
    let end = twins.world.objects();
    assert_eq!(end.len(), start.len());
    assert_ne!(end, start);
    assert_eq!(momentum(&end), momentum(&start));
}

#[test]
fn a_world_at_rest_does_not_drift() {
    let mut twins = Twins::new(32, 1, Tuning { damping: 0.0, ..Tuning::LIVELY });
    // A squeezed cluster that is the same when turned by half a turn. It rings, but any net motion is bias.
    let mut rng = Rng::with_seed(4);
    let mut objects = Vec::new();
    for row in -4..=4 {
        for column in 0..4 {
            let x = (f64::from(column) + 0.5 + f64::from(row) / 2.0) * 1.11 + rng.f64() * 0.02;
            let y = f64::from(row) * 0.96;
            let mass = rng.u32(1..9);
            objects.push(twins.world.object("blue", mass, x, y));
            objects.push(twins.world.object("blue", mass, -x, -y));
        }
    }
    twins.put(&objects);
    twins.world.step(1000);
    let end = twins.world.objects();
    let mut moment = [0, 0];
    for object in &end {
        let way = twins.world.grid.way([0, 0], object.place);
        moment = add(moment, way.map(|x| x * i64::from(object.mass)));
    }
    assert!(end.iter().any(|object| object.velocity != [0, 0]));
    assert_eq!(end.len(), objects.len());
    assert_eq!(momentum(&end), [0, 0]);
    assert_eq!(moment, [0, 0]);
}

#[test]
fn a_crowd_settles_and_then_keeps_every_bit() {
    let mut world =
        World::new(32, 3, Settings { preset: Some("settled"), numbers: &[("fill", 0.6)], seed: 5, project: None });
    let mut ticks = 0;
    while ticks == 0 || world.stat("moving") > 0 {
        assert!(ticks < 3000, "{} still move", world.stat("moving"));
        world.step(100);
        ticks += 100;
    }
    println!("at rest within {ticks} ticks, with {} objects", world.stat("objects"));
    assert!(world.stat("objects") as f64 > 0.55 * 32.0 * 32.0 * 3.0);
    let rest = world.cells();
    world.sim.set("skip_resting", false).unwrap();
    world.step(100);
    assert_eq!(world.cells(), rest);
}

#[test]
fn no_two_objects_are_closer_than_d_after_a_tick_that_converged() {
    let numbers = &[("fill", 0.6), ("start_speed", 1.0), ("damping", 0.0)];
    let mut world = World::new(40, 2, Settings { numbers, seed: 6, ..Settings::default() });
    let mut least = f64::MAX;
    for _ in 0..40 {
        world.step(1);
        let objects = world.objects();
        assert_eq!(world.grid.pairs(&objects, is_close), []);
        for (i, j) in world.grid.pairs(&objects, |way| is_close(way.map(|x| x * 9 / 10))) {
            let [x, y] = cartesian(world.grid.way(objects[i].place, objects[j].place));
            least = least.min(x.hypot(y));
        }
    }
    assert_eq!(world.sim.report().unwrap().loops["overlap"].hit_max, 0);
    assert!(world.stat("merges") > 1000 && (1.0..1.001).contains(&least), "the closest pair was {least} d apart");
}
