//! Lets one thread at a time use an OpenGL device.
//!
//! It has one context, and wgpu panics in a thread that has waited six seconds for it, as behind a slow tick or a long
//! compilation. So threads wait here instead, for as long as it takes. Freeing an object needs the context too.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// Clones share one lock. The other back ends have none, and never wait.
#[derive(Clone, Debug)]
pub struct ContextLock(Option<Arc<ReentrantMutex<()>>>);

impl ContextLock {
    pub fn new(backend: wgpu::Backend) -> Self {
        Self((backend == wgpu::Backend::Gl).then(Arc::default))
    }

    /// The lock is held until the result is dropped. A thread that holds it can take it again.
    #[must_use]
    pub fn lock(&self) -> Option<ReentrantMutexGuard<'_, ()>> {
        self.0.as_deref().map(ReentrantMutex::lock)
    }

    pub fn wrap<T>(&self, object: T) -> LockOnDrop<T> {
        LockOnDrop { object: Some(object), context_lock: self.clone() }
    }
}

/// A wgpu object that takes the [`ContextLock`] to be freed.
#[derive(Clone, Debug)]
pub struct LockOnDrop<T> {
    object: Option<T>,
    context_lock: ContextLock,
}

impl<T> Deref for LockOnDrop<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.as_ref().expect("it is taken only when dropped")
    }
}

impl<T> Drop for LockOnDrop<T> {
    fn drop(&mut self) {
        let _context = self.context_lock.lock();
        self.object = None;
    }
}
