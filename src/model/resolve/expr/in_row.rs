//! Expressions in a table's schema, whose names are the fields of one row or rule.

use super::constants;
use super::names::{Names, Typed};
use crate::diagnostic::Problems;
use crate::ids::IdSlice;
use crate::model::resolve::variable::TypeResolver;
use crate::model::table::{Column, ColumnKind, Table};
use crate::model::{Expr, External, Formula, Measure, TableId, Var};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::field_path::FieldPath;

/// An expression that may name `columns`.
pub fn column_formula(types: &mut TypeResolver, term: &Term, columns: &[Column]) -> Option<Formula> {
    let expr = InRow { types, columns }.resolve(term)?;
    Some(Formula { expr, span: term.span })
}

struct InRow<'r, 'a> {
    types: &'r mut TypeResolver<'a>,
    columns: &'r [Column],
}

impl Names for InRow<'_, '_> {
    fn problems(&mut self) -> &mut Problems {
        self.types.problems
    }

    fn tables(&self) -> &IdSlice<TableId, Table> {
        self.types.tables
    }

    fn refer(&mut self, used: Span, declared: Span) {
        self.types.usage.references.add(used, declared);
    }

    fn path(&mut self, path: &FieldPath, span: Span) -> Option<Typed> {
        let columns = self.columns;
        if let Some(index) = columns.iter().position(|column| column.name == path.root) {
            let column = &columns[index];
            self.refer(span, column.span);
            let lane = self.lane(path, column.variable.width(), span)?;
            return Some(Typed::of_variable(Expr::Var(Var::External(External::Column(index, lane))), &column.variable));
        }
        if let Some(constant) = constants::find(path, &self.types.scopes[self.types.scope].consts) {
            return constant.value(span, self.types.usage, self.types.problems).map(Typed::plain);
        }
        let known = columns.iter().map(|column| &column.name);
        let are_table_fields = self.has_references();
        let problem = self.problems().unknown(span, "field", &path.root, known);
        if are_table_fields {
            problem.here("only fields above it count");
        }
        None
    }

    fn has_references(&self) -> bool {
        !self.columns.iter().any(|column| matches!(column.kind, ColumnKind::BitField))
    }

    fn has_variable(&mut self, name: &str) -> bool {
        self.columns.iter().any(|column| column.name == name)
    }

    fn measure(&mut self, _: &str, _: Measure, span: Span) -> Option<Expr> {
        self.problems().error(span, "a table's field cannot depend on a resource").none()
    }
}
