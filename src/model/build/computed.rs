//! `Computed` uniforms. Each is written out wherever it is named, so it may use whatever may be used there.

use super::Builder;
use super::expr::{Purpose, Site};
use super::scope::ScopeId;
use crate::limits;
use crate::model::Formula;
use crate::syntax::expr::Term;
use crate::syntax::node::Name;

pub struct Computed {
    pub name: Name,
    scope: ScopeId,
    term: Term,
}

/// The expression that is being written out.
#[derive(Default)]
pub struct Computing {
    /// Outermost first.
    open: Vec<String>,
    terms: usize,
}

impl Builder<'_> {
    /// As with any uniform, an including file's declaration wins.
    pub fn find_computed(&mut self, scope: ScopeId, name: &str) -> Option<Computed> {
        let (parent, mapped) = (self.scopes[scope].parent, self.scopes[scope].mapped.get(name).cloned());
        let outer_name = mapped.as_ref().map_or(name, |(_, target)| &target.name.value);
        if let Some(outer) = parent.and_then(|parent| self.find_computed(parent, outer_name)) {
            mapped.inspect(|(key, _)| self.mark_used(*key));
            return Some(outer);
        }
        let (name, term) = self.scopes[scope].decl.computed.get(name)?;
        Some(Computed { name: self.qualified(scope, name), scope, term: term.clone()? })
    }

    pub fn compute_uniform(&mut self, Computed { name, scope, term }: &Computed, site: Site) -> Option<Formula> {
        let Computing { open, terms } = &mut self.computing;
        *terms = term.size() + if open.is_empty() { 0 } else { *terms };
        if let Some(first) = open.iter().position(|it| *it == name.value) {
            let message = format!("`Computed` cycle: {} -> {}", open[first..].join(" -> "), name.value);
            return self.problems.error(name.span, message).none();
        } else if *terms > limits::COMPUTED_TERMS {
            let message = format!("written out, `{}` has more than {} terms", open[0], limits::COMPUTED_TERMS);
            return self.problems.error(name.span, message).none();
        }
        open.push(name.value.clone());
        let formula = self.formula(term, Site { scope: *scope, ..site });
        self.computing.open.pop();
        formula
    }

    /// Finds the mistakes in those that nothing names, too.
    pub fn check_computed(&mut self) {
        for scope in (0..self.scopes.len()).map(ScopeId) {
            for (name, _) in &self.scopes[scope].decl.clone().computed.0 {
                if self.valid_name(name)
                    && self.find_uniform(scope, &name.value).is_none()
                    && let Some(computed) = self.find_computed(scope, &name.value)
                    && let Some(formula) = self.compute_uniform(&computed, Purpose::Overlay.at_top(scope))
                {
                    self.model.computed.insert(computed.name.value, formula);
                }
            }
        }
    }
}
