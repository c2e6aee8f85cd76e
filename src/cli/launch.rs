//! From the arguments of `run` to a simulation, with or without a window.

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, say};
use crate::{Launch, Result, Script, Snapshot, viewer};

pub fn launch(run: &Run) -> Result<Launch> {
    let mut loader = run.target.loader().debug(run.debug);
    if let Some(expression) = &run.until {
        loader = loader.until(expression);
    }
    loader.settings.default_view = !run.headless || run.outputs.screenshot.is_some() || run.outputs.video.is_some();
    let mut launch = Launch::new(loader);
    if let Some(path) = &run.load {
        launch = launch.snapshot(Snapshot::load(path)?);
    }
    if let Some(path) = &run.script {
        launch = launch.script(Script::load(path)?);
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
    let mut outputs = Outputs::open(run)?;
    super::catch_interrupts();
    let device = run.device.clone();
    let options = viewer::Options {
        snapshot_file: run.load.clone(),
        open_gpu: Box::new(move || device.open()),
        rate: run.rate,
        ticks: run.ticks,
        size: run.size,
        say: |message| say(message),
        interrupted: super::interrupted,
        exit: exit_after_window,
    };
    exit_after_window(viewer::run(launch(run)?, options, &mut outputs))
}

fn exit_after_window(outcome: Result<()>) -> ! {
    let status = outcome.map_or_else(|error| super::report_error(&error), |()| Status::Success);
    super::exit(status as i32)
}
