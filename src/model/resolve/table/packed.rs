//! `Packed` fields, which put several of a row's values into the bit fields of one word.

use super::schema::SchemaReader;
use crate::diagnostic::all;
use crate::model::expr::functions::WITHIN;
use crate::model::resolve::expr::column_formula;
use crate::model::table::{Column, ColumnKind, PackedPart};
use crate::model::{BitField, Expr, External, Formula, ValueType, Var};
use crate::syntax::expr::Operator;
use crate::syntax::node::Name;
use crate::syntax::table::PackedDecl;

impl SchemaReader<'_> {
    /// `above` are the fields that it can take values from.
    pub(super) fn packed(&mut self, name: &Name, decl: &PackedDecl, above: &[Column]) -> Option<ColumnKind> {
        let layout = self.types.bit_layout(decl.bit_fields.as_ref().unwrap_or(name))?;
        let mut has_errors = decl.set.0.iter().any(|(_, value)| value.is_none());
        for (key, _) in &decl.set.0 {
            match layout.field(&key.value) {
                Some(field) => self.types.usage.references.add(key.span, field.span),
                None => {
                    let known = layout.fields.iter().map(|field| &field.name);
                    self.types.problems.unknown(key.span, "bit field", &key.value, known);
                    has_errors = true;
                }
            }
        }
        if let Some(field) = layout.fields.iter().find(|field| field.when.is_some()) {
            let problem = self.types.problems.error(name.span, "`Packed` cannot fill a bit field that has a `when`");
            return problem.also(field.span, "this one").none();
        }
        if has_errors {
            return None;
        }
        let parts = all(layout.fields.iter().map(|field| {
            let value = match decl.set.get(&field.name) {
                Some((_, term)) => column_formula(&mut self.types, term.as_ref()?, above)?.expr,
                None => self.value_by_name(name, field, above)?,
            };
            Some(PackedPart { name: field.name.clone(), span: field.span, range: field.range(), value })
        }))?;
        let word = parts.iter().map(in_place).reduce(|sum, part| Expr::binary(Operator::Add, sum, part))?;
        Some(ColumnKind::Packed(Formula { expr: word, span: name.span }, parts))
    }

    /// The value of the row's field that has the bit field's name, in fixed point if it has that.
    fn value_by_name(&mut self, packed: &Name, field: &BitField, above: &[Column]) -> Option<Expr> {
        let problems = &mut *self.types.problems;
        let Some(index) = above.iter().position(|column| column.name == field.name) else {
            let problem = problems.error(packed.span, format!("nothing fills the bit field `{}`", field.name));
            problem
                .also(field.span, "declared here")
                .suggest_near(&field.name, above.iter().map(|column| &column.name));
            let help = format!("declare a field of that name above this one, or add `set: {{\"{}\": …}}`", field.name);
            return problem.help(help).none();
        };
        let column = &above[index];
        let is_named = |ty: &ValueType| matches!(ty, ValueType::Choice(_) | ValueType::Tags(_) | ValueType::Row(_));
        let both_have_names = is_named(&column.variable.ty) && is_named(&field.variable.ty);
        if column.variable.width() > 1 || (both_have_names && column.variable.ty != field.variable.ty) {
            let message = format!("the field `{}` does not have the type of the bit field", field.name);
            let problem = problems.error(column.span, message).also(field.span, "the bit field");
            return problem.help("give both the same options or table, or work the value out in `set`").none();
        }
        self.types.usage.references.add(field.span, column.span);
        let value = Expr::Var(Var::External(External::Column(index, 0)));
        Some(match column.variable.fixed_point {
            Some(fixed) => value.in_fixed_point(fixed),
            None => value,
        })
    }
}

/// The part at its place in a word of zeros. It is NaN if the part does not fit, and so is the whole word.
fn in_place(part: &PackedPart) -> Expr {
    let power = |bits: u32| Expr::Number(2f64.powi(bits as i32));
    let [low, high] = part.range.limits().map(|limit| Expr::Number(limit as f64));
    let checked = Expr::Call(&WITHIN, [part.value.clone(), low, high].into());
    // This gives a negative number its two's complement, and leaves any other as it is.
    let positive = Expr::binary(Operator::Add, checked, power(part.range.width));
    let bits = Expr::binary(Operator::Remainder, positive, power(part.range.width));
    Expr::binary(Operator::Multiply, bits, power(part.range.shift))
}
