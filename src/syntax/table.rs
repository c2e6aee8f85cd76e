//! The schemas of tables.

use super::expr::Term;
use super::node::{Name, Node, Spanned};
use super::read::{Entries, Fields, Read, kind_of};
use super::ui::CheckDecl;
use super::variable::{ComputedDecl, KINDS, VariableDecl, field_names, variable};
use crate::diagnostic::Problems;

#[derive(Clone, Debug)]
pub enum FieldDecl {
    Plain(PlainFieldDecl),
    Computed(ComputedDecl),
    Packed(PackedDecl),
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

/// A word that holds several of the fields above it.
#[derive(Clone, Debug)]
pub struct PackedDecl {
    /// An entry of the pipeline's `bit_fields`, if that is not called as the field is.
    pub bit_fields: Option<Name>,
    /// Values for the bit fields that do not take the row's field of their name.
    pub set: Entries<Term>,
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

impl Read for FieldDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let kinds = [&KINDS[..], &["Rules", "Packed"]].concat();
        match kind_of(node, "field type", &kinds, problems)? {
            "Computed" => ComputedDecl::read(node, problems).map(Self::Computed),
            "Packed" => PackedDecl::read(node, problems).map(Self::Packed),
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

impl Read for PackedDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let mut fields = Fields::new(node, "Packed", &["bit_fields", "set", "doc"], problems)?;
        let bit_fields = fields.optional("bit_fields");
        let set = fields.or_default("set");
        let doc = fields.or_default("doc");
        fields.finish(Self { bit_fields, set, doc })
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
