//! What expressions can ask about tags and about `Row` fields.

use super::names::{Names, Typed};
use crate::ids::IdSlice;
use crate::model::table::{OTHER, REFERENCE_LANE, Reference, THIS};
use crate::model::{Expr, External, Table, TableId, ValueType, Var, Variable};
use crate::source::Span;
use crate::syntax::expr::{Operator, Term, TermKind};

/// `has(tags, 'hot')`, which is 1 or 0.
pub fn has_tag(names: &mut (impl Names + ?Sized), arguments: &[Term], span: Span) -> Option<Expr> {
    const USAGE: &str = "`has` takes a `Tags` value and a tag in quotes, as in `has(tags, 'hot')`";
    let [field, tag] = arguments else { return names.problems().error(span, USAGE).none() };
    let (TermKind::Path(path), TermKind::Quoted(name)) = (&field.kind, &tag.kind) else {
        return names.problems().error(span, USAGE).none();
    };
    let Typed { expr: tags, variable, .. } = names.path(path, field.span)?;
    let Some(variable) = variable.filter(|variable| matches!(variable.ty, ValueType::Tags(_))) else {
        return names.problems().error(field.span, USAGE).here("this is not of the type `Tags`").none();
    };
    let Some(bit) = variable.number_of(name, Default::default()) else {
        let problem = names.problems().unknown(tag.span, "tag", name, variable.options(Default::default()));
        return problem.help("an expression can test only the tags that are in `options`").none();
    };
    let shifted = Expr::call("floor", vec![Expr::binary(Operator::Divide, tags, Expr::Number(bit))]);
    let lowest_bit = Expr::binary(Operator::Remainder, shifted, Expr::Number(2.0));
    Some(Expr::binary(Operator::Equal, lowest_bit, Expr::Number(1.0)))
}

/// The two sides of a comparison of a table's `Row` field with `'This'`, `'Other'` or `'None'`. It is about what the
/// field says, and not about the id that this comes to.
pub fn reference_test(
    value: &Expr,
    variable: Option<&Variable>,
    word: &str,
    tables: &IdSlice<TableId, Table>,
) -> Option<[Expr; 2]> {
    let Expr::Var(Var::External(External::Column(column, _))) = *value else { return None };
    let ValueType::Row(table) = variable?.ty else { return None };
    let reference = match word {
        THIS => Reference::This,
        OTHER => Reference::Other,
        "None" if tables[table].id(word).is_none() => Reference::None,
        _ => return None,
    };
    Some([Expr::Var(Var::External(External::Column(column, REFERENCE_LANE))), Expr::Number(reference.code())])
}
