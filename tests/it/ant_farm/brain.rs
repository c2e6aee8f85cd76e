//! A scene for each level of the brain. It must come out right as shipped, and wrong with that level taken out.

use super::farm::{Farm, Project, seeds, shipped};
use super::state::*;

fn needs_level(level: &str, view: &str, scene: fn(&mut Farm) -> bool) {
    let project = Project::new();
    let call = format!("if {level}() {{ return {}; }}", level.to_uppercase());
    project.replace("shaders/ant_farm/ants/brain.wgsl", &call, "");
    for seed in seeds(1, 10) {
        assert!(scene(&mut Farm::empty(shipped(64).set("view", view), seed)), "seed {seed} fails as shipped");
        assert!(
            !scene(&mut Farm::empty(project.pipeline(64).set("view", view), seed)),
            "seed {seed} passes without {level}"
        );
    }
}

#[test]
fn fall() {
    needs_level("fall", "Side", |farm| {
        farm.lay_out(&farm.blank(), &[Ant::forager((32, 4))]);
        farm.run(70).ants()[0].place.1 == 63
    });
}

#[test]
fn deposit_food() {
    needs_level("deposit", "Top", |farm| {
        farm.lay_out(farm.blank().set((10, 10), HOME), &[Ant::forager((11, 10)).carrying(FOOD)]);
        farm.run(5).stat("delivered") == 1.0
    });
}

#[test]
fn deposit_powder() {
    needs_level("deposit", "Side", |farm| {
        farm.lay_out(farm.blank().fill(0..64, 40..64, ROCK), &[Ant::digger((32, 39)).carrying(DIRT)]);
        farm.run(300).cells().count(DIRT) == 1
    });
}

#[test]
fn navigate_home_by_the_path_vector() {
    needs_level("navigate", "Top", |farm| {
        let ant = Ant::forager((56, 50)).carrying(FOOD).living_at((10, 10));
        farm.lay_out(farm.blank().fill(7..11, 7..11, HOME), &[ant; 20]);
        farm.run(150).stat("delivered") == 20.0
    });
}

#[test]
fn navigate_up_with_powder() {
    needs_level("navigate", "Side", |farm| {
        let mut cells = farm.blank();
        // A shaft from the middle of a long gallery.
        cells.fill(0..64, 16..64, ROCK | UNDERGROUND).fill(2..62, 50..54, UNDERGROUND).fill(
            30..34,
            16..50,
            UNDERGROUND,
        );
        farm.lay_out(&cells, &[]);
        let mut aired = farm.scent();
        farm.set_scent(aired.set((31, 16), [0, 0, 0, 60_000]));
        let aired = farm.run(100).scent();
        farm.lay_out(&cells, &[Ant::digger((4, 53)).carrying(DIRT); 20]);
        farm.set_scent(&aired);
        farm.run(150).ants().iter().filter(|ant| ant.cargo == AIR || ant.place.1 < 16).count() >= 18
    });
}

#[test]
fn forage_along_a_trail() {
    needs_level("forage", "Top", |farm| {
        farm.lay_out(farm.blank().fill(52..60, 48..60, FOOD), &[Ant::forager((6, 8)).living_at((6, 8)); 20]);
        let mut trail = farm.scent();
        for along in 0..42 {
            trail.fill(5 + along..8 + along, 7..10, [10_000 + 400 * along as u16, 0, 0, 0]);
            trail.fill(47 + along / 6..50 + along / 6, 7 + along..10 + along, [27_000 + 800 * along as u16, 0, 0, 0]);
        }
        farm.set_scent(&trail);
        farm.run(200).stat("food_carried") >= 16.0
    });
}

#[test]
fn dig() {
    needs_level("dig", "Side", |farm| {
        let mut cells = farm.blank();
        cells.fill(0..64, 12..64, DIRT | UNDERGROUND).fill(30..34, 12..30, UNDERGROUND);
        farm.sim.set("forager_share", 0).unwrap();
        farm.lay_out(&cells, &[Ant { store: u16::MAX, ..Ant::digger((31, 29)) }; 20]);
        farm.run(300).stat("dug") >= 20.0
    });
}

#[test]
fn wander() {
    needs_level("wander", "Top", |farm| {
        farm.lay_out(&farm.blank(), &[Ant::forager((32, 32)); 20]);
        let ants = farm.run(200).ants();
        let quarters = [(false, false), (false, true), (true, false), (true, true)];
        quarters
            .iter()
            .filter(|&&quarter| ants.iter().any(|ant| (ant.place.0 < 32, ant.place.1 < 32) == quarter))
            .count()
            >= 3
    });
}

#[test]
fn the_forager_ratio_moves_ants_between_jobs() {
    let mut farm = Farm::empty(shipped(32), 1);
    // There is food, but it is sealed in.
    farm.lay_out(farm.blank().fill(0..32, 20..32, ROCK).set((16, 28), FOOD), &[Ant::digger((16, 19)); 100]);
    for share in [0.8, 0.2] {
        farm.sim.set("forager_share", share).unwrap();
        let reached = farm.ticks_until(20, 1500, |farm| (farm.stat("forager_ratio") - share).abs() < 0.05);
        assert!(reached.is_some(), "the ratio is {}, not {share}", farm.stat("forager_ratio"));
        let foragers = farm.ants().iter().filter(|ant| ant.forager).count();
        assert!((farm.stat("forager_ratio") - foragers as f64 / 100.0).abs() < 1e-4);
    }
}
