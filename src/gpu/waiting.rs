//! The one place where the runtime waits for the GPU.
//!
//! Whatever may have to wait is an `async fn`, and every such chain ends in [`Gpu::wait`]. Under [`block_on`], that
//! sleeps in the driver. Under any other executor, such as a browser's, it yields until wgpu's callback wakes it.

use std::cell::Cell;
use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};
use std::time::Duration;

use wgpu::{PollType, SubmissionIndex};

use super::Gpu;
use crate::error::Result;
use crate::platform::IS_BROWSER;
use crate::threads::lock;

const POLL_EVERY: Duration = Duration::from_millis(2);

thread_local! {
    /// Whether this thread is inside [`block_on`].
    static MAY_BLOCK: Cell<bool> = const { Cell::new(false) };
}

/// Runs one of the runtime's futures to its end on this thread, which sleeps while the GPU works.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    /// Puts the flag back, after a panic too.
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            MAY_BLOCK.set(self.0);
        }
    }

    let _restore = Restore(MAY_BLOCK.replace(true));
    pollster::block_on(future)
}

pub(super) async fn yield_once() {
    let mut has_yielded = false;
    poll_fn(|context| {
        if has_yielded {
            return Poll::Ready(());
        }
        has_yielded = true;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// The tasks that are waiting for one device. Clones share the list.
#[derive(Clone, Debug, Default)]
pub(super) struct Waiters(Arc<Mutex<Vec<Waker>>>);

impl Waiters {
    fn add(&self, waker: &Waker) {
        let mut wakers = lock(&self.0);
        if !wakers.iter().any(|known| known.will_wake(waker)) {
            wakers.push(waker.clone());
        }
    }

    /// Every callback that may end a wait calls this, after it has made its change.
    pub fn wake_all(&self) {
        let wakers = std::mem::take(&mut *lock(&self.0));
        for waker in wakers {
            waker.wake();
        }
    }
}

impl Gpu {
    /// Waits for a submission, or with `None` for all of them. A callback of that work must make `is_done` true, and
    /// then wake the [`Waiters`]. `what` names the work in messages.
    pub(super) async fn wait(
        &self,
        submission: Option<SubmissionIndex>,
        what: &str,
        is_done: impl Fn() -> bool,
    ) -> Result<()> {
        if !MAY_BLOCK.get() {
            return self.yield_until(what, is_done).await;
        }
        // Futures that are joined with this one get to submit their work before the thread sleeps.
        yield_once().await;
        if is_done() {
            return self.health();
        }
        self.sleep_until(submission, what, is_done)
    }

    fn sleep_until(
        &self,
        submission_index: Option<SubmissionIndex>,
        what: &str,
        is_done: impl Fn() -> bool,
    ) -> Result<()> {
        // wgpu may panic if a wait times out just as another thread sees the work finish. So there is one long wait,
        // and work that outlasts it is polled for.
        let long_wait = PollType::Wait { submission_index, timeout: Some(self.deadline / 4) };
        self.guarded(what, || {
            if self.device.poll(long_wait).is_ok() {
                if !is_done() {
                    // Another thread polled first, and is still running the callbacks.
                    std::thread::yield_now();
                }
                return;
            }
            while !is_done() && self.check_deadline().is_ok() && self.health().is_ok() {
                std::thread::sleep(POLL_EVERY);
                _ = self.device.poll(PollType::Poll);
            }
        })
    }

    async fn yield_until(&self, what: &str, is_done: impl Fn() -> bool) -> Result<()> {
        self.health()?;
        let _timed_call = self.begin_timed_call(what);
        poll_fn(|context| {
            self.waiters.add(context.waker());
            if !IS_BROWSER {
                // A native device calls back only while it is polled, so the task asks to be run again.
                _ = self.scoped(|| self.device.poll(PollType::Poll));
                context.waker().wake_by_ref();
            }
            if is_done() || self.check_deadline().is_err() || self.health().is_err() {
                Poll::Ready(self.health_during(what))
            } else {
                Poll::Pending
            }
        })
        .await
    }
}
