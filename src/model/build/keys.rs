//! Keys of `set`, `constants` and an `Include`'s `bind` that nothing uses.

use super::Builder;
use super::steps::Context;
use crate::source::Span;
use crate::syntax::node::Name;

/// A key that is an error unless something uses it.
pub struct KeyUse {
    pub name: String,
    complaint: &'static str,
    pub alternatives: Vec<String>,
    used: bool,
}

impl Builder<'_> {
    pub fn expect_use(&mut self, key: &Name, complaint: &'static str, alternatives: Vec<String>) {
        self.keys.entry(key.span).or_insert(KeyUse { name: key.value.clone(), complaint, alternatives, used: false });
    }

    pub fn mark_used(&mut self, key: Span) {
        self.keys.entry(key).and_modify(|key| key.used = true);
    }

    /// A pass with errors might have used any of its keys.
    pub fn excuse_keys(&mut self, context: &Context) {
        self.model.incomplete = true;
        let mapped: Vec<_> =
            self.lineage(context.site.scope).flat_map(|it| it.mapped.values().map(|(key, _)| *key)).collect();
        context
            .set
            .iter()
            .chain(&context.constants)
            .map(|it| it.key.span)
            .chain(mapped)
            .for_each(|key| self.mark_used(key));
    }

    pub fn report_unused_keys(&mut self) {
        for (span, key) in self.keys.iter_mut().filter(|(_, key)| !key.used) {
            key.alternatives.sort();
            key.alternatives.dedup();
            self.problems
                .error(*span, format!("{} `{}`", key.complaint, key.name))
                .suggest(&key.name, &key.alternatives);
        }
    }
}
