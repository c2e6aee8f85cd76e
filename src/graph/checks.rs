//! Checks that cannot see what they are about, because of where their fields are written.

use std::collections::HashMap;

use super::flow::touches;
use crate::diagnostic::Problems;
use crate::model::{Check, Env, External, Formula, Model, Pass, PassKind, ResourceId, Step, Var};
use crate::syntax::pipeline::Stage;

/// The steps that write each resource in one stage, in running order.
struct Writers(HashMap<ResourceId, Vec<Step>>);

impl Writers {
    fn of(model: &Model, stage: Stage) -> Self {
        let mut writers = HashMap::<_, Vec<_>>::new();
        for (step, access) in touches(model, model.stage(stage)) {
            if access.writes {
                writers.entry(access.resource).or_default().push(step);
            }
        }
        Self(writers)
    }

    /// The last step that may write the byte at `offset`. A shader may write any part of a buffer that it writes.
    fn last(&self, model: &Model, buffer: ResourceId, offset: usize) -> Option<Step> {
        let may_write = |step: &Step| match *step {
            Step::Loop(id) => model.loops[id].flag.is_some_and(|flag| flag.offset == offset),
            Step::Pass(id) => {
                let PassKind::Clear(fill) = &model.passes[id].kind else { return true };
                let Some(region) = fill.region else { return true };
                let Some(within) = offset.checked_sub(region.offset) else { return false };
                region.repeats.map_or(within, |repeats| within % repeats.stride.max(1)) < region.size
            }
        };
        self.0.get(&buffer)?.iter().copied().rfind(may_write)
    }
}

pub fn check(model: &Model, problems: &mut Problems) {
    if model.tests().next().is_none() {
        return;
    }
    let writers = Stage::ALL.map(|stage| Writers::of(model, stage));
    for check in &model.checks {
        check_fields(model, check, &writers, problems);
    }
    if let Some(until) = &model.until {
        check_until(model, &until.formula, &writers, problems);
    }
}

/// Warns if the first tick would end the run only because nothing has been measured yet.
fn check_until(model: &Model, until: &Formula, writers: &[Writers; 4], problems: &mut Problems) {
    let [init, tick, ..] = writers;
    let mut unmeasured = None;
    for var in until.expr.vars() {
        let &Var::External(External::Field { ref name, buffer, offset, .. }) = var else { continue };
        let resource = &model.resources[buffer];
        let is_set_in_init =
            resource.start.is_some() || resource.file.is_some() || init.last(model, buffer, offset).is_some();
        let mut steps = tick.0.get(&buffer).into_iter().flatten();
        if is_set_in_init || steps.any(|&step| runs_in_first_tick(model, step)) {
            return;
        }
        unmeasured = Some(name);
    }
    let after_first_tick = Env { tick: 1, ..model.env.clone() };
    if let Some(name) = unmeasured
        && until.expr.holds(&after_first_tick, &|_| 0.0)
    {
        let message = format!("nothing measures `{name}` in the first tick, so it is 0 and `until` ends the run there");
        problems
            .warning(until.span, message)
            .help("add the pass that measures it to `init` too, or test `tick` as well");
    }
}

/// A `when` that may differ by round is taken to hold.
fn runs_in_first_tick(model: &Model, step: Step) -> bool {
    let (when, parent) = match step {
        Step::Pass(id) => (&model.passes[id].when, model.passes[id].parent),
        Step::Loop(id) => (&model.loops[id].when, model.loops[id].parent),
    };
    match parent {
        Some(parent) => runs_in_first_tick(model, Step::Loop(parent)),
        None => when.as_ref().is_none_or(|when| when.expr.holds(&model.env, &|_| f64::NAN)),
    }
}

fn check_fields(model: &Model, check: &Check, writers: &[Writers; 4], problems: &mut Problems) {
    let formula = &check.test.formula;
    let vars = formula.expr.vars();
    for var in &vars {
        let &Var::External(External::Field { ref name, buffer, offset, start, .. }) = *var else { continue };
        let [init, tick, input, frame] = writers.each_ref().map(|stage| stage.last(model, buffer, offset));
        let resource = &model.resources[buffer];
        let is_set_in_init = resource.start.is_some() || resource.file.is_some() || init.is_some();
        let is_zeroed_in_init = init.is_some_and(|step| is_zeroing(model, step));
        let is_simulated = tick.is_some() || input.is_some();

        if let Some(pass) = frame {
            let message =
                format!("`{name}` is written by `frame`, so the check sees it change only if frames are drawn");
            let problem = problems.warning(formula.span, message).also(model.step_span(pass), "written here");
            problem.help("a headless run draws none; measure it in `tick`");
        } else if !is_simulated && !is_set_in_init {
            let problem = problems.warning(formula.span, format!("no pass writes `{name}`, so the check only sees 0"));
            problem.also(resource.span, "declared here").help("add the pass that measures it to `init` and `tick`");
        } else if start && !is_simulated {
            let message = format!("only `init` gives `{name}` a value, so it never differs from `start({name})`");
            if vars.iter().any(|other| is_present_value(other, buffer, offset)) {
                problems.warning(formula.span, message).help("add the pass that measures it to `tick` too");
            }
        } else if start && (!is_set_in_init || is_zeroed_in_init) {
            let message = format!("`init` never measures `{name}`, so `start({name})` is 0");
            problems.warning(formula.span, message).help("add the pass that measures it to `init` too, or write `0`");
        } else if let Some(clear) = tick.and_then(|step| constant_clear(model, step))
            && !start
        {
            let message = format!("the check sees `{name}` only after a Clear, its last write in each tick");
            let problem = problems.warning(formula.span, message).also(clear.span, "cleared here");
            problem.help("move the Clear before the pass that measures it");
        }
    }
}

fn is_present_value(var: &Var, of_buffer: ResourceId, at: usize) -> bool {
    matches!(*var, Var::External(External::Field { buffer, offset, start: false, .. }) if buffer == of_buffer && offset == at)
}

fn is_zeroing(model: &Model, step: Step) -> bool {
    constant_clear(model, step)
        .is_some_and(|pass| matches!(&pass.kind, PassKind::Clear(fill) if fill.pattern.is_empty()))
}

/// The step, if it is a `Clear` that always runs, with the same value.
fn constant_clear(model: &Model, step: Step) -> Option<&Pass> {
    let Step::Pass(id) = step else { return None };
    let pass = &model.passes[id];
    let PassKind::Clear(fill) = &pass.kind else { return None };
    let always_runs = pass.when.is_none() && pass.parent.is_none();
    (always_runs && fill.pattern.iter().all(|value| value.expr.is_constant())).then_some(pass)
}
