//! What one build of a pipeline says about its names.

use std::collections::HashMap;
use std::sync::Arc;

use super::declared::{self, Places};
use super::file::{File, Place};
use super::generated::{self, Generated};
use super::links::FileGraph;
use super::symbol::{Kind, Symbol};
use crate::model::Model;
use crate::source::{FilePath, Sources};
use crate::workspace::tokens::Language;

/// The default is that of a file which belongs to no pipeline.
#[derive(Default)]
pub struct Index {
    pub graph: FileGraph,
    /// Where further files can be read from.
    pub sources: Sources,
    /// What the RON files declare, and the builtins.
    symbols: Vec<Arc<Symbol>>,
    generated: Vec<Generated>,
    references: Arc<References>,
    /// Those of the last build with no errors. A build with errors misses some.
    sound_references: Arc<References>,
}

/// The uses of names, by the file that they are in.
type References = HashMap<FilePath, Vec<Reference>>;

struct Reference {
    used: Place,
    declared: Place,
}

impl Index {
    /// `model` was built from `sources`. If that had errors, `earlier` is the index before this one, and fills the gaps.
    pub fn new(graph: FileGraph, sources: &Sources, model: Option<&Model>, earlier: Option<&Self>) -> Self {
        let places = Places { graph: &graph, sources };
        let mut symbols = model.map(|model| declared::in_model(model, places)).unwrap_or_default();
        if let Some(earlier) = earlier {
            carry_over(&mut symbols, &earlier.symbols, &graph);
        }
        declared::add_from_outlines(&mut symbols, &graph);
        let symbols: Vec<_> = symbols.into_iter().map(Arc::new).collect();

        let mut references = References::new();
        for reference in model.iter().flat_map(|model| &model.references) {
            if let Some(used) = places.of(reference.used)
                && let Some(declared) = places.of(reference.declared)
            {
                references.entry(used.file.identity.clone()).or_default().push(Reference { used, declared });
            }
        }
        let references = Arc::new(references);
        let sound_references = earlier.map_or(&references, |earlier| &earlier.sound_references).clone();
        let generated = generated::all(&symbols, &graph);
        Self { graph, sources: sources.forgotten(), symbols, generated, references, sound_references }
    }

    /// Outlines every file now, so that no request has to.
    pub fn outline_files(&self) {
        for file in self.graph.files().filter(|file| file.language() == Language::Wgsl) {
            file.declarations();
        }
    }

