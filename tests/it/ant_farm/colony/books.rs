//! The ledger of ants and food, and runs that repeat.

use super::nest::{BROOD, small_colony};
use super::quick_brood::with_quick_brood;
use crate::ant_farm::farm::{Farm, preset, quick_or_long, seeds, start};
use crate::support::{gpu, software_gpus};

#[test]
fn ants_and_food_balance_and_the_pool_is_never_overdrawn() {
    for seed in seeds(1, 10) {
        let hurried = small_colony(64, 23).set("ageing", 8).set("fertility", 8).set("food_supply", 8);
        let mut farm = Farm::new(with_quick_brood(hurried.set("ant_budget", 32)), seed);
        let fruit = farm.id("berries");
        let brood = BROOD.map(|name| farm.id(name) as usize);
        let mut most_ants = 0;
        let mut most_stored = 0;
        // `stored` is counted on every eighth tick.
        for _ in 0..quick_or_long(27, 40) {
            let amounts = farm.run(160).amounts();
            let ants = farm.ants().len();
            most_ants = most_ants.max(ants);
            assert_eq!(ants as f64, 24.0 + farm.stat("born") - farm.stat("died"));
            assert_eq!(f64::from(amounts[fruit as usize]), farm.stat("grown"));
            assert_eq!(f64::from(brood.iter().map(|&stage| amounts[stage]).sum::<u32>()), farm.stat("brood"));
            let cells = farm.cells();
            let stored = farm.hollows().into_iter().filter(|&place| cells.material(place) == fruit).count();
            assert_eq!(stored as f64, farm.stat("stored"));
            most_stored = most_stored.max(stored);
        }
        assert!(most_ants > 24 && most_ants <= 32, "{most_ants} ants");
        assert!(most_stored > 0 && ["born", "died", "delivered"].iter().all(|field| farm.stat(field) > 0.0));
    }
}

#[test]
fn the_brush_books_its_ants_and_an_ant_that_vanishes_fails_a_check() {
    let mut farm = Farm::new(small_colony(64, 4), 1);
    farm.run(20).sim.set("tool", "Ants").unwrap();
    farm.sim.set("brush_caste", "soldier").unwrap();
    farm.sim.pointer([32.0, 8.0], 1).unwrap();
    farm.run(10).sim.pointer([32.0, 8.0], 0).unwrap();
    let soldier = farm.caste("soldier");
    let members = farm.run(10).members();
    assert!(members.len() > 10 && members[5..].iter().all(|member| member.caste == soldier));

    let mut pool = farm.sim.read::<[u32; 8]>("ants").unwrap();
    let empty_handed = pool.iter().position(|ant| ant[4] & 0x1ff == 0x100).unwrap();
    pool[empty_handed] = [0; 8];
    farm.sim.write("ants", &pool).unwrap();
    let error = farm.sim.step(1).unwrap_err().to_string();
    assert!(error.contains("ants balance against the ledger"), "{error}");
}

#[test]
fn erased_ants_leave_the_books_without_dying() {
    let mut farm = Farm::new(small_colony(64, 4).set("brush_radius", 128), 1);
    assert_eq!(farm.run(20).stat("ants_booked"), 5.0);
    farm.sim.pointer([32.0, 8.0], 2).unwrap();
    farm.sim.pointer([32.0, 8.0], 0).unwrap();
    assert!(farm.run(20).ants().is_empty());
    assert_eq!(farm.stat("ants_booked"), 0.0);
    assert_eq!(farm.stat("died"), 0.0);
}

#[test]
fn neither_the_adapter_nor_sleeping_tiles_change_a_bit() {
    let hashes = |gpu, skip_resting: bool| {
        let world = preset("rivals").set("world_size", 128).set("ant_budget", 128).set("skip_resting", skip_resting);
        let hurried = world.set("fertility", 8).set("food_supply", 4).set("ferocity", 8).set("appetite", 4);
        let mut sim = start(gpu, with_quick_brood(hurried), 5).unwrap();
        sim.step(quick_or_long(1600, 4400)).unwrap();
        assert!(["born", "died", "stored"].iter().all(|field| sim.value(&format!("stats.{field}")).unwrap() > 0.0));
        sim.report().unwrap().hashes
    };
    let expected = hashes(gpu(), true);
    assert!(["lives", "ground", "odours", "nests", "ledger"].iter().all(|name| expected.contains_key(*name)));
    assert_eq!(hashes(software_gpus()[1], false), expected);
}
