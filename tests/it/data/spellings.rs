//! RON's many spellings, in each place that reads RON. The parser's own tests list them all.

use crate::commands::process::{expect, report};
use crate::inline::Project;

const PIPELINE: &str = r##"#![enable(implicit_some)]
    Pipeline(
        version: 0x1u8,
        uniforms: {"a": F32(default: .5), "b": F32(default: 5., range: 0..=1e1), r"c": F32(default: 0.1f32, range: (0, .1)), "d": F32()},
        tables: {"rows": Table(files: [r#"rows.ron"#], fields: {"x": F32()})},
        buffers: {"out": Buffer(readback: Some(true))},
        tick: [Compute(name: "co\
            py", shader: "s\x2ewgsl", threads: +1_u32)],
    ) // no line end"##;

const SHADER: &str = "struct Values { a: f32, b: f32, c: f32, d: f32 }
    struct Row { x: f32 }
    var<uniform> values: Values;
    var<storage> rows: array<Row>;
    var<storage, read_write> out: array<f32, 5>;
    @compute @workgroup_size(1) fn copy() { out = array(values.a, values.b, values.c, values.d, rows[0].x); }";

#[test]
fn pipelines_rows_scripts_and_arguments_read_alike() {
    let project = Project::new("", SHADER);
    project.write("p.ron", PIPELINE);
    project.write("rows.ron", "#![enable(unwrap_newtypes)] [(name: r#first, x: -.25f64)]");
    project.write("x.ron", r#"Script(version: 1, ticks: 1u64, events: [Set(tick: 0b0, values: {"d": 2_5.e-1})])"#);
    let out =
        |arguments: &str| report(&project, &format!("run p.ron --headless {arguments}"))["readback"]["out"].to_string();
    assert_eq!(out("--script x.ron"), "[0.5,5.0,0.1,2.5,-0.25]");
    assert_eq!(out("--ticks 1 --set a=1.5f32 --set b=0o7u8 --set d=-.5"), "[1.5,7.0,0.1,-0.5,-0.25]");

    for typed in [",5", "(5", "5]", "1,5", "5,,"] {
        expect(
            &project,
            &format!("run p.ron --headless --ticks 0 --set a={typed}"),
            2,
            "cannot set `a`: expected a number",
        );
    }
}
