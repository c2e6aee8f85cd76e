//! Several colonies, and castes.

use passgraph::Loader;

use super::nest::{Cause, Member, each_seed, timeless};
use super::quick_brood::with_quick_brood;
use crate::ant_farm::farm::{Farm, Project, is_long_run, mean, preset, quick_or_long, seeds, spread};
use crate::ant_farm::state::*;

/// `rivals` in a small world, where ants live three times as fast as usual.
fn hurried_rivals() -> Loader {
    let world = preset("rivals").set("ant_budget", 256).set("seasons", 0);
    let hurried = world.set("appetite", 3).set("ageing", 3).set("fertility", 2);
    if is_long_run() {
        return hurried.set("world_size", 176);
    }
    // With fewer ants and no plant to share, food tells sooner.
    let smaller = hurried.set("world_size", 144).set("ants_start_count", 48);
    with_quick_brood(smaller.set("food_piles", 2).set("food_supply", 3))
}

/// The share of the ants that belong to colony 1, on the right, after `ticks`.
fn share_on_the_right(pipeline: Loader, seed: u32, ticks: u32) -> f64 {
    let mut farm = Farm::new(pipeline, seed);
    let members = farm.run(ticks).members();
    assert!(farm.died_of(Cause::Fights) > 0, "seed {seed}: they never meet");
    members.iter().filter(|member| member.colony == 1).count() as f64 / members.len() as f64
}

#[test]
fn neither_side_is_favoured() {
    let shares = each_seed(1, 12, |seed| share_on_the_right(hurried_rivals(), seed, quick_or_long(2000, 10_000)));
    let wins = shares.iter().filter(|&&share| share > 0.5).count() as f64;
    println!("share of the ants on the right: {}; most in {wins}", spread(&shares));
    // A fair coin is within 2.6 standard deviations 99 times in 100.
    let runs = shares.len() as f64;
    assert!((wins - runs / 2.0).abs() <= 1.3 * runs.sqrt(), "{shares:?}");
    assert!((mean(&shares) - 0.5).abs() < 0.2 / runs.sqrt(), "{shares:?}");
}

/// One short run is too noisy to have a sure winner, so the quick run compares two that differ only in the richer side.
#[test]
fn the_better_fed_colony_wins() {
    if !is_long_run() {
        let [poor, rich] = [-1, 1].map(|bias| share_on_the_right(hurried_rivals().set("food_bias", bias), 1, 2500));
        assert!(rich > poor + 0.03, "a share of {rich} when it is rich, and {poor} when it is poor");
        return;
    }
    let shares = each_seed(1, 10, |seed| {
        let right_is_richer = seed % 2 == 0;
        let bias = if right_is_richer { 0.8 } else { -0.8 };
        let share = share_on_the_right(hurried_rivals().set("food_bias", bias), seed, 10_000);
        if right_is_richer { share } else { 1.0 - share }
    });
    let wins = shares.iter().filter(|&&share| share > 0.5).count();
    println!("share of the ants in the better-fed colony: {}; most in {wins}", spread(&shares));
    assert!(10 * wins >= 8 * shares.len(), "{shares:?}");
}

#[test]
fn four_colonies_have_a_nest_a_queen_and_a_scent_each() {
    let pipeline = preset("rivals").set("world_size", 224).set("colonies", 4).set("food_piles", 5);
    let mut farm = Farm::new(timeless(pipeline.set("ant_budget", 128).set("ferocity", 0)), 1);
    let mut hollows = farm.run(quick_or_long(1500, 4000)).hollows();
    let queen = farm.caste("queen");
    let queens: Vec<Member> = farm.members().into_iter().filter(|member| member.caste == queen).collect();
    assert_eq!(queens.iter().map(|queen| queen.colony).collect::<Vec<_>>(), [0, 1, 2, 3]);

    let scent = farm.sim.read::<[u16; 4]>("scent").unwrap();
    let nests: Vec<Vec<Place>> = queens.iter().map(|queen| take_joined(&mut hollows, queen.ant.place)).collect();
    for (colony, nest) in nests.iter().enumerate() {
        assert!(nest.len() >= 100, "colony {colony} has {} cells", nest.len());
        let in_nest = |layer: &[[u16; 4]]| -> u64 {
            nest.iter().map(|&(x, y)| u64::from(layer[(y * 224 + x) as usize][TO_HOME])).sum()
        };
        let levels: Vec<u64> = scent.chunks(scent.len() / 4).map(in_nest).collect();
        assert!(2 * levels[colony] > levels.iter().sum(), "colony {colony}: {levels:?}");
    }
}

/// A project with one more row of castes, and no other change.
fn with_caste(row: &str) -> Project {
    let project = Project::new();
    project.write("materials/ant_castes/test.ron", &format!("[{row}]"));
    project
}

const MAJOR: &str = r##"(name: "major", size: 1.5, strength: 4, fights: 16, share: 1, color: "#a33")"##;

#[test]
fn a_soldier_is_one_new_row_and_beats_workers() {
    let project = with_caste(MAJOR);
    for seed in seeds(1, 10) {
        let arena = project.pipeline(32).set("view", "Top").set("life_cycle", true).set("colonies", 2);
        let mut farm = Farm::empty(timeless(arena.set("ant_budget", 64).set("ferocity", 8)), seed);
        let major = farm.caste("major");
        let member = |slot: u32| Member {
            ant: Ant { personality: slot.wrapping_mul(0x9e37_79b9), ..Ant::forager((16, 16)) },
            colony: slot % 2,
            caste: if slot % 2 == 1 { major } else { 0 },
        };
        farm.lay_out_colonies(&farm.blank(), &(0..60).map(member).collect::<Vec<_>>());
        let members = farm.run(1200).members();
        let majors = members.iter().filter(|member| member.colony == 1).count();
        let workers = members.len() - majors;
        assert!(majors >= 24 && workers <= 15, "seed {seed}: {majors} majors and {workers} workers live");
    }
}

#[test]
fn a_new_caste_is_born_by_its_share() {
    let project = with_caste(MAJOR);
    let pipeline = project.pipeline(96).set("life_cycle", true).set("terrain", "Meadow").set("ant_budget", 128);
    let fertile = pipeline.set("ants_start_count", 40).set("fertility", 8).set("food_supply", 8);
    let mut farm = Farm::new(with_quick_brood(fertile), 1);
    farm.ticks_until(200, 16_000, |farm| farm.ants().len() >= 64).expect("the colony grows");
    let major = farm.caste("major");
    let young = farm.members().split_off(40);
    let majors = young.iter().filter(|member| member.caste == major).count();
    assert!((young.len() / 5..=young.len() * 4 / 5).contains(&majors), "{majors} of {}", young.len());
    assert!(young.iter().all(|member| [0, major].contains(&member.caste)), "soldiers are born only among rivals");
}
