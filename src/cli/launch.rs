//! From the arguments of `run` to a simulation, with or without a window.

use super::args::Run;
use super::outputs::Outputs;
use super::{Status, say};
use crate::error::{Error, Result};
use crate::runtime::{Launch, Player, Snapshot};
use crate::viewer;

pub fn launch(run: &Run) -> Result<Launch> {
    let mut loader = run.target.loader();
    let snapshot = run.load.as_ref().map(Snapshot::load).transpose()?;
    snapshot.iter().for_each(|snapshot| snapshot.configure(&mut loader));
    let player = run.script.as_deref().map(Player::load).transpose()?.unwrap_or_default();
    player.configure(&mut loader);
    let (from, start) = (player.script.from, snapshot.as_ref().map_or(0, Snapshot::ticks));
    if start < from {
        say(format_args!(
            "warning: the script began at a snapshot of tick {from}; give that with --load, or the run may differ"
        ));
    }
    let seed = run.seed.or(player.script.seed).unwrap_or(0);
    Ok(Launch {
        loader,
        snapshot,
        player,
        seed,
        traced: run.outputs.trace.is_some(),
        recorded: run.outputs.record.is_some(),
    })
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
