//! What a pass takes from the loops and includes around it.

use crate::model::resolve::expr::{Purpose, Site};
use crate::model::resolve::scope::{MAIN, ScopeId};
use crate::model::{Formula, LoopId};
use crate::source::Span;
use crate::syntax::expr::Term;
use crate::syntax::node::Name;
use crate::syntax::pipeline::Stage;

/// An entry of `set` or `constants`, with the site where it was written.
#[derive(Clone)]
pub struct KeyedTerms {
    pub key: Name,
    pub terms: Vec<Term>,
    pub site: Site,
}

impl KeyedTerms {
    /// The bytes from the start of its key to the end of its last value.
    pub(super) fn written_length(&self) -> usize {
        let end = self.terms.last().map_or(self.key.span.end, |last| last.span.end);
        end.saturating_sub(self.key.span.start)
    }
}

#[derive(Clone)]
pub struct PassContext {
    pub site: Site,
    pub stage: Stage,
    /// The entries of `set` that reach the pass, the innermost last.
    pub set: Vec<KeyedTerms>,
    /// Likewise those of `constants`.
    pub constants: Vec<KeyedTerms>,
    /// The `while` of the nearest loop around it that has one.
    pub while_flag: Option<Span>,
    /// Each include around it, with how many loops are around that.
    pub includes: Vec<(ScopeId, usize)>,
    /// The stage of the file that passes are taken from, which an `Include` may change.
    pub(super) source_stage: Stage,
    pub(super) parent: Option<LoopId>,
    /// The `when`s since the nearest loop, joined by `&&`.
    pub(super) when: Option<Formula>,
    /// The length in the files of `set` and `constants`.
    pub(super) inherited_bytes: usize,
}

impl PassContext {
    pub fn at_top_of(stage: Stage) -> Self {
        Self {
            site: Purpose::Pass(stage).at_top(MAIN),
            stage,
            set: Vec::new(),
            constants: Vec::new(),
            while_flag: None,
            includes: Vec::new(),
            source_stage: stage,
            parent: None,
            when: None,
            inherited_bytes: 0,
        }
    }
}
