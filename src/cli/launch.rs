//! From the arguments of `run` to a simulation, with or without a window.

use std::sync::Arc;

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, say};
use crate::syntax::orbit::CameraPlace;
use crate::workspace::Workspace;
use crate::{Disk, Launch, Loader, Result, Script, Snapshot, viewer};

/// The pipeline that a run is of, with the flags that change how it is built.
pub fn loader(run: &Run) -> Loader {
    let mut loader = run.target.loader().debug(run.debug);
    if let Some(expression) = &run.until {
        loader = loader.until(expression);
    }
    loader.settings.camera = run.camera.iter().fold(CameraPlace::default(), |earlier, place| place.over(earlier));
    loader.settings.default_view = !run.headless || run.outputs.screenshot.is_some() || run.outputs.video.is_some();
    loader
}

pub fn launch(run: &Run, loader: Loader) -> Result<Launch> {
    let mut launch = Launch::new(loader);
    if let Some(path) = &run.load {
        launch = launch.snapshot(Snapshot::load(path)?);
    }
    if let Some(path) = &run.script {
        launch = launch.script(Script::load(path)?);
    }
    if let (Some(size), true) = (run.size, run.headless) {
        launch = launch.window_size(size);
    }
    if let Some(seed) = run.seed {
        launch = launch.seed(seed);
    }
    if run.outputs.record.is_some() {
        launch = launch.record();
    }
    if run.outputs.trace.is_some() {
        launch = launch.trace();
    }
    Ok(launch)
}

pub fn window(run: &Run) -> Result<Status> {
    let outputs = Outputs::open(run)?;
    super::catch_interrupts();
    let device = run.device.clone();
    let options = viewer::Options {
        snapshot_file: run.load.clone(),
        open_gpu: Box::new(move || device.open()),
        share_device: run.share_device,
        rate: run.rate,
        ticks: run.ticks,
        size: run.size,
        log: |message| say(message),
        interrupted: super::interrupted,
        exit: exit_after_window,
    };
    let workspace = Workspace::new(Arc::new(Disk), loader(run));
    let launch = launch(run, workspace.loader().clone())?;
    exit_after_window(viewer::run(workspace, launch, options, outputs))
}

fn exit_after_window(outcome: Result<()>) -> ! {
    let status = outcome.map_or_else(|error| super::report_error(&error), |()| Status::Success);
    super::exit(status as i32)
}
