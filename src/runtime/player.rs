//! Playing a script.

use std::collections::VecDeque;
use std::path::Path;

use indexmap::IndexMap;

use super::inputs::{key, steps_named};
use super::{Loader, Pipeline, Simulation, Snapshot};
use crate::diagnostic::Problems;
use crate::error::{Error, Result};
use crate::model::PinnedRow;
use crate::source::{FilePath, Root, Sources};
use crate::syntax::node::Node;
use crate::syntax::read::Read;
use crate::syntax::script::{Event, Script, Timed};

/// Feeds a script's events to a simulation, each at its tick.
#[derive(Clone, Debug, Default)]
pub struct Player {
    /// Without its events.
    pub script: Script,
    pub events: VecDeque<Timed>,
    sources: Sources,
}

impl Player {
    pub fn load(path: &Path) -> Result<Self> {
        let (mut sources, mut problems) = (Sources::default(), Problems::default());
        let file = problems.open(&mut sources, &FilePath::new(Root::Disk, path), None);
        let script = file.and_then(|file| Script::read(&Node::parse(&sources, file, &mut problems)?, &mut problems));
        let mut script =
            script.filter(|_| problems.errors() == 0).ok_or_else(|| Error::Invalid(problems.render(&sources)))?;
        Ok(Self { events: std::mem::take(&mut script.events).into(), script, sources })
    }

    /// Drops the events that lie in a snapshot's past. It returns a warning if the script does not seem to be the one
    /// that the snapshot's run played.
    pub fn skip_to(&mut self, snapshot: &Snapshot) -> Option<String> {
        let latest = &snapshot.header.moment.latest_events;
        let first = self.events.partition_point(|next| next.tick < latest.tick);
        // A person may have added inputs of their own between the script's.
        let mut had = latest.events.iter();
        let same_tick = self.events.range(first..).take_while(|next| next.tick == latest.tick);
        let recognised = same_tick.take_while(|next| had.any(|event| *event == next.event)).count();

        let played = if recognised > 0 { first + recognised } else { 0 };
        let skipped = played.max(self.events.partition_point(|next| next.tick < snapshot.ticks()));
        let mut past = self.events.drain(..skipped);
        if past.any(|past| matches!(past.event, Event::Set(_) | Event::Key { .. })) {
            // These say how the run began. The snapshot has the values as the script has changed them since.
            self.script.preset = None;
            self.script.set.clear();
        }
        let tick = snapshot.ticks();
        (skipped > 0 && played == 0)
            .then(|| format!("the script's events before tick {tick}, where the snapshot is, are not played"))
    }

    /// Makes the run start as the script says, where `loader` does not say otherwise.
    pub fn configure(&self, loader: &mut Loader) {
        let settings = &mut loader.settings;
        settings.preset = settings.preset.take().or(self.script.preset.clone());
        for (name, value) in &self.script.set {
            settings.values.entry(name.clone()).or_insert(value.clone());
        }
        for (table, rows) in &self.script.rows {
            let pins = rows.iter().map(|name| PinnedRow { name: name.clone(), values: IndexMap::new() });
            settings.pins.entry(table.clone()).or_insert(pins.collect());
        }
    }

    /// Reports every event that does not fit the pipeline, before the run starts.
    pub fn check(&self, pipeline: &Pipeline) -> Result<()> {
        let (model, mut problems) = (pipeline.model(), Problems::default());
        for Timed { event, span, .. } in &self.events {
            let mistakes = match event {
                Event::Pointer { at, .. } => {
                    vec![at.iter().any(|it| !it.is_finite()).then(|| "the place is too far away".into())]
                }
                Event::Key { key: name, .. } => vec![key(model, name).err()],
                Event::Enable { pass, .. } => vec![steps_named(model, pass).err()],
                Event::Set(values) => values.iter().map(|(name, value)| model.check_value(name, value).err()).collect(),
            };
            mistakes.into_iter().flatten().for_each(|message| _ = problems.error(*span, message));
        }
        if problems.errors() == 0 { Ok(()) } else { Err(Error::Invalid(problems.render(&self.sources))) }
    }

    /// Runs `ticks` ticks, with the events that fall before, among and just after them.
    pub fn advance(&mut self, simulation: &mut Simulation, mut ticks: u64) -> Result<()> {
        loop {
            self.play_due_events(simulation)?;
            let run = self.events.front().map_or(ticks, |next| ticks.min(next.tick - simulation.ticks()));
            if run == 0 {
                return Ok(());
            }
            simulation.advance(run)?;
            ticks -= run;
        }
    }

    pub fn play_due_events(&mut self, simulation: &mut Simulation) -> Result<()> {
        while self.events.front().is_some_and(|next| next.tick <= simulation.ticks()) {
            // If a check failed in an earlier tick, the run ends there and the event stays in its future.
            simulation.settle_checks()?;
            if let Some(due) = self.events.pop_front() {
                simulation.apply(due.event)?;
            }
        }
        Ok(())
    }
}
