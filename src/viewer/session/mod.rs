//! The simulation's side of the workbench.
//!
//! Its owner calls [`Session::maintain`] and [`Session::advance`] once a frame, and [`Session::handle`] for each request
//! in between. When any of them fails, the owner passes the error to [`Session::recover`].

mod clock;
mod display;
mod pictures;
mod plots;
mod requests;
mod runner;
mod window_size;

use std::path::PathBuf;
use std::time::Duration;

pub use pictures::Pictures;
use runner::Runner;

use super::protocol::{Device, DeviceId, Request, SharedStatus, Status, ViewSettings};
use crate::driver::Observer;
use crate::runtime::Prepared;
use crate::source::Sources;
use crate::{Driver, Error, Gpu, Launch, Loader, Result, Severity, Simulation, Snapshot};

/// A sixtieth of a second.
pub const FRAME: Duration = Duration::from_micros(16_667);

/// What a session needs of the platform.
pub trait Host {
    /// From now on, builds the pipeline for `gpu` whenever its files differ from those that `loader` has seen.
    fn watch(&mut self, gpu: &Gpu, loader: Loader);

    /// Makes later builds with this loader's values and row ids.
    fn follow(&mut self, loader: Loader);

    /// Looks at the files soon, since unsaved text has changed.
    fn files_changed(&mut self);

    /// The newest build since the last call, with the files that it read.
    async fn take_build(&mut self) -> Option<(Result<Prepared>, Sources)>;

    /// Returns where it went.
    fn save_screenshot(&mut self, simulation: &Simulation, png: &[u8]) -> Result<PathBuf>;

    /// Returns where it went.
    fn save_snapshot(&mut self, simulation: &Simulation, snapshot: Snapshot) -> Result<PathBuf>;

    /// With no `path`, the last one of this pipeline that was saved or loaded. Returns where it came from too.
    fn load_snapshot(&mut self, simulation: &Simulation, path: Option<PathBuf>) -> Result<(Snapshot, PathBuf)>;
}

/// For a session that has no outputs to write.
pub struct NoOutputs;

impl Observer for NoOutputs {
    fn begin(&mut self, _: &mut Driver) -> Result<()> {
        Ok(())
    }

    fn due_in(&self, _: u64) -> u64 {
        u64::MAX
    }

    fn observe(&mut self, _: &mut Driver) -> Result<()> {
        Ok(())
    }

    fn end(&mut self, _: &mut Driver) -> Result<()> {
        Ok(())
    }
}

/// What lasts from one pipeline to the next.
struct Context<H, O> {
    host: H,
    /// Takes the outputs of the first pipeline that is opened.
    observer: Option<O>,
    status: SharedStatus,
    device: Device,
    view: ViewSettings,
    paused: bool,
    limits: Limits,
}

/// What the command line says about time.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    /// Ticks a second, in place of the pipeline's own rate.
    pub rate: Option<f64>,
    /// How many more ticks to run before the session is over.
    pub ticks: Option<u64>,
}

pub struct Session<H, O> {
    context: Context<H, O>,
    /// How the run is to begin, while its files have mistakes.
    waiting: Option<Launch>,
    runner: Option<Runner>,
}

impl<H: Host, O: Observer> Session<H, O> {
    pub fn new(host: H, observer: Option<O>, status: SharedStatus, gpu: Gpu, limits: Limits) -> Self {
        let device = Device { id: DeviceId::default(), gpu };
        status.update(|status| status.device = Some(device.clone()));
        let context = Context { host, observer, status, device, view: ViewSettings::default(), paused: false, limits };
        Self { context, waiting: None, runner: None }
    }

    /// Starts a run, or waits for its files to be mended. It fails if no edit could help.
    pub async fn open(&mut self, launch: Launch) -> Result<()> {
        let gpu = self.context.device.gpu.clone();
        let mut loader = launch.loader();
        let build = match loader.load_and_remember() {
            Ok(pipeline) => pipeline.prepare(&gpu).await,
            Err(error) => Err(error),
        };
        self.context.status.update(|status| status.sources = loader.sources.clone());
        self.context.host.watch(&gpu, loader);
        self.waiting = Some(launch);
        match build {
            Err(error) if !can_be_mended(&error) => Err(error),
            build => self.start(build).await,
        }
    }

    async fn start(&mut self, build: Result<Prepared>) -> Result<()> {
        let prepared = match build {
            Ok(prepared) => prepared,
            Err(error) => return self.context.show_load_error(&error),
        };
        if let Some(launch) = self.waiting.clone() {
            self.runner = Some(Box::pin(Runner::start(launch, prepared, &mut self.context)).await?);
            self.waiting = None;
        }
        Ok(())
    }

    #[cfg(test)]
    pub fn driver(&mut self) -> &mut Driver {
        &mut self.runner.as_mut().expect("a pipeline is running").driver
    }

    /// Fails if the device has been lost, which a paused run would not notice.
    pub fn health(&self) -> Result<()> {
        self.context.device.gpu.health()
    }

    pub fn is_paused(&self) -> bool {
        self.context.paused || self.runner.is_none()
    }

    /// Whether more ticks are due than there is time for, so that the next frame should follow at once.
    pub fn is_behind(&self) -> bool {
        self.runner.as_ref().is_some_and(Runner::is_behind)
    }

    /// Whether it has run all the ticks that it was asked for.
    pub fn is_over(&self) -> bool {
        self.runner.is_some() && self.context.limits.ticks == Some(0)
    }

