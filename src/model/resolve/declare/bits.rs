//! Declares the entries of `bit_fields`: gives each field its place in the word.

use std::collections::{HashMap, HashSet};

use super::Declarer;
use crate::diagnostic::{Problems, all};
use crate::ids::IdSlice;
use crate::model::resolve::scope::ScopeId;
use crate::model::resolve::variable::TypeResolver;
use crate::model::{BitField, BitLayout, Formula, Table, TableId, ValueType, Variable};
use crate::source::{Span, is_identifier};
use crate::syntax::bits::{BitFieldDecl, BitLayoutDecl};
use crate::syntax::node::{Name, Spanned};
use crate::syntax::pipeline::PipelineDecl;

impl Declarer<'_> {
    /// The file's tables must have been declared.
    pub(super) fn declare_bit_layouts(&mut self, scope: ScopeId, decl: &PipelineDecl) {
        let mut wgsl_names = HashMap::new();
        for (name, fields) in &decl.bit_fields.0 {
            let layout = fields.as_ref().and_then(|fields| {
                let layout = self.bit_layout(scope, name, fields)?;
                claim_wgsl_names(&layout, &mut wgsl_names, self.problems)?;
                Some(layout)
            });
            self.scope_mut(scope).bit_layouts.insert(name.value.clone(), Spanned { value: layout, span: name.span });
        }
    }

    fn bit_layout(&mut self, scope: ScopeId, name: &Name, decl: &BitLayoutDecl) -> Option<BitLayout> {
        check_wgsl_name(name, self.problems)?;
        if decl.0.is_empty() {
            return self.problems.error(name.span, format!("`{}` needs at least one field", name.value)).none();
        }
        let mut types = TypeResolver {
            scopes: &self.declared.scopes,
            scope,
            tables: &self.declared.model.tables,
            broken_tables: &HashSet::new(),
            usage: self.usage,
            problems: self.problems,
        };
        let variables = all(decl.0.iter().map(|(name, field)| {
            check_wgsl_name(name, types.problems)?;
            types.variable(name, &field.as_ref()?.variable, None)
        }))?;
        // One field's mistake moves all that follow it, so only the first is reported.
        let mut fields: Vec<BitField> = Vec::new();
        for ((name, field), variable) in decl.good().zip(variables) {
            let field = place(name, field, variable, fields.last(), types.tables, types.problems)?;
            check_overlap(&field, &fields, types.problems)?;
            fields.push(field);
        }
        Some(BitLayout::new(name.value.clone(), name.span, fields))
    }
}

fn check_wgsl_name(name: &Name, problems: &mut Problems) -> Option<()> {
    if is_identifier(&name.value) && !name.value.starts_with('_') {
        return Some(());
    }
    let problem = problems.error(name.span, format!("`{}` cannot be part of a name in WGSL", name.value));
    problem.help("start with a letter, and use only letters, digits and `_`").none()
}

/// The fewest bits that hold every value of the type. `None` for a plain number.
fn least_width(variable: &Variable, tables: &IdSlice<TableId, Table>) -> Option<u32> {
    let width_for = |count: usize| count.next_power_of_two().ilog2().max(1);
    match &variable.ty {
        ValueType::Bool => Some(1),
        ValueType::Choice(options) => Some(width_for(options.len())),
        ValueType::Tags(tags) => Some(tags.len() as u32),
        ValueType::Row(table) => Some(width_for(tables[*table].max)),
        _ => None,
    }
}

fn place(
    name: &Name,
    decl: &BitFieldDecl,
    variable: Variable,
    above: Option<&BitField>,
    tables: &IdSlice<TableId, Table>,
    problems: &mut Problems,
) -> Option<BitField> {
    let least = least_width(&variable, tables).unwrap_or(1);
    if let Some(bits) = &decl.bits
        && bits.value < least
    {
        let problem = problems.error(bits.span, format!("`{}` needs at least `bits: {least}`", name.value));
        if let ValueType::Row(table) = variable.ty {
            problem.also(tables[table].span, format!("this may have {} rows, by its `max`", tables[table].max));
        }
        return None;
    }
    let width = decl.bits.as_ref().map_or(least, |bits| bits.value);
    let shift = decl.at.as_ref().map_or(above.map_or(0, |above| above.shift + above.width), |at| at.value);
    // A `when` may name rows, so it is resolved once the tables are loaded. Until then it is always true.
    let when = decl.when.as_ref().map(|when| Formula::number(1.0, when.span));
    let field = BitField { name: name.value.clone(), span: name.span, shift, width, variable, when };
    if !field.range().is_sound() {
        let last = u64::from(shift) + u64::from(width) - 1;
        let message = format!("`{}` would take bits {shift} to {last}, but a word ends at bit 31", name.value);
        return problems.error(name.span, message).help("narrow some field, or move some to a second word").none();
    }
    Some(field)
}

fn check_overlap(field: &BitField, above: &[BitField], problems: &mut Problems) -> Option<()> {
    let clashes = |other: &&BitField| {
        field.when.is_none() && other.when.is_none() && field.range().mask() & other.range().mask() != 0
    };
    let Some(other) = above.iter().find(clashes) else { return Some(()) };
    let bits = |field: &BitField| format!("bits {} to {}", field.shift, field.shift + field.width - 1);
    let problem = problems.error(field.span, format!("`{}` overlaps `{}`", field.name, other.name));
    problem.here(bits(field)).also(other.span, bits(other));
    problem.help("move it with `at`; or, if the bits mean different things at different times, give it a `when`").none()
}

/// Refuses two fields that would give shaders the same name, as `a_b` in `x` and `b` in `x_a` would.
fn claim_wgsl_names(layout: &BitLayout, taken: &mut HashMap<String, Span>, problems: &mut Problems) -> Option<()> {
    for declaration in layout.wgsl_declarations() {
        if let Some(first) = taken.insert(declaration.name.clone(), declaration.origin) {
            let message = format!("shaders would get two things called `{}`", declaration.name);
            return problems.error(declaration.origin, message).also(first, "the other").help("rename one").none();
        }
    }
    Some(())
}
