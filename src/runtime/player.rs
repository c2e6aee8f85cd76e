//! Playing a script.

use std::collections::VecDeque;
use std::path::Path;

use indexmap::IndexMap;

use super::inputs::{key, steps_named};
use super::{Loader, Pipeline, Simulation};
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

    /// Makes the run start as the script says, where `loader` does not say otherwise.
    pub fn configure(&self, loader: &mut Loader) {
        let settings = &mut loader.settings;
        settings.preset = settings.preset.take().or(self.script.preset.clone());
        self.script
            .set
            .iter()
            .for_each(|(name, value)| _ = settings.values.entry(name.clone()).or_insert(value.clone()));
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
            while let Some(due) = self.events.pop_front_if(|next| next.tick <= simulation.ticks()) {
                simulation.apply(due.event)?;
            }
            let run = self.events.front().map_or(ticks, |next| ticks.min(next.tick - simulation.ticks()));
            if run == 0 {
                return Ok(());
            }
            simulation.advance(run)?;
            ticks -= run;
        }
    }
}
