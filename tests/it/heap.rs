//! Measuring and capping the memory of one test.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering};

struct Counting;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);
static ALLOCATED_BYTES: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it only adds counting to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Ordering::Relaxed);
        ALLOCATED_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn live_bytes() -> isize {
    LIVE_BYTES.load(Ordering::Relaxed)
}

/// The bytes that the whole process allocates during `work`, freed or not. Unlike a time, this is the same on every run.
pub fn bytes_allocated_by(work: impl FnOnce()) -> usize {
    let before = ALLOCATED_BYTES.load(Ordering::Relaxed);
    work();
    ALLOCATED_BYTES.load(Ordering::Relaxed) - before
}

/// Runs the calling test again in a process of its own, where no other test allocates, and says whether this is it.
pub fn is_alone() -> bool {
    is_alone_through(Command::new(std::env::current_exe().unwrap()))
}

/// As [`is_alone`], with 2 GiB of address space, so that a runaway allocation aborts and fails the test.
pub fn is_alone_and_capped() -> bool {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 2097152 && exec "$@""#, "sh"]).arg(std::env::current_exe().unwrap());
    // Each of glibc's arenas reserves address space, and there are more of them on a machine with more cores.
    shell.env("MALLOC_ARENA_MAX", "2");
    is_alone_through(shell)
}

fn is_alone_through(mut command: Command) -> bool {
    const MARK: &str = "PASSGRAPH_TEST_IS_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    command.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env(MARK, "1");
    let output = command.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.contains("1 passed"), "{stderr}");
    eprint!("{stderr}");
    false
}
