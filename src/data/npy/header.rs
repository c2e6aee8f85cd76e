//! The header of a `.npy` file: a Python dictionary that gives the array's type, order and shape.

use py_literal::Value;

use super::{Axis, MAGIC, row_major};
use crate::layout::Scalar;

/// NumPy's own limit.
const MOST_AXES: usize = 64;
/// Bounds [`parsing_cost`]. It allows records of thousands of fields, or records nested six deep.
const MOST_PARSING_COST: usize = 1 << 21;

#[derive(Debug)]
pub struct Header {
    pub array: Elements,
    /// Where the data starts in the file.
    pub data_offset: usize,
}

/// Items of one type along any number of axes: the whole array, or one field of a record.
#[derive(Debug)]
pub struct Elements {
    pub axes: Vec<Axis>,
    pub item: Item,
    /// The bytes of all the items. It saturates.
    pub size: usize,
}

#[derive(Debug)]
pub enum Item {
    Number(NumberType),
    Record(Vec<Member>),
}

#[derive(Clone, Copy, Debug)]
pub struct NumberType {
    pub scalar: Scalar,
    pub big_endian: bool,
    pub is_bool: bool,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub offset: usize,
    pub elements: Elements,
}

fn damaged(cause: &str) -> String {
    format!("its header is damaged: {cause}")
}

impl Header {
    pub fn read(file: &[u8]) -> Result<Self, String> {
        let (text, data_offset) = header_text(file)?;
        if parsing_cost(&text) > MOST_PARSING_COST {
            return Err("its records have too many fields, or are nested too deep".into());
        }
        let Ok(Value::Dict(entries)) = text.trim_end().parse() else {
            return Err(damaged("it is not a Python dictionary"));
        };
        let entry = |name: &str| {
            let found = entries.iter().find(|(key, _)| key.as_string().is_some_and(|key| key == name));
            found.map(|(_, value)| value).ok_or_else(|| damaged(&format!("it has no `{name}`")))
        };
        let is_fortran = entry("fortran_order")?.as_boolean().ok_or_else(|| damaged("its order is not a bool"))?;
        let mut lens = lengths(entry("shape")?)?;
        // Fortran order is row-major order over the axes in reverse.
        if is_fortran {
            lens.reverse();
        }
        let mut array = elements(entry("descr")?, &lens)?;
        if is_fortran {
            array.axes.reverse();
        }
        Ok(Self { array, data_offset })
    }
}

/// The dictionary's text, and the offset of what follows it.
fn header_text(file: &[u8]) -> Result<(String, usize), String> {
    let cut_short = || "it is cut short in its header".to_owned();
    let version = *file.get(MAGIC.len()).ok_or_else(cut_short)?;
    let length_type = match version {
        1 => Scalar::U16,
        2 | 3 => Scalar::U32,
        _ => return Err(format!("it is version {version} of the .npy format, and passgraph reads up to 3")),
    };
    let length_offset = MAGIC.len() + 2;
    let start = length_offset + length_type.size();
    let length = length_type.read(file.get(length_offset..start).ok_or_else(cut_short)?) as usize;
    let bytes = file[start..].get(..length).ok_or_else(cut_short)?;
    if length > MOST_PARSING_COST {
        return Err(damaged("it is too long"));
    }
    // The format says that the header is Latin-1 before version 3.
    let text = if version < 3 { encoding_rs::mem::decode_latin1(bytes) } else { String::from_utf8_lossy(bytes) };
    Ok((text.into_owned(), start + length))
}

/// `py_literal` backtracks, and may read a character twice for each bracket that is open around it.
fn parsing_cost(text: &str) -> usize {
    let mut cost = 0usize;
    let mut depth = 0u32;
    let mut quote = None;
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', Some(_)) => _ = letters.next(),
            (_, Some(open)) if letter == open => quote = None,
            (_, Some(_)) => {}
            ('\'' | '"', None) => quote = Some(letter),
            ('(' | '[' | '{', None) => depth += 1,
            (')' | ']' | '}', None) => depth = depth.saturating_sub(1),
            _ => {}
        }
        cost = cost.saturating_add(2usize.saturating_pow(depth));
    }
    cost
}

fn lengths(shape: &Value) -> Result<Vec<usize>, String> {
    let items = shape.as_tuple().or(shape.as_list()).filter(|items| items.len() <= MOST_AXES);
    let length = |item: &Value| usize::try_from(item.as_integer()?).ok();
    let lens: Option<Vec<usize>> = items.and_then(|items| items.iter().map(length).collect());
    lens.ok_or_else(|| damaged("a shape is not a tuple of lengths"))
}

