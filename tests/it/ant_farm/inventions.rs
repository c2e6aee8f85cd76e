//! The manual's ten inventions and its first pass, exactly as it prints them.

use super::farm::{Farm, Project, seeds};
use super::lab::{listing, temperature_at};
use super::state::*;

/// Calls `check` on a world that has the inventions, for each of a few seeds.
fn with_inventions(check: impl Fn(&mut Farm)) {
    let project = Project::new();
    project.write("materials/ant_farm/inventions.ron", &listing("// Wire"));
    for seed in seeds(1, 6) {
        check(&mut Farm::without_ants(project.pipeline(48).set("scent_glow", 0), seed));
    }
}

/// The colour on the screen of each cell.
fn picture(farm: &mut Farm) -> Grid<[u8; 3]> {
    let pixels = farm.sim.screenshot([48, 48]).unwrap();
    Grid { width: 48, height: 48, values: pixels.chunks(4).map(|pixel| [pixel[0], pixel[1], pixel[2]]).collect() }
}

#[test]
fn each_of_the_ten_is_at_most_two_rows() {
    let text = listing("// Wire");
    let rows: Vec<_> = text.split("// ").skip(1).map(|invention| invention.matches("name:").count()).collect();
    assert!(rows.len() == 10 && rows.iter().all(|count| (1..=2).contains(count)), "{rows:?}");
}

#[test]
fn wire() {
    with_inventions(|farm| {
        let [cable, pulse] = ["cable", "pulse"].map(|name| farm.id(name));
        farm.lay_out(farm.blank().fill(2..46, 20..21, cable).set((2, 20), pulse), &[]);
        let found = farm.run(40).cells().places_of(pulse);
        assert!(matches!(found[..], [(41..=42, 20)]), "{found:?}");
    });
}

#[test]
fn sponge() {
    with_inventions(|farm| {
        let [mop, soaked, water] = ["mop", "soaked_mop", "water"].map(|name| farm.id(name));
        farm.lay_out(farm.blank().fill(0..48, 40..48, mop).fill(0..48, 37..40, water), &[]);
        let after = farm.run(400).cells();
        assert_eq!([after.count(water), after.count(soaked)], [0, 3 * 48]);
    });
}

#[test]
fn hot_metal() {
    with_inventions(|farm| {
        let [bronze, molten] = ["bronze", "molten_bronze"].map(|name| farm.id(name));
        farm.lay_out(farm.blank().fill(0..4, 20..28, farm.id("furnace")).fill(4..40, 22..26, bronze), &[]);
        let cold = picture(farm).get((7, 24)).unwrap();
        assert!(farm.ticks_until(4, 200, |farm| farm.cells().count(molten) > 0).is_some(), "it melts");

        farm.lay_out(farm.blank().fill(4..40, 47..48, bronze).fill(0..12, 40..47, molten), &[]);
        farm.run(30);
        assert!(temperature_at(farm, (7, 47)) > 700.0);
        assert!(picture(farm).get((7, 47)).unwrap()[0] > cold[0] + 20, "it glows");
    });
}

#[test]
fn explosive() {
    with_inventions(|farm| {
        let dynamite = farm.id("dynamite");
        let mut cells = farm.blank();
        farm.lay_out(cells.fill(0..48, 38..48, SAND).fill(22..26, 38..42, dynamite), &[]);
        assert_eq!(farm.run(30).cells().materials(), cells.materials());
        farm.lay_out(cells.set((24, 37), farm.id("ember")), &[]);
        assert!(farm.ticks_until(4, 60, |farm| farm.cells().count_within(SAND, 0..48, 0..28) > 50).is_some());
        assert_eq!(farm.cells().count(dynamite), 0);
    });
}

#[test]
fn two_colours() {
    with_inventions(|farm| {
        farm.lay_out(&Grid::filled(48, 48, farm.id("granite")), &[]);
        let colours = picture(farm).values;
        assert!(colours.iter().filter(|colour| colour[0] > 190).count() > 200);
        assert!(colours.iter().filter(|colour| colour[0] < 90).count() > 100);
    });
}

