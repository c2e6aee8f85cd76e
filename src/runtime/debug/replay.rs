//! Submitting a recording with its checks, and running parts of it again from a copy of the state.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::Found;
use crate::error::{Error, Result};
use crate::gpu::{Engine, Memory};
use crate::graph::flow;
use crate::ids::IdVec;
use crate::model::{Role, SCREEN, Subresource};
use crate::plan::{Place, Side, SlotId};
use crate::runtime::Simulation;
use crate::runtime::init::init_hides_a_given_file;
use crate::shader::debug::memory::{HEADER_WORDS, Header, Record, Watch};
use crate::shader::debug::{Check, Instrumented, Variant};
use crate::syntax::pipeline::Stage;

/// A copy of what a stage writes, from before it ran.
pub(super) struct Backup {
    pub engine: Engine,
    places: Vec<Place>,
    /// How many lines the trace had.
    trace_lines: usize,
}

/// What the shaders of a submission left in the debugger's buffer.
pub(super) struct Outcome {
    pub header: Header,
    pub findings: Vec<Record>,
    pub log: Vec<Record>,
}

impl Outcome {
    /// That of the lowest thread, in the first dispatch that has any.
    pub fn first_finding(&self) -> Option<&Record> {
        let failed = self.header.failed_dispatch()?;
        self.findings.iter().filter(|record| record.dispatch == failed).min_by_key(|record| record.key())
    }
}

/// A failed dispatch's second run, in a variant that logs more.
pub(super) struct Explanation {
    pub instrumented: Arc<Instrumented>,
    pub outcome: Outcome,
}

impl Explanation {
    /// The operation that made the NaN or infinity of a finding, if this run came to the same finding. If the value
    /// came through workgroup memory, it is that of the lowest traced thread which put one there.
    pub fn origin_of(&self, finding: &Record) -> Option<&Record> {
        let again = self.outcome.first_finding()?;
        if again.dispatch != finding.dispatch || again.thread != finding.thread {
            return None;
        }
        let origin = self.logged_at(*again.payload.get(7)?)?;
        if !self.is_workgroup_load(origin) {
            return Some(origin);
        }
        let stores = self.outcome.log.iter().filter(|record| matches!(self.check_of(record), Some(Check::Shared)));
        let makers = stores.filter_map(|store| self.logged_at(*store.payload.first()?));
        let makers = makers.filter(|maker| !self.is_workgroup_load(maker));
        makers.min_by_key(|maker| (maker.order, maker.position)).or(Some(origin))
    }

    /// The workgroup, if another of its threads made the value of a finding.
    fn group_to_trace(&self, finding: &Record) -> Option<u32> {
        let load = self.origin_of(finding).filter(|origin| self.is_workgroup_load(origin))?;
        load.payload.get(12).copied()
    }

    fn logged_at(&self, position: u32) -> Option<&Record> {
        self.outcome.log.iter().find(|record| record.position == position)
    }

    fn check_of(&self, record: &Record) -> Option<&Check> {
        self.instrumented.site(record).map(|site| site.check)
    }

    fn is_workgroup_load(&self, record: &Record) -> bool {
        matches!(self.check_of(record), Some(Check::Operation { is_workgroup_load: true, .. }))
    }
}

