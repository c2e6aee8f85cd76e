//! Counts what a pipeline expands to. Includes multiply, so a few small files can stand for any amount.

use crate::diagnostic::Problems;
use crate::limits;
use crate::source::Span;

/// One limit, and how much of it is used.
pub struct Allowance {
    limit: usize,
    used: usize,
    /// Follows "more than the limit of".
    description: String,
}

impl Allowance {
    fn counting(limit: usize, what: &str) -> Self {
        Self { limit, used: 0, description: format!("{limit} {what}") }
    }

    /// Fails once the limit is passed, and reports that the first time.
    pub fn spend(&mut self, amount: usize, span: Span, problems: &mut Problems) -> Option<()> {
        if self.used > self.limit {
            return None;
        }
        self.used += amount;
        if self.used <= self.limit {
            return Some(());
        }
        let message = format!("written out, the pipeline has more than the limit of {}", self.description);
        problems.error(span, message).none()
    }
}

pub struct Budget {
    pub passes: Allowance,
    pub loops: Allowance,
    pub instances: Allowance,
    /// By stage. An instance may run in several stages, and more than once in `init`.
    pub includes: [Allowance; 4],
    pub bytes: Allowance,
}

impl Budget {
    pub fn new() -> Self {
        let description = format!("{} MiB of RON", limits::EXPANDED_BYTES >> 20);
        Self {
            passes: Allowance::counting(limits::PASSES, "passes"),
            loops: Allowance::counting(limits::LOOPS, "loops"),
            instances: Allowance::counting(limits::INCLUDES, "includes"),
            includes: std::array::from_fn(|_| Allowance::counting(limits::INCLUDES, "includes")),
            bytes: Allowance { limit: limits::EXPANDED_BYTES, used: 0, description },
        }
    }

    /// Whether some limit is passed, so that nothing more should be expanded.
    pub fn is_spent(&self) -> bool {
        let mut all = [&self.passes, &self.loops, &self.instances, &self.bytes].into_iter().chain(&self.includes);
        all.any(|allowance| allowance.used > allowance.limit)
    }
}
