//! The entry point that runs several steps of a `Map` in one dispatch. `fused.wgsl` says how.

use std::collections::{HashMap, HashSet};

use super::map::MapParts;
use super::{Generated, index_type};
use crate::source::Span;
use crate::syntax::resource::Edges;

/// How a grid is cut up among workgroups. Axes that it lacks have a length of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tiling {
    pub rank: usize,
    /// With the halo.
    pub tile: [u32; 3],
    /// The cells of one thread, which follow one another along the last axis.
    pub strip: u32,
    /// The most in one dispatch.
    pub steps: u32,
    pub reach: u32,
}

impl Tiling {
    pub fn threads(&self) -> [u32; 3] {
        let mut threads = self.tile;
        threads[self.rank - 1] /= self.strip;
        threads
    }

    fn reaches(&self) -> [u32; 3] {
        [0, 1, 2].map(|axis| if axis < self.rank { self.reach } else { 0 })
    }

    /// The part of a tile that is stored. A length of 0 means that the halo leaves no room.
    pub fn core(&self) -> [u32; 3] {
        let halos = self.reaches().map(|reach| reach.saturating_mul(2 * self.steps));
        [0, 1, 2].map(|axis| self.tile[axis].saturating_sub(halos[axis]))
    }

    pub fn workgroups(&self, size: [u32; 3]) -> [u32; 3] {
        let core = self.core();
        [0, 1, 2].map(|axis| size[axis].div_ceil(core[axis]))
    }
}

/// The text to add to a shader, and what the things in it are called.
pub struct FusedText {
    pub generated: Generated,
    pub entry: String,
    /// The new name of the function that reads the grid from memory. The text has another under its old name.
    pub memory_reader: String,
    /// The uniform that says how many steps to run.
    pub job: String,
    pub faults: String,
    pub round_values: String,
}

impl MapParts {
    /// `reader` is the function through which the shader reads the grid, such as `dish_at`.
    pub fn fused(&self, prefix: &str, reader: &str, tiling: &Tiling, origin: Span) -> FusedText {
        let list = |numbers: [u32; 3]| numbers.map(|number| number.to_string()).join(", ");
        let rank = tiling.rank;
        let values: [(&str, &str); 17] = [
            ("tile_size", &list(tiling.tile)),
            ("threads", &list(tiling.threads())),
            ("reach", &list(tiling.reaches())),
            ("along", &list([1, 2, 3].map(|axes| u32::from(axes == rank)))),
            ("strip", &tiling.strip.to_string()),
            ("steps", &tiling.steps.to_string()),
            ("index", &index_type(rank, "i32")),
            ("axes", &"xyz"[..rank]),
            ("ones", &", 1".repeat(3 - rank)),
            ("zeros", &", 0".repeat(3 - rank)),
            ("wraps", &(self.edges == Edges::Wrap).to_string()),
            ("clamps", &(self.edges == Edges::Clamp).to_string()),
            ("size", &self.size),
            ("element", &self.element),
            ("forwarder", &self.forwarder),
            ("store", &self.store),
            ("reader", reader),
        ];
        let generated = Generated {
            prefix: prefix.into(),
            pieces: vec![(origin, self.names.fill(include_str!("fused.wgsl"), &values))],
            links: HashMap::new(),
            maps: HashMap::new(),
            shared: HashSet::new(),
            callers: HashMap::new(),
        };
        FusedText {
            generated,
            entry: self.names.of("fused"),
            memory_reader: self.names.of("memory_reader"),
            job: self.names.of("job"),
            faults: self.names.of("faults"),
            round_values: self.names.of("round_values"),
        }
    }
}
