//! Editing the material table, while running too.

use std::fs;
use std::path::{Path, PathBuf};

use super::farm::{Farm, Project, seeds, shipped};
use super::state::*;

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn no_shader_names_a_material_beyond_the_base_six() {
    let farm = Farm::empty(shipped(32), 1);
    let base = ["air", "sand", "dirt", "rock", "food", "home"];
    assert_eq!(base.map(|name| farm.id(name)), [0, 1, 2, 3, 4, 5]);

    let text = |folder: &str| -> String {
        files_under(Path::new(folder)).iter().map(|file| fs::read_to_string(file).unwrap()).collect()
    };
    let rows = text("materials/ant_farm");
    let shaders = text("shaders/ant_farm").to_uppercase();
    let names: Vec<_> = rows.split("name: \"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(names.len() >= 20);
    for name in names {
        assert!(farm.id(name) > HOME);
        assert!(!shaders.contains(&format!("MATERIALS_{}", name.to_uppercase())), "a shader names {name}");
    }
}

#[test]
fn adding_and_reordering_rows_changes_no_cell_or_cargo() {
    let rows = [
        r##"(name: "nut", like: "food", color: "#A52")"##,
        r##"(name: "chalk", like: "dirt", color: (240, 240, 230))"##,
    ];
    let project = Project::with_rows(&rows.join(",\n"));
    let mut farm = Farm::empty(project.pipeline(48), 1);
    let names = ["nut", "chalk", "honey", "ice"];
    let ids = names.map(|name| farm.id(name));
    let mut cells = farm.blank();
    for (x, id) in (0..).step_by(12).zip(ids) {
        cells.fill(x..x + 12, 44..48, id);
    }
    farm.lay_out(&cells, &[Ant::forager((5, 2)).carrying(ids[0]), Ant::digger((9, 2)).carrying(ids[1])]);
    let cells = farm.run(5).cells();
    let ants = farm.ants();
    let amounts = farm.amounts();

    project.write("materials/ant_farm/test.ron", &format!("[{}, {}]", rows[1], rows[0]));
    project.write("materials/ant_farm/a_first.ron", r##"[(name: "slime", behavior: Liquid, color: "#0f8")]"##);
    farm.sim.reload().unwrap();
    assert_eq!(names.map(|name| farm.id(name)), ids);
    assert!(farm.cells() == cells && farm.ants() == ants);
    assert_eq!(farm.run(5).amounts(), amounts);

    farm.sim.set("brush", "slime").unwrap();
    farm.sim.pointer([24.0, 10.0], 1).unwrap();
    farm.sim.pointer([24.0, 10.0], 0).unwrap();
    let slime = farm.id("slime");
    assert!(!ids.contains(&slime));
    assert!(farm.run(100).cells().centre_of(slime).1 > 36.0, "it was painted, and ran down");
}

#[test]
fn edits_to_properties_and_reactions_act_at_once() {
    let project = Project::with_rows(r##"(name: "base", color: "#fff"), (name: "block", like: "base")"##);
    let mut farm = Farm::without_ants(project.pipeline(32), 1);
    let block = farm.id("block");
    farm.lay_out(farm.blank().fill(8..24, 4..8, block).fill(0..32, 31..32, ROCK), &[]);
    assert_eq!(farm.run(60).cells().centre_of(block).1, 5.5);
    let mut edit = |fields: &str| {
        project.replace("materials/ant_farm/test.ron", r#""base", color"#, &format!(r#""base", {fields}, color"#));
        farm.sim.reload().unwrap();
        project.replace("materials/ant_farm/test.ron", &format!("{fields}, "), "");
        (farm.run(120).cells(), farm.stat("food_total"))
    };
    assert!(edit("behavior: Powder").0.centre_of(block).1 > 26.0);
    assert_eq!(edit("tags: [edible]").1, 64.0);
    assert!(edit(r#"reactions: [(with: "rock", becomes: "home")]"#).0.count(HOME) > 10);
    assert_eq!(edit("lifetime: 20").0.count(block), 0);
}

#[test]
fn a_new_edible_material_is_foraged() {
    for seed in seeds(2, 6) {
        let project = Project::new();
        let mut farm =
            Farm::new(project.pipeline(48).set("view", "Top").set("food_piles", 0).set("ants_start_count", 30), seed);
        assert_eq!(farm.run(50).stat("food_total"), 0.0);
        project.write(
            "materials/ant_farm/jam.ron",
            r##"[(name: "jam", behavior: Liquid, color: "#c03", tags: [edible])]"##,
        );
        farm.sim.reload().unwrap();
        farm.sim.set("brush", "jam").unwrap();
        farm.sim.pointer([8.0, 24.0], 1).unwrap();
        farm.sim.pointer([8.0, 24.0], 0).unwrap();
        let jam = farm.id("jam") as usize;
        let painted = farm.amounts()[jam];
        assert!(farm.run(500).stat("delivered") >= 20.0);
        assert_eq!(farm.amounts()[jam], painted);
    }
}

#[test]
fn wrong_rows_are_refused_at_their_line_and_the_world_runs_on() {
    let project = Project::new();
    let mut edited = Farm::new(project.pipeline(32), 1);
    let mut untouched = Farm::new(shipped(32), 1);
    let crowd: String = (0..256).map(|n| format!(r##"(name: "m{n}", color: "#fff"), "##)).collect();
    for (row, word) in [
        (r##"(name: "x", colour: "#fff", color: "#fff")"##, "colour"),
        (r##"(name: "x", color: "#fff", leaves: "smok")"##, "smok"),
        (r##"(name: "x", color: "#fff", tags: [edibel])"##, "edibel"),
        (r##"(name: "x", color: "#fff", reactions: [(with: "watr")])"##, "watr"),
        (r##"(name: "x", color: "#fff", hardness: 1.5)"##, "1.5"),
        (r##"(name: "x", color: "#ffff0")"##, "#ffff0"),
        (r##"(name: "sand", color: "#fff")"##, "sand"),
        (r##"(name: "x", like: "y"), (name: "y", like: "x")"##, "like"),
        (&crowd, "256"),
    ] {
        project.write("materials/ant_farm/wrong.ron", &format!("[\n// The row is on line 3.\n{row}\n]"));
        let error = edited.sim.reload().unwrap_err().to_string();
        assert!(error.contains("wrong.ron:3:") && error.contains(word), "{error}");
        assert_eq!(edited.run(3).sim.report().unwrap().hashes, untouched.run(3).sim.report().unwrap().hashes);
    }
}

#[test]
fn cells_are_drawn_in_their_table_colour_within_four_percent() {
    let forms = [r##""#C84""##, r##""#cc8844""##, r##""#CC8844""##, "(204, 136, 68)"];
    let rows: String = (0..).zip(forms).map(|(n, color)| format!(r#"(name: "c{n}", color: {color}),"#)).collect();
    let project = Project::with_rows(&rows);
    let mut farm = Farm::empty(project.pipeline(32), 1);
    let mut cells = farm.blank();
    for n in 0..4 {
        cells.fill(0..32, n * 8..n * 8 + 8, farm.id(&format!("c{n}")));
    }
    farm.lay_out(&cells, &[]);
    let picture = farm.sim.screenshot([32, 32]).unwrap();
    for pixel in picture.chunks(4) {
        let near = |(&shown, wanted): (&u8, f64)| (f64::from(shown) - wanted).abs() <= wanted * 0.04 + 1.0;
        assert!(pixel.iter().zip([204.0, 136.0, 68.0]).all(near), "{pixel:?}");
    }
    let reds = || picture.iter().step_by(4);
    assert!(reds().max().unwrap() - reds().min().unwrap() >= 14, "the brightness varies");
}
