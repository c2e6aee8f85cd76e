//! The `set` and `constants` of a file's `defaults`.

use super::{Expander, KeyedTerms, PassContext};
use crate::model::resolve::keys::KeyKind;
use crate::source::Span;
use crate::syntax::pipeline::Stage;

impl Expander<'_, '_> {
    /// A default key that one pass does not use is ignored, but one that no pass uses is an error.
    pub(super) fn expect_default_keys(&mut self) {
        for (_, scope) in self.resolver.scopes.iter() {
            for (key, _) in scope.decl.defaults.set.good() {
                self.resolver.usage.keys.expect_use(key, KeyKind::Set);
            }
            for (key, _) in scope.decl.defaults.constants.good() {
                self.resolver.usage.keys.expect_use(key, KeyKind::Constants);
            }
        }
    }

    /// The default keys of an included file may be meant for one of its stages that is never run.
    pub(super) fn excuse_default_keys(&mut self) {
        for (_, scope) in self.resolver.scopes.iter() {
            let is_left_out = |stage: Stage| {
                !scope.decl.stages[stage as usize].list.is_empty() && !self.expanded.contains(&(scope.file, stage))
            };
            if Stage::ALL.into_iter().any(is_left_out) {
                self.resolver.usage.keys.excuse_defaults(scope);
            }
        }
    }

    /// Puts the defaults outermost, so that any other entry wins. They are worked out where the pass stands, so `round`
    /// is that of the loop around it. Fails once the pipeline is too large.
    pub(super) fn add_default_keys(&mut self, context: &mut PassContext, pass: Span) -> Option<()> {
        let site = context.site;
        let defaults = &self.resolver.scopes[site.scope].decl.defaults;
        let mut set = Vec::new();
        for (key, terms) in defaults.set.good() {
            set.push(KeyedTerms { key: key.clone(), terms: terms.clone(), site });
        }
        let mut constants = Vec::new();
        for (key, term) in defaults.constants.good() {
            constants.push(KeyedTerms { key: key.clone(), terms: vec![term.clone()], site });
        }
        let bytes = set.iter().chain(&constants).map(KeyedTerms::written_length).sum();
        self.budget.bytes.spend(bytes, pass, self.resolver.problems)?;
        context.set.splice(..0, set);
        context.constants.splice(..0, constants);
        Some(())
    }
}
