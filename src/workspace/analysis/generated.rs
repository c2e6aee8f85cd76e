//! Describes what `passgraph/pipeline.wgsl` can declare.

use std::sync::Arc;

use super::file::File;
use super::links::{FileGraph, ShaderDefaults};
use super::ron::{Atom, Role};
use super::symbol::{Kind, Symbol};
use crate::shader::generate::{Accessor, index_type};
use crate::source::{FilePath, is_identifier};
use crate::workspace::tokens::Language;

pub struct Generated {
    /// A function or a constant; or a [`Kind::Field`], which a pass adds to `params` with `set`.
    pub symbol: Arc<Symbol>,
    /// It is only for this file and for those that this leads to.
    pub within: Option<FilePath>,
}

/// What a pass's own `bind` names comes first, since that hides a resource of the same name.
pub fn all(declared: &[Arc<Symbol>], graph: &FileGraph) -> Vec<Generated> {
    let mut generated = Vec::new();
    let is_pipeline = |file: &&Arc<File>| file.language() == Language::Ron && graph.table_of(file.identity()).is_none();
    for file in graph.files().filter(is_pipeline) {
        let defaults = ShaderDefaults::of(file.ron());
        for atom in file.ron().atoms.iter().filter(|atom| atom.is_string) {
            for symbol in added_by_entry(file, atom, declared) {
                let within = receiver(file, atom, &defaults, graph).unwrap_or(file.identity());
                generated.push(Generated { symbol: Arc::new(symbol), within: Some(within.clone()) });
            }
        }
    }
    for symbol in declared {
        let made = match symbol.kind {
            Kind::Resource => accessors(symbol.own_name(), symbol).into_iter().map(Arc::new).collect(),
            Kind::BitLayout => symbol.members.iter().filter(|member| member.kind != Kind::Field).cloned().collect(),
            _ => Vec::new(),
        };
        let within = match &symbol.declared {
            Some(place) if symbol.name.contains('/') => Some(&place.file.identity),
            _ => None,
        };
        generated.extend(made.into_iter().map(|symbol| Generated { symbol, within: within.cloned() }));
    }
    generated
}

/// The accessors that the value of a `bind` entry gives, or the field that the key of a `set` entry does.
fn added_by_entry(file: &File, atom: &Atom, declared: &[Arc<Symbol>]) -> Vec<Symbol> {
    let outline = file.ron();
    if atom.role == Role::Key
        && let Some(field) = atom.text.strip_prefix("params.")
        && outline.field(atom) == "set"
    {
        return vec![Symbol {
            declared: Some(file.place(atom.range.clone())),
            signature: file.text()[atom.range.start..atom.entry_end].into(),
            ..Symbol::new(field, Kind::Field)
        }];
    }
    if atom.role == Role::Value
        && let Some(key) = outline.key(atom)
        && outline.field(key) == "bind"
        && let Some(resource) = declared.iter().find(|it| it.kind == Kind::Resource && it.own_name() == atom.text)
    {
        return accessors(&key.text, resource);
    }
    Vec::new()
}

/// The shader or the included file that a pass's entry is for.
fn receiver<'a>(file: &File, atom: &Atom, defaults: &ShaderDefaults, graph: &'a FileGraph) -> Option<&'a FilePath> {
    let outline = file.ron();
    let pass = outline.pass(atom)?;
    let included = || Some(outline.value(pass, "file")?.text.clone());
    graph.target(file.identity(), &defaults.shader_of(outline, pass).or_else(included)?)
}

/// `name_size`, `name_at` and `name_set`, where `name` stands for `resource`.
fn accessors(name: &str, resource: &Symbol) -> Vec<Symbol> {
    if !is_identifier(name) {
        return Vec::new();
    }
    let index = index_type(resource.rank, "i32");
    let element = resource.ty.as_deref().unwrap_or("T");
    let place = if resource.rank == 0 { Vec::new() } else { vec![format!("p: {index}")] };
    let mut functions = Vec::new();
    for accessor in Accessor::ALL {
        let (parameters, result, purpose) = match accessor {
            Accessor::Size if resource.rank == 0 && resource.ty.is_some() => continue,
            Accessor::Size => (Vec::new(), Some(&*index), "The size of"),
            Accessor::At => (place.clone(), Some(element), "Reads"),
            Accessor::Set => ([place.clone(), vec![format!("value: {element}")]].concat(), None, "Writes"),
        };
        let function = accessor.function(name);
        let arrow = result.map(|result| format!(" -> {result}")).unwrap_or_default();
        functions.push(Symbol {
            declared: resource.declared.clone(),
            signature: format!("fn {function}({}){arrow}", parameters.join(", ")),
            doc: format!("{purpose} `{}`. {}", resource.signature, resource.doc).trim_end().into(),
            facts: resource.facts.clone(),
            ty: result.map(String::from),
            ..Symbol::new(function, Kind::Function)
        });
    }
    functions
}
