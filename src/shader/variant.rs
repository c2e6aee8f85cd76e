//! Faster forms of a [`Code`], which are kept for as long as some model holds them.

use std::sync::{Arc, Weak};

use super::optimise::{FixedSizes, unproven_loops};
use super::{Code, fingerprint};
use crate::source::Span;
use crate::threads::lock;

impl Code {
    /// With `sizes` compiled in, if it uses any of them.
    pub fn with_sizes(self: &Arc<Self>, sizes: &FixedSizes) -> Arc<Self> {
        let key = fingerprint(sizes);
        let mut variants = lock(&self.variants);
        if let Some(known) = variants.get(&key).and_then(Weak::upgrade) {
            return known;
        }
        let code = match sizes.compiled_into(&self.module) {
            Some(module) => Arc::new(self.variant(module, sizes)),
            None => self.clone(),
        };
        variants.retain(|_, variant| variant.strong_count() > 0);
        variants.insert(key, Arc::downgrade(&code));
        code
    }

    /// The first line of each loop that cannot be shown to end, in the order of the text.
    pub fn unproven_loops(&self) -> Vec<Span> {
        let mut loops = unproven_loops(&self.module);
        loops.sort_by_key(|span| span.to_range().map(|range| range.start));
        loops.into_iter().map(|span| self.text.locate_line(span)).collect()
    }
}
