//! From the arguments of `run` to a simulation, with or without a window.

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, say};
use crate::error::{Error, Result};
use crate::runtime::{Launch, Player, Snapshot};
use crate::viewer;

pub fn launch(run: &Run) -> Result<Launch> {
    let snapshot = run.load.as_ref().map(Snapshot::load).transpose()?;
    let player = run.script.as_deref().map(Player::load).transpose()?.unwrap_or_default();
    let (mut launch, warnings) = Launch::new(run.target.loader(), snapshot, player, run.seed);
    for warning in warnings {
        say(format_args!("warning: {warning}"));
    }
    launch.traced = run.outputs.trace.is_some();
    launch.recorded = run.outputs.record.is_some();
    Ok(launch)
}

pub fn window(run: &Run) -> Result<Status> {
    let mut outputs = Outputs::open(run)?;
    super::catch_interrupts();
    let device = run.device.clone();
    let options = viewer::Options {
        launch: launch(run)?,
        snapshot_file: run.load.clone(),
        open_gpu: Box::new(move || device.open()),
        rate: run.rate,
        ticks: run.ticks,
        size: run.screen(),
        say: |message| say(message),
        interrupted: super::interrupted,
    };
    viewer::run(options, &mut outputs).map_err(|error| match error {
        Error::Gpu(_) => super::abandon(&error),
        other => other,
    })?;
    Ok(Status::Success)
}
