//! From the arguments of `run` to a simulation, with or without a window.

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, say};
use crate::error::Result;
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
        size: run.size,
        say: |message| say(message),
        interrupted: super::interrupted,
        exit: exit_after_window,
    };
    exit_after_window(viewer::run(options, &mut outputs))
}

fn exit_after_window(outcome: Result<()>) -> ! {
    let status = outcome.map_or_else(|error| super::complain(&error), |()| Status::Success);
    super::exit(status as i32)
}
