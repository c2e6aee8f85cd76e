//! The debugger, the inspector, the plots, and pipelines that are made of `Map`s.

use egui::{Key, vec2};

use super::harness::{SIZE, Workbench};

const ROD: &str = r#"Pipeline(
    version: 1,
    rate: 5000,
    buffers: {"rod": Buffer(count: 30, of: "f32")},
    defaults: (shader: "rod.wgsl", over: "rod"),
    tick: [
        Map(name: "warm"),
        Reduce(name: "total", op: Sum),
    ],
    until: "total >= 15000",
    ui: (plots: ["total", "tick"]),
)
"#;

const ROD_SHADER: &str = r#"#import "passgraph/pipeline.wgsl"
#import "passgraph/debug.wgsl"
fn warm(i: i32) -> f32 {
    if i == 3 { print(rod_at(i)); }
    return rod_at(i) + 1;
}
fn total(i: i32) -> f32 { return rod_at(i); }
"#;

fn rod(shader: &str) -> Workbench {
    Workbench::with_files(SIZE, &[("p.ron", ROD), ("rod.wgsl", shader)])
}

#[test]
fn until_is_a_plain_pause_and_plots_have_every_tick_up_to_it() {
    let mut bench = rod(ROD_SHADER);
    bench.key(Key::F6);
    bench.key(Key::Space);
    bench.wait_for("paused: `total >= 15000` is true after 500 ticks");
    bench.settle();
    assert!(bench.shows("tick 500") && bench.shows("15000"));
    let status = bench.status.lock();
    assert!(status.paused && status.problem.is_none());
    let expected: Vec<_> = (0..=500).map(|tick| [f64::from(tick), f64::from(30 * tick)]).collect();
    assert_eq!(status.plots["total"].clone().unwrap(), expected);
}

#[test]
fn the_debug_switch_keeps_the_state_and_a_finding_opens_its_cell_and_its_line() {
    let faulty = "+ 1 + select(0, sqrt(2.5 - rod_at(i)) * 1e-30, i == 17);";
    let mut bench = rod(&ROD_SHADER.replace("+ 1;", faulty));
    bench.key(Key::F10);
    bench.key(Key::F10);
    bench.click("Debug");
    bench.key(Key::F10);
    bench.wait_for("tick 2 (3, 0, 0): rod_at(i) = 2.0");
    bench.key(Key::Space);
    bench.wait_for("error: in tick 3");
    bench.wait_for("Element 17");
    assert!(bench.status.lock().paused);

    bench.click("5 |");
    bench.command(Key::F);
    bench.type_text("2.5");
    bench.key(Key::Escape);
    bench.type_text("9.5");
    bench.wait_for("reloaded");
    bench.key(Key::F10);
    let run = bench.run();
    assert!(run.is_debugging && run.ticks == 4 && bench.status.lock().problem.is_none());
    assert_eq!(bench.read("rod"), [4.0_f32.to_bits(); 30]);
}

#[test]
fn the_inspector_opens_on_named_fields_of_the_cell_under_the_pointer() {
    let mut bench = Workbench::new(SIZE);
    bench.key(Key::F2);
    bench.drag(bench.cell(0, 0), bench.cell(15, 0));
    bench.key(Key::F4);
    let corner = bench.find("Draw").left_bottom() + vec2(5.0, 25.0);
    bench.hover(corner);
    bench.wait_for("Cell (0, 0)");
    assert!(bench.find("sand").y_range().contains(bench.find("kind").center().y));
    bench.hover(corner + vec2(0.0, 45.0));
    bench.wait_for("Cell (0, 1)");
    bench.wait_for("air");
}

#[test]
fn maps_and_reductions_are_dragged_switched_off_and_added() {
    let mut bench = rod(ROD_SHADER);
    bench.key(Key::F3);
    bench.wait_for("show rod");
    let from = bench.find("warm").center();
    let to = bench.find("total").center() + vec2(0.0, 6.0);
    bench.drag(from, to);
    bench.key(Key::F10);
    assert_eq!(bench.read("total"), [0], "the sum is now taken first");
    let dot = bench.find("total").left_center() - vec2(11.0, 0.0);
    bench.drag(dot, dot);
    assert_eq!(bench.run().disabled, ["total", "total.finish"]);

    bench.click("Add…");
    bench.type_text("cool");
    bench.key(Key::Enter);
    bench.command(Key::F);
    bench.type_text("rod_at(p)");
    bench.key(Key::Escape);
    bench.type_text("rod_at(p) / 4");
    bench.command(Key::Enter);
    bench.key(Key::F10);
    assert_eq!(bench.read("rod"), [0.5_f32.to_bits(); 30]);

    // The first pass of `frame` must not take the picture away.
    bench.key(Key::F3);
    bench.click("Add…");
    bench.click("Render: draw");
    bench.type_text("shade");
    bench.key(Key::Enter);
    assert!(bench.text_of("p.ron").contains("Show(over: \"rod\"),\n        Render(name: \"shade\""));
    assert!(bench.status.lock().problem.is_none());
}
