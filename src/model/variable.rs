//! Typed values, for uniforms and table fields.
//!
//! A checked value still holds names, not ids, so that it means the same after options or rows are reordered.

use super::table::{Table, TableId};
use crate::diagnostic::unknown;
use crate::ids::{IdSlice, id};
use crate::layout::{Layout, Scalar, srgb_to_linear};
use crate::source::Span;
use crate::syntax::value::Value;
use crate::syntax::variable::FixedPoint;

id!(UniformId);

pub type ValueType = crate::syntax::variable::ValueType<TableId>;

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: ValueType,
    pub range: Option<[f64; 2]>,
    pub fixed_point: Option<FixedPoint>,
    pub doc: String,
}

#[derive(Clone, Debug)]
pub struct Uniform {
    pub name: String,
    pub span: Span,
    pub variable: Variable,
    pub default: Value,
    /// What the files give it: the preset's value, or else the default.
    pub base: Value,
    pub group: String,
    pub reset: bool,
    /// Whether a size or an override depends on it.
    pub structural: bool,
    /// Whether shaders can have it as a `const`. It is then structural.
    pub constant: bool,
}

/// A colour's lanes are linear red, green and blue, alpha, and then its sRGB bytes as one number.
const PACKED_COLOR_LANE: usize = 4;

impl Variable {
    /// With no range and no description.
    pub fn of_type(ty: ValueType) -> Self {
        Self { ty, range: None, fixed_point: None, doc: String::new() }
    }

    /// The value in its one canonical form, or why it does not fit.
    pub fn check(&self, value: &Value, tables: &IdSlice<TableId, Table>) -> Result<Value, String> {
        let expected = |what: &str| format!("expected {what}, found {value}");
        let numbers = |scalar: Scalar, count: usize, what: &str| {
            let fits = |numbers: &Vec<f64>| numbers.len() == count && numbers.iter().all(|&it| scalar.holds(it));
            let numbers = value.numbers().filter(fits).ok_or_else(|| expected(what))?;
            for &number in &numbers {
                self.check_number(number)?;
            }
            Ok(if count == 1 { numbers[0].into() } else { Value::List(numbers.into_iter().map(Value::from).collect()) })
        };
        let name = |value: &Value, what: &str, known: &[&String]| {
            let text = if let Value::Text(text) = value { text.clone() } else { value.to_string() };
            if known.contains(&&text) { Ok(Value::Text(text)) } else { Err(unknown(what, &text, known)) }
        };
        match (&self.ty, value) {
            (ValueType::U32, _) => numbers(Scalar::U32, 1, "a whole number from 0 to 4294967295"),
            (ValueType::I32, _) => numbers(Scalar::I32, 1, "a whole number that fits in 32 bits"),
            (ValueType::F32, _) => numbers(Scalar::F32, 1, "a number that fits in an f32"),
            (ValueType::F64, _) => numbers(Scalar::F64, 1, "a finite number"),
            (&ValueType::Vector(lanes), _) => numbers(Scalar::F32, lanes, &format!("{lanes} numbers")),
            (ValueType::Mat4, _) => numbers(Scalar::F32, 16, "16 numbers, or 4 columns of 4"),
            (ValueType::Bool, Value::Bool(_)) => Ok(value.clone()),
            (ValueType::Bool, &Value::Number(bit @ (0.0 | 1.0))) => Ok(Value::Bool(bit == 1.0)),
            (ValueType::Bool, _) => Err(expected("`true` or `false`")),
            (ValueType::Color, _) => color(value)
                .map(Value::from)
                .ok_or_else(|| expected("a colour: \"#rgb\", \"#rrggbb\", or 3 or 4 numbers from 0 to 1")),
            (ValueType::Choice(options), Value::Text(option)) if options.position(option).is_some() => {
                Ok(value.clone())
            }
            (ValueType::Choice(options), _) => name(value, "option", &options.iter().collect::<Vec<_>>()),
            (ValueType::Tags(options), _) => {
                let tags = if let Value::List(tags) = value { tags } else { std::slice::from_ref(value) };
                let options: Vec<_> = options.iter().collect();
                tags.iter().map(|tag| name(tag, "tag", &options)).collect::<Result<_, _>>().map(Value::List)
            }
            (&ValueType::Row(table), Value::Text(row)) if tables[table].live_id(row).is_some() => Ok(value.clone()),
            (&ValueType::Row(table), _) => name(value, "row", &tables[table].live_names().collect::<Vec<_>>()),
        }
    }

