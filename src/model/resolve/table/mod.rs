//! The phase that loads tables: it finds their row files, reads their schemas, and works out their rows.

mod files;
mod ids;
mod inherit;
mod packed;
mod rows;
mod rules;
mod schema;
mod tags;
mod values;

use std::collections::HashSet;

use files::RowFiles;
pub use rules::LaterRule;
use schema::SchemaReader;

use super::resolver::Known;
use super::scope::{Entity, ScopeId};
use super::usage::{References, Usage};
use super::variable::TypeResolver;
use crate::diagnostic::Problems;
use crate::ids::{IdSlice, IdVec};
use crate::model::{Env, Pins, Table, TableId};
use crate::source::{Sources, Span};
use crate::syntax::node::{Name, Node};
use crate::syntax::table::TableDecl;

/// Later code may assume that a table that is not broken has its columns, no more rows than its `max`, and a value of
/// the right type in each field of each row. Rows keep the ids that earlier builds of the run gave them.
pub struct Tables {
    pub tables: IdVec<TableId, Table>,
    /// Those whose schemas have errors, or that have too many rows. Their rows have only names.
    pub broken: HashSet<TableId>,
    pub later_rules: Vec<LaterRule>,
}

/// A table whose rows have their ids, but no values yet.
struct NamedRows<'a> {
    id: TableId,
    scope: ScopeId,
    decl: &'a TableDecl,
    sources: Vec<RowSource>,
}

impl NamedRows<'_> {
    fn schema_reader<'a>(
        &self,
        known: &'a Known,
        loaded: &'a Tables,
        usage: &'a mut Usage,
        problems: &'a mut Problems,
    ) -> SchemaReader<'a> {
        let types = TypeResolver {
            scopes: &known.scopes,
            scope: self.scope,
            tables: &loaded.tables,
            broken_tables: &loaded.broken,
            usage,
            problems,
        };
        SchemaReader { types, table: self.id, env: &known.model.env }
    }
}

/// Which of a table's two lists of files a row comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Library,
    Files,
}

/// A row as it stands in its file.
struct RowSource {
    name: Name,
    id: usize,
    origin: Origin,
    /// Whether it is a library row that gave its id up to one in `files`. Other rows can still inherit from it.
    replaced: bool,
    node: Node,
}

/// What reading one table's values takes. Every table has its ids by then.
struct Reader<'a> {
    id: TableId,
    tables: &'a IdSlice<TableId, Table>,
    env: &'a Env,
    references: &'a mut References,
    problems: &'a mut Problems,
}

impl<'a> Reader<'a> {
    fn table(&self) -> &'a Table {
        &self.tables[self.id]
    }

    fn refer_to_row(&mut self, table: TableId, name: &str, used: Span) {
        if let Some(declared) = self.tables[table].row_span(name) {
            self.references.add(used, declared);
        }
    }
}

pub fn load(known: &Known, sources: &mut Sources, pins: &Pins, usage: &mut Usage, problems: &mut Problems) -> Tables {
    let mut loaded = Tables { tables: known.model.tables.clone(), broken: HashSet::new(), later_rules: Vec::new() };
    let pins_of = |table: &Table| pins.get(&table.name).map_or(&[][..], Vec::as_slice);

    // Every table gets its ids before any is filled, since a field may refer to a row of any table.
    let mut named = Vec::new();
    for (scope_id, scope) in known.scopes.iter() {
        for (name, decl) in scope.decl.tables.good() {
            let Some(Entity::Table(id)) = scope.entity(&name.value) else { continue };
            let table = &mut loaded.tables[id];
            let files = RowFiles { sources, problems, pipeline: &scope.path, opened: HashSet::new() };
            let sources = ids::find_rows(table, decl, pins_of(table), files);
            named.push(NamedRows { id, scope: scope_id, decl, sources });
        }
    }

    for table in named {
        let id = table.id;
        let has_schema = read_schema(known, &table, &mut loaded, usage, problems);
        if !has_schema || loaded.tables[id].rows.len() > loaded.tables[id].max {
            loaded.broken.insert(id);
            continue;
        }
        let references = &mut usage.references;
        let mut reader = Reader { id, tables: &loaded.tables, env: &known.model.env, references, problems };
        loaded.tables[id].rows = reader.rows(&table.sources, pins_of(reader.table()), &mut loaded.later_rules);
    }
    loaded
}

/// Gives the table its columns and rule sets, and says whether they are sound enough to read rows by.
fn read_schema(
    known: &Known,
    table: &NamedRows,
    loaded: &mut Tables,
    usage: &mut Usage,
    problems: &mut Problems,
) -> bool {
    let errors_before = problems.errors();
    // The columns go into the table first, since a rule's `Tags` may be `like` one of them.
    let Some(columns) = table.schema_reader(known, loaded, usage, problems).row_columns(table.decl) else {
        return false;
    };
    loaded.tables[table.id].columns = columns;
    let Some(rule_sets) = table.schema_reader(known, loaded, usage, problems).rule_sets(table.decl) else {
        return false;
    };
    loaded.tables[table.id].rule_sets = rule_sets;
    problems.errors() == errors_before && schema::is_whole(&table.decl.fields)
}
