//! What each column of a file is to a resource.

use super::sheet::{Row, Sheet};
use super::{Elements, GRID_AXES, LIST_AXIS};
use crate::diagnostic::unknown;
use crate::layout::{Field, Layout};

/// A sheet's columns, by their positions from 0.
#[derive(Default)]
pub struct Columns {
    /// Those that say which element a row is for, innermost axis first. With none, rows are taken in order.
    pub axes: Vec<usize>,
    /// Those that hold the numbers.
    pub values: Vec<usize>,
    /// For each of `values`, which of the element's scalars it is. `None` if they simply follow each other.
    pub scalars: Option<Vec<usize>>,
}

impl Columns {
    pub fn of(sheet: &Sheet, elements: &Elements) -> Result<Self, String> {
        let Some(header) = &sheet.header else {
            return Ok(Self { values: (0..sheet.width).collect(), ..Self::default() });
        };
        let mut columns = Self { axes: axis_columns(header, elements), ..Self::default() };
        for (column, name) in header.cells.iter().enumerate() {
            let is_pandas_index = column == 0 && name.is_empty();
            if !is_pandas_index && !columns.axes.contains(&column) {
                columns.values.push(column);
            }
        }
        let names: Vec<&str> = columns.values.iter().map(|&column| &header.cells[column]).collect();
        if names.is_empty() {
            return Err(format!("line {} names only coordinates, and no values", header.line));
        }
        // The columns of plain numbers and vectors may be called anything.
        let is_struct = matches!(elements.layout, Layout::Struct { .. });
        if is_struct || names.iter().all(|name| scalar_named(elements, name).is_some()) {
            let scalars = scalars_named(elements, &names).map_err(|cause| format!("in line {}, {cause}", header.line));
            columns.scalars = Some(scalars?);
        }
        Ok(columns)
    }

    /// The element's layout without the fields that have no column. A field with only some of its columns is an error.
    pub fn supplied(&self, elements: &Elements) -> Result<Layout, String> {
        let Some(given) = &self.scalars else { return Ok(elements.layout.clone()) };
        let mut is_given = vec![false; elements.scalars.len()];
        for &scalar in given {
            is_given[scalar] = true;
        }
        let supplied = supplied_part(elements.layout, 0, elements, &is_given)?;
        Ok(supplied.expect("at least one column holds values"))
    }
}

fn axis_columns(header: &Row, elements: &Elements) -> Vec<usize> {
    let position = |axis: &str| {
        let name = elements.axis_name(axis);
        header.cells.iter().position(|cell| cell.eq_ignore_ascii_case(&name))
    };
    let grid_axes: Vec<usize> = GRID_AXES.into_iter().map_while(position).collect();
    if grid_axes.len() > 1 { grid_axes } else { position(LIST_AXIS).into_iter().collect() }
}

/// `position_x` and `Position X` also name `position.x`, and `bins_2` names `bins[2]`.
fn scalar_named(elements: &Elements, name: &str) -> Option<usize> {
    let letters = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let exact = elements.scalars.iter().position(|scalar| scalar.path == name);
    exact.or_else(|| elements.scalars.iter().position(|scalar| letters(&scalar.path) == letters(name)))
}

fn scalars_named(elements: &Elements, names: &[&str]) -> Result<Vec<usize>, String> {
    let mut scalars = Vec::new();
    for name in names {
        let Some(scalar) = scalar_named(elements, name) else {
            let cause = unknown("field", name, elements.scalars.iter().map(|scalar| &scalar.path));
            return Err(format!("{cause} (with no header, columns fill the fields in order)"));
        };
        if scalars.contains(&scalar) {
            return Err(format!("two columns are for `{}`", elements.scalars[scalar].path));
        }
        scalars.push(scalar);
    }
    Ok(scalars)
}

/// What is given of the part of an element that starts at `offset`; `None` if nothing is.
fn supplied_part(
    layout: &Layout,
    offset: usize,
    elements: &Elements,
    is_given: &[bool],
) -> Result<Option<Layout>, String> {
    if let Layout::Struct { fields, size } = layout {
        let mut given_fields = Vec::new();
        for field in fields {
            if let Some(layout) = supplied_part(&field.layout, offset + field.offset, elements, is_given)? {
                given_fields.push(Field { layout, ..field.clone() });
            }
        }
        let has_any = !given_fields.is_empty();
        return Ok(has_any.then_some(Layout::Struct { fields: given_fields, size: *size }));
    }
    let bytes = offset..offset.saturating_add(layout.size(usize::MAX));
    let mut present = None;
    let mut missing = None;
    for (scalar, &is_given) in elements.scalars.iter().zip(is_given) {
        if bytes.contains(&scalar.offset) {
            let first = if is_given { &mut present } else { &mut missing };
            first.get_or_insert(&scalar.path);
        }
    }
    match (present, missing) {
        (Some(present), Some(missing)) => Err(format!("it has a column for `{present}`, but none for `{missing}`")),
        (Some(_), None) => Ok(Some(layout.clone())),
        (None, _) => Ok(None),
    }
}
