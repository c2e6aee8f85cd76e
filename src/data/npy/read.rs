//! Fills a resource from a `.npy` file. Shapes and fields are matched first, before any memory is taken.

use std::sync::Arc;

use super::grid::grid_for;
use super::header::{Elements, Header, Item, Member, NumberType};
use super::in_memory::header_of;
use super::{Axis, axes_of, dtype, lens, peel, shape, tuple};
use crate::data::{Array, Contents, Outline};
use crate::diagnostic::unknown;
use crate::layout::{Field, Layout, Number, Scalar, Texel};

#[derive(Debug)]
pub struct NpyFile {
    header: Header,
    file: Arc<[u8]>,
}

/// How to move a block of the file's items to a block of the resource's.
struct Transfer {
    from: Vec<Axis>,
    to: Vec<Axis>,
    item: ItemTransfer,
}

enum ItemTransfer {
    Number { from: NumberType, to: Scalar },
    Fields(Vec<FieldTransfer>),
}

struct FieldTransfer {
    /// How Python would pick it from an item of the file, such as `['mass']` or `[3]`.
    subscript: String,
    from_offset: usize,
    to_offset: usize,
    value: Transfer,
}

/// A value that does not fit.
struct Misfit {
    value: Number,
    /// Where it is in the file, as Python would index it.
    index: String,
    /// Completes "which ...".
    cause: String,
}

impl NpyFile {
    pub fn of_array(array: Array) -> Result<Self, String> {
        Self::with_header(header_of(&array), array.into_bytes().into())
    }

    pub fn open(file: Arc<[u8]>) -> Result<Self, String> {
        Self::with_header(Header::read(&file)?, file)
    }

    fn with_header(header: Header, file: Arc<[u8]>) -> Result<Self, String> {
        let needed = header.array.size;
        let present = file.len() - header.data_offset;
        if needed == 0 {
            return Err(format!("it is empty: its shape is {}", shape(&header.array.axes)));
        } else if needed > present {
            return Err(format!("it is cut short: it has {present} bytes of data, and its shape needs {needed}"));
        }
        Ok(Self { header, file })
    }

    pub fn shape(&self) -> Vec<usize> {
        lens(&self.header.array.axes)
    }

    /// The largest mip of `target`. Fields that the file leaves out are zero.
    pub fn load(&self, target: &Outline) -> Result<Contents, String> {
        let texels: usize = target.mips[0].iter().product();
        match target.format.map(Texel::of) {
            // With one number for each texel, the file holds the packed words themselves, as a dump does.
            Some(texel) if texel.scalar().is_none() && count(&self.header.array.axes) != texels => {
                self.load_channels(target, texel)
            }
            _ => {
                let mut contents = self.load_plain(target)?;
                if target.format.is_some_and(|format| Texel::of(format).position(0) != 0) {
                    contents.swap_red_and_blue();
                }
                Ok(contents)
            }
        }
    }

    /// The shape, innermost axis first, of the runtime-sized array in `layout` that the file would fill.
    pub fn grid_for(&self, layout: &Layout) -> Result<Vec<usize>, String> {
        grid_for(&self.header.array, layout)
    }

    /// `layout` without the fields that the file leaves out.
    pub fn supplied(&self, layout: &Layout) -> Layout {
        supplied(&self.header.array.item, layout)
    }

    fn load_plain(&self, target: &Outline) -> Result<Contents, String> {
        let grid = axes_of(target.mips[0], target.rank);
        let transfer = Transfer::plan(&self.header.array, &target.layout, &grid)?;
        let mut contents = target.blank()?;
        match transfer.apply(&self.file[self.header.data_offset..], &mut contents.bytes) {
            Ok(()) => Ok(contents),
            Err(Misfit { value, index, cause }) => Err(format!("`a{index}` is {value}, which {cause}")),
        }
    }

    /// Packs a file that has a number for each channel into a format that has one word for each texel.
    fn load_channels(&self, target: &Outline, texel: Texel) -> Result<Contents, String> {
        let wide = Texel::plain(Scalar::F64, texel.channels);
        let layout = Layout::runtime_array(wide.layout());
        let channels = self.load_plain(&Outline { layout, format: None, ..target.clone() })?;
        let holds_levels =
            matches!(self.header.array.item, Item::Number(number) if number.scalar.is_integer() && !number.is_bool);
        let mut contents = target.blank()?;
        for (source, word) in channels.bytes.chunks(8 * texel.channels).zip(contents.bytes.chunks_mut(4)) {
            let mut values = wide.read(source);
            for (channel, value) in values[..texel.channels].iter_mut().enumerate() {
                let given = Number::Float(*value);
                if holds_levels {
                    *value /= texel.full_scale(channel);
                }
                if !texel.fits(channel, *value) {
                    return Err(format!("it holds {given}, which does not fit in {}", target.type_name()));
                }
            }
            texel.write(values, word);
        }
        Ok(contents)
    }
}

