//! Readback fields, and the checks over them.
//!
//! After every tick, the bytes that the checks read are copied to a history on the GPU. A submission's history comes
//! back in one download, so each tick is tested, and nothing waits. `checkpoint.rs` then takes the run back to the
//! tick that failed.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::Simulation;
use super::sampling::Sampler;
use super::until::Until;
use crate::error::{CheckFailure, Error, Result};
use crate::gpu::Download;
use crate::model::{Check, Env, External, Model, ResourceId, Var, resolve_reading};
use crate::plan::Place;
use crate::source::is_word;

const DID_NOT_REPEAT: &str = "the ticks up to this one were run again to stop on it, and gave other values; \
    a pass races with itself or sums floats atomically, so the state that is left may not show the failure";

/// The contents of the readback buffers at one moment.
#[derive(Clone, Debug, Default)]
pub struct Readings {
    pub now: HashMap<ResourceId, Vec<u8>>,
    /// Just after `init`.
    pub start: HashMap<ResourceId, Vec<u8>>,
    pub ticks_per_second: f64,
}

impl Readings {
    pub fn get(&self, outside: &External) -> f64 {
        match outside {
            External::Field { buffer, offset, scalar, start, .. } => {
                let bytes = if *start { &self.start } else { &self.now }.get(buffer);
                bytes.map_or(f64::NAN, |bytes| scalar.read(&bytes[*offset..]))
            }
            External::TicksPerSecond => self.ticks_per_second,
            External::Column(..) => f64::NAN,
        }
    }
}

/// One submission's history, on its way from the GPU.
struct History {
    download: Download,
    /// Before its first tick.
    env: Env,
    ticks: u32,
}

pub(super) struct Checks {
    /// The bytes of each buffer that a check or a plot reads. A tick's history is these, one after the other.
    watched: BTreeMap<ResourceId, Range<usize>>,
    pending: VecDeque<History>,
    pub readings: Readings,
    /// The readback buffers whose `start` is to be taken after the next tick, since the state was changed from outside.
    pub unstarted: HashSet<ResourceId>,
    /// A check is reported once, until it holds again.
    failing: Vec<bool>,
    failure: Option<CheckFailure>,
    pub until: Until,
    pub sampler: Sampler,
}

impl Checks {
    pub fn new(model: &Model) -> Self {
        let mut checks = Self {
            watched: BTreeMap::new(),
            pending: VecDeque::new(),
            readings: Readings::default(),
            unstarted: HashSet::new(),
            failing: vec![false; model.checks.len()],
            failure: None,
            until: Until::default(),
            sampler: Sampler::default(),
        };
        checks.watch(model);
        checks
    }

    /// Works out which bytes go into the history. No history may be pending.
    pub fn watch(&mut self, model: &Model) {
        self.watched.clear();
        for var in model.tests().chain(&self.sampler.expressions).flat_map(|test| test.formula.expr.vars()) {
            if let Var::External(External::Field { buffer, offset, scalar, start: false, .. }) = var {
                let start = offset / 4 * 4;
                let end = (offset + scalar.size()).next_multiple_of(4);
                let bytes = self.watched.entry(*buffer).or_insert(start..end);
                *bytes = bytes.start.min(start)..bytes.end.max(end);
            }
        }
    }

    fn needs_history(&self, model: &Model) -> bool {
        model.tests().chain(&self.sampler.expressions).next().is_some()
    }

    pub fn awaits_start(&self) -> bool {
        !self.unstarted.is_empty()
    }

    /// Forgets the ticks that have not been tested yet.
    pub fn skip_untested(&mut self) {
        self.pending.clear();
    }

