//! Tuned values across edits and snapshots.

use passgraph::{Simulation, Snapshot, Value};

use super::loader;
use crate::inline::{Project, start_on};
use crate::support::gpu;

const SECTIONS: &str = r#"
    uniforms: {
        "gain": F32(default: 1, range: (0, 10)),
        "floor": F32(range: (0, 9)),
        "view": Choice(options: [Side, Top, Front]),
        "brush": Row(table: "kinds"),
        "flag": U32(default: 0),
        "era": U32(default: 3, reset: true),
    },
    presets: {"loud": {"gain": 2}},
    tables: {"kinds": Table(files: ["kinds.ron"])}"#;

fn project() -> Project {
    let project = Project::new(SECTIONS, "");
    project.write("kinds.ron", r#"[(name: "air"), (name: "sand"), (name: "rock")]"#);
    project
}

fn tuned(project: &Project) -> Simulation {
    let mut simulation = project.start();
    let values: [(&str, Value); 5] =
        [("gain", 8.into()), ("floor", 5.into()), ("view", "Top".into()), ("brush", "sand".into()), ("flag", 1.into())];
    for (name, value) in values {
        simulation.set(name, value).unwrap();
    }
    simulation
}

fn is_tuned(simulation: &mut Simulation) -> bool {
    simulation.value("gain == 8 && floor == 5 && view == 'Top' && brush == 'sand' && flag == 1").unwrap() == 1.0
}

#[test]
fn a_value_with_no_place_is_named_and_comes_back() {
    let edits = [
        ("p.ron", "(0, 10)", "(0, 4)", "`gain` was set to 8, and is 1 until that fits again: 8 is outside the range"),
        ("p.ron", "Top, ", "Above, ", r#"`view` was set to "Top", and is "Side" until"#),
        ("p.ron", "F32(range: (0, 9))", "Vec2()", "`floor` was set to 5, and is (0, 0) until"),
        ("p.ron", r#""floor""#, r#""flor""#, "`floor` was set to 5, and is no longer a uniform"),
        ("kinds.ron", r#"(name: "sand"), "#, "", r#"`brush` was set to "sand", and is "air" until"#),
    ];
    for (file, from, to, loss) in edits {
        let project = project();
        let mut simulation = tuned(&project);
        let snapshot = simulation.snapshot().unwrap();
        let original = project.read(file);
        project.edit(file, from, to);
        let losses = simulation.reload().unwrap();
        assert!(losses.len() == 1 && losses[0].starts_with(loss), "{losses:?}");
        assert_eq!(simulation.reload().unwrap(), [""; 0], "it is named once");
        let mut restored = project.start();
        assert_eq!(restored.restore(&snapshot).unwrap(), losses);

        project.write(file, original);
        for simulation in [&mut simulation, &mut restored] {
            assert_eq!(simulation.reload().unwrap(), [""; 0]);
            assert!(is_tuned(simulation), "{loss}");
        }
    }
}

#[test]
fn a_value_that_still_fits_is_kept() {
    let project = project();
    let mut simulation = tuned(&project);
    project.edit("p.ron", "(0, 9)", "(2, 9)");
    project.edit("p.ron", "Side, Top, Front", "Front, Side, Top");
    project.edit("p.ron", "U32(default: 0)", "Bool(default: false)");
    project.edit("p.ron", "F32(default: 1,", "U32(default: 1,");
    assert_eq!(simulation.reload().unwrap(), [""; 0]);
    assert!(is_tuned(&mut simulation));
}

#[test]
fn a_later_choice_wins_over_a_value_that_was_set_aside() {
    let project = project();
    let mut simulation = tuned(&project);
    project.edit("p.ron", "(0, 10)", "(0, 4)");
    simulation.reload().unwrap();
    simulation.set("gain", 3).unwrap();
    project.edit("p.ron", "(0, 4)", "(0, 10)");
    simulation.reload().unwrap();
    assert_eq!(simulation.value("gain").unwrap(), 3.0);
    project.edit("p.ron", "default: 1,", "default: 6,");
    assert_eq!(simulation.reload().unwrap(), ["`gain` was set to 3, and takes the new value 6 from the files"]);
}

#[test]
fn a_missing_preset_is_named_and_comes_back() {
    let project = project();
    let mut simulation = start_on(gpu(), loader(&project).preset("loud"));
    project.edit("p.ron", "loud", "lou");
    assert!(simulation.reload().unwrap()[0].starts_with("the preset `loud` is no longer declared"));
    project.edit("p.ron", "lou", "loud");
    assert_eq!(simulation.reload().unwrap(), [""; 0]);
    assert_eq!(simulation.value("gain").unwrap(), 2.0);
}

#[test]
fn editing_the_default_of_a_reset_uniform_starts_again() {
    let project = project();
    let mut simulation = tuned(&project);
    simulation.step(4).unwrap();
    project.edit("p.ron", "default: 3,", r#"default: 3, doc: "No change of value","#);
    simulation.reload().unwrap();
    assert_eq!(simulation.ticks(), 4);
    let snapshot = simulation.snapshot().unwrap();
    project.edit("p.ron", "default: 3,", "default: 4,");
    assert_eq!(
        simulation.reload().unwrap(),
        ["the run starts again, since `era` has `reset: true` and changes from 3 to 4"]
    );
    assert_eq!(simulation.ticks(), 0);
    assert!(is_tuned(&mut simulation));

    assert!(simulation.restore(&snapshot).unwrap()[0].starts_with("`era` was 3; it is 4 from here on"));
    assert_eq!(simulation.ticks(), 4);
}

#[test]
fn a_snapshot_file_keeps_every_digit_of_a_value() {
    let mut random = fastrand::Rng::with_seed(1);
    let uniforms: String = (0..100).map(|at| format!(r#""u{at}": F32(default: {}),"#, random.f64())).collect();
    let project = Project::new(&format!("uniforms: {{{uniforms}}}"), "");
    let snapshot = project.start().snapshot().unwrap();
    snapshot.save(project.path("saved")).unwrap();
    assert!(Snapshot::load(project.path("saved")).unwrap() == snapshot);
}