impl Simulation {
    /// Submits the uploaded recording, which holds `ticks` ticks, and waits for what its shaders find.
    pub(super) async fn submit_checked(
        &mut self,
        stage: Stage,
        what: &str,
        ticks: u32,
        stepwise: bool,
    ) -> Result<Option<Found>> {
        let Some(first) = self.recorder.recording.debug.stage_starts.first().cloned() else { return Ok(None) };
        self.warn_of_short_regions();
        self.back_up(stage, &first.sides).await?;
        self.engine.write(Place::Debug, &[0; 4 * HEADER_WORDS])?;
        if stage == Stage::Init && init_hides_a_given_file(self.model()) {
            self.run_commands(stage, 0..self.recorder.recording.commands.len()).await?;
        } else {
            self.submit(stage, what.into(), ticks, stepwise).await?;
        }
        let mut outcome = self.read_outcome().await?;
        if outcome.log.is_empty() && outcome.header.failed_dispatch().is_none() {
            return Ok(None);
        }

        // From here on, the clock is that of the recording's start until it is known how far the run gets.
        let last_tick = self.env.tick;
        self.env.tick -= u64::from(ticks);
        outcome = self.gather_prints(stage, outcome).await?;
        let Some(failed) = outcome.header.failed_dispatch() else {
            self.env.tick = last_tick;
            return Ok(None);
        };
        let dispatch = self.recorder.recording.debug.dispatches[failed as usize].clone();
        let start = self.recorder.recording.debug.stage_starts[dispatch.stage_run].clone();
        let explanation = self.explain(stage, failed as usize, &outcome).await?;
        // What was captured after the failed pass is of a run that is being undone.
        if stage != Stage::Frame {
            self.captures.clear();
        }
        self.run_again(stage, start.command).await?;
        if stage == Stage::Tick {
            self.env.tick += dispatch.stage_run as u64;
        }
        if stage != Stage::Frame {
            self.recorder.sides.clone_from(&start.sides);
            self.recorder.counts.clone_from(&start.counts);
            self.recorder.serials = start.serials;
            self.recorder.caches_are_stale = true;
        }
        let finding = self.describe_finding(stage, &dispatch, &outcome, explanation.as_ref());
        let finding = finding.ok_or_else(|| Error::Gpu("the debugger's buffer came back damaged".into()))?;
        Ok(Some(Found { finding: Box::new(finding), stage, dispatch, start }))
    }

    /// Runs the failed dispatch again, if a variant of it can tell more about the finding.
    async fn explain(&mut self, stage: Stage, failed: usize, outcome: &Outcome) -> Result<Option<Explanation>> {
        let dispatch = self.recorder.recording.debug.dispatches[failed].clone();
        let Some(record) = outcome.first_finding() else { return Ok(None) };
        let site = self.recorder.instrumented(dispatch.pass).and_then(|instrumented| instrumented.site(record));
        let (variant, watch) = match (site.map(|site| site.check), &record.payload[..]) {
            (Some(Check::NotFinite { .. }), _) => {
                (Variant::TraceFloats, Watch { thread: record.order, ..Watch::NOTHING })
            }
            (Some(&Check::Race { region, .. }), &[cell, group, phase, ..]) => {
                (Variant::WatchCell, Watch { region: region as u32, cell, group, phase, ..Watch::NOTHING })
            }
            _ => return Ok(None),
        };
        let explanation = self.run_variant(stage, failed, variant, watch).await?;
        let Some(group) = explanation.as_ref().and_then(|explanation| explanation.group_to_trace(record)) else {
            return Ok(explanation);
        };
        // A whole workgroup may fill the log before the thread that stores gets to it.
        let wider = self.run_variant(stage, failed, variant, Watch { group, ..watch }).await?;
        Ok(wider.filter(|wider| wider.origin_of(record).is_some()).or(explanation))
    }

    async fn run_variant(
        &mut self,
        stage: Stage,
        failed: usize,
        variant: Variant,
        watch: Watch,
    ) -> Result<Option<Explanation>> {
        let dispatch = self.recorder.recording.debug.dispatches[failed].clone();
        let Some(kernel) = self.engine.compile_variant(self.pipeline.model(), dispatch.pass, variant).await else {
            return Ok(None);
        };
        let instrumented = kernel.instrumented.clone();
        // The prints have been gathered, and would only fill the log.
        for number in 0..=failed {
            let parameters = &mut self.recorder.recording.debug.dispatches[number].parameters;
            parameters.printers = 0;
            parameters.watch = if number == failed { watch } else { Watch::NOTHING };
            self.recorder.store_parameters(number);
        }
        let usual = self.engine.replace_checked_kernel(dispatch.pass, kernel);
        let ran = self.run_again(stage, dispatch.commands.end).await;
        if let Some(usual) = usual {
            self.engine.replace_checked_kernel(dispatch.pass, usual);
        }
        ran?;
        let mut outcome = self.read_outcome().await?;
        outcome.log.retain(|record| record.dispatch as usize == failed);
        Ok(Some(Explanation { instrumented, outcome }))
    }