    /// Refuses a number that is outside its range, or too large for its fixed-point form.
    fn check_number(&self, number: f64) -> Result<(), String> {
        if let Some([low, high]) = self.range
            && !(low..=high).contains(&number)
        {
            return Err(format!("{number} is outside the range {low} to {high}"));
        }
        if let Some(encoded) = self.fixed_point.map(|fixed| fixed.encode(number))
            && !Scalar::U32.holds(encoded)
            && !Scalar::I32.holds(encoded)
        {
            return Err(format!("{number} is {encoded} in fixed point, which does not fit in 32 bits"));
        }
        Ok(())
    }

    /// A checked value as the numbers that expressions and shaders see.
    pub fn lanes(&self, value: &Value, tables: &IdSlice<TableId, Table>) -> Vec<f64> {
        let mut lanes = match (&self.ty, value) {
            (_, Value::Bool(on)) => vec![f64::from(*on)],
            (ValueType::Choice(_) | ValueType::Row(_), Value::Text(name)) => {
                vec![self.number_of(name, tables).unwrap_or(0.0)]
            }
            (ValueType::Tags(options), Value::List(tags)) => {
                let given = options.iter().filter(|&option| tags.contains(&Value::Text(option.clone())));
                vec![given.filter_map(|tag| self.number_of(tag, tables)).sum::<f64>().abs()]
            }
            (ValueType::Color, _) => {
                let srgb = value.numbers().unwrap_or_default();
                let packed = srgb.iter().rev().fold(0.0, |packed, level| packed * 256.0 + (level * 255.0).round());
                let lanes = srgb.iter().enumerate().map(|(lane, &it)| if lane < 3 { srgb_to_linear(it) } else { it });
                lanes.chain([packed]).collect()
            }
            _ => value.numbers().unwrap_or_default(),
        };
        lanes.resize(if self.ty == ValueType::Color { PACKED_COLOR_LANE + 1 } else { self.width() }, 0.0);
        lanes
    }

    /// How many components an expression can pick from.
    pub fn width(&self) -> usize {
        match self.ty {
            ValueType::Vector(lanes) => lanes,
            ValueType::Color => 4,
            ValueType::Mat4 => 16,
            _ => 1,
        }
    }

    /// An option's index, a tag's bit or a row's id.
    pub fn number_of(&self, name: &str, tables: &IdSlice<TableId, Table>) -> Option<f64> {
        match &self.ty {
            ValueType::Choice(options) => options.position(name).map(|index| index as f64),
            ValueType::Tags(options) => {
                options.iter().position(|option| option == name).map(|bit| f64::from(1u32 << bit))
            }
            &ValueType::Row(table) => tables[table].id(name).map(|id| id as f64),
            _ => None,
        }
    }

    /// Its options, or its table's rows.
    pub fn options<'a>(&'a self, tables: &'a IdSlice<TableId, Table>) -> Vec<&'a String> {
        match &self.ty {
            ValueType::Choice(options) => options.iter().collect(),
            ValueType::Tags(options) => options.iter().collect(),
            &ValueType::Row(table) => tables[table].live_names().collect(),
            _ => Vec::new(),
        }
    }

    /// The value that a key steps to.
    pub fn after(&self, value: &Value, tables: &IdSlice<TableId, Table>) -> Value {
        if let (&ValueType::Row(table), Value::Text(name)) = (&self.ty, value) {
            return tables[table].listed_after(name).map_or(name, |row| &row.name).as_str().into();
        }
        let options = self.options(tables);
        match value {
            Value::Bool(on) => (!on).into(),
            Value::Text(name) => {
                let next = options.iter().position(|option| *option == name).map_or(0, |at| (at + 1) % options.len());
                options.get(next).map_or(name, |next| next).clone().into()
            }
            other => other.clone(),
        }
    }

    /// The value of a uniform that gives no default.
    pub fn zero(&self, tables: &IdSlice<TableId, Table>) -> Value {
        let mut zero = self.range.map_or(0.0, |[low, high]| 0f64.clamp(low, high));
        if matches!(self.ty, ValueType::U32 | ValueType::I32) {
            zero = if zero > 0.0 { zero.ceil() } else { zero.floor() };
        }
        match self.ty {
            ValueType::Bool => false.into(),
            ValueType::Vector(lanes) => Value::List(vec![zero.into(); lanes]),
            ValueType::Mat4 => std::array::from_fn::<_, 16, _>(|at| f64::from(at % 5 == 0)).into(),
            ValueType::Color => [0, 0, 0, 1].into(),
            ValueType::Tags(_) => Value::List(Vec::new()),
            ValueType::Choice(ref options) => options.first().map_or("", String::as_str).into(),
            ValueType::Row(table) => tables[table].live_names().next().map_or("", String::as_str).into(),
            _ => zero.into(),
        }
    }

