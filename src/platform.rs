//! All that differs between a native program and a browser.

/// The standard library's clock, or in a browser the page's.
pub use web_time::Instant;

/// A browser has one thread, which may never block. It polls the device by itself, and reports GPU errors late.
pub const IS_BROWSER: bool = cfg!(target_family = "wasm");

/// Room for naga's recursion over the deepest expression that a shader may have.
pub const DEEP_STACK: usize = 64 << 20;

/// Runs `work` on a stack of [`DEEP_STACK`] bytes, and returns `None` if it panics.
///
/// A browser has only the stack that the module was linked with, and there a panic ends the module.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    if IS_BROWSER {
        return Some(work());
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(DEEP_STACK).spawn_scoped(scope, work).ok()?;
        thread.join().ok()
    })
}

/// How much memory rewinding may take, and undoing as much again. A page has at most 4 GiB, and on a phone far less.
pub const HISTORY_BYTES: usize = if IS_BROWSER { 128 << 20 } else { 1 << 30 };
