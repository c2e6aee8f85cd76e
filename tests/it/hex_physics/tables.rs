//! The shipped reactions, and what a user can add with one row.

use passgraph::Pipeline;

use super::harness::{PIPELINE, World, add_rows};
use super::object::Object;
use crate::support::copy_project;

/// Objects in a row in the object layer, near enough to touch.
fn touching(world: &World, kinds: &[&str], y: f64) -> Vec<Object> {
    let object = |(i, kind): (i32, &&str)| Object { layer: 1, ..world.object(kind, 4, 5.0 + 1.1 * f64::from(i), y) };
    (0..).zip(kinds).map(object).collect()
}

fn kinds(world: &mut World) -> Vec<u32> {
    world.objects().iter().map(|object| object.kind).collect()
}

#[test]
fn wood_heats_beside_fire_and_burns_at_its_threshold() {
    let mut world = World::empty(16, 2, None);
    world.put(&[touching(&world, &["fire", "wood"], 3.0), touching(&world, &["wood"], 6.0)].concat());
    // It gains 3 and loses 1 each tick, and burns at 60.
    world.step(29);
    let timers: Vec<u32> = world.objects().iter().map(|object| object.timer).collect();
    assert_eq!(timers, [29, 58, 0]);
    assert_eq!(world.count("wood"), 2);
    world.step(1);
    assert_eq!(kinds(&mut world), ["fire", "fire", "wood"].map(|name| world.kind(name)));
    world.step(230);
    assert_eq!(kinds(&mut world), ["ash", "ash", "wood"].map(|name| world.kind(name)));
}

#[test]
fn water_puts_fire_out_and_keeps_wood_from_catching() {
    let mut world = World::empty(16, 2, None);
    world.put(&[touching(&world, &["fire", "water"], 3.0), touching(&world, &["fire", "wood", "water"], 6.0)].concat());
    world.step(1);
    assert_eq!(kinds(&mut world), ["ash", "water", "fire", "wood", "water"].map(|name| world.kind(name)));
    world.step(100);
    assert_eq!(world.count("wood"), 1);
}

#[test]
fn steam_rises_to_the_air_and_falls_as_water() {
    let mut world = World::empty(16, 3, None);
    world.put(&touching(&world, &["lava", "water"], 3.0));
    for (ticks, kind, layer) in [(125, "steam", 2), (600, "water", 1)] {
        world.step(ticks);
        let kind = world.kind(kind);
        let layers: Vec<u32> = world.objects().iter().filter(|o| o.kind == kind).map(|o| o.layer).collect();
        assert_eq!(layers, [layer]);
    }
}

#[test]
fn a_type_with_its_reactions_and_a_spell_are_one_row_each_while_running() {
    let project = copy_project();
    let mut world = World::empty(24, 2, Some(&project));
    world.paint("boulder", [10.0, 9.0], [10.0, 9.0]);
    world.step(1);
    let boulders = world.count("boulder");

    let gold = r##"[(name: "gold", color: "#fc0", touches: [(with: "wet", becomes: "iron")])]"##;
    add_rows(&project, "types", gold);
    add_rows(&project, "spells", r#"[(name: "midas", effect: Change, becomes: "gold", affects: [rock])]"#);
    world.sim.reload().unwrap();
    world.cast("midas", [10.0, 9.0], [10.0, 9.0]);
    world.step(1);
    assert!(boulders > 10);
    assert_eq!(world.count("gold"), boulders);

    world.paint("water", [14.0, 9.0], [14.0, 9.0]);
    world.step(1);
    assert!((1..boulders).contains(&world.count("iron")));
}

#[test]
fn a_wrong_row_is_refused_at_its_line() {
    let rows = [
        ("types", r##"(name: "x", color: "#fff", stifness: 1)"##, "stiffness"),
        ("types", r##"(name: "x", color: "#fff", mass: 0)"##, "mass"),
        ("types", r##"(name: "x", color: "#fff", layer: Sky)"##, "Sky"),
        ("types", r##"(name: "x", color: "#fff", merges: [(with: "watr", becomes: "ice")])"##, "water"),
        ("types", r##"(name: "x", color: "#fff", touches: [(with: "hot", becomes: "fyre")])"##, "fire"),
        ("types", r##"(name: "water", color: "#fff")"##, "water"),
        ("types", r#"(name: "x")"#, "color"),
        ("spells", r#"(name: "x", shape: Star)"#, "Star"),
        ("spells", r#"(name: "x", reach: 1000)"#, "reach"),
        ("spells", r#"(name: "x", effect: Change, becomes: "gold")"#, "gold"),
    ];
    for (table, row, named) in rows {
        let project = copy_project();
        add_rows(&project, table, &format!("[\n    // A mistake:\n    {row},\n]"));
        let Err(error) = Pipeline::file(project.path().join(PIPELINE)).load() else { panic!("{row} was accepted") };
        let message = error.to_string();
        assert!(message.contains("added.ron:3:") && message.contains(named), "{row}:\n{message}");
    }
}