    /// Takes in the watched bytes of one tick, and returns the rest of the history.
    fn read_tick<'a>(&mut self, mut history: &'a [u8]) -> &'a [u8] {
        for (buffer, range) in &self.watched {
            let (own, later) = history.split_at(range.len());
            if let Some(now) = self.readings.now.get_mut(buffer) {
                now[range.clone()].copy_from_slice(own);
            }
            history = later;
        }
        history
    }

    /// Whether `other` has the bytes that the checks last read.
    fn agrees_with(&self, other: &Readings) -> bool {
        let watched_bytes = |readings: &Readings| -> Vec<u8> {
            self.watched.iter().flat_map(|(id, range)| &readings.now[id][range.clone()]).copied().collect()
        };
        watched_bytes(&self.readings) == watched_bytes(other)
    }

    fn test(&mut self, model: &Model, env: &Env) {
        for (check, failing) in model.checks.iter().zip(&mut self.failing) {
            let fails = !check.test.formula.expr.holds(env, &|it| self.readings.get(it));
            if fails && !*failing && self.failure.is_none() {
                self.failure = Some(failure(model, check, env, &self.readings));
            }
            *failing = fails;
        }
    }
}

fn failure(model: &Model, check: &Check, env: &Env, readings: &Readings) -> CheckFailure {
    let mut values = Vec::new();
    for var in check.test.formula.expr.vars() {
        let value = match var {
            Var::Uniform(id, lane) => (model.uniforms[*id].name.clone(), env.uniforms[*id][*lane]),
            Var::External(field @ External::Field { name, start, .. }) => {
                (if *start { format!("start({name})") } else { name.clone() }, readings.get(field))
            }
            _ => continue,
        };
        if values.contains(&value) {
            continue;
        }
        values.push(value.clone());
        if let Var::External(External::Field { buffer, offset, start: false, .. }) = *var
            && let Some(packed) = model.resources[buffer].packed_word_at(offset)
        {
            let (name, word) = value;
            for field in packed.layout.fields_in(word as u32) {
                values.push((format!("{name}.{}", field.name), field.number(word as u32) as f64));
            }
        }
    }
    let words: indexmap::IndexSet<_> = check.test.text.split(|letter| !is_word(letter) && letter != '.').collect();
    for (name, computed) in words.into_iter().filter_map(|word| model.computed.get_key_value(word)) {
        values.push((name.clone(), computed.expr.read_out(env, &|it| readings.get(it))));
    }
    CheckFailure {
        name: check.name.clone(),
        ticks: env.tick,
        expression: check.test.text.clone(),
        values,
        hint: check.hint.clone(),
        pass: None,
    }
}

impl Simulation {
    /// As [`Self::value`], but it never blocks.
    pub(crate) async fn value_async(&mut self, expression: &str) -> Result<f64> {
        let reading = resolve_reading(self.model(), expression).map_err(Error::Input)?;
        self.check_fused_loops().await?;
        let readings = self.readings().await?;
        Ok(reading.formula.expr.read_out(&self.env, &|it| readings.get(it)))
    }

    pub(crate) fn readback_buffers(&self) -> Vec<ResourceId> {
        self.model().resource_ids().filter(|&id| self.model().resources[id].readback).collect()
    }

    /// Readings from the bytes of [`Self::readback_buffers`].
    pub(super) fn readings_of(&self, buffers: impl IntoIterator<Item = Vec<u8>>) -> Readings {
        let now = self.readback_buffers().into_iter().zip(buffers).collect();
        Readings { now, start: self.checks.readings.start.clone(), ticks_per_second: f64::NAN }
    }

    pub(crate) async fn readings(&mut self) -> Result<Readings> {
        let places: Vec<_> = self.readback_buffers().into_iter().map(|id| self.place(id, 0)).collect();
        let buffers = self.engine.download(&places).await?.wait(&mut self.engine).await?;
        Ok(self.readings_of(buffers))
    }

    /// Tests the state that the baseline was just taken from.
    pub(super) fn check_now(&mut self) {
        if !self.is_stopped() {
            self.checks.test(self.pipeline.model(), &self.env);
        }
    }

    pub(super) fn append_checked_bytes(&mut self) {
        for (&buffer, bytes) in &self.checks.watched {
            self.recorder.append_to_history(
                self.pipeline.model(),
                self.pipeline.plan(),
                &mut self.env,
                buffer,
                bytes.clone(),
            );
        }
    }

