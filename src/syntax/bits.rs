//! The `bit_fields` of a pipeline, and those of a texture or a buffer.

use super::expr::Term;
use super::node::{Kind, Name, Node, Spanned};
use super::read::{Entries, Fields, Read, kind_of};
use super::variable::{VariableDecl, variable};
use crate::diagnostic::Problems;

/// The fields of one 32-bit word.
pub type BitLayoutDecl = Entries<BitFieldDecl>;

#[derive(Clone, Debug)]
pub struct BitFieldDecl {
    /// It has only a type and a description.
    pub variable: VariableDecl,
    /// Its width, if that is not to follow from its type.
    pub bits: Option<Spanned<u32>>,
    /// Its lowest bit, if it is not to follow the field above it.
    pub at: Option<Spanned<u32>>,
    /// The test on the other fields under which its bits mean this.
    pub when: Option<Term>,
}

impl Read for BitFieldDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let kind = kind_of(node, "bit field type", &["U32", "I32", "Bool", "Choice", "Tags", "Row"], problems)?;
        let own: &[&str] = match kind {
            "Bool" => &[],
            "Choice" | "Tags" => &["options", "bits"],
            "Row" => &["table", "bits"],
            _ => &["bits"],
        };
        let mut fields = Fields::new(node, kind, &[own, &["at", "when", "doc"]].concat(), problems)?;
        let bits = if matches!(kind, "U32" | "I32") { fields.required("bits") } else { fields.optional("bits") };
        let at = fields.optional("at");
        let when = fields.optional("when");
        let variable = variable(kind, &mut fields)?;
        fields.finish(Self { variable, bits, at, when })
    }
}

/// Which words of a resource's elements have bit fields: `"cell"`, or `{"state.x": "cell"}`.
#[derive(Clone, Debug, Default)]
pub struct PackedWordsDecl(pub Vec<PackedWordDecl>);

#[derive(Clone, Debug)]
pub struct PackedWordDecl {
    /// From the element to the word. Empty if the element is the word.
    pub path: Name,
    /// An entry of the pipeline's `bit_fields`.
    pub layout: Name,
}

impl Read for PackedWordsDecl {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        if let Kind::Map(_) = node.kind {
            let entries = Entries::<Name>::read(node, problems)?;
            let words =
                entries.good().map(|(path, layout)| PackedWordDecl { path: path.clone(), layout: layout.clone() });
            return Some(Self(words.collect()));
        }
        let path = Name { value: String::new(), span: node.span };
        Some(Self(vec![PackedWordDecl { path, layout: Name::read(node, problems)? }]))
    }
}