    /// For an owner that cannot close: a run that [is over](Self::is_over) is paused, and may then go on.
    pub fn pause_if_over(&mut self) {
        if self.is_over()
            && let Some(runner) = &mut self.runner
        {
            self.context.limits.ticks = None;
            self.context.paused = true;
            runner.publish(&self.context);
            self.context.status.notice(format_args!("the script has ended, at tick {}", runner.driver.ticks()));
        }
    }

    /// Whether the run that the command line asked for is still to begin.
    pub fn is_launching(&self) -> bool {
        self.runner.is_none() && self.context.observer.is_some()
    }

    /// Takes up edited files, keeps snapshots to rewind to, and reads the inspected resource.
    pub async fn maintain(&mut self) -> Result<()> {
        if let Some((build, sources)) = self.context.host.take_build().await {
            self.context.status.update(|status| status.sources = sources);
            match &mut self.runner {
                Some(runner) => runner.propose(build, &mut self.context).await?,
                None => self.start(build).await?,
            }
        }
        let Some(runner) = &mut self.runner else { return Ok(()) };
        runner.follow_window(&mut self.context).await?;
        runner.mark_if_due().await?;
        runner.inspect_if_due(&self.context).await
    }

    /// Runs the ticks that are due, draws, and waits for both. Returns how long each tick took, if any ran.
    pub async fn advance(&mut self) -> Result<Option<Duration>> {
        match &mut self.runner {
            Some(runner) => runner.advance(&mut self.context).await,
            None => Ok(None),
        }
    }

    pub async fn handle(&mut self, request: Request) -> Result<()> {
        let outcome = match (request, &mut self.runner) {
            (Request::Open { loader, keep_state }, _) => Box::pin(self.switch_to(*loader, keep_state)).await,
            (Request::Launch(launch), _) => {
                let ticks = launch.script_end();
                self.relaunch(*launch, Limits { rate: None, ticks }, false).await
            }
            (Request::FilesChanged, _) => {
                self.context.host.files_changed();
                Ok(())
            }
            (request, Some(runner)) => runner.handle(request, &mut self.context).await,
            (request, None) => {
                self.handle_while_waiting(request);
                Ok(())
            }
        };
        self.context.status.update(|status| status.handled += 1);
        outcome
    }

    fn handle_while_waiting(&mut self, request: Request) {
        match request {
            Request::View(view) => self.context.view = view,
            Request::TogglePause => {
                self.context.paused = !self.context.paused;
                self.context.status.update(|status| status.paused = self.context.paused);
            }
            _ => {}
        }
    }

    async fn switch_to(&mut self, loader: Loader, keep_state: bool) -> Result<()> {
        let mut launch = Launch::new(loader.clone());
        if keep_state && let Some(runner) = &mut self.runner {
            let simulation = runner.driver.simulation();
            launch = Launch::new(loader.debug(simulation.is_debugging())).snapshot(simulation.snapshot_async().await?);
        }
        self.relaunch(launch, Limits::default(), keep_state).await
    }

    async fn relaunch(&mut self, launch: Launch, limits: Limits, stays_paused: bool) -> Result<()> {
        if let Err(error) = self.finish().await {
            self.context.status.notice(error);
        }
        self.runner = None;
        self.context.limits = limits;
        self.context.paused &= stays_paused;
        self.context.status.update(|status| {
            *status = Status { device: status.device.take(), handled: status.handled, ..Status::default() };
        });
        self.open(launch).await
    }

    /// Pauses, and shows what went wrong. After [`Error::Gpu`] it needs `new_gpu`, where the run goes on from its last
    /// snapshot.
    pub async fn recover(&mut self, error: &Error, new_gpu: Option<Gpu>) -> Result<()> {
        let context = &mut self.context;
        if let Some(gpu) = new_gpu {
            context.device = Device { id: DeviceId(context.device.id.0 + 1), gpu };
            context.status.update(|status| status.device = Some(context.device.clone()));
            if let Some(runner) = &mut self.runner {
                runner.move_to_new_device(context).await?;
            } else if let Some(launch) = &self.waiting {
                let sources = context.status.lock().sources.clone();
                context.host.watch(&context.device.gpu, Loader { sources, ..launch.loader() });
            }
        }
        if matches!(error, Error::UntilReached { .. }) {
            context.status.notice(format_args!("paused: {error}"));
        } else {
            context.status.show_problem(error, self.runner.is_some());
        }
        if let Some(runner) = &mut self.runner {
            runner.pause_after(error, context);
        }
        Ok(())
    }

    /// Writes the outputs that the command line asked for.
    pub async fn finish(&mut self) -> Result<()> {
        match (self.context.observer.take(), &mut self.runner) {
            (Some(mut observer), Some(runner)) => observer.end(&mut runner.driver),
            _ => Ok(()),
        }
    }
}

impl<H, O> Context<H, O> {
    /// Shows why the files could not be taken up, unless the device is at fault.
    fn show_load_error(&self, error: &Error) -> Result<()> {
        self.device.gpu.health()?;
        self.status.show_problem(error, false);
        Ok(())
    }
}

/// A mistake in the arguments has no place in a file, so no edit could mend it.
fn can_be_mended(error: &Error) -> bool {
    let Error::Invalid(diagnostics) = error else { return false };
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error && !diagnostic.spans.is_empty())
}
