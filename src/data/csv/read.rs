//! Fills a resource from a CSV file.

use super::Elements;
use super::columns::Columns;
use super::sheet::{Row, Sheet};
use crate::data::{Contents, Outline, zeroed};
use crate::layout::{Layout, Number, Texel};

#[derive(Debug)]
pub struct CsvFile {
    sheet: Sheet,
}

/// A resource's largest mip, as a file gives it.
pub struct Loaded {
    pub contents: Contents,
    /// The resource's layout without the fields that the file leaves out, which are zero.
    pub supplied: Layout,
}

impl CsvFile {
    pub fn parse(text: &str) -> Result<Self, String> {
        Ok(Self { sheet: Sheet::parse(text)? })
    }

    /// The width, and height and depth if it has them, of the array of such items that the file would fill.
    pub fn grid_of(&self, item: &Layout) -> Result<Vec<usize>, String> {
        let layout = Layout::runtime_array(item.clone());
        let elements = Elements::of(&layout, 1);
        let columns = Columns::of(&self.sheet, &elements)?;
        if columns.axes.len() > 1 {
            let mut grid = vec![1; columns.axes.len()];
            for row in self.sheet.rows() {
                let row = row?;
                for (len, &column) in grid.iter_mut().zip(&columns.axes) {
                    *len = (*len).max(self.coordinate(&row, column, self.sheet.height)? + 1);
                }
            }
            return Ok(grid);
        }
        let elements_per_row = columns.values.len() / elements.scalars.len();
        if columns.scalars.is_some() || elements_per_row <= 1 {
            Ok(vec![self.sheet.height])
        } else if self.sheet.height == 1 {
            Ok(vec![elements_per_row])
        } else {
            Ok(vec![elements_per_row, self.sheet.height])
        }
    }

    pub fn load(&self, target: &Outline) -> Result<Loaded, String> {
        let mut contents = target.blank()?;
        let elements = Elements::of(&target.layout, contents.count());
        let columns = Columns::of(&self.sheet, &elements)?;
        let supplied = match (&target.layout, columns.supplied(&elements)?) {
            (&Layout::Array { len, stride, .. }, item) => Layout::Array { item: Box::new(item), len, stride },
            (_, whole) => whole,
        };
        self.check_shape(&columns, &elements, contents.grid[0])?;

        let per_element = elements.scalars.len();
        let mut is_filled: Vec<bool> = zeroed(elements.count)?;
        for (row_index, row) in self.sheet.rows().enumerate() {
            let row = row?;
            let mut row_element = row_index;
            if !columns.axes.is_empty() {
                row_element = self.element_at_coordinates(&row, &columns.axes, contents.grid, elements.count)?;
                if std::mem::replace(&mut is_filled[row_element], true) {
                    return Err(format!("line {} has the coordinates of an earlier line", row.line));
                }
            }
            for (position, &column) in columns.values.iter().enumerate() {
                // Which number of the whole resource this cell is.
                let index = match &columns.scalars {
                    Some(scalars) => row_element * per_element + scalars[position],
                    None => row_element * columns.values.len() + position,
                };
                let named = &elements.scalars[index % per_element];
                let number = self.sheet.number(&row, column)?;
                if !named.scalar.fits(number) {
                    let place = self.sheet.place(&row, column);
                    return Err(format!("{place} is {number}, which does not fit in {}", named.scalar));
                }
                let offset = index / per_element * elements.stride + named.offset;
                named.scalar.write_number(number, &mut contents.bytes[offset..]);
            }
        }
        if target.format.is_some_and(|format| Texel::of(format).position(0) != 0) {
            contents.swap_red_and_blue();
        }
        Ok(Loaded { contents, supplied })
    }

    /// A row is an element. Where columns go by their order, it may also be a row of the grid, or the file may be flat.
    fn check_shape(&self, columns: &Columns, elements: &Elements, grid_width: usize) -> Result<(), String> {
        let height = self.sheet.height;
        let width = columns.values.len();
        let per_element = elements.scalars.len();
        let holds_all = height.saturating_mul(width) == elements.count.saturating_mul(per_element);
        let fits = if columns.scalars.is_some() {
            height == elements.count
        } else if !columns.axes.is_empty() {
            holds_all && width == per_element
        } else {
            holds_all && (width == per_element || width == grid_width * per_element || width == 1 || height == 1)
        };
        if fits {
            return Ok(());
        }
        let needed_width = if columns.scalars.is_some() { width } else { per_element };
        let mut message = format!(
            "it has {height} rows of {width} numbers, but must have {} rows of {needed_width}, each a {}",
            elements.count, elements.layout
        );
        if columns.scalars.is_none() && grid_width < elements.count && grid_width > 1 {
            message += &format!(", or {} rows of {}", elements.count / grid_width, grid_width * per_element);
        } else if width == needed_width {
            message += "; a buffer with no `count` takes it from its file";
        }
        Err(message)
    }

    fn element_at_coordinates(
        &self,
        row: &Row,
        axes: &[usize],
        grid: [usize; 3],
        count: usize,
    ) -> Result<usize, String> {
        if let [column] = axes {
            return self.coordinate(row, *column, count);
        }
        let mut element = 0;
        for (&column, len) in axes.iter().zip(grid).rev() {
            element = element * len + self.coordinate(row, column, len)?;
        }
        Ok(element)
    }

    /// The cell as a position along an axis of this length.
    fn coordinate(&self, row: &Row, column: usize, len: usize) -> Result<usize, String> {
        let number: Number = self.sheet.number(row, column)?;
        let value = number.to_f64();
        if value.fract() == 0.0 && (0.0..len as f64).contains(&value) {
            return Ok(value as usize);
        }
        Err(format!("{} is {number}, but must be a whole number from 0 to {}", self.sheet.place(row, column), len - 1))
    }
}
