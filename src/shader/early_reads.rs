//! Finds where a thread reads a buffer or storage texture that it has not yet written.
//!
//! Elements are not told apart, but fields are: after `cells[i].age = 0`, any cell's `age` counts as written.

use std::collections::{HashMap, HashSet};

use naga::{Block, Expression, Function, GlobalVariable, Handle, Module, Span, Statement};

use super::ir::{self, Behavior, Place, Root, Step, Value};

/// A global, and the fixed indices on the way to a part of it.
type Part = (Handle<GlobalVariable>, Vec<u32>);

/// The place of such a read for each global that has one, in a module of one entry point.
pub fn early_reads(module: &Module) -> HashMap<Handle<GlobalVariable>, Span> {
    let mut summaries = Vec::new();
    for function in ir::functions(module) {
        let mut walk = Walk { function, callees: &summaries, summary: Summary::default(), added: Vec::new() };
        walk.block(&function.body);
        summaries.push(walk.summary);
    }
    let mut reads: Vec<_> = summaries.pop().unwrap_or_default().early_reads.into_iter().collect();
    // Of several places for one global, the first in the text is kept.
    reads.sort_by_key(|(_, span)| std::cmp::Reverse(span.to_range().map(|range| range.start)));
    reads.into_iter().map(|((global, _), span)| (global, span)).collect()
}

#[derive(Default)]
struct Summary {
    early_reads: HashMap<Part, Span>,
    written: HashSet<Part>,
}

struct Walk<'a> {
    function: &'a Function,
    callees: &'a [Summary],
    summary: Summary,
    /// What is in `summary.written`, in the order of writing.
    added: Vec<Part>,
}

impl Walk<'_> {
    fn block(&mut self, block: &Block) {
        for (statement, &span) in block.span_iter() {
            match statement {
                Statement::Emit(range) => {
                    for value in range.clone() {
                        if let Expression::Load { pointer: source } | Expression::ImageLoad { image: source, .. } =
                            self.function.expressions[value]
                        {
                            self.read(self.part(source), self.function.expressions.get_span(value));
                        }
                    }
                }
                Statement::Store { pointer: target, .. } | Statement::ImageStore { image: target, .. } => {
                    self.write(self.part(*target));
                }
                Statement::Atomic { pointer: target, .. } | Statement::ImageAtomic { image: target, .. } => {
                    self.read(self.part(*target), span);
                }
                Statement::Call { function, .. } => {
                    let callee = &self.callees[function.index()];
                    for (part, span) in &callee.early_reads {
                        self.read(Some(part.clone()), *span);
                    }
                    for part in &callee.written {
                        self.write(Some(part.clone()));
                    }
                }
                Statement::If { accept, reject, .. } => self.branches(accept, reject),
                // A loop or a `switch` is given the benefit of the doubt.
                _ => {
                    for inner in ir::blocks(statement) {
                        self.block(inner);
                    }
                }
            }
        }
    }

    /// Neither branch sees what the other writes. Afterwards, what either wrote counts, unless it left the block.
    fn branches(&mut self, accept: &Block, reject: &Block) {
        let mut written = Vec::new();
        for branch in [accept, reject] {
            let before = self.added.len();
            self.block(branch);
            let added = self.added.split_off(before);
            for part in &added {
                self.summary.written.remove(part);
            }
            if !added.is_empty() && Behavior::of_block(branch).next {
                written.extend(added);
            }
        }
        for part in written {
            self.write(Some(part));
        }
    }

    fn part(&self, pointer: Value) -> Option<Part> {
        let Place { root: Root::Global(global), path } = Place::of(self.function, pointer)? else { return None };
        Some((global, path.into_iter().filter_map(Step::fixed).collect()))
    }

    fn read(&mut self, part: Option<Part>, span: Span) {
        let Some((global, path)) = part else { return };
        // Writing a struct writes each of its fields, so any beginning of the path counts.
        let is_written = |length: usize| self.summary.written.contains(&(global, path[..length].to_vec()));
        if !(0..=path.len()).any(is_written) {
            self.summary.early_reads.entry((global, path)).or_insert(span);
        }
    }

    fn write(&mut self, part: Option<Part>) {
        if let Some(part) = part
            && self.summary.written.insert(part.clone())
        {
            self.added.push(part);
        }
    }
}
