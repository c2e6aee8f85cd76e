//! Builds tables: finds their row files, reads their schemas, works out their rows, and packs them for shaders.

mod bind;
mod constants;
mod files;
mod functions;
mod ids;
mod inherit;
mod pack;
mod rows;
mod rules;
mod schema;
mod tags;
mod unused;
mod values;

pub use constants::ConstantCache;
pub use functions::{has_tag, reference_test};
pub use unused::TableUsage;

use super::Builder;
use super::scope::{Entity, ScopeId};
use crate::diagnostic::Problems;
use crate::model::{Env, Table, TableId};
use crate::syntax::node::{Name, Node};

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
    tables: &'a [Table],
    env: &'a Env,
    problems: &'a mut Problems,
}

impl<'a> Reader<'a> {
    fn table(&self) -> &'a Table {
        &self.tables[self.id]
    }
}

impl Builder<'_> {
    pub fn load_tables(&mut self) {
        // Every table gets its ids before any is filled, since a field may refer to a row of any table.
        let mut tables = Vec::new();
        for scope in (0..self.scopes.len()).map(ScopeId) {
            for (name, decl) in self.scopes[scope].decl.clone().tables.good() {
                if let Some(&Entity::Table(id)) = self.scopes[scope].names.get(&name.value) {
                    let sources = self.find_rows(scope, id, decl);
                    tables.push((scope, id, decl.clone(), sources));
                }
            }
        }
        for (scope, id, decl, sources) in tables {
            let has_schema = self.read_schema(scope, id, &decl);
            let table = &self.model.tables[id];
            if has_schema && table.rows.len() <= table.max {
                let pins = self.settings.pins.get(&table.name).map_or(&[][..], Vec::as_slice);
                let mut reader =
                    Reader { id, tables: &self.model.tables, env: &self.model.env, problems: self.problems };
                let rows = reader.rows(&sources, pins, &mut self.table_usage);
                self.model.tables[id].rows = rows;
            } else {
                self.mark_table_broken(scope, id);
            }
        }
    }

    /// Makes later phases say nothing about the table.
    fn mark_table_broken(&mut self, scope: ScopeId, id: TableId) {
        for entity in self.scopes[scope].names.values_mut() {
            if matches!(entity, Entity::Table(table) if *table == id) {
                *entity = Entity::Broken;
            }
        }
    }
}
