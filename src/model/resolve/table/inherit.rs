//! Follows `like`, to find which row supplies each of a row's fields.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::rows::Draft;
use super::{Origin, Reader};
use crate::syntax::node::Name;

/// For each field of a row, the index of the draft that writes it: the row's own, or its nearest ancestor's.
#[derive(Clone)]
pub struct Inherited {
    /// By column.
    pub value_owners: Vec<Option<usize>>,
    /// By rule set.
    pub rule_owners: Vec<Option<usize>>,
    pub group_owner: Option<usize>,
}

impl Inherited {
    /// What the draft at `index` has, if its parent has `self`.
    fn passed_to(&self, index: usize, draft: &Draft) -> Self {
        let mut child = self.clone();
        for (owner, written) in child.value_owners.iter_mut().zip(&draft.written) {
            if written.is_some() {
                *owner = Some(index);
            }
        }
        for (owner, rules) in child.rule_owners.iter_mut().zip(&draft.rules) {
            if rules.is_some() {
                *owner = Some(index);
            }
        }
        if draft.group.is_some() {
            child.group_owner = Some(index);
        }
        child
    }
}

/// The index of each draft, by name.
struct Parents<'a> {
    library: HashMap<&'a str, usize>,
    files: HashMap<&'a str, usize>,
}

impl<'a> Parents<'a> {
    fn new(drafts: &'a [Draft]) -> Self {
        let mut parents = Self { library: HashMap::new(), files: HashMap::new() };
        for (index, draft) in drafts.iter().enumerate() {
            let name = draft.source.name.value.as_str();
            match draft.source.origin {
                Origin::Library => parents.library.insert(name, index),
                Origin::Files => parents.files.insert(name, index),
            };
        }
        parents
    }

    /// The library's rows inherit from each other whatever replaces them, and a replacement may inherit from the row
    /// that it replaces.
    fn find(&self, child: &Draft, like: &Name) -> Option<usize> {
        let in_library = self.library.get(like.value.as_str()).copied();
        let in_files = self.files.get(like.value.as_str()).copied();
        if child.source.origin == Origin::Library || like.value == child.source.name.value {
            in_library.or(in_files)
        } else {
            in_files.or(in_library)
        }
    }
}

impl Reader<'_> {
    /// By draft. It is `None` for one whose line of ancestors has an error. Each draft is visited once.
    pub(super) fn inherit(&mut self, drafts: &[Draft]) -> Vec<Option<Inherited>> {
        let table = self.table();
        let nothing = Inherited {
            value_owners: vec![None; table.columns.len()],
            rule_owners: vec![None; table.rule_sets.len()],
            group_owner: None,
        };
        let parents = Parents::new(drafts);
        let mut inherited = vec![None; drafts.len()];
        let mut visited = vec![false; drafts.len()];
        for start in 0..drafts.len() {
            // Climb until a row that is settled, has no parent, or has an error.
            let mut line = IndexSet::new();
            let mut current = start;
            let mut from_above = loop {
                if visited[current] {
                    break inherited[current].clone();
                }
                line.insert(current);
                let Some(like) = &drafts[current].like else { break Some(nothing.clone()) };
                let Some(parent) = parents.find(&drafts[current], like) else {
                    self.problems.unknown(like.span, "row", &like.value, table.live_names());
                    break None;
                };
                self.references.add(like.span, drafts[parent].source.name.span);
                if let Some(first) = line.get_index_of(&parent) {
                    let cycle = line[first..].iter().chain([&parent]);
                    let names: Vec<_> = cycle.map(|&index| drafts[index].source.name.value.as_str()).collect();
                    self.problems.error(like.span, format!("inheritance cycle: {}", names.join(" -> ")));
                    break None;
                }
                current = parent;
            };
            for &index in line.iter().rev() {
                from_above = from_above.map(|parent| parent.passed_to(index, &drafts[index]));
                inherited[index].clone_from(&from_above);
                visited[index] = true;
            }
        }
        inherited
    }
}
