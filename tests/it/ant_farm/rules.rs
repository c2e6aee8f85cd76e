//! Sides, exceptions, several outcomes, temperatures and rare chances in reactions, and rows that can do nothing.

use super::farm::{Farm, Project, quick_or_long, seeds};
use super::lab::{DEGREE, heat, lab, temperature_at};
use super::state::*;

/// Lays out 1,024 separate pairs in a world 96 cells a side, each with `second` below `first`.
fn lay_out_pairs(farm: &mut Farm, first: &str, second: &str) {
    let mut cells = Grid::filled(96, 96, farm.id("ceramic"));
    for pair in 0..1024 {
        let x = pair % 32 * 3;
        let y = pair / 32 * 3;
        cells.set((x, y), farm.id(first)).set((x, y + 1), farm.id(second));
    }
    farm.lay_out(&cells, &[]);
}

#[test]
fn a_rule_acts_only_on_its_side() {
    let rows = r##"(name: "marker", color: "#fff", reactions: [
        (with: "ceramic", side: Above, other_becomes: "rock"),
        (with: "ceramic", side: Below, other_becomes: "home"),
        (with: "ceramic", side: Beside, other_becomes: "glass"),
    ])"##;
    for seed in seeds(2, 6) {
        let mut farm = lab(rows, 32, seed);
        let glass = farm.id("glass");
        farm.lay_out(Grid::filled(32, 32, farm.id("ceramic")).set((9, 8 + seed as i32), farm.id("marker")), &[]);
        let after = farm.run(4).cells();
        assert_eq!(sides((9, 8 + seed as i32)).map(|place| after.material(place)), [glass, HOME, glass, ROCK]);
    }
}

#[test]
fn several_outcomes_share_by_their_chances_and_unless_exempts() {
    let rows = r##"
        (name: "fickle", color: "#fff", reactions: [
            (with: "*", unless: ["ceramic", "gold"], becomes: "rock", chance: 0.3),
            (with: "*", unless: ["ceramic", "gold"], becomes: "home", chance: 0.1),
        ]),
        (name: "torn", color: "#fff", reactions: [(with: "steel", becomes: "rock"), (with: "steel", becomes: "home")]),
    "##;
    for seed in seeds(2, 10) {
        let mut farm = lab(rows, 96, seed);
        for (name, expected) in [("fickle", 0.75), ("torn", 0.5)] {
            lay_out_pairs(&mut farm, name, "steel");
            let after = farm.run(40).cells();
            assert_eq!(after.count(ROCK) + after.count(HOME), 1024);
            assert!((after.count(ROCK) as f64 / 1024.0 - expected).abs() < 0.06, "{name}: {}", after.count(ROCK));
        }
        lay_out_pairs(&mut farm, "fickle", "gold");
        assert_eq!(farm.run(20).cells().count(farm.id("fickle")), 1024);
    }
}

#[test]
fn a_rule_keeps_to_its_temperatures_and_gives_off_its_heat() {
    let rows = r##"
        (name: "mild", color: "#fff", temperature: 50, conductivity: 0, reactions: [
            (with: "steel", min_temperature: 40, max_temperature: 60, becomes: "glass", heat: 100),
        ]),
        (name: "chilly", like: "mild", temperature: 39),
        (name: "scalding", like: "mild", temperature: 61),
    "##;
    let mut farm = lab(rows, 96, 1);
    for name in ["chilly", "scalding"] {
        lay_out_pairs(&mut farm, name, "steel");
        assert_eq!(farm.run(10).cells().count(farm.id(name)), 1024);
    }
    lay_out_pairs(&mut farm, "mild", "steel");
    assert_eq!(farm.run(10).cells().count(farm.id("glass")), 1024);
    assert_eq!(heat(&mut farm).values.iter().map(|&gained| f64::from(gained)).sum::<f64>(), 1024.0 * 100.0 * DEGREE);
    assert!(temperature_at(&mut farm, (0, 0)) > 60.0);
}

#[test]
fn rare_chances_fire_at_their_rate() {
    // The rarest chance needs many ticks to be seen at all, so only the long run tries it.
    let cases = quick_or_long(vec![(1e-5, 800)], vec![(1e-5, 2000), (1e-6, 20_000), (1e-7, 200_000)]);
    for (chance, ticks) in cases {
        let rows = format!(
            r##"(name: "rare", color: "#fff", reactions: [(with: "rare", becomes: "rock", chance: {chance:.7})])"##
        );
        let mut farm = lab(&rows, 64, 1);
        farm.lay_out(&Grid::filled(64, 64, farm.id("rare")), &[]);
        let fired = farm.run(ticks).cells().count(ROCK) as f64;
        // Each cell has up to four neighbours, which become fewer as they fire.
        let exposure = 4.0 * 63.0 / 64.0 * chance * f64::from(ticks);
        let expected = 4096.0 * exposure / (1.0 + exposure);
        println!("a chance of {chance} fired {fired} times, and should about {expected:.0}");
        assert!((fired - expected).abs() < 3.5 * expected.sqrt());
    }
}

#[test]
fn the_rarest_chance_keeps_its_precision() {
    let rows = r##"(name: "rare", color: "#fff", reactions: [(with: "rock", becomes: "rock", chance: 0.0000001)])"##;
    let mut farm = lab(rows, 32, 1);
    let words: Vec<u32> = farm.sim.read("materials.reactions").unwrap();
    // The fifth of a rule's ten words is its chance in 2^28ths.
    let odds = words[(farm.id("rare") * 256 + ROCK) as usize * 10 + 4];
    assert!((f64::from(odds) / f64::from(1 << 28) / 1e-7 - 1.0).abs() < 0.01, "{odds}");
}

#[test]
fn a_field_or_rule_that_can_do_nothing_gets_a_warning() {
    for (fields, hint) in [
        ("hot_at: 100", "`hot_becomes`"),
        (r#"cold_becomes: "ice""#, "`cold_at`"),
        ("latent_heat: 50", "`hot_becomes` or"),
        ("behavior: Liquid, span: 4", "can stand by itself"),
        ("stickiness: 0.5", "clings"),
        ("angle_of_repose: 20", "piles"),
        (r#"leaves: "ash""#, "`lifetime`"),
        (r#"reactions: [(with: "water", chance: 0.5)]"#, "give the rule"),
        (r#"reactions: [(with: "water", becomes: "ash", chance: 0.000000001)]"#, "least chance"),
    ] {
        let project = Project::with_rows(&format!(r##"(name: "idle", color: "#fff", {fields})"##));
        let pipeline = project.pipeline(32).load().unwrap();
        let said: String = pipeline.warnings().iter().map(ToString::to_string).collect();
        assert!(said.contains("test.ron:2:") && said.contains(hint), "{fields}: {said}");
    }
}

#[test]
fn ants_forage_and_fear_whatever_the_order_of_the_tags() {
    let project = Project::new();
    project.replace(
        "pipelines/ant_farm.ron",
        "options: [edible, nest, harmful,",
        "options: [shiny, harmful, edible, nest,",
    );
    let [reordered, shipped] = [project.pipeline(48), super::farm::shipped(48)].map(|pipeline| {
        let mut farm = Farm::new(pipeline.set("view", "Top").set("ants_start_count", 30).set("brush", "poison"), 1);
        farm.sim.pointer([24.0, 12.0], 1).unwrap();
        farm.sim.pointer([24.0, 12.0], 0).unwrap();
        assert!(farm.run(300).stat("delivered") > 0.0);
        farm.sim.report().unwrap().hashes
    });
    assert_eq!(reordered, shipped);
}
