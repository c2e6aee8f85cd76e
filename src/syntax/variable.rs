//! The types that uniforms and the fields of tables share.

use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::options::Options;
use super::read::{Fields, Read, Unique};
use super::value::Value;
use crate::diagnostic::Problems;

/// The kinds of entry that both `uniforms` and a table's `fields` can have.
pub(super) const KINDS: [&str; 14] =
    ["U32", "I32", "F32", "F64", "Bool", "Vec2", "Vec3", "Vec4", "Mat4", "Color", "Choice", "Tags", "Row", "Computed"];

/// The type of a uniform or table field. `Table` is how a table is referred to: by name here, by id once resolved.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType<Table> {
    U32,
    I32,
    F32,
    F64,
    Bool,
    Vector(usize),
    Mat4,
    Color,
    Choice(Options),
    Tags(Vec<String>),
    Row(Table),
}

#[derive(Clone, Debug)]
pub struct VariableDecl {
    pub ty: ValueType<Option<Name>>,
    pub default: Option<Spanned<Value>>,
    pub range: Option<[f64; 2]>,
    pub fixed_point: Option<FixedPoint>,
    pub doc: String,
}

/// How a float reaches a shader that declares it as an integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FixedPoint {
    /// Above zero.
    pub scale: f64,
    pub offset: f64,
}

impl FixedPoint {
    /// The integer that stands for `value`.
    pub fn encode(self, value: f64) -> f64 {
        (self.scale * (value + self.offset)).round()
    }
}

/// `256`, or `(scale: 64, offset: 273)`.
impl Read for FixedPoint {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut offset = 0.0;
        let scale: Spanned<f64> = if let Kind::Record(..) = node.kind {
            let mut fields = Fields::named(node, "FixedPoint", &["scale", "offset"], problems)?;
            offset = fields.or_default("offset");
            let scale = fields.required("scale")?;
            fields.finish(scale)?
        } else {
            Spanned::read(node, problems)?
        };
        if scale.value <= 0.0 {
            let problem = problems.error(scale.span, "the scale of `fixed_point` must be above zero");
            return problem.help("for 8 bits of fraction, write `fixed_point: 256`").none();
        }
        Some(Self { scale: scale.value, offset })
    }
}

#[derive(Clone, Debug)]
pub struct ComputedDecl {
    pub value: Term,
    pub doc: String,
}

/// The fields that a declaration of this `kind` may have, with those in `extra`.
pub(super) fn field_names(kind: &str, extra: &[&'static str]) -> Vec<&'static str> {
    let own: &[&str] = match kind {
        "Choice" | "Tags" => &["options"],
        "Row" => &["table"],
        "Bool" | "Color" | "Mat4" => &[],
        "U32" | "I32" => &["range"],
        _ => &["range", "fixed_point"],
    };
    [&["default", "doc"], own, extra].concat()
}

/// Reads the fields that every declaration of this `kind` has, wherever it stands.
pub(super) fn variable(kind: &str, fields: &mut Fields) -> Option<VariableDecl> {
    let default = fields.optional("default");
    let doc = fields.or_default("doc");
    let fixed_point = fields.optional("fixed_point");
    let range: Option<Spanned<[f64; 2]>> = fields.optional("range");
    let ty = match kind {
        "U32" => ValueType::U32,
        "I32" => ValueType::I32,
        "F32" => ValueType::F32,
        "F64" => ValueType::F64,
        "Bool" => ValueType::Bool,
        "Vec2" => ValueType::Vector(2),
        "Vec3" => ValueType::Vector(3),
        "Vec4" => ValueType::Vector(4),
        "Mat4" => ValueType::Mat4,
        "Color" => ValueType::Color,
        "Choice" => ValueType::Choice(options(fields, usize::MAX)?.into()),
        "Tags" if fields.raw("like").is_some() && fields.raw("options").is_none() => ValueType::Tags(Vec::new()),
        "Tags" => ValueType::Tags(options(fields, u32::BITS as usize)?),
        _ => ValueType::Row(fields.optional("table")),
    };
    if let Some(range) = range.as_ref().filter(|range| range.value[0] > range.value[1]) {
        return fields.problems.error(range.span, "the range is empty: its lower end comes first").none();
    }
    Some(VariableDecl { ty, default, range: range.map(|range| range.value), fixed_point, doc })
}

fn options(fields: &mut Fields, most: usize) -> Option<Vec<String>> {
    let Spanned::<Vec<Name>> { value: mut options, span } = fields.required("options")?;
    let mut seen = Unique::default();
    options.retain(|option| seen.admit(option, "option", fields.problems));
    match options.len() {
        0 => fields.problems.error(span, "there must be at least one option").none(),
        count if count > most => fields.problems.error(span, format!("{count} tags are more than {most}")).none(),
        _ => Some(options.into_iter().map(|option| option.value).collect()),
    }
}

impl Read for ComputedDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match &node.kind {
            Kind::Tuple(_, items) if items.len() == 1 => {
                Some(Self { value: Term::read(&items[0], problems)?, doc: String::new() })
            }
            Kind::Record(..) => {
                let mut fields = Fields::new(node, "Computed", &["value", "doc"], problems)?;
                let value = fields.required("value");
                let doc = fields.or_default("doc");
                fields.finish(Self { value: value?, doc })
            }
            _ => problems.error(node.head(), "expected `Computed(\"expression\")`").none(),
        }
    }
}
