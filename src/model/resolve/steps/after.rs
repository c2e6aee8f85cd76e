//! Puts one list of passes in the order that their `after` fields ask for.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::Expander;
use crate::diagnostic::{Problems, cycle_text};
use crate::model::resolve::order::order;
use crate::model::resolve::scope::ScopeId;
use crate::source::Span;
use crate::syntax::node::Name;
use crate::syntax::pass::{Body, Passes};

/// The names that an `after` in one list can give.
struct AfterNames<'a> {
    /// For each pass of the list or of its loops: the index of the entry that holds it, and the place of its name.
    in_list: IndexMap<&'a str, (usize, Span)>,
    /// Every pass of the file. They are gathered only if some name is not in the list.
    in_file: Option<HashMap<&'a str, Span>>,
}

impl<'a> Expander<'_, 'a> {
    /// For each entry, the entries that its `after` names, or that hold what it names.
    pub(super) fn after_needs(&mut self, passes: &'a Passes, scope: ScopeId) -> Vec<Vec<usize>> {
        let mut needs = vec![Vec::new(); passes.list.len()];
        if passes.list.iter().all(|pass| pass.after.is_empty()) {
            return needs;
        }
        let mut names = AfterNames { in_list: IndexMap::new(), in_file: None };
        for (index, entry) in passes.list.iter().enumerate() {
            let mut held = match &entry.body {
                Some(Body::Loop { passes, .. }) => passes.descendants(),
                _ => Vec::new(),
            };
            held.push(entry);
            for pass in held {
                names.in_list.insert(&pass.name.value, (index, pass.name.span));
            }
        }
        for (entry, needs) in passes.list.iter().zip(&mut needs) {
            for name in &entry.after {
                needs.extend(self.entry_named(name, &mut names, passes, scope));
            }
        }
        needs
    }

    fn entry_named(
        &mut self,
        name: &Name,
        names: &mut AfterNames<'a>,
        passes: &Passes,
        scope: ScopeId,
    ) -> Option<usize> {
        let scope = &self.resolver.scopes[scope];
        if let Some(&(holder, declared)) = names.in_list.get(&*name.value) {
            self.resolver.usage.references.add(name.span, declared);
            return Some(holder);
        }
        if let Some((instance, _)) = name.value.split_once('/')
            && scope.children.contains_key(instance)
            && let Some(&(holder, _)) = names.in_list.get(instance)
        {
            self.steps.pending.included_after.push(scope.qualified(name));
            return Some(holder);
        }
        let problems = &mut *self.resolver.problems;
        if passes.incomplete || problems.names_to_search() == 0 {
            self.steps.incomplete = true;
            return None;
        }
        let in_file = names.in_file.get_or_insert_with(|| {
            let all_passes = scope.decl.stages.iter().flat_map(Passes::descendants);
            all_passes.map(|pass| (&*pass.name.value, pass.name.span)).collect()
        });
        match in_file.get(&*name.value) {
            Some(&elsewhere) => {
                let message = format!("\"{}\" is in another stage or outside this loop", name.value);
                problems.error(name.span, message).also(elsewhere, "declared here").none()
            }
            None => problems.unknown(name.span, "pass", &name.value, names.in_list.keys()).none(),
        }
    }
}

/// The indices of the entries in running order. Reports each cycle.
pub fn running_order(passes: &Passes, needs: &[Vec<usize>], problems: &mut Problems) -> Vec<usize> {
    let (sorted, cycles) = order(needs);
    for cycle in cycles {
        let names: Vec<_> = cycle.iter().map(|&index| format!("\"{}\"", passes.list[index].name.value)).collect();
        let problem = problems.error(passes.list[cycle[0]].name.span, format!("pass cycle: {}", cycle_text(&names)));
        for pair in cycle.windows(2) {
            let pass = &passes.list[pair[0]];
            let next = &passes.list[pair[1]].name.value;
            let named = pass.after.iter().find(|name| name.value == *next).or(pass.after.first());
            problem.also(named.map(|name| name.span), format!("\"{}\" runs after \"{next}\"", pass.name.value));
        }
    }
    sorted
}
