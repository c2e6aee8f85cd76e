//! `skip_resting` changes no bit, whatever is done to the pipeline.

use std::fs;

use passgraph::Gpu;
use tempfile::TempDir;

use super::harness::{PIPELINE, Settings, World, add_rows};
use super::object::Object;
use crate::support::{copy_project, gpu, software_gpus};

const SIZE: u32 = 32;

/// Passes that a user might write, with no knowledge of the queues. Each acts in every fifth tick.
const USER_SHADER: &str = r#"
#import "cast_spell.wgsl"
#import "send.wgsl"

var<storage, read_write> cells: array<vec4u>;
override SPELLS_SHOVE: u32;

fn is_due(id: vec3u) -> bool { return params.tick % 5u == 4u && cells[cell_index(vec3i(id))].z != 0u; }

@compute @workgroup_size(8, 8)
fn kick(@builtin(global_invocation_id) id: vec3u) {
    if is_due(id) { cells[cell_index(vec3i(id))].y = 2000u; }
}

// Puts the first object of each pair within d of the second.
@compute @workgroup_size(8, 8)
fn squeeze(@builtin(global_invocation_id) id: vec3u) {
    if is_due(id) && id.x % 8u == 3u { cells[cell_index(vec3i(id))].x = 3900u; }
}

// Sends objects, and queues no tile.
@compute @workgroup_size(8, 8)
fn send(@builtin(global_invocation_id) id: vec3u) {
    var object = unpack_object(cells[cell_index(vec3i(id))]);
    object.offset.y += 5000;
    if is_due(id) { send_object(vec3i(id), object); }
}

@compute @workgroup_size(8, 8)
fn conjure(@builtin(global_invocation_id) id: vec3u) {
    if params.tick % 5u == 4u && all(id == vec3u(0u)) { cast_spell(SPELLS_SHOVE, vec2i(1000)); }
}
"#;

/// A copy of the project with two spells that act at once, and on the ground.
fn project() -> TempDir {
    let project = copy_project();
    add_rows(&project, "spells", r#"[(name: "shove", outward: 0.2), (name: "hold", effect: Velocity, duration: 3)]"#);
    project
}

fn edit(project: &TempDir, file: &str, from: &str, to: &str) {
    let path = project.path().join(file);
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains(from), "{file} has no `{from}`");
    fs::write(path, text.replacen(from, to, 1)).unwrap();
}

/// A world at rest: a pair of objects in each tile, just too far apart to feel each other.
fn resting_world(gpu: &'static Gpu, project: &TempDir, skip: bool) -> World {
    let numbers = &[("fill", 0.0), ("damping", 16.0), ("tile_size", 8.0), ("skip_resting", f64::from(skip))];
    let mut world = World::on(gpu, SIZE, 1, Settings { project: Some(project), numbers, ..Settings::default() });
    let sand = world.kind("sand");
    let mut cells = vec![[0; 4]; (SIZE * SIZE) as usize];
    for r in (3..SIZE).step_by(8) {
        for q in (3..SIZE).step_by(8) {
            let index = (r * SIZE + q) as usize;
            cells[index] = [u32::from(-3000i16 as u16), 0, 4, sand];
            cells[index + 1] = [2000, 0, 4, sand];
        }
    }
    world.sim.write("cells", &cells).unwrap();
    world
}

/// The same world with and without skipping.
struct Comparison {
    worlds: [World; 2],
    start: Vec<Object>,
}

impl Comparison {
    fn new(project: &TempDir) -> Self {
        Self::on(gpu(), project)
    }

    fn on(gpu: &'static Gpu, project: &TempDir) -> Self {
        // A pipeline that is taken apart need not keep its checks.
        let path = project.path().join(PIPELINE);
        let text = fs::read_to_string(&path).unwrap();
        let checks = text.find("    checks: {").unwrap()..text.find("    ui: (").unwrap();
        fs::write(path, text.replace(&text[checks], "")).unwrap();

        let mut worlds = [true, false].map(|skip| resting_world(gpu, project, skip));
        let start = worlds[0].objects();
        let mut comparison = Self { worlds, start };
        comparison.run(3, "at rest");
        assert!(!comparison.has_changed());
        comparison
    }

    fn both(&mut self, action: impl Fn(&mut World)) {
        for world in &mut self.worlds {
            action(world);
        }
    }

