//! Colonies and their nests, read from the dumped state as docs/colony.md describes it.

use std::collections::HashSet;

use passgraph::Loader;

use crate::ant_farm::farm::{Farm, preset, seeds};
use crate::ant_farm::state::*;

pub const BROOD: [&str; 4] = ["egg", "larva", "pupa", "callow"];

/// The words of one element of `lives`.
const LIFE_WORDS: usize = 17;
/// Where `born` is in the ledger, in words. `died` and `grown` follow it.
const BORN: usize = 515;

/// Measures `quick` seeds, or `long` of them in the long run, each on a thread of its own.
pub fn each_seed<T: Send>(quick: u32, long: u32, measure: impl Fn(u32) -> T + Sync) -> Vec<T> {
    let measure = &measure;
    std::thread::scope(|scope| {
        let threads: Vec<_> = seeds(quick, long).map(|seed| scope.spawn(move || measure(seed))).collect();
        threads.into_iter().map(|thread| thread.join().expect("the seed passes")).collect()
    })
}

/// `founding` in a small square world, with a queen and `workers` workers, and no seasons.
pub fn small_colony(size: i32, workers: u32) -> Loader {
    let world = preset("founding").set("world_size", size).set("world_shape", "Square").set("seasons", 0);
    world.set("ants_start_count", workers + 1).set("ant_budget", 256)
}

/// No ant is born, eats or grows old.
pub fn timeless(pipeline: Loader) -> Loader {
    pipeline.set("fertility", 0).set("appetite", 0).set("ageing", 0)
}

/// An ant that is awake, with what the life cycle adds to it.
#[derive(Clone, Copy)]
pub struct Member {
    pub ant: Ant,
    pub colony: u32,
    pub caste: u32,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Hunger = 1,
    Age,
    Drowning,
    Heat,
    Fights,
}

/// A hollow in which a box of `CHAMBER_BOX` fits, and what lies in it.
pub struct Chamber {
    pub food: usize,
    pub brood: usize,
}

/// Half the width and height of the box. Passages and their forks are too narrow for it.
const CHAMBER_BOX: Place = (6, 3);

fn box_round((x, y): Place, (across, down): Place) -> impl Iterator<Item = Place> {
    (-across..=across).flat_map(move |dx| (-down..=down).map(move |dy| (x + dx, y + dy)))
}

impl Farm {
    pub fn caste(&self, name: &str) -> u32 {
        self.sim.row("castes", name).unwrap_or_else(|| panic!("no caste is named {name}"))
    }

    pub fn members(&mut self) -> Vec<Member> {
        let ants = self.sim.read::<[u32; 8]>("ants").unwrap();
        let lives = self.sim.read::<u32>("lives").unwrap();
        let mut members = Vec::new();
        for (ant, life) in ants.into_iter().map(Ant::unpack).zip(lives.chunks(LIFE_WORDS)) {
            if ant.awake {
                members.push(Member { ant, colony: life[0], caste: life[1] });
            }
        }
        members
    }

    /// Starts again from this world and these ants, who are young and fed.
    pub fn lay_out_colonies(&mut self, cells: &Cells, members: &[Member]) {
        let mut lives = vec![0_u32; self.sim.read::<u32>("lives").unwrap().len()];
        let mut pool = vec![[0; 8]; lives.len() / LIFE_WORDS];
        for (slot, member) in members.iter().enumerate() {
            pool[slot] = member.ant.pack();
            lives[slot * LIFE_WORDS] = member.colony;
            lives[slot * LIFE_WORDS + 1] = member.caste;
        }
        self.sim.write("ants", &pool).unwrap();
        self.sim.write("lives", &lives).unwrap();
        self.replace_cells(cells);
    }

    /// The books start again, as they must after a write.
    pub fn replace_cells(&mut self, cells: &Cells) {
        self.sim.write("cells", &cells.values).unwrap();
        let words = self.sim.read::<u32>("ledger").unwrap().len();
        self.sim.write("ledger", &vec![0_u32; words]).unwrap();
    }

    pub fn workers(&mut self) -> usize {
        let queen = self.caste("queen");
        self.members().iter().filter(|member| member.caste != queen).count()
    }

    pub fn died_of(&mut self, cause: Cause) -> u32 {
        self.sim.read::<u32>("ledger").unwrap()[BORN + 1 + cause as usize]
    }

    /// The cells underground that hold air, food, brood or the dead.
    pub fn hollows(&mut self) -> HashSet<Place> {
        let mut contents = vec![AIR, self.id("berries"), self.id("remains")];
        contents.extend(BROOD.map(|name| self.id(name)));
        let is_hollow = |cell: u32| cell & UNDERGROUND != 0 && contents.contains(&(cell & 0xff));
        self.cells().iter().filter(|&(_, cell)| is_hollow(cell)).map(|(place, _)| place).collect()
    }

    pub fn chambers(&mut self) -> Vec<Chamber> {
        let hollows = self.hollows();
        let cells = self.cells();
        let fruit = self.id("berries");
        let brood = BROOD.map(|name| self.id(name));
        let fits = |&middle: &Place| box_round(middle, CHAMBER_BOX).all(|place| hollows.contains(&place));
        let mut middles: HashSet<Place> = hollows.iter().copied().filter(fits).collect();

        let mut chambers = Vec::new();
        while let Some(&start) = middles.iter().min() {
            // The floor and the ends curve away beyond the box.
            let reach = (CHAMBER_BOX.0 + 3, CHAMBER_BOX.1 + 2);
            let joined = take_joined(&mut middles, start);
            let inside: HashSet<Place> = joined.into_iter().flat_map(|middle| box_round(middle, reach)).collect();
            let materials: Vec<u32> = inside.intersection(&hollows).map(|&place| cells.material(place)).collect();
            chambers.push(Chamber {
                food: materials.iter().filter(|&&material| material == fruit).count(),
                brood: materials.iter().filter(|material| brood.contains(material)).count(),
            });
        }
        chambers
    }
}