fn supplied(item: &Item, layout: &Layout) -> Layout {
    match (item, layout) {
        (_, Layout::Array { item: element, len, stride }) => {
            Layout::Array { item: Box::new(supplied(item, element)), len: *len, stride: *stride }
        }
        (Item::Record(members), Layout::Struct { fields, size }) => {
            let given = |field: &Field| {
                let member = members.iter().find(|member| member.name == field.name)?;
                Some(Field { layout: supplied(&member.elements.item, &field.layout), ..field.clone() })
            };
            Layout::Struct { fields: fields.iter().filter_map(given).collect(), size: *size }
        }
        _ => layout.clone(),
    }
}

fn count(axes: &[Axis]) -> usize {
    axes.iter().fold(1, |count, axis| count.saturating_mul(axis.len))
}

/// The offset of the item at `index`, counting with the last axis changing fastest.
fn offset(axes: &[Axis], mut index: usize) -> usize {
    let mut offset = 0;
    for axis in axes.iter().rev() {
        offset += index % axis.len * axis.stride;
        index /= axis.len;
    }
    offset
}

/// The item at `index` as a Python subscript, such as `[2, 0]`.
fn subscript(axes: &[Axis], index: usize) -> String {
    if axes.is_empty() {
        return String::new();
    }
    let coordinate = |axis: usize| (index / count(&axes[axis + 1..]) % axes[axis].len).to_string();
    format!("[{}]", (0..axes.len()).map(coordinate).collect::<Vec<_>>().join(", "))
}

/// Whether items of `size` bytes follow each other with no gaps, in row-major order.
fn is_contiguous(axes: &[Axis], size: usize) -> bool {
    (0..axes.len()).all(|axis| axes[axis].stride == size * count(&axes[axis + 1..]))
}

/// Axes of length 1 do not matter, and the file may be flat.
fn check_shape(given: &[Axis], wanted: &[Axis], is_resizable: bool) -> Result<(), String> {
    let squeezed = |axes: &[Axis]| lens(axes).into_iter().filter(|&len| len != 1).collect::<Vec<_>>();
    let found = squeezed(given);
    let needed = squeezed(wanted);
    if found == needed || found == [count(wanted)] {
        return Ok(());
    }
    let remedy = if found.iter().rev().eq(&needed) {
        "rows come first, so save `a.T`".into()
    } else if count(given) == count(wanted) {
        format!("save `a.reshape({})`", shape(wanted))
    } else if is_resizable && found.len() <= 3 {
        let size = match found[..] {
            [] | [_] => count(given).to_string(),
            _ => tuple(found.iter().rev().copied()),
        };
        format!("save an array of that shape, or make the resource's `count` or `size` {size}")
    } else {
        "save an array of that shape, or declare the resource to match".into()
    };
    let counts = format!("{} values for {} places", count(given), count(wanted));
    Err(format!("its shape is {}, but must be {} ({counts}); {remedy}", shape(given), shape(wanted)))
}

impl Transfer {
    /// `grid` is the shape of the layout's runtime-sized array.
    fn plan(given: &Elements, layout: &Layout, grid: &[usize]) -> Result<Self, String> {
        let (axes, wanted) = peel(layout, grid);
        let item = match (&given.item, &wanted) {
            (&Item::Number(from), &Layout::Scalar(to)) => ItemTransfer::Number { from, to },
            (Item::Record(members), Layout::Struct { fields, .. }) => {
                let transfers = members.iter().map(|member| FieldTransfer::plan(member, fields, grid));
                ItemTransfer::Fields(transfers.collect::<Result<_, _>>()?)
            }
            (&Item::Number(from), _) => return Self::plan_columns(given, from, axes, &wanted, grid),
            (Item::Record(members), _) => {
                let names: Vec<_> = members.iter().map(|member| format!("`{}`", member.name)).collect();
                return Err(format!(
                    "it holds records with the fields {}, but must hold plain {wanted} in the shape {}; save one \
                     field, or `numpy.lib.recfunctions.structured_to_unstructured(a)`",
                    names.join(", "),
                    shape(&axes),
                ));
            }
        };
        let is_resizable = matches!(layout, Layout::Array { len: None, .. }) && axes.len() == grid.len();
        check_shape(&given.axes, &axes, is_resizable)?;
        Ok(Self { from: given.axes.clone(), to: axes, item })
    }