    #[track_caller]
    fn run(&mut self, ticks: u32, what: &str) {
        for tick in 0..ticks {
            let [skipping, thorough] = self.worlds.each_mut().map(|world| {
                world.step(1);
                let mut hashes = world.sim.report().unwrap().hashes;
                // The counts of tiles differ, as they should.
                hashes.shift_remove("stats");
                (hashes, world.stat("merges"), world.stat("unresolved"))
            });
            assert_eq!(skipping, thorough, "{what}, after {tick} ticks");
        }
    }

    fn has_changed(&mut self) -> bool {
        self.worlds[0].objects() != self.start
    }
}

/// The project with each of the user's passes, switched by `user_pass`, before each of the passes in `places`.
fn with_user_passes(entries: &[&str], places: &[&str]) -> TempDir {
    let project = project();
    fs::write(project.path().join("shaders/hex_physics/user.wgsl"), USER_SHADER).unwrap();
    edit(&project, PIPELINE, "uniforms: {", r#"uniforms: {"user_pass": U32(default: 0),"#);
    let mut number = 0;
    for place in places {
        for entry in entries {
            number += 1;
            let pass = format!(
                r#"Compute(name: "user {number}", shader: "user.wgsl", entry: "{entry}",
                    over: "cells", when: "user_pass == {number} && tick % 5 == 4"),"#
            );
            edit(&project, PIPELINE, place, &format!("{pass}\n{place}"));
        }
    }
    project
}

#[test]
fn a_users_pass_is_noticed_wherever_it_stands() {
    let entries = ["kick", "squeeze", "send", "conjure"];
    let places = [
        r#"Compute(name: "prepare""#,
        r#"Compute(name: "forces""#,
        r#"Loop(name: "overlap""#,
        r#"Compute(name: "pick""#,
        r#"Compute(name: "unresolved""#,
    ];
    let project = with_user_passes(&entries, &places);
    let mut comparison = Comparison::new(&project);
    let at_rest = comparison.worlds.each_mut().map(|world| world.sim.snapshot().unwrap());
    for number in 1..=entries.len() * places.len() {
        for (world, snapshot) in comparison.worlds.iter_mut().zip(&at_rest) {
            world.sim.restore(snapshot).unwrap();
            world.sim.set("user_pass", number as u32).unwrap();
        }
        // A cast that comes after `forces` has missed the one tick in which it would act.
        let is_late_cast = number % entries.len() == 0 && number > 2 * entries.len();
        comparison.run(4, &format!("user pass {number}"));
        assert_eq!(comparison.has_changed(), !is_late_cast, "user pass {number}");
    }
}

