//! Writing VTK's legacy binary files, which ParaView, VisIt and PyVista open.
//!
//! A list of elements that have a position becomes a cloud of points, and anything else a regular grid. Each field is
//! an array of values at those points.

use super::Contents;
use crate::layout::{Layout, NamedScalar, Scalar};

/// The fields that are taken for a position before any other vector.
const POSITION_NAMES: [&str; 4] = ["position", "pos", "place", "x"];

/// One field of every element.
struct PointArray {
    name: String,
    /// Its numbers, with their offsets in the element.
    components: Vec<NamedScalar>,
}

impl PointArray {
    /// VTK's vectors have three components, so the file gives those with two a third of zero.
    fn is_vector(&self) -> bool {
        matches!(self.components.len(), 2 | 3) && self.components[0].scalar.is_float()
    }

    fn width(&self) -> usize {
        if self.is_vector() { 3 } else { self.components.len() }
    }

    /// VTK has no half floats and no normalised types.
    fn file_type(&self) -> Scalar {
        let scalar = self.components[0].scalar;
        if scalar.is_integer() || scalar == Scalar::F64 { scalar } else { Scalar::F32 }
    }

    fn type_name(&self) -> &'static str {
        match self.file_type() {
            Scalar::U8 => "unsigned_char",
            Scalar::I8 => "signed_char",
            Scalar::U16 => "unsigned_short",
            Scalar::I16 => "short",
            Scalar::U32 => "unsigned_int",
            Scalar::I32 => "int",
            Scalar::U64 => "vtktypeuint64",
            Scalar::I64 => "vtktypeint64",
            Scalar::F64 => "double",
            _ => "float",
        }
    }

    /// Appends its values in every element, big-endian.
    fn write(&self, elements: std::slice::Chunks<u8>, file: &mut Vec<u8>) {
        let file_type = self.file_type();
        for element in elements {
            for index in 0..self.width() {
                let mut word = [0; 8];
                if let Some(component) = self.components.get(index) {
                    file_type.write_number(component.scalar.read_number(&element[component.offset..]), &mut word);
                }
                file.extend(word[..file_type.size()].iter().rev());
            }
        }
        file.push(b'\n');
    }
}

pub fn not_an_array(layout: &Layout) -> String {
    format!("a .vtk file holds a grid or a list of elements, not {layout}; use .npy")
}

/// `name` is the resource's, which also names its values if they are not a struct.
pub fn encode(contents: &Contents, name: &str) -> Result<Vec<u8>, String> {
    let Layout::Array { item, len, stride } = &contents.layout else {
        return Err(not_an_array(&contents.layout));
    };
    let [width, height, depth] = len.map_or(contents.grid, |len| [len, 1, 1]);
    let count = width * height * depth;
    let elements = || contents.bytes[..count * stride].chunks(*stride);
    let mut arrays = Vec::new();
    collect_arrays(item, if matches!(**item, Layout::Struct { .. }) { "" } else { name }, 0, &mut arrays);

    let mut file = Vec::from(format!("# vtk DataFile Version 3.0\n{}\nBINARY\n", escaped(name)));
    if contents.rank <= 1
        && let Some(position) = position_of(&arrays)
    {
        file.extend(format!("DATASET POLYDATA\nPOINTS {count} {}\n", position.type_name()).bytes());
        position.write(elements(), &mut file);
        // A point is drawn only if a cell holds it, so each gets a cell of one vertex.
        file.extend(format!("VERTICES {count} {}\n", 2 * count).bytes());
        for index in 0..count as u32 {
            file.extend(1u32.to_be_bytes());
            file.extend(index.to_be_bytes());
        }
        file.push(b'\n');
    } else {
        file.extend(format!("DATASET STRUCTURED_POINTS\nDIMENSIONS {width} {height} {depth}\n").bytes());
        file.extend(b"ORIGIN 0 0 0\nSPACING 1 1 1\n");
    }
    file.extend(format!("POINT_DATA {count}\nFIELD fields {}\n", arrays.len()).bytes());
    for array in &arrays {
        file.extend(format!("{} {} {count} {}\n", escaped(&array.name), array.width(), array.type_name()).bytes());
        array.write(elements(), &mut file);
    }
    Ok(file)
}

/// Structs are taken apart, since the components of an array are all of one type.
fn collect_arrays(layout: &Layout, name: &str, offset: usize, arrays: &mut Vec<PointArray>) {
    match layout {
        Layout::Struct { fields, .. } => {
            for field in fields {
                let name = if name.is_empty() { field.name.clone() } else { format!("{name}.{}", field.name) };
                collect_arrays(&field.layout, &name, offset + field.offset, arrays);
            }
        }
        Layout::Array { item, len, stride } if matches!(**item, Layout::Struct { .. } | Layout::Array { .. }) => {
            for index in 0..len.unwrap_or(0) {
                collect_arrays(item, &format!("{name}[{index}]"), offset + index * stride, arrays);
            }
        }
        _ => {
            let mut components = layout.scalars(0);
            for component in &mut components {
                component.offset += offset;
            }
            arrays.push(PointArray { name: name.into(), components });
        }
    }
}

fn position_of(arrays: &[PointArray]) -> Option<&PointArray> {
    let mut vectors = arrays.iter().filter(|array| array.is_vector());
    let named = vectors.clone().find(|array| POSITION_NAMES.contains(&&*array.name));
    named.or_else(|| vectors.next())
}

/// A name is one word of ASCII in the file, and readers decode `%20` and the like.
fn escaped(name: &str) -> String {
    let mut word = String::new();
    for byte in name.bytes() {
        if byte.is_ascii_graphic() && byte != b'%' {
            word.push(byte.into());
        } else {
            word += &format!("%{byte:02X}");
        }
    }
    word
}
