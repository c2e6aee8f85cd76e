//! The types of uniforms and of tables' fields.

use std::collections::HashSet;

use super::scope::{Entity, ScopeId, Scopes};
use super::usage::Usage;
use crate::diagnostic::Problems;
use crate::ids::IdSlice;
use crate::model::{BitLayout, Table, TableId, ValueType, Variable};
use crate::syntax::node::Name;
use crate::syntax::variable::{ValueType as Declared, VariableDecl};

/// Resolves the types of one scope, which may name tables. It works before the tables have their rows.
pub struct TypeResolver<'a> {
    pub scopes: &'a Scopes,
    pub scope: ScopeId,
    pub tables: &'a IdSlice<TableId, Table>,
    pub broken_tables: &'a HashSet<TableId>,
    pub usage: &'a mut Usage,
    pub problems: &'a mut Problems,
}

impl<'a> TypeResolver<'a> {
    /// `own_table` is the table that a `Row` refers to if it names none.
    pub fn variable(&mut self, name: &Name, decl: &VariableDecl, own_table: Option<TableId>) -> Option<Variable> {
        let ty = match &decl.ty {
            Declared::U32 => ValueType::U32,
            Declared::I32 => ValueType::I32,
            Declared::F32 => ValueType::F32,
            Declared::F64 => ValueType::F64,
            Declared::Bool => ValueType::Bool,
            Declared::Vector(lanes) => ValueType::Vector(*lanes),
            Declared::Mat4 => ValueType::Mat4,
            Declared::Color => ValueType::Color,
            Declared::Choice(options) => ValueType::Choice(options.clone()),
            Declared::Tags(options) => ValueType::Tags(options.clone()),
            Declared::Row(Some(table)) => ValueType::Row(self.table(table)?),
            Declared::Row(None) => match own_table {
                Some(table) => ValueType::Row(table),
                None => return self.problems.error(name.span, "Row needs the field `table`").none(),
            },
        };
        Some(Variable { ty, range: decl.range, fixed_point: decl.fixed_point, doc: decl.doc.clone() })
    }

    /// An entry of `bit_fields` that has no errors, in this file or else in one that includes it.
    pub fn bit_layout(&mut self, name: &Name) -> Option<&'a BitLayout> {
        let scopes = self.scopes;
        let Some(declared) = scopes.lineage(self.scope).find_map(|scope| scope.bit_layouts.get(&name.value)) else {
            let known = scopes.lineage(self.scope).flat_map(|scope| scope.bit_layouts.keys());
            let message = format!("the pipeline's `bit_fields` has no `{}`", name.value);
            return self.problems.error(name.span, message).suggest(&name.value, known).none();
        };
        self.usage.bit_layouts.insert(declared.span);
        self.usage.references.add(name.span, declared.span);
        declared.value.as_ref()
    }

    /// A table that has no errors.
    pub fn table(&mut self, name: &Name) -> Option<TableId> {
        let found = self.scopes.find(self.scope, &name.value, self.usage, self.problems);
        if let Some(declared) = found.as_ref().and_then(|found| found.declared) {
            self.usage.references.add(name.span, declared);
        }
        match found.map(|found| found.entity) {
            Some(Entity::Table(table)) if !self.broken_tables.contains(&table) => Some(table),
            Some(Entity::Table(_) | Entity::Broken) => None,
            _ => {
                let known = self.tables.iter().map(|table| &table.name);
                self.problems.unknown(name.span, "table", &name.value, known).none()
            }
        }
    }
}