    /// The symbols of some kinds, each with the name that `file` knows it by. An included file, and its shaders, know
    /// its declarations by their own names; others put the include's name first.
    pub fn visible<'a>(&'a self, file: &File, kinds: &[Kind]) -> Vec<(&'a str, &'a Arc<Symbol>)> {
        let around = self.graph.leading_to(file.identity());
        let mut own = Vec::new();
        let mut others = Vec::new();
        for symbol in self.symbols.iter().filter(|symbol| kinds.contains(&symbol.kind)) {
            let is_around = || symbol.declared.as_ref().is_some_and(|place| around.contains(&&place.file.identity));
            if symbol.name.contains('/') && is_around() {
                own.push((symbol.own_name(), symbol));
            } else {
                others.push((&*symbol.name, symbol));
            }
        }
        own.extend(others);
        own
    }

    pub fn find(&self, file: &File, kinds: &[Kind], name: &str) -> Option<Arc<Symbol>> {
        self.visible(file, kinds).into_iter().find(|(known, _)| *known == name).map(|(_, symbol)| symbol.clone())
    }

    pub fn rows<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a Arc<Symbol>> {
        self.symbols.iter().filter(move |row| row.kind == Kind::Row && row.table.as_deref() == Some(table))
    }

    /// The options or the rows that a uniform or a table's field can be.
    pub fn values_of(&self, variable: &Symbol) -> Vec<Arc<Symbol>> {
        match &variable.table {
            Some(table) => self.rows(table).cloned().collect(),
            None => variable.members.iter().filter(|member| member.kind == Kind::Option).cloned().collect(),
        }
    }

    /// The table whose rows a file holds.
    pub fn table_of(&self, file: &File) -> Option<Arc<Symbol>> {
        let name = self.graph.table_of(file.identity())?;
        let included = || self.symbols.iter().find(|it| it.kind == Kind::Table && it.own_name() == name).cloned();
        self.find(file, &[Kind::Table], name).or_else(included)
    }

    /// What `passgraph/pipeline.wgsl` can declare for a shader.
    pub(super) fn generated_for(&self, file: &File) -> Vec<&Generated> {
        let around = self.graph.leading_to(file.identity());
        let is_visible = |it: &&Generated| it.within.as_ref().is_none_or(|within| around.contains(&within));
        self.generated.iter().filter(is_visible).collect()
    }

    /// What a RON file declares at a place, which may be in another version of that file.
    pub(super) fn declared_at(&self, place: &Place) -> Option<Arc<Symbol>> {
        let file = self.graph.file(&place.file.identity)?;
        find_declared(&self.symbols, &place.moved_to(&file.source)?)
    }

    /// The declarations that the name at `place` was resolved to.
    pub(super) fn targets_of(&self, place: &Place) -> Vec<Place> {
        for references in [&self.references, &self.sound_references] {
            let Some(in_file) = references.get(&place.file.identity) else { continue };
            let Some(place) = place.moved_to(&in_file[0].used.file) else { continue };
            let found: Vec<_> = in_file.iter().filter(|reference| reference.used.meets(&place)).collect();
            // A name in an expression is nearer the mark than the whole string.
            if let Some(shortest) = found.iter().map(|reference| reference.used.range.len()).min() {
                let nearest = found.iter().filter(|reference| reference.used.range.len() == shortest);
                return nearest.map(|reference| reference.declared.clone()).collect();
            }
        }
        Vec::new()
    }

    /// The places whose names were resolved to the declaration at `place`.
    pub(super) fn uses_of(&self, place: &Place) -> Vec<Place> {
        let mut uses = Vec::new();
        let distinct = if Arc::ptr_eq(&self.references, &self.sound_references) { 1 } else { 2 };
        for references in [&self.references, &self.sound_references].into_iter().take(distinct) {
            let all = references.values().flatten();
            let mut into_file = all.filter(|it| it.declared.file.identity == place.file.identity).peekable();
            let Some(place) = into_file.peek().and_then(|first| place.moved_to(&first.declared.file)) else { continue };
            uses.extend(into_file.filter(|it| it.declared.meets(&place)).map(|it| it.used.clone()));
        }
        uses
    }
}

/// Options are declared where their variable is, so a symbol comes before its members.
pub(super) fn find_declared(symbols: &[Arc<Symbol>], place: &Place) -> Option<Arc<Symbol>> {
    let is_there = |symbol: &&Arc<Symbol>| {
        let declared = symbol.declared.as_ref().filter(|declared| declared.file.identity == place.file.identity);
        declared.and_then(|declared| declared.moved_to(&place.file)).is_some_and(|declared| declared.meets(place))
    };
    let among_members = || symbols.iter().find_map(|symbol| find_declared(&symbol.members, place));
    symbols.iter().find(is_there).cloned().or_else(among_members)
}

/// Keeps what was known of each declaration that errors have hidden, for as long as it is still in its file.
fn carry_over(symbols: &mut Vec<Symbol>, earlier: &[Arc<Symbol>], graph: &FileGraph) {
    let key = |symbol: &Symbol| (symbol.kind, symbol.name.clone(), symbol.table.clone());
    let positions: HashMap<_, _> = symbols.iter().enumerate().map(|(at, symbol)| (key(symbol), at)).collect();
    for old in earlier {
        if let Some(&at) = positions.get(&key(old)) {
            let new = &mut symbols[at];
            let has_lost_type = new.ty.is_none() && old.ty.is_some();
            let has_lost_fields = new.kind == Kind::Table && new.members.is_empty();
            if has_lost_type || has_lost_fields {
                *new = Symbol { declared: new.declared.take(), ..Symbol::clone(old) };
            }
        } else if let Some(declared) = &old.declared {
            let moved = graph.file(&declared.file.identity).and_then(|file| declared.moved_to(&file.source));
            if moved.is_some() {
                symbols.push(Symbol { declared: moved, ..Symbol::clone(old) });
            }
        } else if old.kind == Kind::Resource {
            // The screen.
            symbols.push(Symbol::clone(old));
        }
    }
}
