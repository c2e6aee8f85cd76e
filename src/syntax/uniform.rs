//! The `uniforms` section.

use std::sync::Arc;

use indexmap::IndexMap;

use super::expr::Term;
use super::node::{Kind, Name, Node};
use super::read::{Entries, Fields, Read, Unique, kind_of};
use super::variable::{ComputedDecl, KINDS, VariableDecl, field_names, variable};
use crate::diagnostic::Problems;

#[derive(Clone, Debug)]
pub struct UniformDecl {
    pub variable: VariableDecl,
    pub group: String,
    pub key: Option<Name>,
    pub reset: bool,
    pub constant: bool,
}

/// The whole section, with its groups written out.
#[derive(Default)]
pub struct Uniforms {
    pub plain: Entries<UniformDecl>,
    pub computed: IndexMap<String, (Name, Arc<Term>)>,
}

enum Entry {
    Plain(UniformDecl),
    Computed(Term),
}

/// An entry whose value is itself a map is a group: `"World": {"size": U32()}`.
impl Read for Uniforms {
    fn read(node: &Node, problems: &mut Problems) -> Option<Self> {
        let Kind::Map(pairs) = &node.kind else { return node.expected("a map, `{\"name\": …}`", problems) };
        let mut uniforms = Self::default();
        let mut seen = Unique::default();
        for (key, value) in pairs {
            let Kind::Map(members) = &value.kind else {
                uniforms.add(key, value, None, &mut seen, problems);
                continue;
            };
            let Some(group) = Name::read(key, problems) else { continue };
            if members.is_empty() {
                problems.warning(group.span, format!("the group \"{}\" has no uniforms", group.value));
            }
            for (key, value) in members {
                uniforms.add(key, value, Some(&group), &mut seen, problems);
            }
        }
        Some(uniforms)
    }
}

impl Uniforms {
    fn add(&mut self, key: &Node, value: &Node, group: Option<&Name>, seen: &mut Unique, problems: &mut Problems) {
        let Some(name) = Name::read(key, problems) else { return };
        let entry = read_entry(value, group, problems);
        if !seen.admit(&name, "name", problems) {
            return;
        }
        match entry {
            Some(Entry::Computed(term)) => {
                self.computed.insert(name.value.clone(), (name, Arc::new(term)));
            }
            Some(Entry::Plain(uniform)) => self.plain.0.push((name, Some(uniform))),
            None => self.plain.0.push((name, None)),
        }
    }
}

/// `around` is the group that the entry stands in.
fn read_entry(node: &Node, around: Option<&Name>, problems: &mut Problems) -> Option<Entry> {
    if let Some(suggested) = with_type(node) {
        return problems.error(node.span, "a uniform needs a type").help(format!("write `{suggested}`")).none();
    }
    if let (Kind::Map(_), Some(outer)) = (&node.kind, around) {
        let problem = problems.error(node.span, "a group cannot hold another group").also(outer.span, "in this group");
        return problem.help("a uniform is written as `F32(default: 1)` or the like").none();
    }
    let kind = kind_of(node, "uniform type", &KINDS, problems)?;
    if kind == "Computed" {
        return ComputedDecl::read(node, problems).map(|decl| Entry::Computed(decl.value));
    }
    let mut known = field_names(kind, &["group", "key", "reset"]);
    if ["U32", "I32", "F32"].contains(&kind) {
        known.push("constant");
    }
    let mut fields = Fields::new(node, kind, &known, problems)?;
    let own_group: Option<Name> = fields.optional("group");
    if let (Some(own), Some(outer)) = (&own_group, around) {
        let problem =
            fields.problems.error(own.span, format!("the uniform is in the group \"{}\" already", outer.value));
        problem.also(outer.span, "this group").help("remove `group`, or move the uniform out of the braces");
    }
    let group = around.or(own_group.as_ref()).map(|group| group.value.clone()).unwrap_or_default();
    let key = fields.optional("key");
    let reset = fields.or_default("reset");
    let constant = fields.or_default("constant");
    let variable = variable(kind, &mut fields)?;
    fields.finish(Entry::Plain(UniformDecl { variable, group, key, reset, constant }))
}

/// The declaration that a bare value most likely stands for.
fn with_type(node: &Node) -> Option<String> {
    Some(match &node.kind {
        Kind::Number(value) if value.fract() != 0.0 => format!("F32(default: {value})"),
        Kind::Number(value) if *value < 0.0 => format!("I32(default: {value})"),
        Kind::Number(value) => format!("U32(default: {value})` or `F32(default: {value})"),
        Kind::Bool(value) => format!("Bool(default: {value})"),
        Kind::Text(text, _) if text.starts_with('#') => format!("Color(default: \"{text}\")"),
        Kind::Text(text, _) => format!("Computed(\"{text}\")"),
        _ => return None,
    })
}
