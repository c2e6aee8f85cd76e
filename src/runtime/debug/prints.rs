//! Puts what shaders have printed in order.
//!
//! Threads write to the log as they come, so if it overflows, what it holds is a matter of chance. The stage is then
//! run again with the later threads silenced, until the first lines are sure to be there.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::replay::Outcome;
use crate::diagnostic::{Location, Print, Problems, moment};
use crate::error::Result;
use crate::limits;
use crate::runtime::Simulation;
use crate::shader::debug::Check;
use crate::shader::debug::memory::Record;
use crate::source::Span;
use crate::syntax::pipeline::Stage;

/// Each run leaves a small fraction of the threads, unless thousands of fragments print at one pixel.
const MOST_RUNS: usize = 8;
/// Older lines are dropped if a host never takes them.
const MOST_KEPT: usize = 100 * limits::PRINTS;

impl Simulation {
    /// Keeps the lines of one run of a stage. Returns the outcome of the run that the state is now that of.
    pub(super) async fn gather_prints(&mut self, stage: Stage, mut outcome: Outcome) -> Result<Outcome> {
        for _ in 0..MOST_RUNS {
            outcome.log.sort_by_key(Record::key);
            let Some(last) = outcome.log.get(limits::PRINTS) else { break };
            if !outcome.header.log_overflowed() {
                break;
            }
            self.silence_threads_after(last);
            self.run_again(stage, self.recorder.recording.commands.len()).await?;
            outcome = self.read_outcome().await?;
        }

        let mut log = std::mem::take(&mut outcome.log);
        let last_dispatch = outcome.header.failed_dispatch().unwrap_or(u32::MAX);
        log.retain(|record| record.dispatch <= last_dispatch);
        log.sort_by(|a, b| a.key().cmp(&b.key()).then_with(|| a.payload.cmp(&b.payload)));
        // A GPU may shade a vertex more than once.
        log.dedup_by(|a, b| !a.is_fragment && a.key() == b.key() && a.thread == b.thread);
        if log.len() > limits::PRINTS {
            log.truncate(limits::PRINTS);
            let when = moment(stage.name(), self.env.tick);
            self.debugger.warnings.push(format!(
                "in {when}, `print` passed the limit of {} lines; put it under an `if` that picks a few threads",
                limits::PRINTS
            ));
        }
        let mut locations = HashMap::new();
        for record in &log {
            if let Some(print) = self.describe_print(stage, record, &mut locations) {
                self.debugger.prints.push(print);
            }
        }
        let excess = self.debugger.prints.len().saturating_sub(MOST_KEPT);
        self.debugger.prints.drain(..excess);
        Ok(outcome)
    }

    fn silence_threads_after(&mut self, last: &Record) {
        for number in last.dispatch as usize..self.recorder.recording.debug.dispatches.len() {
            let printers = if number == last.dispatch as usize { last.order.saturating_add(1) } else { 0 };
            self.recorder.recording.debug.dispatches[number].parameters.printers = printers;
            self.recorder.store_parameters(number);
        }
    }

    /// `locations` keeps the lines that have been worked out.
    fn describe_print(&self, stage: Stage, record: &Record, locations: &mut HashMap<Span, Location>) -> Option<Print> {
        let pass = self.recorder.recording.debug.dispatches.get(record.dispatch as usize)?.pass;
        let site = self.recorder.instrumented(pass)?.site(record)?;
        let Check::Print { expression, ty } = site.check else { return None };
        let span = site.frames[0].span;
        if let Entry::Vacant(entry) = locations.entry(span) {
            let mut problems = Problems::default();
            problems.warning(span, "");
            entry.insert(problems.render(&self.pipeline.loader().sources).pop()?.spans.pop()?);
        }
        let Location { file, line, .. } = &locations[&span];
        Some(Print {
            tick: self.env.tick,
            stage: stage.name().into(),
            pass: self.model().passes[pass].name.clone(),
            file: file.clone(),
            line: *line,
            thread: record.thread,
            expression: expression.clone(),
            value: ty.show(&record.payload),
        })
    }
}
