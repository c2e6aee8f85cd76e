//! The workbench on a desktop: a winit window on the main thread, and the session on another.

mod bench;
mod canvas;
mod host;
mod sharing;
mod thread;
mod window;

use std::path::PathBuf;
use std::sync::{Arc, mpsc};

pub use bench::{FrameTimes, time_frames};
use host::DiskHost;
use sharing::{SharedQueue, SharingPolicy};
use thread::SessionThread;
use window::{App, Wake};

use super::protocol::SharedStatus;
use super::session::{Limits, Session};
use super::ui::Interface;
use crate::driver::Observer;
use crate::workspace::Workspace;
use crate::{Gpu, Launch, Result};

pub struct Options {
    /// Where the launch's snapshot came from.
    pub snapshot_file: Option<PathBuf>,
    /// Called again if the device is lost.
    pub open_gpu: Box<dyn Fn() -> Result<Gpu> + Send>,
    /// Whether the window draws on the simulation's device while ticks are quick. `None` leaves it to the adapter.
    pub share_device: Option<bool>,
    pub rate: Option<f64>,
    /// Closes the window after this many.
    pub ticks: Option<u64>,
    /// In points; `None` is a usual size that fits the monitor.
    pub size: Option<[u32; 2]>,
    /// Gets every message that the window shows.
    pub log: fn(&str),
    pub interrupted: fn() -> bool,
    /// Ends the process once the window has closed and the outputs are written.
    pub exit: fn(Result<()>) -> !,
}

/// Returns only if no window can be opened. It must be called on the main thread.
///
/// `launch` must have been made from the workspace's loader, so that it sees unsaved text.
pub fn run(workspace: Workspace, launch: Launch, options: Options, observer: impl Observer) -> Result<()> {
    let gpu = (options.open_gpu)()?;
    let events = window::event_loop()?;
    let proxy = events.create_proxy();
    let status = SharedStatus::new(options.log, move || _ = proxy.send_event(Wake::Redraw));
    let (request_sender, requests) = mpsc::channel();
    let queue = Arc::new(SharedQueue::default());

    let recent_file = dirs::state_dir().or_else(dirs::data_local_dir).map(|dir| dir.join("passgraph/recent.json"));
    let interface = Interface::new(workspace, status.clone(), request_sender, recent_file);
    let policy = SharingPolicy::new(options.share_device, queue.clone());
    let app = App::new(interface, status.clone(), policy, options.size);

    let limits = Limits { rate: options.rate, ticks: options.ticks };
    let thread = SessionThread {
        session: Session::new(DiskHost::new(options.snapshot_file), Some(observer), status, gpu, limits),
        requests,
        queue,
        open_gpu: options.open_gpu,
        interrupted: options.interrupted,
    };
    let closer = window::CloseOnDrop(events.create_proxy());
    std::thread::scope(|scope| {
        let thread = scope.spawn(move || thread.run(launch, closer));
        // By now the interface has been dropped with its end of the channel, which tells the thread to finish.
        let finish = move |shown: Result<()>| {
            let ran = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            (options.exit)(shown.and(ran))
        };
        window::run(events, app, Box::new(finish))
    })
}
