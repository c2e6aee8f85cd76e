//! The heap of passgraph and wgpu over long runs. Drivers allocate outside it: Mesa's shader compiler keeps some
//! kilobytes of every shader that it has ever seen.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;
use std::sync::atomic::{AtomicIsize, Ordering};

use crate::inline::{Project, wgsl, words};

struct Counting;

static LIVE_BYTES: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it only adds counting to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size() as isize, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size() as isize, Ordering::Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Runs the calling test again in a process of its own, where no other test allocates, and says whether this is it.
fn is_alone() -> bool {
    const MARK: &str = "PASSGRAPH_TEST_IS_ALONE";
    if std::env::var_os(MARK).is_some() {
        return true;
    }
    let mut again = Command::new(std::env::current_exe().unwrap());
    let output =
        again.args([std::thread::current().name().unwrap(), "--exact", "--nocapture"]).env(MARK, "1").output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && stdout.contains("1 passed"), "{stderr}");
    eprint!("{stderr}");
    false
}

/// `work` is called to warm up, and then again to be measured.
fn assert_flat(mut work: impl FnMut(bool)) {
    let [before, after] = [false, true].map(|measured| {
        work(measured);
        LIVE_BYTES.load(Ordering::Relaxed)
    });
    eprintln!("heap: {before} bytes, then {after}");
    assert!(after < before + 64 * 1024);
}

fn shader(step: u32) -> String {
    format!("var<storage, read_write> count: u32;\n@compute @workgroup_size(1) fn main() {{ count += {step}u; }}")
}

fn project() -> Project {
    Project::new(
        r#"buffers: {"count": Buffer()}, tick: [Compute(name: "add", threads: 1)], checks: {"runs": "tick >= 0"}"#,
        &shader(1),
    )
}

#[test]
fn a_thousand_new_shaders_leave_the_heap_flat() {
    if is_alone() {
        let project = project();
        let mut simulation = project.start();
        // The first ones fill the cache of spare pipelines.
        assert_flat(|measured| {
            for step in if measured { 150..1150 } else { 0..150 } {
                project.write("s.wgsl", wgsl(&shader(step)));
                simulation.reload().and_then(|_| simulation.step(1)).unwrap();
            }
        });
        assert_eq!(words(&mut simulation, "count"), [1149 * 1150 / 2]);
    }
}

#[test]
fn a_million_ticks_leave_the_heap_flat() {
    if is_alone() {
        let mut simulation = project().start();
        assert_flat(|measured| simulation.step(if measured { 1_000_000 } else { 50_000 }).unwrap());
        assert_eq!(words(&mut simulation, "count"), [1_050_000]);
    }
}
