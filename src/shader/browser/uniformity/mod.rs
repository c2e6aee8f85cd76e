//! WGSL's uniformity analysis: barriers, derivatives and subgroup operations must be reached by all threads or by none.
//!
//! Each function becomes a [`graph::Graph`] of what depends on what. An operation is at fault if the control flow at
//! its place depends on something that can differ between threads. If it depends on the function's arguments, or on
//! how the function is reached, the demand is passed on to each call.

mod builder;
mod graph;

use graph::{Demand, Fault, Operation};
use naga::Module;

use super::Warnings;
use crate::shader::ir;

pub fn check(module: &Module, warnings: &mut Warnings) {
    let text = warnings.text;
    let applies = |demand: &Demand| match demand.operation {
        Operation::Barrier => true,
        Operation::Derivative => text.directives.enforces("derivative_uniformity", text.locate_line(demand.span)),
        Operation::Subgroup => text.directives.enforces("subgroup_uniformity", text.locate_line(demand.span)),
    };
    let stages = module.functions.iter().map(|_| None).chain(module.entry_points.iter().map(|it| Some(it.stage)));
    let mut summaries = Vec::new();
    for (function, stage) in ir::functions(module).zip(stages) {
        let mut graph = builder::build(module, function, stage, &summaries);
        graph.demands.retain(applies);
        let (summary, faults) = graph.solve();
        summaries.push(summary);
        for fault in faults {
            report(&fault, warnings);
        }
    }
}

fn report(fault: &Fault, warnings: &mut Warnings) {
    let text = warnings.text;
    let demand = &fault.demand;
    let name = text.source(demand.span).split(|letter| !crate::source::is_word(letter)).next().unwrap_or_default();
    let help = match demand.operation {
        _ if demand.is_of_argument => "give every thread the same index",
        Operation::Barrier => {
            "let every thread reach it: put the guard around the work alone, and read what decides a branch or a \
             loop with `workgroupUniformLoad`"
        }
        Operation::Derivative => {
            "move it before the branch, use `textureSampleLevel`, or add `diagnostic(off, derivative_uniformity);`"
        }
        Operation::Subgroup => "move it out of the branch, or add `diagnostic(off, subgroup_uniformity);`",
    };
    let what = if demand.is_of_argument {
        format!("the pointer of `{name}` is not uniform: it can differ between threads")
    } else {
        format!("`{name}` is in non-uniform control flow: some threads may reach it while others do not")
    };
    let Some(problem) = warnings.warn(text.locate_line(demand.span), &what, help) else { return };
    problem.also(demand.call.map(|span| text.locate_line(span)), "called from here");
    problem.also(fault.branch.map(|span| text.locate_line(span)), "threads can part ways here");
    if fault.source.is_defined() {
        problem.also(text.locate_line(fault.source), "this can differ between threads");
    }
}
