//! Lifetimes, reactions, tags and inheritance.

use super::farm::{Farm, Project, mean, seeds, shipped, spread};
use super::state::*;

#[test]
fn a_material_lasts_its_lifetime_and_leaves_another() {
    for lifetime in [10, 100] {
        let project =
            Project::with_rows(&format!(r##"(name: "brief", lifetime: {lifetime}, leaves: "rock", color: "#fff")"##));
        let mut lives = Vec::new();
        for seed in seeds(2, 10) {
            let mut farm = Farm::without_ants(project.pipeline(33), seed);
            let brief = farm.id("brief");
            farm.lay_out(farm.blank().fill(0..33, 0..33, brief), &[]);
            let lived: usize = (0..3 * lifetime).map(|_| farm.run(1).cells().count(brief)).sum();
            lives.push(1.0 + lived as f64 / (33.0 * 33.0));
            assert_eq!(farm.cells().count(ROCK), 33 * 33);
        }
        println!("mean life for a lifetime of {lifetime}: {}", spread(&lives));
        assert!((mean(&lives) / f64::from(lifetime) - 1.0).abs() < 0.05, "{lives:?}");
    }
}

#[test]
fn reactions_go_by_name_or_tag_at_their_chance() {
    let project = Project::with_rows(
        r##"
        (name: "agent", color: "#100", reactions: [
            (with: "named", becomes: "rock", other_becomes: "home", chance: 0.02),
            (with: "cold", other_becomes: "glass", chance: 0.1),
        ]),
        (name: "heir", like: "agent"),
        (name: "named", color: "#200"),
        (name: "tagged", color: "#300", tags: [cold]),
        (name: "bystander", color: "#400"),
        "##,
    );
    for seed in seeds(2, 10) {
        let mut farm = Farm::without_ants(project.pipeline(96), seed);
        let glass = farm.id("glass");
        for (first, second, product, chance) in [
            ("agent", "named", HOME, 0.02),
            ("heir", "named", HOME, 0.02),
            ("agent", "tagged", glass, 0.1),
            ("agent", "bystander", HOME, 0.0),
        ] {
            // 1,024 separate pairs, lying all four ways.
            let mut cells = farm.blank();
            for pair in 0..1024 {
                let corner = (pair % 32 * 3, pair / 32 * 3);
                let mut both = [corner, sides(corner)[pair as usize / 7 % 2]];
                both.rotate_left(pair as usize / 5 % 2);
                cells.set(both[0], farm.id(first)).set(both[1], farm.id(second));
            }
            farm.lay_out(&cells, &[]);
            let after = farm.run(10).cells();
            let share = after.count(product) as f64 / 1024.0;
            let expected = 1.0 - f64::powi(1.0 - chance, 10);
            let error = (expected * (1.0 - expected) / 1024.0).sqrt();
            assert!((share - expected).abs() <= 4.0 * error, "{first} with {second}: {share}, not {expected}");
            assert_eq!(after.count(ROCK), after.count(HOME));
        }
    }
}

#[test]
fn the_shipped_materials_act_on_each_other() {
    let mut farm = Farm::without_ants(shipped(32), 1);
    for (upper, lower, product) in [
        ("lava", "water", "rock"),
        ("water", "lava", "steam"),
        ("lava", "sand", "glass"),
        ("lava", "wood", "ash"),
        ("oil", "ember", "smoke"),
        ("lava", "ice", "water"),
        ("salt", "snow", "water"),
        ("water", "loam", "mud"),
        ("water", "seeds", "plant"),
        ("water", "sugar", "honey"),
        ("acid", "dirt", "fumes"),
        ("poison", "food", "ash"),
        ("spring", "air", "water"),
        ("gunpowder", "ember", "fire"),
    ] {
        farm.lay_out(farm.blank().fill(0..32, 20..26, farm.id(upper)).fill(0..32, 26..32, farm.id(lower)), &[]);
        let made = farm.id(product);
        let found = farm.ticks_until(10, 600, |farm| farm.cells().count(made) >= 5);
        assert!(found.is_some(), "{upper} on {lower} makes no {product}");
    }
}

#[test]
fn the_ledger_balances_with_every_material_mixed() {
    for seed in seeds(2, 10) {
        let mut farm = Farm::empty(shipped(63), seed);
        let last = farm.id("spring");
        let mut random = fastrand::Rng::with_seed(seed.into());
        let mut cells = farm.blank();
        cells.values.fill_with(|| if random.bool() { AIR } else { random.u32(..=last) });
        let ants: Vec<_> =
            (0..200).map(|_| Ant::digger((random.i32(0..63), random.i32(0..63))).carrying(FOOD)).collect();
        farm.lay_out(&cells, &ants);
        let before = farm.run(1).amounts();
        let after = farm.run(400).amounts();
        assert_ne!(after, before);
        assert_eq!(after, farm.sim.read::<u32>("ledger").unwrap()[..256]);
    }
}

#[test]
fn a_grain_that_is_not_booked_fails_the_checks() {
    for (material, check) in [(FOOD, "food is conserved"), (SAND, "powder is conserved"), (ROCK, "every material")] {
        let mut farm = Farm::without_ants(shipped(32), 1);
        let mut cells = farm.run(2).cells();
        farm.sim.write("cells", &cells.set((5, 5), material).values).unwrap();
        let error = farm.sim.step(2).unwrap_err().to_string();
        assert!(error.contains(check), "{error}");
    }
}
