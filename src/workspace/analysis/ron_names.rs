//! What the words and strings in pipelines and in files of rows mean.

use std::sync::Arc;

use super::file::{File, Place};
use super::index::find_declared;
use super::links::ShaderDefaults;
use super::navigation::{Meaning, declarations};
use super::ron::{Atom, Role};
use super::scope::ShaderScope;
use super::symbol::{Kind, Symbol};
use super::{Project, glossary};
use crate::shader::generate::Accessor;
use crate::source::is_word;
use crate::workspace::tokens::Language;

/// What a name can mean in an expression, or as a whole string, in the order that they are tried.
const NAMED_IN_RON: [&[Kind]; 3] = [
    &[Kind::Uniform, Kind::Resource, Kind::Table, Kind::Sampler, Kind::Size, Kind::BitLayout],
    &[Kind::Builtin],
    &[Kind::Row],
];

impl Project<'_> {
    pub(super) fn in_ron(&self, file: &Arc<File>, offset: usize) -> Option<Meaning> {
        let outline = file.ron();
        let atom = outline.atom_at(offset)?;
        let whole = |symbols| Some(Meaning::of(atom.range.clone(), symbols));
        if let Some(table) = self.index.table_of(file) {
            return whole(Vec::from_iter(self.in_row(file, atom, &table)));
        }
        if outline.names_pass(atom) {
            return self.pass_name(file, atom);
        }
        if let Some(declared) = self.index.declared_at(&file.place(atom.range.clone())) {
            return whole(vec![declared]);
        }
        match (atom.role, outline.field(atom)) {
            (Role::Field, _) => whole(Vec::from_iter(glossary::field(&atom.text))),
            (Role::Value, "shader" | "consts" | "file" | "files" | "library") => self.link_at(file, offset),
            (Role::Value, "doc" | "title" | "hint" | "group") => None,
            (Role::Value, "entry" | "vertex" | "fragment") => whole(Vec::from_iter(self.function_of(file, atom))),
            _ => match self.values_at(file, atom).into_iter().find(|value| value.name == atom.text) {
                Some(value) => whole(vec![value]),
                None if atom.is_string => self.in_string(file, atom, offset),
                None => whole(Vec::from_iter(glossary::keyword(&atom.text))),
            },
        }
    }

    /// A pass's name leads to its entry points, or else to its shader.
    fn pass_name(&self, file: &Arc<File>, atom: &Atom) -> Option<Meaning> {
        let place = file.place(atom.range.clone());
        let mut meaning = Meaning::of(atom.range.clone(), Vec::from_iter(self.index.declared_at(&place)));
        let mut functions = Vec::from_iter(self.function_of(file, atom));
        if functions.is_empty() {
            functions = self.resolved_at(&place);
        }
        if !functions.is_empty() {
            meaning.definitions = declarations(&functions);
        } else if let Some(shader) = self.shader_at(file, atom) {
            meaning.definitions = vec![shader.place(0..0)];
        }
        meaning.symbols.extend(functions);
        Some(meaning)
    }

    /// The shader of the pass that an atom is in, or else the default one.
    pub fn shader_at(&self, file: &File, atom: &Atom) -> Option<Arc<File>> {
        let outline = file.ron();
        let defaults = ShaderDefaults::of(outline);
        let path = match outline.pass(atom) {
            Some(pass) => defaults.shader_of(outline, pass)?,
            None => defaults.path(defaults.shader?),
        };
        self.linked_file(file, &path)
    }

    /// The function of its pass's shader that an atom names.
    fn function_of(&self, file: &File, atom: &Atom) -> Option<Arc<Symbol>> {
        let outline = file.ron();
        let entry = outline.pass(atom).and_then(|pass| outline.value(pass, "entry"));
        let name = &entry.unwrap_or(atom).text;
        let scope = ShaderScope::new(*self, &self.shader_at(file, atom)?);
        let mut functions = scope.declarations().filter(|it| matches!(it.kind, Kind::Function | Kind::EntryPoint(_)));
        functions.find(|function| function.name == *name).cloned()
    }

    /// The options or the rows that an atom of a pipeline can be, if it is the value of a uniform or a table's field.
    pub fn values_at(&self, file: &File, atom: &Atom) -> Vec<Arc<Symbol>> {
        let outline = file.ron();
        if atom.role != Role::Value {
            return Vec::new();
        }
        let Some(key) = outline.key(atom) else { return Vec::new() };
        let rows_of = |table: &str| {
            let table = self.index.find(file, &[Kind::Table], table);
            table.map(|table| self.index.rows(&table.name).cloned().collect()).unwrap_or_default()
        };
        let variable = match (outline.section(atom), outline.field(atom)) {
            ("presets", _) | ("ui", "set" | "hold") => self.index.find(file, &[Kind::Uniform], &key.text),
            ("tables", "first") => return rows_of(&key.text),
            (_, "default") => {
                let record = outline.groups_around(atom).find(|group| group.opening == '(');
                if let Some(table) = record.and_then(|record| outline.value(record, "table")) {
                    return rows_of(&table.text);
                }
                self.index.declared_at(&file.place(key.range.clone()))
            }
            _ => None,
        };
        variable.map(|variable| self.index.values_of(&variable)).unwrap_or_default()
    }

    /// A name, a path or an expression.
    fn in_string(&self, file: &File, atom: &Atom, offset: usize) -> Option<Meaning> {
        let word = file.word_at(offset);
        let name = &file.text()[word.clone()];
        let before = &file.text()[atom.range.start.min(word.start)..word.start];
        let of_word = |symbol: Arc<Symbol>| Some(Meaning::of(word.clone(), vec![symbol]));
        if atom.role == Role::Value
            && let Some(member) = self.names_after(file, before).into_iter().flatten().find(|it| it.name == name)
        {
            return of_word(member);
        }
        if atom.role == Role::Value
            && file.text()[word.end..].starts_with('(')
            && let Some(function) = glossary::functions().into_iter().find(|function| function.name == name)
        {
            return of_word(function);
        }

        let place = file.place(if word.is_empty() { atom.range.clone() } else { word.clone() });
        let resolved = self.resolved_at(&place);
        if !resolved.is_empty() {
            return Some(Meaning::of(place.range, resolved));
        }
        let find = |name: &str| NAMED_IN_RON.iter().find_map(|kinds| self.index.find(file, kinds, name));
        if let Some(symbol) = find(&atom.text) {
            return Some(Meaning::of(atom.range.clone(), vec![symbol]));
        }
        let in_shader = || {
            let scope = ShaderScope::new(*self, &self.shader_at(file, atom)?);
            scope.declarations().find(|symbol| symbol.name == name).cloned()
        };
        let resource = || find(Accessor::parse(name)?.0);
        of_word(find(name).or_else(in_shader).or_else(resource)?)
    }

    /// What can come next in an expression that ends with `stats.`, `cells[0].` or `view == '`. `None` if it ends in
    /// another way.
    pub fn names_after(&self, file: &File, before: &str) -> Option<Vec<Arc<Symbol>>> {
        let find = |kinds: &[Kind], text: &str| {
            self.index.find(
                file,
                kinds,
                &text[text.trim_end_matches(|letter| is_word(letter) || letter == '/').len()..],
            )
        };
        if let Some(owner) = before.strip_suffix('.') {
            let owner = owner.strip_suffix(']').and_then(|indexed| Some(indexed.rsplit_once('[')?.0)).unwrap_or(owner);
            let owner = find(&[Kind::Resource, Kind::Table], owner);
            return Some(owner.map(|owner| owner.members.clone()).unwrap_or_default());
        }
        let is_in_quotes = before.matches('\'').count() % 2 == 1;
        if !is_in_quotes {
            return None;
        }
        let subject = before.strip_suffix('\'')?;
        Some(match find(&[Kind::Uniform], subject.trim_end_matches([' ', '=', '!', ','])) {
            Some(uniform) => self.index.values_of(&uniform),
            None => self.index.visible(file, &[Kind::Row]).into_iter().map(|(_, row)| row.clone()).collect(),
        })
    }

    /// The declarations, in either language, that the latest build found for the name at `place`.
    fn resolved_at(&self, place: &Place) -> Vec<Arc<Symbol>> {
        let mut symbols = Vec::<Arc<Symbol>>::new();
        for target in self.index.targets_of(place).iter().filter_map(|target| self.present(target)) {
            let symbol = match self.file(&target.file.identity) {
                Some(shader) if shader.language() == Language::Wgsl => find_declared(shader.declarations(), &target),
                _ => self.index.declared_at(&target),
            };
            symbols.extend(symbol.filter(|symbol| !symbols.iter().any(|known| Arc::ptr_eq(known, symbol))));
        }
        symbols
    }

    fn in_row(&self, file: &File, atom: &Atom, table: &Arc<Symbol>) -> Option<Arc<Symbol>> {
        if atom.role == Role::Field {
            let column = schema_at(file, atom, table).member(&atom.text).cloned();
            return column.or_else(|| glossary::row_field(&atom.text));
        }
        if file.ron().field(atom) == "name" {
            return self.index.declared_at(&file.place(atom.range.clone()));
        }
        self.row_values(file, atom, table).into_iter().find(|value| value.name == atom.text)
    }

    /// The fields that the row or the rule around an atom can have.
    pub fn row_fields(&self, file: &File, atom: &Atom, table: &Arc<Symbol>) -> Vec<Arc<Symbol>> {
        let schema = schema_at(file, atom, table);
        let common: &[&str] =
            if schema.kind == Kind::Rules { &["with", "unless"] } else { &["name", "like", "doc", "group", "hidden"] };
        let written = schema.members.iter().filter(|column| column.kind != Kind::DerivedField).cloned();
        written.chain(common.iter().filter_map(|name| glossary::row_field(name))).collect()
    }

    /// The rows, options and tags that an atom in a file of rows can be.
    pub fn row_values(&self, file: &File, atom: &Atom, table: &Arc<Symbol>) -> Vec<Arc<Symbol>> {
        let field = file.ron().field(atom);
        if let Some(column) = schema_at(file, atom, table).member(field) {
            return self.index.values_of(column);
        }
        let rows = self.index.rows(&table.name);
        let tags = table.members.iter().filter(|column| column.is_tags).flat_map(|column| &column.members);
        match field {
            "like" => rows.cloned().collect(),
            "with" | "unless" => rows.chain(tags).cloned().collect(),
            _ => Vec::new(),
        }
    }
}

/// The table, or the `Rules` field of it, whose members are the fields around an atom.
fn schema_at<'a>(file: &File, atom: &Atom, table: &'a Arc<Symbol>) -> &'a Arc<Symbol> {
    let mut columns = file.ron().fields(atom).filter_map(|field| table.member(field));
    columns.find(|column| column.kind == Kind::Rules).unwrap_or(table)
}
