//! Keys of `set`, `constants` and an `Include`'s `bind`, each of which is an error unless something uses it.

use indexmap::IndexMap;

use super::scope::{Scope, ScopeId, Scopes};
use super::steps::PassContext;
use crate::diagnostic::Problems;
use crate::source::Span;
use crate::syntax::node::Name;

/// Many passes can inherit one key, so only this many of the names that it may be a typo of are kept.
const MOST_ALTERNATIVES: usize = 4_096;

/// The map that a key is in.
#[derive(Clone, Copy)]
pub enum KeyKind {
    Set,
    Constants,
    /// The `bind` of the `Include` that makes this instance.
    Bind(ScopeId),
}

struct Key {
    name: String,
    kind: KeyKind,
    alternatives: Vec<String>,
    used: bool,
}

/// The keys that have been met, by their places.
#[derive(Default)]
pub struct Keys(IndexMap<Span, Key>);

impl Keys {
    pub fn expect_use(&mut self, key: &Name, kind: KeyKind) {
        let unused = || Key { name: key.value.clone(), kind, alternatives: Vec::new(), used: false };
        self.0.entry(key.span).or_insert_with(unused);
    }

    /// Adds names that `key` may be a typo of.
    pub fn offer_alternatives<'n>(&mut self, key: Span, names: impl Iterator<Item = &'n str>) {
        let key = &mut self.0[&key];
        if !key.used {
            let room = MOST_ALTERNATIVES.saturating_sub(key.alternatives.len());
            key.alternatives.extend(names.take(room).map(String::from));
        }
    }

    pub fn mark_used(&mut self, key: Span) {
        if let Some(key) = self.0.get_mut(&key) {
            key.used = true;
        }
    }

    /// Marks every key that reaches a pass with errors, since that pass might have used any of them.
    pub fn excuse(&mut self, context: &PassContext, scopes: &Scopes) {
        for entry in context.set.iter().chain(&context.constants) {
            self.mark_used(entry.key.span);
        }
        for alias in scopes.lineage(context.site.scope).flat_map(|scope| scope.aliases.values()) {
            self.mark_used(alias.key);
        }
        self.excuse_defaults(&scopes[context.site.scope]);
    }

    /// Marks the keys in a file's `defaults`.
    pub fn excuse_defaults(&mut self, scope: &Scope) {
        for (key, _) in scope.decl.defaults.set.good() {
            self.mark_used(key.span);
        }
        for (key, _) in scope.decl.defaults.constants.good() {
            self.mark_used(key.span);
        }
    }

    pub fn contains(&self, key: Span) -> bool {
        self.0.contains_key(&key)
    }

    pub fn report_unused(&self, scopes: &Scopes, problems: &mut Problems) {
        for (span, key) in self.0.iter().filter(|(_, key)| !key.used) {
            let complaint = match key.kind {
                KeyKind::Set => "no shader here has the uniform field",
                KeyKind::Constants => "no shader here has the override",
                KeyKind::Bind(_) => "the included file does not use",
            };
            let problem = problems.error(*span, format!("{complaint} `{}`", key.name));
            if let KeyKind::Bind(instance) = key.kind {
                let decl = &scopes[instance].decl;
                let textures = decl.textures.0.iter().map(|(name, _)| &name.value);
                let buffers = decl.buffers.0.iter().map(|(name, _)| &name.value);
                problem.suggest(&key.name, textures.chain(buffers));
                continue;
            }
            let mut alternatives: Vec<_> = key.alternatives.iter().collect();
            alternatives.sort();
            alternatives.dedup();
            // A key of `set` starts with the name of the global, which is easily left out.
            match alternatives.iter().find(|path| path.rsplit('.').next() == Some(&key.name)) {
                Some(path) => problem.help(format!("did you mean `{path}`?")),
                None => problem.suggest(&key.name, alternatives),
            };
        }
    }
}
