//! The names that fill an `override` with a row's id, a table's size or an option's number.
//!
//! Each such constant has a short name, such as `TAGS_HOT`, which two constants may share, and a qualified one, such as
//! `MATERIALS_TAGS_HOT`, which tells them apart.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use crate::diagnostic::Problems;
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::{Entity, FoundUniform, ScopeId};
use crate::model::{Table, TableId, ValueType, Variable};
use crate::shader::Override;
use crate::source::{Span, is_word};

#[derive(Clone)]
struct Constant {
    /// In upper case, as is `qualified`.
    short: String,
    qualified: String,
    value: f64,
    span: Span,
}

/// The constants that one name can mean.
#[derive(Clone, Default)]
struct Meanings {
    by_short_name: Vec<Constant>,
    by_qualified_name: Vec<Constant>,
}

/// Remembers what has been looked up so far, so that the work does not grow with passes times rows.
#[derive(Default)]
pub struct NamedConstants {
    /// By the name's [`letters`].
    meanings: HashMap<(ScopeId, String), Meanings>,
    /// The ids of each table's rows, by the [`letters`] of their names.
    rows: HashMap<TableId, HashMap<String, Vec<usize>>>,
}

/// A table in scope, by the name that it has there. `id` is `None` if its declaration has errors.
struct VisibleTable {
    name: String,
    id: Option<TableId>,
}

impl NamedConstants {
    /// The value that an override's name stands for, if any.
    pub fn value(&mut self, resolver: &mut Resolver, scope: ScopeId, wanted: &Override) -> Option<f64> {
        let meanings = self.meanings(resolver, scope, &wanted.name);
        let mut candidates = closest(&meanings.by_short_name, &wanted.name, |constant| &constant.short);
        if candidates.is_empty() {
            candidates = closest(&meanings.by_qualified_name, &wanted.name, |constant| &constant.qualified);
            let first = candidates.first()?;
            // A shader may have a tuning value of its own that happens to be spelt like a qualified name.
            if wanted.has_default {
                let problem =
                    resolver.problems.warning(wanted.span, format!("`{}` keeps its own default", wanted.name));
                problem.also(first.span, "and is not filled from this");
                return problem.help("a qualified name fills only an override that has no default").none();
            }
        }
        let chosen = candidates[0];
        if let Some(rival) = candidates.iter().find(|constant| constant.value != chosen.value) {
            warn_of_ambiguity(wanted, chosen, rival, resolver.problems);
        }
        resolver.usage.references.add(wanted.span, chosen.span);
        Some(chosen.value)
    }

    fn meanings(&mut self, resolver: &mut Resolver, scope: ScopeId, name: &str) -> Meanings {
        let key = (scope, letters(name));
        if let Some(known) = self.meanings.get(&key) {
            return known.clone();
        }
        let wanted = &key.1;
        let mut constants = uniform_constants(resolver, scope);
        for VisibleTable { name, id } in visible_tables(resolver, scope) {
            let Some(id) = id else { continue };
            let table = &resolver.model.tables[id];
            let mut rows = Vec::new();
            if let Some(rest) = wanted.strip_prefix(&letters(&name)) {
                let index = self.rows.entry(id).or_insert_with(|| rows_by_letters(table));
                for row_name in [Some(rest), rest.strip_prefix("ROW")].into_iter().flatten() {
                    rows.extend(index.get(row_name).into_iter().flatten());
                }
            }
            constants.extend(table_constants(&name, table, rows));
        }
        let mut meanings = Meanings::default();
        for constant in constants {
            if letters(&constant.short) == *wanted {
                meanings.by_short_name.push(constant);
            } else if letters(&constant.qualified) == *wanted {
                meanings.by_qualified_name.push(constant);
            }
        }
        self.meanings.insert(key, meanings.clone());
        meanings
    }
}

/// Every short name in scope, for suggestions. It is `None` if a table has errors, and so its names are not known.
pub fn constant_names(resolver: &mut Resolver, scope: ScopeId) -> Option<Vec<String>> {
    let mut constants = uniform_constants(resolver, scope);
    for VisibleTable { name, id } in visible_tables(resolver, scope) {
        let table = &resolver.model.tables[id?];
        let rows = 0..table.rows.len().min(resolver.problems.names_to_search());
        constants.extend(table_constants(&name, table, rows));
    }
    Some(constants.into_iter().map(|constant| constant.short).collect())
}

