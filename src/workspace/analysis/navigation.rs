//! What the name at a place means, where that is declared, and where else it is used.

use std::ops::Range;
use std::sync::Arc;

use super::Project;
use super::file::{File, Place};
use super::index::find_declared;
use super::links::links;
use super::scope::ShaderScope;
use super::symbol::{Kind, Symbol};
use crate::workspace::tokens::{Language, TokenKind};

/// A name in a file, with its meanings.
pub struct Meaning {
    pub range: Range<usize>,
    /// What it means in its own language, and then what that stands for in the other.
    pub symbols: Vec<Arc<Symbol>>,
    /// Where "go to definition" leads.
    pub definitions: Vec<Place>,
}

impl Meaning {
    pub(super) fn of(range: Range<usize>, symbols: Vec<Arc<Symbol>>) -> Self {
        Self { range, definitions: declarations(&symbols), symbols }
    }
}

pub(super) fn declarations(symbols: &[Arc<Symbol>]) -> Vec<Place> {
    symbols.iter().filter_map(|symbol| symbol.declared.clone()).collect()
}

impl Project<'_> {
    /// The places in the result are in the present text.
    pub fn meaning_at(&self, file: &Arc<File>, offset: usize) -> Option<Meaning> {
        let mut meaning = match file.language() {
            Language::Wgsl => self.in_wgsl(file, offset),
            Language::Ron => self.in_ron(file, offset),
        }?;
        meaning.definitions = self.distinct(&meaning.definitions);
        (!meaning.symbols.is_empty()).then_some(meaning)
    }

    /// Each use of what is named at `offset`, and with `with_declarations` its declarations too.
    pub fn references(&self, file: &Arc<File>, offset: usize, with_declarations: bool) -> Vec<Place> {
        let Some(meaning) = self.meaning_at(file, offset) else { return Vec::new() };
        // On a declaration, that is what is asked about, and not what it leads on to.
        let here = file.place(meaning.range.clone());
        let is_here = |symbol: &&Arc<Symbol>| self.is_declared_at(symbol, &here);
        let symbol = meaning.symbols.iter().find(is_here).unwrap_or(&meaning.symbols[0]);
        let Some(declared) = symbol.declared.as_ref().and_then(|place| self.present(place)) else { return Vec::new() };

        let mut found = vec![declared.clone()];
        found.extend(self.uses_in_wgsl(file, &declared));
        found.extend(self.index.uses_of(&declared).iter().filter_map(|used| self.name_of_use(used)));
        let mut found = self.distinct(&found);
        if !with_declarations {
            found.remove(0);
        }
        found
    }

    /// A build notes whole WGSL declarations, and puts generated ones at the functions that need them.
    fn name_of_use(&self, used: &Place) -> Option<Place> {
        let file = self.file(&used.file.identity)?;
        let used = used.moved_to(&file.source)?;
        if file.language() == Language::Ron {
            return Some(used);
        }
        let symbol = find_declared(file.declarations(), &used)?;
        if matches!(symbol.kind, Kind::Function | Kind::EntryPoint(_)) { None } else { symbol.declared.clone() }
    }

    fn is_declared_at(&self, symbol: &Symbol, place: &Place) -> bool {
        let declared = symbol.declared.as_ref().and_then(|declared| self.present(declared));
        declared.is_some_and(|declared| declared.meets(place))
    }

    /// The places in the present text, without those that meet an earlier one.
    fn distinct(&self, places: &[Place]) -> Vec<Place> {
        let mut kept = Vec::<Place>::new();
        for place in places.iter().filter_map(|place| self.present(place)) {
            if !kept.iter().any(|known| known.meets(&place)) {
                kept.push(place);
            }
        }
        kept
    }

    fn uses_in_wgsl(&self, asking: &Arc<File>, declared: &Place) -> Vec<Place> {
        // The name of a generated function or constant holds that of what it is made from.
        let name = declared.text().trim_matches('"');
        let names = [name.to_owned(), name.to_uppercase()];
        let is_ron = Language::of(&declared.file.path) == Language::Ron;
        let others = self.index.graph.files().filter(|file| file.identity() != asking.identity());
        let files = [asking.clone()].into_iter().chain(others.filter_map(|file| self.file(file.identity())));

        let mut uses = Vec::new();
        for file in files.filter(|file| file.language() == Language::Wgsl && !name.is_empty()) {
            let mut scope = None;
            let spellings = &names[..if is_ron { 2 } else { 1 }];
            for (offset, _) in spellings.iter().flat_map(|name| file.text().match_indices(name.as_str())) {
                let at = file.token_from(offset);
                let Some(token) = file.code().get(at).filter(|token| token.range.start <= offset) else { continue };
                if !is_ron && file.token(at) != name {
                    continue;
                }
                let scope = scope.get_or_insert_with(|| ShaderScope::new(*self, &file));
                let mut symbols = scope.resolve(at);
                if is_ron {
                    symbols.extend(self.fillers(&file, &symbols));
                }
                if symbols.iter().any(|symbol| self.is_declared_at(symbol, declared)) {
                    uses.push(file.place(token.range.clone()));
                }
            }
        }
        uses
    }

    fn in_wgsl(&self, file: &Arc<File>, offset: usize) -> Option<Meaning> {
        if let Some(link) = self.link_at(file, offset) {
            return Some(link);
        }
        let word = file.word_at(offset);
        let at = file.token_from(word.start);
        file.code().get(at).filter(|token| token.range == word && token.kind != TokenKind::Keyword)?;
        let scope = ShaderScope::new(*self, file);
        let mut meaning = Meaning::of(word.clone(), scope.resolve(at));
        let own = meaning.symbols.first()?.clone();
        let mut fillers = self.fillers(file, &meaning.symbols);
        if fillers.is_empty() && own.kind == Kind::Field && is_in_uniform_block(&scope, &own) {
            fillers.extend(self.index.find(file, &[Kind::Uniform, Kind::Builtin], &own.name));
        }

        // A use leads to its declaration, and that leads on to the RON. A uniform's field has nothing to say itself.
        let is_declaration = self.is_declared_at(&own, &file.place(word.clone()));
        let is_uniform = own.kind == Kind::Field && fillers.iter().any(|filler| filler.kind == Kind::Uniform);
        let mut onward = declarations(&fillers);
        if is_declaration && onward.is_empty() {
            onward = self.index.uses_of(&file.place(word));
            onward.retain(|place| Language::of(&place.file.path) == Language::Ron);
        }
        if (is_declaration || is_uniform) && !onward.is_empty() {
            meaning.definitions = onward;
        }
        meaning.symbols.extend(fillers);
        Some(meaning)
    }

    /// What the pipeline binds to some WGSL declarations, or fills them with.
    fn fillers(&self, file: &File, symbols: &[Arc<Symbol>]) -> Vec<Arc<Symbol>> {
        let mut fillers = Vec::<Arc<Symbol>>::new();
        for symbol in symbols {
            // By these kinds, a declaration that no build has seen yet is matched by its name.
            let kinds: &[Kind] = match symbol.kind {
                Kind::Binding => &[Kind::Resource, Kind::Table, Kind::Sampler],
                Kind::UniformBlock => &[Kind::Resource, Kind::Uniform, Kind::Builtin],
                Kind::Override => &[Kind::Uniform],
                Kind::Field => &[],
                _ => continue,
            };
            let targets = symbol.declared.iter().flat_map(|declared| self.index.targets_of(declared));
            let mut found: Vec<_> = targets.filter_map(|target| self.index.declared_at(&target)).collect();
            if found.is_empty() && !kinds.is_empty() {
                found.extend(self.index.find(file, kinds, &symbol.name));
            }
            for filler in found {
                if !fillers.iter().any(|known| Arc::ptr_eq(known, &filler)) {
                    fillers.push(filler);
                }
            }
        }
        fillers
    }

    /// The file whose path is at `offset`.
    pub(super) fn link_at(&self, file: &File, offset: usize) -> Option<Meaning> {
        let link = links(file).into_iter().find(|link| link.range.start <= offset && offset <= link.range.end)?;
        let target = self.linked_file(file, &link.path)?;
        let heading = target.text().lines().map_while(|line| line.strip_prefix("//"));
        let symbol = Symbol {
            declared: Some(target.place(0..0)),
            signature: target.path().to_string(),
            doc: heading.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n"),
            ..Symbol::new(link.path, Kind::File)
        };
        Some(Meaning::of(link.range, vec![Arc::new(symbol)]))
    }
}

/// Whether a field belongs to the struct of a `var<uniform>`, and so is filled by its name.
fn is_in_uniform_block(scope: &ShaderScope, field: &Arc<Symbol>) -> bool {
    let blocks = scope.declarations().filter(|symbol| symbol.kind == Kind::UniformBlock);
    let mut fields = blocks.filter_map(|block| block.ty.as_deref()).flat_map(|ty| scope.members_of(ty));
    fields.any(|known| Arc::ptr_eq(&known, field))
}
