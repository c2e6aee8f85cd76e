//! Lets simulations whose futures are joined share their submissions.
//!
//! Each leaves its command buffer here and yields, so that the others can add theirs. The first to be resumed submits
//! them all. None goes on before its own has been submitted, so its uploads keep their order.

use std::sync::{Arc, Mutex};

use wgpu::{CommandBuffer, SubmissionIndex};

use super::Gpu;
use crate::threads::lock;

#[derive(Debug, Default)]
pub(super) struct Outbox {
    waiting: Vec<CommandBuffer>,
    /// How many submissions have been made from here, and the latest of them.
    count: usize,
    latest: Option<SubmissionIndex>,
}

/// Where a command buffer has gone.
#[derive(Clone, Debug)]
pub(super) enum Receipt {
    Submitted(SubmissionIndex),
    /// It is left in the outbox, after this many submissions from there.
    Waiting(usize),
}

impl Gpu {
    /// The same device, for simulations that one thread runs side by side.
    pub(crate) fn sharing_submissions(&self) -> Self {
        Self { outbox: Some(Arc::new(Mutex::default())), ..self.clone() }
    }

    pub(super) fn submit(&self, commands: CommandBuffer) -> Receipt {
        let Some(outbox) = &self.outbox else { return Receipt::Submitted(self.queue.submit([commands])) };
        let mut outbox = lock(outbox);
        outbox.waiting.push(commands);
        Receipt::Waiting(outbox.count)
    }

    /// Makes sure that a command buffer which was left after `count` submissions has been submitted.
    pub(super) fn flush_outbox(&self, count: usize) -> Option<SubmissionIndex> {
        let mut outbox = lock(self.outbox.as_ref()?);
        if outbox.count == count {
            outbox.latest = Some(self.queue.submit(std::mem::take(&mut outbox.waiting)));
            outbox.count += 1;
        }
        outbox.latest.clone()
    }

    #[cfg(test)]
    pub(crate) fn shared_submissions(&self) -> usize {
        self.outbox.as_ref().map_or(0, |outbox| lock(outbox).count)
    }
}
