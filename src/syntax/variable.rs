//! Uniforms and table schemas, which share their types.

use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::options::Options;
use super::read::{Entries, Fields, Read, Unique, kind_of};
use super::ui::CheckDecl;
use super::value::Value;
use crate::diagnostic::Problems;

const TYPES: [&str; 14] = [
    "U32", "I32", "F32", "Bool", "Vec2", "Vec3", "Vec4", "Mat4", "Color", "Choice", "Tags", "Row", "Computed", "Rules",
];
/// The last type is only for tables.
const UNIFORM_TYPES: usize = TYPES.len() - 1;

/// The type of a uniform or table field. `Table` is how a table is referred to: by name here, by id once resolved.
#[derive(Clone, Debug, PartialEq)]
pub enum ValueType<Table> {
    U32,
    I32,
    F32,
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
    pub doc: String,
}

#[derive(Clone, Debug)]
pub struct UniformDecl {
    pub variable: VariableDecl,
    pub group: String,
    pub key: Option<Name>,
    pub reset: bool,
}

/// An entry of `uniforms`.
pub enum UniformEntry {
    Plain(UniformDecl),
    Computed(Term),
}

#[derive(Clone, Debug)]
pub enum FieldDecl {
    Plain(PlainFieldDecl),
    Computed(ComputedDecl),
    Rules(RulesDecl),
}

/// A field whose values the rows give.
#[derive(Clone, Debug)]
pub struct PlainFieldDecl {
    pub variable: VariableDecl,
    /// Whether it is a `Row` that may be `None`.
    pub optional: bool,
    /// For `Tags`, the field whose options it shares, as `table.field`.
    pub like: Option<Name>,
    pub needs: Vec<CheckDecl>,
}

#[derive(Clone, Debug)]
pub struct ComputedDecl {
    pub value: Term,
    pub doc: String,
}

#[derive(Clone, Debug)]
pub struct RulesDecl {
    pub fields: Entries<FieldDecl>,
    pub needs: Vec<CheckDecl>,
    pub falls_through: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct TableDecl {
    /// Files whose rows give way to those of the same name in `files`.
    pub library: Vec<Name>,
    pub files: Vec<Name>,
    pub max: Option<Spanned<u32>>,
    pub first: Vec<Name>,
    pub fields: Entries<FieldDecl>,
}

fn field_names(kind: &str, extra: &[&'static str]) -> Vec<&'static str> {
    let own: &[&str] = match kind {
        "Choice" | "Tags" => &["options"],
        "Row" => &["table"],
        "Bool" | "Color" | "Mat4" => &[],
        _ => &["range"],
    };
    [&["default", "doc"], own, extra].concat()
}

fn variable(kind: &str, fields: &mut Fields) -> Option<VariableDecl> {
    let (default, doc) = (fields.optional("default"), fields.or_default("doc"));
    let range: Option<Spanned<[f64; 2]>> = fields.optional("range");
    let ty = match kind {
        "U32" => ValueType::U32,
        "I32" => ValueType::I32,
        "F32" => ValueType::F32,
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
    Some(VariableDecl { ty, default, range: range.map(|range| range.value), doc })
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

impl Read for UniformEntry {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let suggested = match &node.kind {
            Kind::Number(value) if value.fract() != 0.0 => Some(format!("F32(default: {value})")),
            Kind::Number(value) if *value < 0.0 => Some(format!("I32(default: {value})")),
            Kind::Number(value) => Some(format!("U32(default: {value})` or `F32(default: {value})")),
            Kind::Bool(value) => Some(format!("Bool(default: {value})")),
            Kind::Text(text, _) if text.starts_with('#') => Some(format!("Color(default: \"{text}\")")),
            Kind::Text(text, _) => Some(format!("Computed(\"{text}\")")),
            _ => None,
        };
        if let Some(suggested) = suggested {
            return problems.error(node.span, "a uniform needs a type").help(format!("write `{suggested}`")).none();
        }
        let kind = kind_of(node, "uniform type", &TYPES[..UNIFORM_TYPES], problems)?;
        if kind == "Computed" {
            return ComputedDecl::read(node, problems).map(|decl| Self::Computed(decl.value));
        }
        let mut fields = Fields::new(node, kind, &field_names(kind, &["group", "key", "reset"]), problems)?;
        let (group, key, reset) = (fields.or_default("group"), fields.optional("key"), fields.or_default("reset"));
        let variable = variable(kind, &mut fields)?;
        fields.finish(Self::Plain(UniformDecl { variable, group, key, reset }))
    }
}

impl Read for FieldDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        match kind_of(node, "field type", &TYPES, problems)? {
            "Computed" => ComputedDecl::read(node, problems).map(Self::Computed),
            "Rules" => RulesDecl::read(node, problems).map(Self::Rules),
            kind => {
                let extra: &[&str] = match kind {
                    "Row" => &["needs", "optional"],
                    "Tags" => &["needs", "like"],
                    _ => &["needs"],
                };
                let mut fields = Fields::new(node, kind, &field_names(kind, extra), problems)?;
                let optional = fields.or_default("optional");
                let needs = fields.or_default("needs");
                let like = if fields.raw("like").is_some() { Some(fields.required::<Name>("like")?) } else { None };
                if let (Some(like), Some(_)) = (&like, fields.raw("options")) {
                    return fields.problems.error(like.span, "give `Tags` either `options` or `like`").none();
                }
                let variable = variable(kind, &mut fields)?;
                fields.finish(Self::Plain(PlainFieldDecl { variable, optional, like, needs }))
            }
        }
    }
}

impl Read for RulesDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut given = Fields::new(node, "Rules", &["fields", "doc", "needs", "falls_through"], problems)?;
        // The doc is for whoever reads the schema.
        given.optional::<String>("doc");
        let fields = given.required("fields");
        let needs = given.or_default("needs");
        let falls_through = given.optional("falls_through");
        given.finish(Self { fields: fields?, needs, falls_through })
    }
}

impl Read for TableDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut given = Fields::named(node, "Table", &["files", "library", "max", "first", "fields"], problems)?;
        let files = given.required("files");
        let library = given.or_default("library");
        let max = given.optional("max");
        let first = given.or_default("first");
        let fields = given.or_default("fields");
        given.finish(Self { library, files: files?, max, first, fields })
    }
}