    /// Copies what a stage may write, given where each slot's contents are. Returns the slots, with their sides.
    pub(super) async fn back_up(&mut self, stage: Stage, sides: &IdVec<SlotId, Side>) -> Result<Vec<(SlotId, Side)>> {
        let pipeline = self.pipeline.clone();
        let model = pipeline.model();
        let plan = pipeline.plan();
        let mut resources: Vec<_> =
            model.resource_ids().filter(|&id| model.resources[id].role == Role::Cache).collect();
        for (_, access) in flow::touches(model, model.stage(stage)) {
            // A stage makes these anew before it reads them.
            let is_remade = access.resource == SCREEN || model.resources[access.resource].role == Role::Transient;
            if access.writes && !is_remade {
                resources.push(access.resource);
            }
        }
        let slots: BTreeSet<_> = resources.into_iter().map(|id| plan.slot_of[id]).collect();

        let mut engine = match self.debugger.backup.take() {
            Some(backup) => backup.engine,
            None => Engine::new(&self.engine.gpu, model, plan, &self.env, self.engine.kernels().clone())?,
        };
        let mut places = vec![Place::Control];
        for &slot in &slots {
            let memory = Memory::describe(model, &self.env, &plan.slots[slot]);
            if !memory.is_like(engine.memory(slot)) {
                engine.set_memory(slot, memory);
            }
            places.push(Place::Slot(slot, sides[slot], Subresource::default()));
            // A pass that leaves out cells on purpose counts on what the second side holds.
            if plan.slots[slot].doubled {
                places.push(Place::Slot(slot, sides[slot].other(), Subresource::default()));
            }
        }
        let pairs: Vec<_> = places.iter().map(|&place| [place; 2]).collect();
        engine.copy_from(&mut self.engine, &pairs).await?;
        let trace_lines = self.session.trace.as_ref().map_or(0, Vec::len);
        self.debugger.backup = Some(Backup { engine, places, trace_lines });
        Ok(slots.into_iter().map(|slot| (slot, sides[slot])).collect())
    }

    pub(super) async fn restore_backup(&mut self) -> Result<()> {
        if let Some(backup) = &mut self.debugger.backup {
            let pairs: Vec<_> = backup.places.iter().map(|&place| [place; 2]).collect();
            self.engine.copy_from(&mut backup.engine, &pairs).await?;
            if let Some(trace) = &mut self.session.trace {
                trace.truncate(backup.trace_lines);
            }
        }
        Ok(())
    }

    /// Puts the backup back, and runs the recording up to a command.
    pub(super) async fn run_again(&mut self, stage: Stage, end: usize) -> Result<()> {
        self.restore_backup().await?;
        // Loops have zeroed some of the arguments, so those are uploaded again too.
        self.engine.upload(self.pipeline.model(), &self.recorder.recording)?;
        self.engine.write(Place::Debug, &[0; 4 * HEADER_WORDS])?;
        self.run_commands(stage, 0..end).await
    }

    /// Runs some of the uploaded recording, with what the trace and the start files need between its passes.
    pub(super) async fn run_commands(&mut self, stage: Stage, range: Range<usize>) -> Result<()> {
        let some = self.recorder.recording.commands[range].to_vec();
        let all = std::mem::replace(&mut self.recorder.recording.commands, some);
        let what = format!("`{}`", stage.name());
        let outcome = match self.session.trace {
            Some(_) => self.submit_traced(stage, &what, 0).await,
            None => self.submit_with_probes(&what, 0, async |_, _, _, _| Ok(())).await,
        };
        self.recorder.recording.commands = all;
        outcome
    }

    pub(super) async fn read_outcome(&mut self) -> Result<Outcome> {
        let header = Header::read(&self.read_debug_buffer(HEADER_WORDS).await?);
        let mut outcome = Outcome { header, findings: Vec::new(), log: Vec::new() };
        if header.words_used() > HEADER_WORDS {
            let words: Vec<u32> = bytemuck::pod_collect_to_vec(&self.read_debug_buffer(header.words_used()).await?);
            outcome.findings = header.findings(&words);
            outcome.log = header.log(&words);
        }
        Ok(outcome)
    }

    async fn read_debug_buffer(&mut self, words: usize) -> Result<Vec<u8>> {
        let download = self.engine.download_start(Place::Debug, 4 * words).await?;
        Ok(download.wait(&mut self.engine).await?.swap_remove(0))
    }
}
