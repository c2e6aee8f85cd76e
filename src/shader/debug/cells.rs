//! Divides a variable into cells, the units in which races and unwritten parts are found.
//!
//! A cell is as large as the shader allows. If it only ever loads and stores whole particles, a particle is one cell;
//! if it also reads `particles[i].mass` alone, each field is one. Parts that it never writes have no cells.

use super::ValueType;
use crate::shader::ir::Step;

#[derive(Clone, Debug)]
pub struct Cells {
    pub ty: ValueType,
    /// One for each field of a struct, or one for all elements or lanes. Empty if it is not divided.
    parts: Vec<Cells>,
    /// For one that is not divided: whether it is a cell.
    is_tracked: bool,
}

/// What a cell's number stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Cell {
    /// What follows the variable's name, such as `[7].mass`.
    pub path: String,
    /// Its index in the outermost array.
    pub element: Option<u32>,
    pub ty: ValueType,
}

impl Cells {
    pub fn new(ty: ValueType) -> Self {
        Self { ty, parts: Vec::new(), is_tracked: false }
    }

    pub fn is_divided(&self) -> bool {
        !self.parts.is_empty()
    }

    /// Divides it so that the part at `path` is made of whole cells.
    pub fn divide(&mut self, path: &[Step]) {
        let Some((&step, rest)) = path.split_first() else { return };
        if self.parts.is_empty() {
            let count = if let ValueType::Struct { fields, .. } = &self.ty { fields.len() as u32 } else { 1 };
            self.parts = (0..count).map(|index| Self::new(self.ty.part(index))).collect();
        }
        let position = self.position(step);
        self.parts[position].divide(rest);
    }

    /// Gives cells to the part at `path`, once all dividing is done.
    pub fn track(&mut self, path: &[Step]) {
        if let Some((&step, rest)) = path.split_first() {
            let position = self.position(step);
            return self.parts[position].track(rest);
        }
        self.is_tracked = true;
        for part in &mut self.parts {
            part.track(&[]);
        }
    }

    /// The part that a step leads to, in one that is divided.
    pub fn part(&self, step: Step) -> &Self {
        &self.parts[self.position(step)]
    }

    fn position(&self, step: Step) -> usize {
        match (&self.ty, step) {
            (ValueType::Struct { .. }, Step::Fixed(field)) => field as usize,
            _ => 0,
        }
    }

    /// How many cells it has in a buffer of so many bytes, which matters only if it ends with an array of no length.
    pub fn count(&self, bytes: u64) -> u64 {
        match &self.ty {
            _ if self.parts.is_empty() => self.is_tracked.into(),
            ValueType::Struct { fields, .. } => {
                let in_field = |(part, field): (&Self, &super::value_type::Field)| {
                    part.count(bytes.saturating_sub(field.offset.into()))
                };
                self.parts.iter().zip(fields).map(in_field).sum()
            }
            ValueType::Array { len: None, stride, .. } => bytes / u64::from(*stride) * self.parts[0].count(0),
            fixed => u64::from(fixed.part_count().unwrap_or(1)) * self.parts[0].count(0),
        }
    }

    /// Whether any part of it has cells.
    pub fn has_cells(&self) -> bool {
        if self.parts.is_empty() { self.is_tracked } else { self.parts.iter().any(Self::has_cells) }
    }

    /// How many cells come before those of a field, element or lane.
    pub fn offset_of(&self, index: u32) -> u32 {
        let before = match self.ty {
            ValueType::Struct { .. } => self.parts[..index as usize].iter().map(|part| part.count(0)).sum(),
            _ => u64::from(index) * self.parts[0].count(0),
        };
        before as u32
    }

    pub fn describe(&self, mut number: u32) -> Cell {
        let mut path = String::new();
        let mut element = None;
        let mut cells = self;
        while cells.is_divided() {
            let index = match cells.ty {
                ValueType::Struct { .. } => {
                    let begins_by_then =
                        |&field: &u32| cells.parts[field as usize].has_cells() && cells.offset_of(field) <= number;
                    (0..cells.parts.len() as u32).rfind(begins_by_then).unwrap_or(0)
                }
                _ => number / cells.offset_of(1).max(1),
            };
            if matches!(cells.ty, ValueType::Array { .. }) {
                element.get_or_insert(index);
            }
            path += &cells.ty.part_name(Some(index));
            number = number.saturating_sub(cells.offset_of(index));
            cells = cells.part(Step::Fixed(index));
        }
        Cell { path, element, ty: cells.ty.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn particles() -> Cells {
        let wgsl = "struct Particle { at: vec2f, mass: f32, speed: vec2f }
            @group(0) @binding(0) var<storage> particles: array<Particle>;";
        let module = naga::front::wgsl::parse_str(wgsl).unwrap();
        let (_, global) = module.global_variables.iter().next().unwrap();
        Cells::new(ValueType::of(&module, &module.types[global.ty].inner).unwrap())
    }

    #[test]
    fn an_element_that_is_only_used_whole_is_one_cell() {
        let mut cells = particles();
        cells.divide(&[Step::Fixed(0)]);
        cells.track(&[Step::Fixed(0)]);
        assert_eq!(cells.count(240), 10);
        assert_eq!(cells.describe(7).path, "[7]");
    }

    #[test]
    fn only_the_fields_that_are_written_have_cells() {
        let at = [Step::Fixed(0), Step::Fixed(0)];
        let speed = [Step::Fixed(0), Step::Fixed(2)];
        let mut cells = particles();
        cells.divide(&[Step::Fixed(0), Step::Fixed(2), Step::Fixed(1)]);
        cells.track(&at);
        cells.track(&speed);
        assert_eq!(cells.count(240), 30);
        let paths = [3, 4, 5].map(|number| cells.describe(number).path);
        assert_eq!(paths, ["[1].at", "[1].speed.x", "[1].speed.y"]);
        assert_eq!(cells.describe(5).element, Some(1));
    }
}