    /// Follows the submission of `ticks` ticks, the first of which was `first`.
    pub(super) async fn fetch_history(&mut self, first: u64, ticks: u32) -> Result<()> {
        if self.checks.awaits_start() && ticks > 0 {
            let now = self.readings().await?.now;
            for id in self.checks.unstarted.drain() {
                self.checks.readings.start.insert(id, now[&id].clone());
            }
            self.checks.readings.now = now;
            self.check_now();
            self.checks.until.test(self.pipeline.model(), &self.env, &self.checks.readings);
            self.checks.sampler.sample(&self.env, &self.checks.readings);
        } else if self.checks.needs_history(self.model()) && ticks > 0 {
            let download = self.engine.download_start(Place::History, self.recorder.recording.history_bytes).await?;
            self.checks.pending.push_back(History {
                download,
                env: Env { tick: first, ..Env::clone(&self.env) },
                ticks,
            });
        }
        Ok(())
    }

    /// Waits until every tick so far has been tested. If a check failed, the run is left just after that tick.
    pub(crate) async fn settle_checks(&mut self) -> Result<()> {
        self.debugger.release()?;
        self.test_histories(true).await?;
        self.stop_at_failure().await
    }

    /// As [`Self::settle_checks`], for the ticks whose results have arrived.
    pub(super) async fn poll_checks(&mut self) -> Result<()> {
        self.test_histories(false).await?;
        self.stop_at_failure().await
    }

    /// Whether a check has failed, or `until` has come true, and the run has not yet stopped for that.
    pub(crate) fn has_failed(&self) -> bool {
        self.checks.failure.is_some() || self.checks.until.is_pending() || self.debugger.holds_finding()
    }

    async fn stop_at_failure(&mut self) -> Result<()> {
        let Some(mut failure) = self.checks.failure.take() else { return self.stop_at_until().await };
        // On one tick, a failed check counts for more.
        self.checks.until.take_pending();
        self.checks.skip_untested();
        failure.pass = self.name_culprit(&failure).await?.map(String::into_boxed_str);
        if self.env.tick > failure.ticks {
            self.go_back_to(failure.ticks).await?;
            let again = self.readings().await?;
            if self.env.tick == failure.ticks && !self.checks.agrees_with(&again) {
                let hint = failure.hint.map(|hint| hint + "\n").unwrap_or_default();
                failure.hint = Some(hint + DID_NOT_REPEAT);
            }
        }
        Err(Error::Check(failure))
    }

    /// Hands its unreported failure, and which checks are failing, to the simulation that replaces it.
    pub(super) async fn pass_checks_to(&mut self, next: &mut Self) -> Result<()> {
        self.test_histories(true).await?;
        next.checks.until = self.checks.until.carried(self.model(), next.pipeline.model());
        next.checks.failure = self.checks.failure.take();
        for (check, failing) in next.pipeline.model().checks.iter().zip(&mut next.checks.failing) {
            *failing = self
                .model()
                .checks
                .iter()
                .zip(&self.checks.failing)
                .any(|(old, failing)| *failing && old.test.text == check.test.text);
        }
        Ok(())
    }

    /// Tests ticks in order, and stops at the first that fails.
    async fn test_histories(&mut self, wait: bool) -> Result<()> {
        while !self.has_failed()
            && let Some(History { download, mut env, ticks }) =
                self.checks.pending.pop_front_if(|history| wait || history.download.is_ready())
        {
            let history = download.wait(&mut self.engine).await?.swap_remove(0);
            let mut rest = &history[..];
            let end = env.tick + u64::from(ticks);
            while env.tick < end && !self.has_failed() {
                rest = self.checks.read_tick(rest);
                env.tick += 1;
                self.checks.test(self.pipeline.model(), &env);
                self.checks.until.test(self.pipeline.model(), &env, &self.checks.readings);
                self.checks.sampler.sample(&env, &self.checks.readings);
            }
        }
        Ok(())
    }
}