#[test]
fn a_users_pass_is_noticed_on_opengl() {
    let project = with_user_passes(&["kick"], &[r#"Compute(name: "prepare""#]);
    let mut comparison = Comparison::on(software_gpus()[1], &project);
    comparison.both(|world| world.sim.set("user_pass", 1).unwrap());
    comparison.run(4, "kick");
    assert!(comparison.has_changed());
}

#[test]
fn any_pass_may_be_switched_off_and_on() {
    let project = project();
    let mut comparison = Comparison::new(&project);
    let at_rest = comparison.worlds.each_mut().map(|world| world.sim.snapshot().unwrap());
    let switches: [&[&str]; 7] =
        [&["prepare"], &["wake"], &["forces"], &["land"], &["absorb"], &["land", "regrid"], &["overlap"]];
    for passes in switches {
        for (world, snapshot) in comparison.worlds.iter_mut().zip(&at_rest) {
            world.sim.restore(snapshot).unwrap();
        }
        for on in [false, true] {
            comparison.both(|world| {
                for pass in passes {
                    world.sim.enable(pass, on).unwrap();
                }
                world.sim.set("spell", "shove").unwrap();
            });
            // The cast comes once the tiles are trusted again.
            comparison.run(1, &format!("{passes:?} switched"));
            comparison.both(|world| world.cast("shove", [20.0, 12.0], [20.0, 12.0]));
            comparison.run(4, &format!("{passes:?} switched"));
        }
        assert!(comparison.has_changed(), "{passes:?}");
    }
}

#[test]
fn passes_may_be_moved_or_run_only_now_and_then() {
    let project = project();
    edit(&project, PIPELINE, r#"name: "wake","#, r#"name: "wake", after: ["regrid"],"#);
    edit(&project, PIPELINE, r#"name: "forces","#, r#"name: "forces", when: "tick % 4 != 1","#);
    edit(&project, PIPELINE, r#"name: "land","#, r#"name: "land", when: "tick % 3 == 0","#);
    edit(&project, PIPELINE, r#"name: "regrid","#, r#"name: "regrid", when: "tick % 2 == 0","#);
    let mut comparison = Comparison::new(&project);
    for spell in ["shove", "hold", "shove"] {
        comparison.both(|world| world.cast(spell, [20.0, 12.0], [24.0, 13.0]));
        comparison.run(5, spell);
    }
    assert!(comparison.has_changed());
}

#[test]
fn an_object_that_has_not_landed_is_sent_again() {
    let project = project();
    edit(&project, PIPELINE, r#"name: "absorb","#, r#"name: "absorb", when: "tick == 3","#);
    let mut comparison = Comparison::new(&project);
    comparison.both(|world| {
        world.sim.enable("land", false).unwrap();
        world.sim.enable("regrid", false).unwrap();
        world.put(&[world.object("sand", 4, 20.0, 12.0), world.object("sand", 4, 20.9, 12.0)]);
    });
    // `absorb` overwrites what `forces` sent, and the next `forces` must write it back.
    comparison.run(3, "never landed");
    assert!(comparison.worlds[0].stat("merges") > 0);
}

#[test]
fn what_a_spell_held_still_moves_when_it_ends() {
    let project = project();
    // `forces` misses the tick for which the spent spell is still listed.
    edit(&project, PIPELINE, r#"name: "forces","#, r#"name: "forces", when: "tick != 6","#);
    let mut comparison = Comparison::new(&project);
    comparison.both(|world| {
        world.sim.enable("wake", false).unwrap();
        world.put(&[world.object("sand", 4, 20.0, 12.0), world.object("sand", 4, 21.02, 12.0)]);
        world.cast("hold", [20.0, 12.0], [20.0, 12.0]);
    });
    comparison.start = comparison.worlds[0].objects();
    comparison.run(3, "held");
    assert!(!comparison.has_changed());
    comparison.run(2, "released");
    assert!(comparison.has_changed());
}

#[test]
fn a_law_that_follows_the_tick_is_obeyed_at_once() {
    let project = project();
    // The edited shader pushes every object as hard as the attraction, which starts in tick 6.
    let law = r#""params.rest_distance_squared":"#;
    edit(&project, PIPELINE, law, &format!(r#""params.attraction": "if(tick < 6, 0, 256)", {law}"#));
    let pushed = "var force = vec2i(i32(params.attraction) * 8, 0);";
    edit(&project, "shaders/hex_physics/forces.wgsl", "var force = vec2i(0);", pushed);
    let mut comparison = Comparison::new(&project);
    comparison.run(5, "a `set` that follows the tick");
    assert!(comparison.has_changed());
}

#[test]
fn an_edited_shader_takes_effect_at_once() {
    let project = project();
    let mut comparison = Comparison::new(&project);
    edit(&project, "shaders/hex_physics/forces.wgsl", "var force = vec2i(0);", "var force = vec2i(2000, 0);");
    comparison.both(|world| _ = world.sim.reload().unwrap());
    comparison.run(2, "an edited shader");
    assert!(comparison.has_changed());
}

/// Otherwise the tests above would pass by never skipping.
#[test]
fn the_shipped_passes_keep_the_queues_trusted() {
    let project = project();
    // A force that starts in tick 5 is what skipping cannot see, so it shows which tiles are visited.
    let timed = "var force = vec2i(select(0, 2000, params.tick == 5u), 0);";
    edit(&project, "shaders/hex_physics/forces.wgsl", "var force = vec2i(0);", timed);
    let moving = [true, false].map(|skip| {
        let mut world = resting_world(gpu(), &project, skip);
        world.sim.set("brush", "sand").unwrap();
        world.step(5);
        // The stroke is in the first tile, far from most pairs.
        world.paint("sand", [0.0, 0.0], [0.0, 0.0]);
        world.step(1);
        let far = world.objects().into_iter().filter(|object| (8 * 8192..24 * 8192).contains(&object.place[1]));
        far.filter(|object| object.velocity != [0, 0]).count()
    });
    assert_eq!(moving, [0, 16]);
}

#[test]
fn a_run_that_is_saved_and_loaded_keeps_every_hash() {
    let project = project();
    let [mut straight, mut split] = [true; 2].map(|skip| resting_world(gpu(), &project, skip));
    straight.step(3);
    split.sim.restore(&straight.sim.snapshot().unwrap()).unwrap();
    let [straight, split] = [straight, split].map(|mut world| {
        world.step(1);
        assert_eq!(world.stat("tiles_awake"), 0);
        world.sim.report().unwrap().hashes
    });
    assert_eq!(straight, split);
}
