//! Tunnels and the mound.

use std::collections::HashSet;

use passgraph::Loader;

use super::farm::{Farm, Project, mean, preset, quick_or_long, seeds, shipped, spread};
use super::state::*;

/// No food, no foragers, and no more of a nest than the shaft and the home chamber.
fn diggers(pipeline: Loader, count: u32, seed: u32) -> Farm {
    Farm::new(pipeline.set("food_piles", 0).set("forager_share", 0).set("ants_start_count", count), seed)
}

fn tunnels(cells: &Cells) -> HashSet<Place> {
    cells.iter().filter(|&(_, cell)| cell & (UNDERGROUND | 0xff) == UNDERGROUND).map(|(place, _)| place).collect()
}

/// The ends of branches: tunnel cells that are the farthest from the sky of all that lie within 10 steps beyond a cut.
fn dead_ends(cells: &Cells) -> usize {
    let steps = cells.steps_from(&[(cells.width / 2, 0)]);
    let depth = |place: &Place| steps.get(*place).flatten().unwrap_or(0);
    let open = tunnels(cells);
    let is_end = |end: &&Place| {
        let mut beyond: HashSet<_> = open.iter().copied().filter(|place| depth(place) + 10 >= depth(end)).collect();
        take_joined(&mut beyond, **end).iter().all(|other| (depth(other), *other) <= (depth(end), **end))
    };
    let is_peak = |end: &&Place| depth(end) > 0 && sides(**end).iter().all(|side| depth(side) <= depth(end));
    open.iter().filter(is_peak).filter(is_end).count()
}

fn ground_heights(cells: &Cells) -> Vec<i32> {
    let height = |x| cells.height - (0..).find(|&y| cells.material((x, y)) != AIR).unwrap();
    (0..cells.width).map(height).collect()
}

#[test]
fn a_colony_digs_branching_tunnels_that_stay_open_and_builds_a_mound() {
    let mut figures = [const { Vec::new() }; 6];
    for seed in seeds(1, 10) {
        let mut farm = diggers(shipped(128), 120, seed);
        let start = farm.cells();
        let dug = farm.run(4000).cells();
        let new: Vec<_> = tunnels(&dug).difference(&tunnels(&start)).copied().collect();
        let near_wall = |&&(x, y): &&Place| (-3..=3).any(|dx| (-3..=3).any(|dy| dug.material((x + dx, y + dy)) != AIR));
        let narrow = new.iter().filter(near_wall).count() as f64 / new.len() as f64;

        farm.sim.enable("ants", false).unwrap();
        let later = farm.run(1000).cells();
        let steps = later.steps_from(&[(64, 0)]);
        let open = new.iter().filter(|&&place| steps.get(place).flatten().is_some()).count() as f64 / new.len() as f64;

        let door = start.centre_of(HOME).0 as i32;
        let spoil: Vec<_> =
            later.iter().filter(|&(place, cell)| cell & 0xff != AIR && start.get(place) == Some(AIR)).collect();
        let heaped = spoil.iter().filter(|((x, _), _)| (x - door).abs() <= 40).count() as f64 / spoil.len() as f64;
        let rises = ground_heights(&later).into_iter().zip(ground_heights(&start)).enumerate();
        let mound = rises
            .filter(|&(x, _)| (8..40).contains(&(x as i32 - door).abs()))
            .map(|(_, (now, then))| now - then)
            .max()
            .unwrap();

        let ends = dead_ends(&dug) - dead_ends(&start);
        assert_eq!(later.places_of(ROCK), start.places_of(ROCK), "rock is never dug");
        for (figure, value) in
            figures.iter_mut().zip([new.len() as f64, ends as f64, narrow, open, f64::from(mound), heaped])
        {
            figure.push(value);
        }
    }
    let bounds = [
        ("cells of new tunnel", 400.0),
        ("new dead ends", 2.0),
        ("share within 3 cells of a wall", 0.9),
        ("share open to the sky 1,000 ticks later", 0.9),
        ("height of the mound", 8.0),
        ("share of spoil within 40 cells", 0.7),
    ];
    for (values, (name, _)) in figures.iter().zip(bounds) {
        println!("{name}: {}", spread(values));
    }
    for (values, (name, least)) in figures.iter().zip(bounds) {
        assert!(values.iter().all(|&value| value >= least), "{name}: {values:?}");
    }
}

/// The cells that are open after 1,000 ticks and were not before.
fn excavated(mut farm: Farm) -> f64 {
    let start = tunnels(&farm.cells());
    tunnels(&farm.run(1000).cells()).difference(&start).count() as f64
}

#[test]
fn more_ants_dig_more() {
    let dug = [8, 32, 128]
        .map(|count| seeds(1, 10).map(|seed| excavated(diggers(shipped(96), count, seed))).collect::<Vec<_>>());
    println!("cells dug by 8, 32 and 128 ants: {:?}", dug.each_ref().map(|cells| spread(cells)));
    assert!(mean(&dug[0]) > 0.0 && dug.is_sorted_by(|fewer, more| 1.5 * mean(fewer) < mean(more)));
}

