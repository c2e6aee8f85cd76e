//! `Computed` uniforms. Each is resolved for the place where it is named, so it may use whatever may be used there.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Purpose, Site};
use crate::diagnostic::cycle_text;
use crate::limits;
use crate::model::resolve::resolver::Resolver;
use crate::model::resolve::scope::{ComputedUniform, FoundUniform, check_name};
use crate::model::{Definition, Expr, Formula};
use crate::source::Span;

/// All that the meaning of a `Computed` uniform depends on.
#[derive(PartialEq, Eq, Hash)]
struct CacheKey {
    declaration: Span,
    site: Site,
    loops_around_scope: usize,
}

#[derive(Clone)]
struct Resolved {
    expr: Expr,
    /// How many terms it has, with those of the `Computed` uniforms that it names.
    terms: usize,
}

#[derive(Default)]
pub struct ComputedCache {
    /// The uniforms that are being resolved, outermost first, with where each is declared.
    open: IndexMap<String, Span>,
    /// The terms of the outermost one so far.
    terms: usize,
    /// Every use shares one expression. `None` stands for one with errors.
    resolved: HashMap<CacheKey, Option<Resolved>>,
}

/// The phase that resolves every `Computed` uniform by itself, which finds the mistakes in those that nothing names.
/// Later code may assume that those in the result, which are by their full names, have no errors and no cycles.
pub fn computed_uniforms(resolver: &mut Resolver) -> IndexMap<String, Formula> {
    let mut formulas = IndexMap::new();
    let scopes = resolver.scopes;
    for (scope_id, scope) in scopes.iter() {
        for (name, _) in scope.decl.computed.values() {
            if check_name(name, resolver.problems)
                && let Some(found) = scopes.find_uniform(scope_id, &name.value, resolver.usage)
                && let FoundUniform::Computed(computed) = found.value
                && let Some(formula) = resolver.expand(&computed, Purpose::Overlay.at_top(scope_id))
            {
                formulas.insert(computed.name.value, formula);
            }
        }
    }
    formulas
}

impl Resolver<'_> {
    /// What a `Computed` uniform means where `site` names it.
    pub fn computed_value(&mut self, computed: &ComputedUniform, site: Site) -> Option<Formula> {
        self.usage.computed.insert(computed.name.span);
        self.expand(computed, site)
    }

    fn expand(&mut self, computed: &ComputedUniform, site: Site) -> Option<Formula> {
        let ComputedUniform { name, scope, term } = computed;
        if let Some(first) = self.computed.open.get_index_of(&name.value) {
            let cycle: Vec<_> = self.computed.open.keys().skip(first).chain([&name.value]).collect();
            return self.problems.error(name.span, format!("`Computed` cycle: {}", cycle_text(&cycle))).none();
        }
        if self.computed.open.is_empty() {
            self.computed.terms = 0;
        }
        let site = Site { scope: *scope, ..site };
        let key = CacheKey { declaration: name.span, site, loops_around_scope: self.loops_around(*scope) };

        self.computed.open.insert(name.value.clone(), name.span);
        let resolved = match self.computed.resolved.get(&key).cloned() {
            Some(known) => known.filter(|known| self.count_terms(known.terms).is_some()),
            None => {
                let resolved = self.resolve_definition(computed, site);
                self.computed.resolved.insert(key, resolved.clone());
                resolved
            }
        };
        self.computed.open.pop();
        Some(Formula { expr: resolved?.expr, span: term.span })
    }

    fn resolve_definition(&mut self, computed: &ComputedUniform, site: Site) -> Option<Resolved> {
        let terms_before = self.computed.terms;
        self.count_terms(computed.term.size())?;
        let Formula { expr, span } = self.formula(computed.term, site)?;
        let definition = Definition { name: computed.name.value.clone(), span, expr };
        Some(Resolved { expr: Expr::Computed(Arc::new(definition)), terms: self.computed.terms - terms_before })
    }

    /// Fails once the outermost uniform is too long, written out.
    fn count_terms(&mut self, terms: usize) -> Option<()> {
        self.computed.terms += terms;
        if self.computed.terms <= limits::COMPUTED_TERMS {
            return Some(());
        }
        let (outermost, span) = self.computed.open.first()?;
        let message = format!("written out, `{outermost}` has more than {} terms", limits::COMPUTED_TERMS);
        self.problems.error(*span, message).none()
    }
}