#[test]
fn cloner() {
    with_inventions(|farm| {
        for name in ["sand", "oil"] {
            let sample = farm.id(name);
            let mut cells = farm.blank();
            farm.lay_out(cells.fill(12..36, 10..11, farm.id("copier")), &[]);
            assert_eq!(farm.run(20).cells().count(AIR), 48 * 48 - 24);
            farm.lay_out(cells.set((24, 9), sample), &[]);
            let after = farm.run(200).cells();
            assert!(after.count(sample) > 50 && after.count(sample) + after.count(AIR) + 24 == 48 * 48);
        }
    });
}

#[test]
fn upward_vine() {
    with_inventions(|farm| {
        let beanstalk = farm.id("beanstalk");
        farm.lay_out(farm.blank().set((24, 40), beanstalk), &[]);
        let stalk = farm.run(300).cells().places_of(beanstalk);
        assert!(stalk.len() > 5 && stalk.iter().all(|&(x, y)| x == 24 && y <= 40), "{stalk:?}");
    });
}

#[test]
fn conveyor() {
    with_inventions(|farm| {
        farm.lay_out(farm.blank().fill(2..30, 20..21, farm.id("conveyor")).fill(6..12, 17..20, SAND), &[]);
        assert_eq!(farm.run(200).cells().count_within(SAND, 28..48, 40..48), 18);
    });
}

#[test]
fn glow() {
    with_inventions(|farm| {
        farm.sim.set("daylight", 0).unwrap();
        let mut cells = Grid::filled(48, 48, SAND);
        farm.lay_out(&cells, &[]);
        assert!(picture(farm).values.iter().all(|colour| colour[1] < 8));
        farm.lay_out(cells.fill(2..6, 2..6, farm.id("glowstone")), &[]);
        let lit = picture(farm);
        let green = [(8, 4), (20, 4), (46, 46)].map(|place| lit.get(place).unwrap()[1]);
        assert!(green[0] > 100 && green[1] > 20 && green[0] > green[1] && green[2] < 12, "{green:?}");
    });
}

#[test]
fn sticky_slime() {
    with_inventions(|farm| {
        let ooze = farm.id("ooze");
        farm.lay_out(farm.blank().fill(8..40, 4..5, ROCK).fill(14..34, 5..9, ooze), &[]);
        assert!(farm.run(300).cells().count_within(ooze, 0..48, 0..14) > 60);
        let mut cells = farm.cells();
        farm.lay_out(cells.fill(8..40, 4..5, AIR), &[]);
        assert_eq!(farm.run(100).cells().count_within(ooze, 0..48, 36..48), 80, "with no roof it falls");
    });
}

#[test]
fn the_heat_view_shows_hot_and_cold() {
    with_inventions(|farm| {
        let mut cells = Grid::filled(48, 48, ROCK);
        farm.lay_out(cells.set((8, 8), farm.id("heater")).set((40, 8), farm.id("cooler")), &[]);
        farm.sim.key("H", true).unwrap();
        let shown = picture(farm.run(100));
        let [warmed, chilled, plain] = [(9, 8), (41, 8), (24, 40)].map(|place| shown.get(place).unwrap());
        assert!(warmed[0] > plain[0] + 60 && chilled[2] > plain[2] + 60, "{warmed:?} {chilled:?} {plain:?}");
    });
}

/// The project with the manual's pass added to its pipeline, and `shader` as that pass's file.
fn with_rain(shader: &str) -> Project {
    let project = Project::new();
    project.write("shaders/ant_farm/rain.wgsl", shader);
    let diff = listing(r#"name: "rain""#);
    let line = diff.lines().find_map(|line| line.strip_prefix('+')).unwrap();
    project.replace("pipelines/ant_farm.ron", "tick: [", &format!("tick: [\n{line}"));
    project
}

#[test]
fn rain_is_ten_lines_and_passes_the_checks() {
    let shader = listing("fn rain");
    assert!(shader.lines().count() <= 10);
    let mut farm = Farm::new(with_rain(&shader).pipeline(64), 1);
    let water = farm.id("water");
    assert!(farm.run(200).cells().count_within(water, 0..64, 8..64) > 10);
}

#[test]
fn rain_that_is_not_booked_is_told_what_to_call() {
    let careless = "var<storage, read_write> cells: array<u32>;
        override MATERIALS_WATER: u32;
        @compute @workgroup_size(64) fn rain() { cells[7] = MATERIALS_WATER; }";
    let mut farm = Farm::new(with_rain(careless).pipeline(64), 1);
    let error = farm.sim.step(2).unwrap_err().to_string();
    assert!(error.contains("put(place, material)"), "{error}");
}