    /// Fills structs from plain numbers, whose last axis has a column for each number in the struct.
    fn plan_columns(
        given: &Elements,
        from: NumberType,
        axes: Vec<Axis>,
        wanted: &Layout,
        grid: &[usize],
    ) -> Result<Self, String> {
        let scalars = if wanted.tail().is_none() { wanted.scalars(0) } else { Vec::new() };
        let (rows, column_stride) = match given.axes.split_last() {
            Some((columns, rows)) if columns.len == scalars.len() => (rows, columns.stride),
            _ if scalars.len() == 1 => (&given.axes[..], 0),
            _ => {
                let records = format!(
                    "records of {wanted} in the shape {}, with the dtype {}",
                    shape(&axes),
                    dtype(wanted, grid)
                );
                let plain_shape = tuple(lens(&axes).into_iter().chain([scalars.len()]));
                let plain = if scalars.is_empty() {
                    String::new()
                } else {
                    format!(", or plain numbers in the shape {plain_shape}")
                };
                return Err(format!(
                    "it holds plain numbers in the shape {}, but must hold {records}{plain}",
                    shape(&given.axes)
                ));
            }
        };
        check_shape(rows, &axes, axes.len() == grid.len()).map_err(|cause| format!("without its columns, {cause}"))?;
        let mut fields = Vec::new();
        for (column, named) in scalars.iter().enumerate() {
            let item = ItemTransfer::Number { from, to: named.scalar };
            fields.push(FieldTransfer {
                subscript: if column_stride == 0 { String::new() } else { format!("[{column}]") },
                from_offset: column * column_stride,
                to_offset: named.offset,
                value: Self { from: Vec::new(), to: Vec::new(), item },
            });
        }
        Ok(Self { from: rows.into(), to: axes, item: ItemTransfer::Fields(fields) })
    }

    fn apply(&self, source: &[u8], target: &mut [u8]) -> Result<(), Misfit> {
        if let ItemTransfer::Number { from, to } = self.item
            && from.scalar == to.raw()
            && !from.big_endian
            && !from.is_bool
            && is_contiguous(&self.from, to.size())
            && is_contiguous(&self.to, to.size())
        {
            let size = count(&self.to) * to.size();
            target[..size].copy_from_slice(&source[..size]);
            return Ok(());
        }
        for index in 0..count(&self.to) {
            let moved = self.item.apply(&source[offset(&self.from, index)..], &mut target[offset(&self.to, index)..]);
            moved.map_err(|misfit| Misfit { index: subscript(&self.from, index) + &misfit.index, ..misfit })?;
        }
        Ok(())
    }
}

impl FieldTransfer {
    fn plan(member: &Member, fields: &[Field], grid: &[usize]) -> Result<Self, String> {
        let name = &member.name;
        let Some(field) = fields.iter().find(|field| field.name == *name) else {
            return Err(unknown("field", name, fields.iter().map(|field| &field.name)));
        };
        let value = Transfer::plan(&member.elements, &field.layout, grid);
        let value = value.map_err(|cause| format!("in the field `{name}`, {cause}"))?;
        Ok(Self { subscript: format!("['{name}']"), from_offset: member.offset, to_offset: field.offset, value })
    }
}

impl ItemTransfer {
    fn apply(&self, source: &[u8], target: &mut [u8]) -> Result<(), Misfit> {
        match self {
            &Self::Number { from, to } => convert(from, source, to, target),
            Self::Fields(fields) => {
                for field in fields {
                    let moved = field.value.apply(&source[field.from_offset..], &mut target[field.to_offset..]);
                    moved.map_err(|misfit| Misfit { index: field.subscript.clone() + &misfit.index, ..misfit })?;
                }
                Ok(())
            }
        }
    }
}

/// Floats may be rounded to a narrower float. Nothing else may change.
fn convert(from: NumberType, source: &[u8], to: Scalar, target: &mut [u8]) -> Result<(), Misfit> {
    let mut word = [0; 8];
    let word = &mut word[..from.scalar.size()];
    word.copy_from_slice(&source[..from.scalar.size()]);
    if from.big_endian {
        word.reverse();
    }
    if from.is_bool {
        to.write(f64::from(word[0] != 0), target);
        return Ok(());
    }
    // Integers are the raw levels of a normalised format, as they are in a dump.
    let to = if from.scalar.is_integer() { to.raw() } else { to };
    if from.scalar == to {
        target[..word.len()].copy_from_slice(word);
        return Ok(());
    }
    let value = from.scalar.read_number(word);
    let misfit = |cause: String| Err(Misfit { value, index: String::new(), cause });
    if !to.fits(value) {
        return misfit(format!("does not fit in {to}"));
    }
    to.write_number(value, target);
    match value {
        Number::Integer(integer) if to.is_float() && to.read(target) as i128 != integer => {
            misfit(format!("{to} cannot hold exactly; to round it, save `a.astype('f{}')`", to.size()))
        }
        _ => Ok(()),
    }
}
