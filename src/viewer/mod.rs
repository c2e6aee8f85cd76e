//! The window.
//!
//! The simulation runs on a thread and a device of its own, and hands finished pictures to the interface. So a slow
//! tick, a rebuild or a readback never holds up the controls, and the window outlives a lost device.

mod link;
mod ui;
mod window;
mod worker;

use crate::driver::Observer;
use crate::{Gpu, Launch, Result};

pub struct Options {
    /// Where the launch's snapshot came from.
    pub snapshot_file: Option<std::path::PathBuf>,
    /// Called again if the device is lost.
    pub open_gpu: Box<dyn Fn() -> Result<Gpu> + Send>,
    pub rate: Option<f64>,
    /// Closes the window after this many.
    pub ticks: Option<u64>,
    /// In points; `None` is a usual size that fits the monitor.
    pub size: Option<[u32; 2]>,
    /// Gets every message that the window shows.
    pub say: fn(&str),
    pub interrupted: fn() -> bool,
    /// Ends the process once the window has closed and the outputs are written.
    pub exit: fn(Result<()>) -> !,
}

/// Returns only if no window can be opened. It must be called on the main thread.
pub fn run(launch: Launch, options: Options, observer: &mut dyn Observer) -> Result<()> {
    let gpu = (options.open_gpu)()?;
    let events = window::event_loop()?;
    let Options { size, exit, .. } = options;
    let proxy = events.create_proxy();
    let (front, back) = link::pair(move || _ = proxy.send_event(()));
    std::thread::scope(|scope| {
        let worker = scope.spawn(move || worker::run(launch, options, gpu, back, observer));
        // Dropping the interface's end of the link tells the worker to finish.
        let finish = move |shown: Result<()>| {
            let ran = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            exit(shown.and(ran))
        };
        window::run(events, size, ui::Interface::new(front), Box::new(finish))
    })
}