fn warn_of_ambiguity(wanted: &Override, chosen: &Constant, rival: &Constant, problems: &mut Problems) {
    let message = format!("`{}` is ambiguous: it is {} here, but could be {}", wanted.name, chosen.value, rival.value);
    let problem = problems.warning(wanted.span, message);
    problem.also(chosen.span, format!("{} comes from this", chosen.value));
    problem.also(rival.span, format!("{} would come from this", rival.value));
    let in_wgsl = |constant: &Constant| constant.qualified.replace(|letter| !is_word(letter), "_");
    let first = in_wgsl(chosen);
    let second = in_wgsl(rival);
    if first == second {
        problem.help("give the two names that differ in more than letter case and punctuation");
    } else {
        problem.help(format!("write `{first}` for {}, or `{second}` for {}", chosen.value, rival.value));
    }
}

fn uniform_constants(resolver: &mut Resolver, scope: ScopeId) -> Vec<Constant> {
    let scopes = resolver.scopes;
    let mut constants = Vec::new();
    for name in scopes.uniform_names(scope) {
        if let Some(found) = scopes.find_uniform(scope, name, resolver.usage)
            && let FoundUniform::Plain(id) = found.value
        {
            let uniform = &resolver.model.uniforms[id];
            constants.extend(option_constants("uniform", name, &uniform.variable, uniform.span));
        }
    }
    constants
}

/// The innermost scope's come first.
fn visible_tables(resolver: &mut Resolver, scope: ScopeId) -> Vec<VisibleTable> {
    let scopes = resolver.scopes;
    let declarations = scopes.lineage(scope).flat_map(|scope| &scope.decl.tables.0);
    let declared: HashSet<_> = declarations.map(|(name, _)| &name.value).collect();
    let all_names = scopes.lineage(scope).flat_map(|scope| scope.names.keys().chain(scope.aliases.keys()));
    let names: IndexSet<_> = all_names.filter(|name| declared.contains(name)).cloned().collect();
    let mut tables = Vec::new();
    for name in names {
        match resolver.find(scope, &name).map(|found| found.entity) {
            Some(Entity::Table(id)) => tables.push(VisibleTable { name, id: Some(id) }),
            Some(Entity::Broken) => tables.push(VisibleTable { name, id: None }),
            _ => {}
        }
    }
    tables
}

impl Constant {
    fn new(short: &str, qualified: &str, value: f64, span: Span) -> Self {
        Self { short: short.to_uppercase(), qualified: qualified.to_uppercase(), value, span }
    }
}

/// A table's sizes, the ids of the given rows, and its fields' options.
fn table_constants(name: &str, table: &Table, rows: impl IntoIterator<Item = usize>) -> Vec<Constant> {
    let mut constants = Vec::new();
    for (size, value) in [("count", table.rows.len()), ("max", table.max)] {
        let short = format!("{name}_{size}");
        constants.push(Constant::new(&short, &format!("table_{short}"), value as f64, table.span));
    }
    for id in rows {
        let row = &table.rows[id];
        if let Some(span) = row.span {
            let qualified = format!("{name}_row_{}", row.name);
            constants.push(Constant::new(&format!("{name}_{}", row.name), &qualified, id as f64, span));
        }
    }
    for column in &table.columns {
        constants.extend(option_constants(name, &column.name, &column.variable, column.span));
    }
    for set in &table.rule_sets {
        let qualifier = format!("{name}_{}", set.name);
        for column in &set.columns {
            constants.extend(option_constants(&qualifier, &column.name, &column.variable, column.span));
        }
    }
    constants
}

fn option_constants(qualifier: &str, owner: &str, variable: &Variable, span: Span) -> Vec<Constant> {
    let options: &[String] = match &variable.ty {
        ValueType::Choice(options) => options,
        ValueType::Tags(options) => options,
        _ => return Vec::new(),
    };
    let mut constants = Vec::new();
    for (index, option) in options.iter().enumerate() {
        let value = if matches!(variable.ty, ValueType::Tags(_)) { f64::from(1u32 << index) } else { index as f64 };
        let short = format!("{owner}_{option}");
        constants.push(Constant::new(&short, &format!("{qualifier}_{short}"), value, span));
    }
    constants
}

fn rows_by_letters(table: &Table) -> HashMap<String, Vec<usize>> {
    let mut rows = HashMap::<_, Vec<_>>::new();
    for (id, row) in table.rows.iter().enumerate() {
        rows.entry(letters(&row.name)).or_default().push(id);
    }
    rows
}

/// A name without its letter case and what lies between its words, so that `VIEW_FROM_TOP` can mean `FromTop`.
fn letters(name: &str) -> String {
    name.to_uppercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// Those that are spelt as `name` is, apart from letter case; or all of them if none is.
fn closest<'a>(constants: &'a [Constant], name: &str, spelling: fn(&Constant) -> &String) -> Vec<&'a Constant> {
    let name = name.to_uppercase();
    let exact: Vec<_> = constants.iter().filter(|constant| *spelling(constant) == name).collect();
    if exact.is_empty() { constants.iter().collect() } else { exact }
}
