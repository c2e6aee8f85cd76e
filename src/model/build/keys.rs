//! Keys of `set`, `constants` and an `Include`'s `bind` that nothing uses.

use super::Builder;
use super::scope::ScopeId;
use super::steps::Context;
use crate::source::Span;
use crate::syntax::node::Name;

/// A key that is an error unless something uses it.
pub struct KeyUse {
    pub name: String,
    complaint: &'static str,
    alternatives: Vec<String>,
    /// For a key of an `Include`'s `bind`, the instance, whose resources are the alternatives.
    instance: Option<ScopeId>,
    used: bool,
}

impl Builder<'_> {
    pub fn expect_use(&mut self, key: &Name, complaint: &'static str, instance: Option<ScopeId>) {
        let unused = || KeyUse { name: key.value.clone(), complaint, alternatives: Vec::new(), instance, used: false };
        self.keys.entry(key.span).or_insert_with(unused);
    }

    /// Adds names that `key` may be a typo of. Many passes can inherit one key, so only so many are kept.
    pub fn offer_alternatives<'n>(&mut self, key: Span, names: impl Iterator<Item = &'n str>) {
        const MOST_ALTERNATIVES: usize = 4_096;
        let key = &mut self.keys[&key];
        if !key.used {
            let room = MOST_ALTERNATIVES.saturating_sub(key.alternatives.len());
            key.alternatives.extend(names.take(room).map(String::from));
        }
    }

    pub fn mark_used(&mut self, key: Span) {
        self.keys.entry(key).and_modify(|key| key.used = true);
    }

    /// A pass with errors might have used any of its keys.
    pub fn excuse_keys(&mut self, context: &Context) {
        self.model.incomplete = true;
        let mapped = self.lineage(context.site.scope).flat_map(|scope| scope.mapped.values().map(|(key, _)| *key));
        let settings = context.set.iter().chain(&context.constants).map(|setting| setting.key.span);
        let keys: Vec<_> = settings.chain(mapped).collect();
        for key in keys {
            self.mark_used(key);
        }
    }

    pub fn report_unused_keys(&mut self) {
        // Past a limit, the passes that would have used them are left out.
        if self.budget.is_spent() {
            return;
        }
        for (span, key) in self.keys.iter_mut().filter(|(_, key)| !key.used) {
            let problem = self.problems.error(*span, format!("{} `{}`", key.complaint, key.name));
            if let Some(instance) = key.instance {
                let decl = &self.scopes[instance].decl;
                let textures = decl.textures.0.iter().map(|(name, _)| &name.value);
                let buffers = decl.buffers.0.iter().map(|(name, _)| &name.value);
                problem.suggest(&key.name, textures.chain(buffers));
            } else {
                key.alternatives.sort();
                key.alternatives.dedup();
                // A key of `set` starts with the name of the global, which is easily left out.
                let has_this_field = |path: &&String| path.rsplit('.').next() == Some(&key.name);
                match key.alternatives.iter().find(has_this_field) {
                    Some(path) => problem.help(format!("did you mean `{path}`?")),
                    None => problem.suggest(&key.name, &key.alternatives),
                };
            }
        }
    }
}