fn in_soil_of(hardness: f64, seed: u32) -> Farm {
    let project = Project::with_rows(&format!(r#"(name: "earth", like: "dirt", hardness: {hardness})"#));
    let layers = ["topsoil", "soil", "subsoil", "deep_soil"];
    diggers(layers.iter().fold(project.pipeline(96), |pipeline, layer| pipeline.set(layer, "earth")), 32, seed)
}

#[test]
fn harder_soil_is_slower_and_the_hardest_is_never_dug() {
    let dug = [0.1, 0.7, 0.9]
        .map(|hardness| seeds(1, 10).map(|seed| excavated(in_soil_of(hardness, seed))).collect::<Vec<_>>());
    println!("cells dug at hardness 0.1, 0.7 and 0.9: {:?}", dug.each_ref().map(|cells| spread(cells)));
    assert!(dug.is_sorted_by(|softer, harder| mean(softer) > 1.2 * mean(harder)));
    for seed in seeds(1, 10) {
        assert_eq!(in_soil_of(1.0, seed).run(quick_or_long(300, 1000)).stat("dug"), 0.0);
    }
}

#[test]
fn ants_start_a_nest_in_flat_ground() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(96).set("forager_share", 0), seed);
        let mut cells = farm.blank();
        cells.fill(0..96, 30..96, DIRT | UNDERGROUND).fill(46..50, 28..30, HOME);
        farm.lay_out(&cells, &[Ant::digger((45, 29)); 60]);
        let deep = |farm: &mut Farm| tunnels(&farm.cells()).iter().any(|&(_, y)| y >= 55);
        assert!(farm.ticks_until(200, 5000, deep).is_some(), "seed {seed}");
    }
}

#[test]
fn nothing_is_dug_from_the_top() {
    let mut farm = diggers(shipped(48), 60, 1);
    farm.sim.set("view", "Top").unwrap();
    assert_eq!(farm.run(300).stat("dug"), 0.0);
}

/// The most ants that are within 4 cells of one of them.
fn worst_knot(ants: &[Ant]) -> usize {
    let round = |ant: &Ant| ants.iter().filter(|other| distance(ant.place, other.place) <= 4.0).count();
    ants.iter().map(round).max().unwrap()
}

/// The longest run of tunnel cells in a column within 10 cells of the left or right edge.
fn longest_passage_by_an_edge(cells: &Cells) -> usize {
    let open = tunnels(cells);
    let mut longest = 0;
    for x in (0..10).chain(cells.width - 10..cells.width) {
        let mut run = 0;
        for y in 0..cells.height {
            run = if open.contains(&(x, y)) { run + 1 } else { 0 };
            longest = longest.max(run);
        }
    }
    longest
}

#[test]
fn digging_in_an_old_nest_goes_on_with_no_knots_and_no_spoil_coming_back() {
    let mut slowest = Vec::new();
    let mut knots = Vec::new();
    let mut kept = Vec::new();
    for seed in seeds(1, 10) {
        let world = preset("colony").set("life_cycle", false).set("world_size", 128).set("world_shape", "Square");
        let mut farm = Farm::new(world.set("ants_start_count", 140).set("ant_budget", 256), seed);
        let start = tunnels(&farm.cells());
        let mut new_cells = vec![0.0];
        let mut crowds = Vec::new();
        for _ in 0..quick_or_long(2, 4) {
            for _ in 0..10 {
                let cells = farm.run(200).cells();
                let mut ants = farm.ants();
                ants.retain(|ant| cells.get(ant.place).unwrap() & UNDERGROUND != 0);
                crowds.push(worst_knot(&ants) as f64);
            }
            new_cells.push(tunnels(&farm.cells()).difference(&start).count() as f64);
        }
        slowest.push(new_cells.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min));
        knots.push(mean(&crowds));
        kept.push(new_cells.last().unwrap() / farm.stat("dug"));
        assert!(longest_passage_by_an_edge(&farm.cells()) <= 20, "seed {seed}");
    }
    println!("cells dug in the slowest 2,000 ticks: {}", spread(&slowest));
    println!("ants in the worst knot: {}; share of dug cells still open: {}", spread(&knots), spread(&kept));
    assert!(slowest.iter().all(|&cells| cells >= 30.0), "{slowest:?}");
    assert!(knots.iter().all(|&ants| ants <= 7.5), "{knots:?}");
    assert!(kept.iter().all(|&share| share >= 0.9), "{kept:?}");
}

#[test]
fn a_tunnel_that_comes_to_the_edge_does_not_run_along_it() {
    for seed in seeds(1, 10) {
        let mut farm = Farm::empty(shipped(64).set("forager_share", 0).set("ant_budget", 128), seed);
        let mut cells = farm.blank();
        cells.fill(0..64, 12..64, DIRT | UNDERGROUND);
        cells.fill(30..34, 12..30, UNDERGROUND).fill(16..34, 28..32, UNDERGROUND);
        farm.lay_out(&cells, &[Ant { store: u16::MAX, ..Ant::digger((20, 31)) }; 80]);
        let dug = farm.run(3000).cells();
        let nearest = tunnels(&dug).iter().map(|place| place.0).min().unwrap();
        assert!((6..16).contains(&nearest), "seed {seed}: it ends at {nearest}");
        assert!(longest_passage_by_an_edge(&dug) <= 20, "seed {seed}");
    }
}
