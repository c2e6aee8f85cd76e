//! Taking turns at an OpenGL device.
//!
//! It has one context, and wgpu panics in a thread that has waited six seconds for it, as behind a slow tick or a long
//! compilation. So threads wait here instead, for as long as it takes. Freeing an object needs the context too.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// Clones share one queue. The other back ends have none, and never wait.
#[derive(Clone, Debug)]
pub struct Turns(Option<Arc<ReentrantMutex<()>>>);

impl Turns {
    pub fn new(backend: wgpu::Backend) -> Self {
        Self((backend == wgpu::Backend::Gl).then(Arc::default))
    }

    /// The turn lasts until the result is dropped. A thread that has it can take it again.
    #[must_use]
    pub fn take(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        self.0.as_deref().map(ReentrantMutex::lock)
    }

    pub fn own<T>(&self, object: T) -> Owned<T> {
        Owned { object: Some(object), turns: self.clone() }
    }
}

/// A wgpu object that waits its turn to be freed.
#[derive(Clone, Debug)]
pub struct Owned<T> {
    object: Option<T>,
    turns: Turns,
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.as_ref().expect("it is taken only when dropped")
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        let _turn = self.turns.take();
        self.object = None;
    }
}