fn elements(descr: &Value, lens: &[usize]) -> Result<Elements, String> {
    let (item, item_size) = match descr {
        Value::String(code) => {
            let number = number_type(code)?;
            (Item::Number(number), number.scalar.size())
        }
        Value::List(fields) => record(fields)?,
        // A field may be an array of arrays, as `(type, shape)`.
        Value::Tuple(pair) if pair.len() == 2 => return elements(&pair[0], &[lens, &lengths(&pair[1])?].concat()),
        _ => return Err(damaged("a type is neither a string nor a list of fields")),
    };
    let size = lens.iter().fold(item_size, |size, &len| size.saturating_mul(len));
    Ok(Elements { axes: row_major(lens, item_size), item, size })
}

/// A record and its size.
fn record(fields: &[Value]) -> Result<(Item, usize), String> {
    let malformed = || damaged("a field is not `(name, type)` or `(name, type, shape)`");
    let mut members = Vec::new();
    let mut offset = 0usize;
    for field in fields {
        let (name, descr, lens) = match field.as_tuple().or(field.as_list()).map(Vec::as_slice) {
            Some([name, descr]) => (name, descr, Vec::new()),
            Some([name, descr, shape]) => (name, descr, lengths(shape)?),
            _ => return Err(malformed()),
        };
        // A field with a title is named `(title, name)`.
        let name = name.as_tuple().and_then(|pair| pair.last()).unwrap_or(name).as_string().ok_or_else(malformed)?;
        // Padding is a nameless field of raw bytes.
        let raw_bytes = descr.as_string().and_then(|code| code.strip_prefix("|V")?.parse::<usize>().ok());
        if let Some(padding) = raw_bytes.filter(|_| name.is_empty()) {
            offset = offset.saturating_add(padding);
            continue;
        }
        let elements = elements(descr, &lens).map_err(|cause| format!("in the field `{name}`, {cause}"))?;
        let size = elements.size;
        members.push(Member { name: name.clone(), offset, elements });
        offset = offset.saturating_add(size);
    }
    Ok((Item::Record(members), offset))
}

/// Reads a type such as `<f4`.
fn number_type(code: &str) -> Result<NumberType, String> {
    let kind = code.trim_start_matches(['<', '>', '|', '=']);
    let scalar = match kind {
        "u1" | "b1" => Scalar::U8,
        "u2" => Scalar::U16,
        "u4" => Scalar::U32,
        "u8" => Scalar::U64,
        "i1" => Scalar::I8,
        "i2" => Scalar::I16,
        "i4" => Scalar::I32,
        "i8" => Scalar::I64,
        "f2" => Scalar::F16,
        "f4" => Scalar::F32,
        "f8" => Scalar::F64,
        _ => {
            let (found, remedy) = match kind.chars().next() {
                Some('f') => ("extended-precision floats", "save `a.astype('f8')`"),
                Some('c') => ("complex numbers", "save `np.stack([a.real, a.imag], -1)` for a `vec2f`"),
                Some('m' | 'M') => ("dates or times", "save `a.astype('i8')`"),
                Some('S' | 'U') => ("text", "save numbers in its place"),
                Some('O') => ("pickled Python objects", "save `np.array(a.tolist(), 'f4')`, or another number type"),
                _ => ("values that are not numbers", "save integers, floats or bools"),
            };
            return Err(format!("it holds {found} (`{code}`); {remedy}"));
        }
    };
    Ok(NumberType { scalar, big_endian: code.starts_with('>'), is_bool: kind == "b1" })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(dictionary: &str) -> Result<Header, String> {
        Header::read(&[MAGIC, &[2, 0], &(dictionary.len() as u32).to_le_bytes(), dictionary.as_bytes()].concat())
    }

    #[test]
    fn wide_and_deep_records_are_read_up_to_the_stated_limits() {
        let with = |descr: String| read(&format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ()}}"));
        let wide = |fields: usize| {
            with(format!("[{}]", (0..fields).map(|at| format!("('field{at}', '<f4'), ")).collect::<String>()))
        };
        let deep = |depth: usize| with(format!("{}'<f4'{}", "[('inner', ".repeat(depth), ")]".repeat(depth)));
        assert_eq!(wide(10_000).unwrap().array.size, 40_000);
        assert_eq!(deep(6).unwrap().array.size, 4);
        assert!(wide(20_000).is_err() && deep(8).is_err());
    }

    #[test]
    fn a_hostile_header_is_refused() {
        let with = |descr: &str, shape: &str| format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
        let cases = [
            (with(&"[".repeat(100_000), "()"), "nested too deep"),
            (with(&"[']', ".repeat(40), "()"), "nested too deep"),
            (with("'<f4'", "(-1,)"), "not a tuple of lengths"),
            (with("[('a',)]", "()"), "a field is not"),
            (with("7", "()"), "a type is neither"),
            ("{'descr': '<f4'}".into(), "no `fortran_order`"),
            ("{".into(), "not a Python dictionary"),
        ];
        for (dictionary, cause) in cases {
            let error = read(&dictionary).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
        assert_eq!(read(&with("'<f8'", "(4294967296, 4294967296)")).unwrap().array.size, usize::MAX);
        assert!(Header::read(b"\x93NUMPY\x02\0\xff\xff\xff\xff{").unwrap_err().contains("cut short"));
    }
}