    /// The types that a shader may declare for it, the usual one first.
    pub fn shader_types(&self) -> Vec<Layout> {
        let vector = |lanes| Layout::Vector(Scalar::F32, lanes);
        let mut types = self.fixed_point_types();
        match self.ty {
            ValueType::I32 => types.push(Layout::Scalar(Scalar::I32)),
            ValueType::F32 => types.push(Layout::Scalar(Scalar::F32)),
            ValueType::F64 => types.push(Layout::Scalar(Scalar::F64)),
            ValueType::Vector(lanes) => types.push(vector(lanes)),
            ValueType::Mat4 => types.push(Layout::Array { item: Box::new(vector(4)), len: Some(4), stride: 16 }),
            ValueType::Color => types.extend([vector(4), vector(3), Layout::Scalar(Scalar::U32)]),
            _ => types.push(Layout::Scalar(Scalar::U32)),
        }
        types
    }

    /// The integer types that its fixed-point form fits in. The unsigned one comes first if it is never negative.
    fn fixed_point_types(&self) -> Vec<Layout> {
        let Some(fixed) = self.fixed_point else { return Vec::new() };
        let scalars = match self.range {
            Some([low, _]) if fixed.encode(low) >= 0.0 => [Scalar::U32, Scalar::I32],
            _ => [Scalar::I32, Scalar::U32],
        };
        let holds_range = |scalar: &Scalar| self.range.iter().flatten().all(|&end| scalar.holds(fixed.encode(end)));
        let layout =
            |scalar| if self.width() == 1 { Layout::Scalar(scalar) } else { Layout::Vector(scalar, self.width()) };
        scalars.into_iter().filter(holds_range).map(layout).collect()
    }

    /// How it is encoded for a shader that declares it with this scalar type. `None` if the shader takes it as it is.
    pub fn encoding(&self, declared: Scalar) -> Option<FixedPoint> {
        if declared.is_integer() { self.fixed_point } else { None }
    }

    /// The lane that fills the first scalar of `layout`, if that is one of its shader types.
    pub fn first_lane(&self, layout: &Layout) -> Option<usize> {
        let packed = self.ty == ValueType::Color && *layout == Layout::Scalar(Scalar::U32);
        self.shader_types().contains(layout).then_some(if packed { PACKED_COLOR_LANE } else { 0 })
    }

    /// As the files spell it.
    pub fn type_name(&self) -> &'static str {
        match self.ty {
            ValueType::U32 => "U32",
            ValueType::I32 => "I32",
            ValueType::F32 => "F32",
            ValueType::F64 => "F64",
            ValueType::Bool => "Bool",
            ValueType::Vector(2) => "Vec2",
            ValueType::Vector(3) => "Vec3",
            ValueType::Vector(_) => "Vec4",
            ValueType::Mat4 => "Mat4",
            ValueType::Color => "Color",
            ValueType::Choice(_) => "Choice",
            ValueType::Tags(_) => "Tags",
            ValueType::Row(_) => "Row",
        }
    }
}

/// sRGB and alpha, from 0 to 1.
fn color(value: &Value) -> Option<[f64; 4]> {
    let levels: Vec<f64> = match value {
        Value::Text(text) => {
            let digits = text.trim().strip_prefix('#')?.chars().map(|digit| digit.to_digit(16));
            let digits: Vec<u32> = digits.collect::<Option<_>>()?;
            let pairs = digits.chunks_exact(if digits.len() <= 4 { 1 } else { 2 });
            pairs.remainder().is_empty().then_some(())?;
            pairs.map(|pair| f64::from(pair[0] * 16 + pair[pair.len() - 1]) / 255.0).collect()
        }
        _ => {
            let numbers = value.numbers()?;
            let bytes = numbers.iter().all(|it| it.fract() == 0.0) && numbers.iter().any(|&it| it > 1.0);
            numbers.iter().map(|it| if bytes { it / 255.0 } else { *it }).collect()
        }
    };
    levels.iter().all(|level| (0.0..=1.0).contains(level)).then_some(())?;
    match levels[..] {
        [red, green, blue] => Some([red, green, blue, 1.0]),
        _ => levels.try_into().ok(),
    }
}
