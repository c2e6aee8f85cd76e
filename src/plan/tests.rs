//! The plan and the recorder, with no GPU.

use super::*;
use crate::graph::testing::{copy, draw, mix, model, repeat, store};

struct Planned {
    model: Model,
    plan: Plan,
    recorder: Recorder,
    env: Env,
}

impl Planned {
    #[track_caller]
    fn new(tick: &[String]) -> Self {
        let model = model(&tick.concat());
        let mut problems = Problems::default();
        let plan = Plan::new(&model, &mut problems);
        assert_eq!(problems.errors(), 0);
        let mut recorder = Recorder::optimising(&model, &plan, DeviceLimits::default());
        recorder.caches_are_stale = false;
        Self { env: model.env.clone(), model, plan, recorder }
    }

    /// Records a tick, or up to its next pause, and returns the name of each command's pass. `None` is an error.
    fn record(&mut self) -> Option<Vec<&str>> {
        let mut problems = Problems::default();
        self.recorder.recording.clear();
        self.recorder.record(&self.model, &self.plan, Stage::Tick, &mut self.env, &mut problems);
        let owners = self.recorder.recording.commands.iter().filter_map(|command| command.owner);
        let passes = owners.filter(|step| matches!(step, Step::Pass(_)));
        (problems.errors() == 0).then(|| passes.map(|step| self.model.step_name(step)).collect())
    }

    /// Answers a pause as the GPU would if the loop went on after every round of the chunk.
    fn go_on(&mut self) {
        let arguments = vec![[1; 4]; self.recorder.recording.arguments.len()];
        self.recorder.resume(&arguments);
    }

    /// Answers a pause as the GPU would if the loop ended with the chunk.
    fn end_loop(&mut self) {
        let arguments = self.recorder.recording.arguments.clone();
        self.recorder.resume(&arguments);
    }

    fn slot(&self, name: &str) -> SlotId {
        self.plan.slot_of[self.model.resource(name).unwrap()]
    }
}

fn order(tick: &[String]) -> String {
    let mut planned = Planned::new(tick);
    let mut names = planned.record().unwrap();
    names.dedup();
    names.join(", ")
}

fn while_loop(max: u32, body: &[String]) -> String {
    repeat("solve", &format!(r#"max: {max}, while: "c[0]""#), body)
}

#[test]
fn transients_share_memory_only_if_they_are_never_in_use_together() {
    let planned = Planned::new(&[copy("a", "t"), copy("t", "u"), copy("u", "v"), copy("v", "b")]);
    assert_ne!(planned.slot("t"), planned.slot("u"));
    assert_ne!(planned.slot("u"), planned.slot("v"));
    assert_eq!(planned.slot("t"), planned.slot("v"));
}

#[test]
fn a_pass_that_reads_what_it_writes_swaps_sides_or_copies() {
    let mut planned = Planned::new(&[copy("a", "a"), mix("b", "b", ""), copy("b", "c")]);
    assert_eq!(planned.record().unwrap(), ["a>a", "b>b", "b>b", "b>c"]);
    let slots = ["a", "b", "c"].map(|name| planned.slot(name));
    assert_eq!(slots.map(|slot| planned.plan.slots[slot].doubled), [true, true, false]);
    assert_eq!(slots.map(|slot| planned.recorder.sides[slot]), [Side::Back, Side::Front, Side::Front]);
}

#[test]
fn a_render_moves_out_from_between_dispatches() {
    assert_eq!(order(&[copy("a", "b"), draw("b"), copy("b", "c")]), "a>b, b>c, draw b");
    assert_eq!(order(&[copy("a", "b"), draw("c"), copy("b", "c")]), "draw c, a>b, b>c");
    let in_loop = repeat("l", "max: 1", &[copy("a", "b"), draw("b"), copy("b", "c")]);
    assert_eq!(order(&[in_loop]), "a>b, b>c, draw b");
}

#[test]
fn a_render_stays_where_the_edges_hold_it_or_nothing_is_gained() {
    assert_eq!(order(&[mix("a", "b", ""), draw("b"), mix("c", "b", "")]), "a>b, draw b, c>b");
    assert_eq!(order(&[copy("a", "b"), draw("b"), mix("b", "c", r#"after: ["draw b"]"#)]), "a>b, draw b, b>c");
    assert_eq!(order(&[copy("a", "b"), draw("c")]), "a>b, draw c");
}

#[test]
fn shared_memory_and_caches_hold_a_render_too() {
    assert_eq!(order(&[copy("a", "t"), draw("t"), copy("a", "u"), copy("u", "b")]), "a>t, draw t, a>u, u>b");
    assert_eq!(order(&[copy("a", "cache"), draw("cache"), copy("a", "d")]), "a>cache, draw cache, a>d");
}

#[test]
fn probes_see_the_passes_in_the_order_of_the_file_and_every_round() {
    let mut planned = Planned::new(&[copy("a", "b"), draw("b"), while_loop(100, &[mix("b", "c", "")])]);
    planned.recorder.probes = Probes::Outputs;
    let names = planned.record().unwrap();
    assert_eq!(names[..4], ["a>b", "a>b", "draw b", "draw b"]);
    assert_eq!(names.len(), 4 + 2 * 100);
}

#[test]
fn a_long_loop_records_as_much_whatever_its_max() {
    for max in [250, 2000] {
        let mut planned = Planned::new(&[while_loop(max, &[mix("a", "c", "")]), copy("c", "b")]);
        assert_eq!(planned.record().unwrap(), ["a>c"; 10]);
        assert!(planned.recorder.is_paused());
        planned.end_loop();
        assert_eq!(planned.record().unwrap(), ["c>b"]);
        assert!(!planned.recorder.is_paused());
    }
}

#[test]
fn a_loop_that_never_ends_gets_exactly_its_max_in_few_chunks() {
    let mut planned = Planned::new(&[while_loop(2000, &[mix("a", "c", "")])]);
    let mut chunks = vec![planned.record().unwrap().len()];
    while planned.recorder.is_paused() {
        planned.go_on();
        chunks.push(planned.record().unwrap().len());
    }
    assert!(chunks.iter().sum::<usize>() == 2000 && chunks.len() < 16, "{chunks:?}");
    assert_eq!(planned.record().unwrap().len(), 2000);
}

#[test]
fn a_short_loop_never_pauses() {
    let mut planned = Planned::new(&[while_loop(20, &[mix("a", "c", "")])]);
    for _ in 0..50 {
        assert_eq!(planned.record().unwrap().len(), 20);
    }
}

#[test]
fn a_mistake_beyond_the_first_chunk_is_found_before_anything_runs() {
    let after_the_loop = vec![while_loop(500, &[mix("a", "c", "")]), store("-tick")];
    let in_a_late_round = vec![while_loop(500, &[mix("a", "c", ""), store("if(round == 300, -tick, 0)")])];
    for tick in [after_the_loop, in_a_late_round] {
        let mut planned = Planned::new(&tick);
        planned.env.tick = 1;
        assert_eq!(planned.record(), None);
        assert!(planned.recorder.recording.commands.is_empty() && !planned.recorder.is_paused());
    }
}
