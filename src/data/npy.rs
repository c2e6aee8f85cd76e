//! NumPy's `.npy` files. Arrays and vectors become axes, and structs become records with no padding.

use npyz::{DType, Endianness, NpyHeader, TypeChar};

use super::Contents;
use crate::layout::{Field, Layout, Scalar};

#[derive(Debug)]
pub struct Array {
    pub shape: Vec<usize>,
    item: Layout,
    big_endian: bool,
    /// In C order.
    bytes: Vec<u8>,
}

/// One level of nesting: how many items, and how far apart.
#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    stride: usize,
}

/// Peels arrays and vectors off a layout, leaving a scalar or a struct. `grid` is the runtime-sized array's shape.
fn peel(mut layout: &Layout, grid: &[usize]) -> (Vec<Axis>, Layout) {
    let mut axes = Vec::new();
    loop {
        match *layout {
            Layout::Array { ref item, len, stride } => {
                let lens = len.map_or(grid.to_vec(), |len| vec![len]);
                let inner = |at: usize| lens[at + 1..].iter().product::<usize>();
                axes.extend(lens.iter().enumerate().map(|(at, &len)| Axis { len, stride: stride * inner(at) }));
                layout = item;
            }
            Layout::Vector(scalar, len) => {
                axes.push(Axis { len, stride: scalar.size() });
                return (axes, Layout::Scalar(scalar));
            }
            _ => return (axes, layout.clone()),
        }
    }
}

/// The offset of each item, the last axis changing fastest.
fn offsets(axes: &[Axis]) -> impl Iterator<Item = usize> {
    (0..axes.iter().map(|axis| axis.len).product()).map(move |index: usize| {
        axes.iter().rev().fold((index, 0), |(rest, at), axis| (rest / axis.len, at + rest % axis.len * axis.stride)).1
    })
}

fn tuple(lens: impl Iterator<Item = usize>) -> String {
    let lens: Vec<_> = lens.map(|len| len.to_string()).collect();
    format!("({}{})", lens.join(", "), if lens.len() == 1 { "," } else { "" })
}

pub fn encode(contents: &Contents) -> Vec<u8> {
    let grid = contents.axes();
    let (axes, item) = peel(&contents.layout, &grid);
    let shape = tuple(axes.iter().map(|axis| axis.len));
    let mut header = format!("{{'descr': {}, 'fortran_order': False, 'shape': {shape}}}", describe(&item, &grid));
    // Version 3 allows a long header and non-ASCII field names, but fewer readers know it.
    let (version, length_bytes) = if header.is_ascii() && header.len() < 65_000 { (1, 2) } else { (3, 4) };
    let used = 8 + length_bytes + header.len() + 1;
    header += &format!("{}\n", " ".repeat(used.next_multiple_of(64) - used));
    let mut file =
        [b"\x93NUMPY", &[version, 0][..], &header.len().to_le_bytes()[..length_bytes], header.as_bytes()].concat();
    pack(&contents.layout, &contents.bytes, contents.count(), &mut file);
    file
}

fn describe(item: &Layout, grid: &[usize]) -> String {
    let Layout::Struct { fields, .. } = item else {
        let scalar = item.sole_scalar().unwrap_or(Scalar::U32).raw();
        let kind = if scalar.is_signed_integer() {
            'i'
        } else if scalar.is_integer() {
            'u'
        } else {
            'f'
        };
        return format!("'{}{kind}{}'", if scalar.size() == 1 { '|' } else { '<' }, scalar.size());
    };
    let field = |field: &Field| {
        let (axes, item) = peel(&field.layout, grid);
        let shape = if axes.is_empty() { String::new() } else { format!(", {}", tuple(axes.iter().map(|it| it.len))) };
        format!("('{}', {}{shape})", field.name, describe(&item, grid))
    };
    format!("[{}]", fields.iter().map(field).collect::<Vec<_>>().join(", "))
}

fn pack(layout: &Layout, bytes: &[u8], count: usize, file: &mut Vec<u8>) {
    match layout {
        Layout::Array { item, len, stride } => {
            (0..len.unwrap_or(count)).for_each(|index| pack(item, &bytes[index * stride..], count, file));
        }
        Layout::Struct { fields, .. } => {
            fields.iter().for_each(|it| pack(&it.layout, &bytes[it.offset..], count, file))
        }
        _ => file.extend(&bytes[..layout.size(0)]),
    }
}

