//! `Computed` uniforms. Each is resolved for the place where it is named, so it may use whatever may be used there.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Builder;
use super::expr::{Purpose, Site};
use super::scope::ScopeId;
use crate::diagnostic::cycle_text;
use crate::limits;
use crate::model::{Definition, Expr, Formula};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::node::Name;

pub struct Computed {
    pub name: Name,
    scope: ScopeId,
    term: Arc<Term>,
}

/// All that the meaning of a `Computed` uniform depends on.
#[derive(PartialEq, Eq, Hash)]
struct Place {
    declaration: Span,
    site: Site,
    loops_around_scope: usize,
}

#[derive(Clone)]
struct Resolved {
    expr: Expr,
    /// With those of the `Computed` uniforms that it names.
    terms: usize,
}

#[derive(Default)]
pub struct Computing {
    /// The uniforms that are being resolved, outermost first, with where each is declared.
    open: IndexMap<String, Span>,
    /// The terms of the outermost one so far.
    terms: usize,
    /// Every use shares one expression. `None` stands for one with errors.
    resolved: HashMap<Place, Option<Resolved>>,
}

impl Builder<'_> {
    /// As with any uniform, an including file's declaration wins.
    pub fn find_computed(&mut self, scope: ScopeId, name: &str) -> Option<Computed> {
        let mapped = self.scopes[scope].mapped.get(name).cloned();
        let outer_name = mapped.as_ref().map_or(name, |(_, target)| &target.name.value);
        if let Some(outer) = self.scopes[scope].parent.and_then(|parent| self.find_computed(parent, outer_name)) {
            if let Some((key, _)) = mapped {
                self.mark_used(key);
            }
            return Some(outer);
        }
        let (name, term) = self.scopes[scope].decl.computed.get(name)?;
        Some(Computed { name: self.qualified(scope, name), scope, term: term.clone() })
    }

    pub fn compute_uniform(&mut self, computed: &Computed, site: Site) -> Option<Formula> {
        self.usage.computed.insert(computed.name.span);
        self.expand(computed, site)
    }

    fn expand(&mut self, computed: &Computed, site: Site) -> Option<Formula> {
        let Computed { name, scope, term } = computed;
        if let Some(first) = self.computing.open.get_index_of(&name.value) {
            let ring: Vec<_> = self.computing.open.keys().skip(first).chain([&name.value]).collect();
            return self.problems.error(name.span, format!("`Computed` cycle: {}", cycle_text(&ring))).none();
        }
        if self.computing.open.is_empty() {
            self.computing.terms = 0;
        }
        let site = Site { scope: *scope, ..site };
        let place = Place { declaration: name.span, site, loops_around_scope: self.scopes[*scope].loops };

        self.computing.open.insert(name.value.clone(), name.span);
        let resolved = match self.computing.resolved.get(&place).cloned() {
            Some(known) => known.and_then(|known| self.count_terms(known.terms).map(|()| known)),
            None => {
                let resolved = self.resolve_definition(computed, site);
                self.computing.resolved.insert(place, resolved.clone());
                resolved
            }
        };
        self.computing.open.pop();
        Some(Formula { expr: resolved?.expr, span: term.span })
    }

    fn resolve_definition(&mut self, computed: &Computed, site: Site) -> Option<Resolved> {
        let terms_before = self.computing.terms;
        self.count_terms(computed.term.size())?;
        let Formula { expr, span } = self.formula(&computed.term, site)?;
        let definition = Definition { name: computed.name.value.clone(), span, expr };
        Some(Resolved { expr: Expr::Computed(Arc::new(definition)), terms: self.computing.terms - terms_before })
    }

    fn count_terms(&mut self, terms: usize) -> Option<()> {
        self.computing.terms += terms;
        if self.computing.terms <= limits::COMPUTED_TERMS {
            return Some(());
        }
        let (outermost, span) = self.computing.open.first()?;
        let message = format!("written out, `{outermost}` has more than {} terms", limits::COMPUTED_TERMS);
        self.problems.error(*span, message).none()
    }

    /// Finds the mistakes in those that nothing names, too.
    pub fn check_computed(&mut self) {
        for scope in (0..self.scopes.len()).map(ScopeId) {
            for (name, _) in self.scopes[scope].decl.clone().computed.values() {
                if self.valid_name(name)
                    && self.find_uniform(scope, &name.value).is_none()
                    && let Some(computed) = self.find_computed(scope, &name.value)
                    && let Some(formula) = self.expand(&computed, Purpose::Overlay.at_top(scope))
                {
                    self.model.computed.insert(computed.name.value, formula);
                }
            }
        }
    }
}
