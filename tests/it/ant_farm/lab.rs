//! Small worlds without ants, in which materials are tried.

use std::ops::Range;

use super::farm::{Farm, Project};
use super::state::{Cells, Grid, Place};

const HAS_HEAT: u32 = 1 << 13;
/// The units of `heat` that warm a cell of heat capacity 1 by a degree.
pub const DEGREE: f64 = 4096.0;

/// An empty world, `size` cells a side, that has `rows` as well as the shipped materials.
pub fn lab(rows: &str, size: i32, seed: u32) -> Farm {
    Farm::without_ants(Project::with_rows(rows).pipeline(size), seed)
}

/// What each cell has gained since it was made.
pub fn heat(farm: &mut Farm) -> Grid<i32> {
    let cells = farm.cells();
    let mut values: Vec<i32> = farm.sim.read("heat").unwrap();
    for (gained, cell) in values.iter_mut().zip(&cells.values) {
        if cell & HAS_HEAT == 0 {
            *gained = 0;
        }
    }
    Grid { width: cells.width, height: cells.height, values }
}

/// The temperature under the pointer, as the overlay shows it.
pub fn temperature_at(farm: &mut Farm, (x, y): Place) -> f64 {
    farm.sim.pointer([x as f32, y as f32], 0).unwrap();
    farm.sim.screenshot([8, 8]).unwrap();
    f64::from(farm.sim.read::<f32>("cursor").unwrap()[3])
}

impl Cells {
    pub fn count_within(&self, material: u32, columns: Range<i32>, rows: Range<i32>) -> usize {
        let places = self.places_of(material);
        places.iter().filter(|(x, y)| columns.contains(x) && rows.contains(y)).count()
    }

    /// The highest row that holds any of a material.
    pub fn top_of(&self, material: u32) -> i32 {
        self.places_of(material).first().expect("there is some of it").1
    }

    /// The cells with all but their materials left out.
    pub fn materials(&self) -> Vec<u32> {
        self.values.iter().map(|cell| cell & 0xff).collect()
    }
}

/// The listing in docs/materials.md that has `marker` in it.
pub fn listing(marker: &str) -> String {
    let page = std::fs::read_to_string("docs/materials.md").unwrap();
    let block = page.split("```").skip(1).step_by(2).find(|block| block.contains(marker));
    let (_language, text) = block.expect("the manual has the listing").split_once('\n').unwrap();
    text.to_owned()
}