fn layout_of(dtype: &DType, orders: &mut Vec<Endianness>) -> Result<Layout, String> {
    Ok(match dtype {
        DType::Plain(ty) => {
            let all =
                [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64, Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
            let of_kind: &[Scalar] = match ty.type_char() {
                TypeChar::Uint | TypeChar::Bool => &all[..4],
                TypeChar::Int => &all[4..],
                TypeChar::Float => &[Scalar::F16, Scalar::F32, Scalar::F64],
                _ => &[],
            };
            let scalar = of_kind.iter().find(|scalar| scalar.size() as u64 == ty.size_field());
            orders.push(ty.endianness());
            Layout::Scalar(*scalar.ok_or_else(|| format!("its type `{ty}` is not an integer or a float"))?)
        }
        DType::Array(len, item) => {
            let item = layout_of(item, orders)?;
            Layout::Array { stride: item.size(0), item: Box::new(item), len: Some(*len as usize) }
        }
        DType::Record(members) => {
            let (mut fields, mut size) = (Vec::new(), 0usize);
            for member in members {
                let layout = layout_of(&member.dtype, orders)?;
                let offset = size;
                size = size.saturating_add(layout.size(0));
                fields.push(Field { name: member.name.clone(), offset, layout });
            }
            Layout::Struct { fields, size }
        }
    })
}

impl Array {
    pub fn decode(mut file: &[u8]) -> Result<Self, String> {
        let header = NpyHeader::from_reader(&mut file).map_err(|error| format!("its header is damaged: {error}"))?;
        let mut orders = Vec::new();
        let item = layout_of(&header.dtype(), &mut orders)?;
        let big_endian = orders.contains(&Endianness::Big);
        if big_endian && orders.contains(&Endianness::Little) {
            return Err("its fields differ in byte order".into());
        }
        let (shape, size): (Vec<_>, _) = (header.shape().iter().map(|&len| len as usize).collect(), item.size(0));
        if shape
            .iter()
            .try_fold(size, |total, &len| total.checked_mul(len))
            .is_none_or(|total| total == 0 || total > file.len())
        {
            return Err("it is empty or cut short".into());
        }
        let axis = |(&len, &stride): (&usize, &u64)| Axis { len, stride: stride as usize * size };
        let axes: Vec<_> = shape.iter().zip(header.strides()).map(axis).collect();
        let bytes = offsets(&axes).flat_map(|at| &file[at..at + size]).copied().collect();
        Ok(Self { shape, item, big_endian, bytes })
    }

    pub fn fill(&self, target: &mut Contents) -> Result<(), String> {
        let grid = target.axes();
        let whole = self.shape.iter().rev().fold(self.item.clone(), |item, &len| Layout::Array {
            stride: item.size(0),
            item: Box::new(item),
            len: Some(len),
        });
        self.convert(&whole, &self.bytes, &target.layout, &mut target.bytes, &grid)
    }

    fn convert(
        &self,
        from: &Layout,
        source: &[u8],
        to: &Layout,
        target: &mut [u8],
        grid: &[usize],
    ) -> Result<(), String> {
        let ((from_axes, from), (to_axes, to)) = (peel(from, &[]), peel(to, grid));
        let lens = |axes: &[Axis]| axes.iter().map(|axis| axis.len).filter(|&len| len != 1).collect::<Vec<_>>();
        let (given, wanted) = (lens(&from_axes), lens(&to_axes));
        if given != wanted && given != [wanted.iter().product::<usize>()] {
            let shape = |axes: &[Axis]| tuple(axes.iter().map(|axis| axis.len));
            return Err(format!("its shape is {}, but must be {}", shape(&from_axes), shape(&to_axes)));
        }
        for (from_at, to_at) in offsets(&from_axes).zip(offsets(&to_axes)) {
            let (source, target) = (&source[from_at..], &mut target[to_at..]);
            match (&from, &to) {
                (Layout::Scalar(from), Layout::Scalar(to)) => self.convert_scalar(*from, source, *to, target)?,
                (Layout::Struct { fields: given, .. }, Layout::Struct { fields, .. }) => {
                    for field in given {
                        let names = fields.iter().map(|it| &it.name);
                        let to = fields.iter().find(|it| it.name == field.name);
                        let to = to.ok_or_else(|| crate::diagnostic::unknown("field", &field.name, names))?;
                        self.convert(
                            &field.layout,
                            &source[field.offset..],
                            &to.layout,
                            &mut target[to.offset..],
                            grid,
                        )?;
                    }
                }
                _ => return Err(format!("it holds {from}, but must hold {to}")),
            }
        }
        Ok(())
    }

    fn convert_scalar(&self, from: Scalar, source: &[u8], to: Scalar, target: &mut [u8]) -> Result<(), String> {
        let mut word = [0; 8];
        let word = &mut word[..from.size()];
        word.copy_from_slice(&source[..from.size()]);
        if self.big_endian {
            word.reverse();
        }
        // Integers are the raw levels of a normalised format, as they are in a dump.
        let (to, value) = (if from.is_integer() { to.raw() } else { to }, from.read(word));
        match from == to {
            true => target[..word.len()].copy_from_slice(word),
            false if to.holds(value) || !(to.is_integer() || value.is_finite()) => to.write(value, target),
            false => return Err(format!("it holds {value}, which does not fit in {to}")),
        }
        Ok(())
    }
}
