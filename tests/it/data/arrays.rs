//! `.npy` files.

use super::{FORMATS, assert_refused, loader, python};
use crate::commands::process::expect;
use crate::inline::{Project, diagnostics, ron, start_on, words};
use crate::support::gpu;

/// A pass that loads the shader, so that its declarations give the buffers their types.
const TOUCH: &str = r#"tick: [Compute(name: "touch", threads: 1)]"#;

fn project(buffers: &str, declarations: &str) -> Project {
    let shader = format!(
        "{declarations}\nvar<storage, read_write> touched: u32;\n@compute @workgroup_size(1) fn touch() {{ touched++; }}"
    );
    Project::new(&format!(r#"buffers: {{"touched": Buffer(), {buffers}}}, {TOUCH}"#), &shader)
}

#[test]
fn every_texture_format_goes_in_and_out_unchanged() {
    let mut textures = String::new();
    let mut dumps = String::new();
    for format in FORMATS.split_whitespace() {
        textures +=
            &format!(r#""{format}": Texture(format: {format}, size: (5, 3), layers: 2, file: "{format}.npy"),"#);
        dumps += &format!(" --dump {format}={format}.out.npy");
    }
    let project = Project::new(&format!("textures: {{{textures}}}"), "");
    let each_format = format!("for name in '''{FORMATS}'''.split():");
    python(
        &project,
        &format!(
            "import re
random = np.random.default_rng(1)
{each_format}
    channels, bits, kind = re.match(r'([A-Za-z]+)(\\d+)(.).*', name).groups()
    dtype, shape = ('u4', ()) if kind.islower() else ({{'U': 'u', 'S': 'i', 'F': 'f'}}[kind] + str(int(bits) // 8), (len(channels),))
    raw = random.bytes(30 * np.dtype(dtype).itemsize * int(np.prod(shape)))
    np.save(name, np.frombuffer(raw, dtype).reshape(2, 3, 5, *shape).squeeze())"
        ),
    );
    expect(&project, &format!("run p.ron --headless --ticks 0{dumps}"), 0, "");
    python(
        &project,
        &format!(
            "{each_format}
    before, after = np.load(name + '.npy'), np.load(name + '.out.npy')
    assert (before.dtype, before.shape, before.tobytes()) == (after.dtype, after.shape, after.tobytes()), name"
        ),
    );
}

#[test]
fn every_number_type_order_and_version_loads() {
    let project = project(r#""grid": Buffer(count: (3, 2))"#, "var<storage> grid: array<i32>;");
    let written = python(
        &project,
        "for kind in '? u1 u2 u4 u8 i1 i2 i4 i8 f2 f4 f8'.split():
    for index, (order, layout, version) in enumerate([('<', 'C', 1), ('>', 'F', 2), ('<', 'F', 3)]):
        name = f'{np.dtype(kind).name}_{index}.npy'
        with open(name, 'wb') as file:
            np.lib.format.write_array(file, np.array([[0, 1, 2], [3, 0, 100]], order + kind, order=layout), (version, 0))
        print(name)",
    );
    assert_eq!(written.stdout.lines().count(), 36);
    for name in written.stdout.lines() {
        let mut simulation = start_on(gpu(), loader(&project).data("grid", project.path(name)));
        let expected = if name.starts_with("bool") { [0, 1, 1, 1, 0, 1] } else { [0, 1, 2, 3, 0, 100] };
        assert_eq!(words(&mut simulation, "grid"), expected, "{name}");
    }
}

#[test]
fn records_load_however_numpy_lays_them_out() {
    let project = project(
        r#""bodies": Buffer(count: 2), "one": Buffer(file: "one.npy"), "number": Buffer(file: "number.npy")"#,
        "struct Inner { turn: mat2x2f, größe: u32 }
        struct Body { id: u32, place: vec3f, inner: Inner }
        var<storage> bodies: array<Body>;
        var<storage> one: Inner;
        var<storage> number: f32;",
    );
    let variants = python(
        &project,
        "inner = [('turn', 'f2', (2, 2)), ('größe', 'u1')]
fields = [('id', 'u1'), ('place', 'f8', 3), ('inner', inner)]
rows = [(1, (2, 3, 4), ([[5, 6], [7, 8]], 9)), (11, (12, 13, 14), ([[15, 16], [17, 18]], 19))]
np.save('one', np.array(rows[0][2], inner)); np.save('number', 2.5)
variants = {
    'packed': fields,
    'aligned': np.dtype(fields, align=True),
    'mixed': [('id', '>u2'), ('place', '<f4', 3), ('inner', [('turn', '>f8', (2, 2)), ('größe', '<i8')])],
    'gaps': {'names': ['id', 'place', 'inner'], 'formats': ['u1', '3f4', inner], 'offsets': [3, 9, 40], 'itemsize': 77},
    'titled': [(('Its number', 'id'), 'u1'), *fields[1:]],
    'nested': [('id', 'u1'), ('place', 'f8', 3), ('inner', [('turn', ('f4', 2), 2), ('größe', 'u1')])],
}
for name, dtype in variants.items():
    np.save(name, np.array(rows, dtype))
    print(name)",
    );
    for name in variants.stdout.lines() {
        let dumps = "--dump bodies=bodies.json --dump bodies=out.npy --dump one=one.json --dump number=number.json";
        expect(&project, &format!("run p.ron --headless --ticks 0 --file bodies={name}.npy {dumps}"), 0, "");
        let second = r#"{"id":11,"place":[12.0,13.0,14.0],"inner":{"turn":[[15.0,16.0],[17.0,18.0]],"größe":19}}]"#;
        assert!(project.read("bodies.json").trim().ends_with(second), "{name}: {}", project.read("bodies.json"));
    }
    assert_eq!(project.read("one.json").trim(), r#"{"turn":[[5.0,6.0],[7.0,8.0]],"größe":9}"#);
    assert_eq!(project.read("number.json").trim(), "2.5");
    python(&project, "out = np.load('out.npy')\nassert (out == np.load('packed.npy').astype(out.dtype)).all()");
}

#[test]
fn integers_of_64_bits_keep_every_bit() {
    let project = project(
        r#""unsigned": Buffer(count: 2, file: "i8.npy", readback: true), "signed": Buffer(count: 2, file: "u8.npy")"#,
        "var<storage> unsigned: array<u64>;\nvar<storage> signed: array<i64>;",
    );
    python(&project, "for kind in 'i8', 'u8': np.save(kind, np.array([2**63 - 1, 2**53 + 1], '>' + kind))");
    let outputs = "--dump signed=s.npy --dump signed=s.csv --dump signed=s.json --series series.csv --json";
    let report = expect(&project, &format!("run p.ron --headless --ticks 1 {outputs}"), 0, "").stdout;
    for text in [report, project.read("s.csv"), project.read("s.json"), project.read("series.csv")] {
        assert!(text.contains("9223372036854775807") && text.contains("9007199254740993"), "{text}");
    }
    python(&project, "assert np.load('s.npy').tolist() == [2**63 - 1, 2**53 + 1]");

    project.edit("p.ron", r#", file: "u8.npy""#, "");
    let mut simulation = project.start();
    simulation.write("signed", &[i64::MAX, -1]).unwrap();
    project.edit("s.wgsl", "array<i64>", "array<u64>");
    assert_eq!(simulation.reload().unwrap(), ["`signed` had 1 values that do not fit its new type"]);
    assert_eq!(simulation.read::<u64>("signed").unwrap(), [i64::MAX as u64, 0]);
}

#[test]
fn channels_fill_packed_and_normalised_formats() {
    let project = Project::new("", "");
    python(
        &project,
        "np.save('levels', np.array([[[1023, 1, 0, 2]]])); np.save('floats', np.array([[[1, 0.5, 2.0]]]))
np.save('mask', np.array([[True, False, True, True]])); np.save('colour', np.array([[[1, 2, 3, 4]]]))",
    );
    let cases = [
        ("Rgb10a2Unorm", "levels", 1023 | 1 << 10 | 2 << 30),
        ("Rgb10a2Uint", "levels", 1023 | 1 << 10 | 2 << 30),
        ("Rg11b10Ufloat", "floats", 15 << 6 | 14 << 17 | 16 << 27),
        ("R8Unorm", "mask", 0xffff_00ff),
        ("Bgra8Unorm", "colour", 0x0401_0203),
    ];
    for (format, file, word) in cases {
        project.write("p.ron", ron(&format!(r#"textures: {{"t": Texture(format: {format}, file: "{file}.npy")}}"#)));
        assert_eq!(words(&mut project.start(), "t"), [word], "{format}");
    }
}

#[test]
fn a_refusal_says_what_was_found_what_is_wanted_and_what_to_type() {
    let project = project(
        r#""bodies": Buffer(count: 4), "floats": Buffer(count: 4), "grid": Buffer(count: (3, 2))"#,
        "struct Body { place: vec3f, speed: vec3f }
        var<storage> bodies: array<Body>;
        var<storage> floats: array<f32>;
        var<storage> grid: array<u32>;",
    );
    project.edit("p.ron", "buffers:", r#"textures: {"level": Texture(format: R8Unorm, size: (1, 1))}, buffers:"#);
    let cases: [(&str, &str, &[&str]); 16] = [
        ("bodies", "np.zeros((4, 5))", &["(4, 5)", "records of struct { place", "(4,)", "in the shape (4, 6)"]),
        ("floats", "np.zeros((4, 6))", &["its shape is (4, 6), but must be (4,)", "`count` or `size` (6, 4)"]),
        ("floats", "np.zeros((2, 2))", &["a.reshape((4,))"]),
        ("grid", "np.zeros((3, 2))", &["`a.T`"]),
        ("floats", "np.zeros(4, [('x', 'f4')])", &["the fields `x`", "plain f32"]),
        ("bodies", "np.zeros(4, [('plaec', 'f4', 3)])", &["did you mean `place`"]),
        ("bodies", "np.zeros(4, [('place', 'f4', 2)])", &["in the field `place`, its shape is (2,), but must be (3,)"]),
        (
            "bodies",
            "np.full(4, 1e300, [('speed', 'f8', 3)])",
            &["`a[0]['speed'][0]` is 1e300, which does not fit in f32"],
        ),
        ("grid", "np.array([[0, 0, 0], [0, -1, 0]])", &["`a[1, 1]` is -1, which does not fit in u32"]),
        ("floats", "np.full(4, 2**24 + 1)", &["16777217, which f32 cannot hold exactly", "astype('f4')"]),
        ("level", "np.array([[np.nan]])", &["NaN, which does not fit in unorm8"]),
        ("floats", "np.zeros(4, complex)", &["complex numbers", "a.real"]),
        ("floats", "np.array([None] * 4)", &["pickled Python objects"]),
        ("floats", "np.zeros(4, 'M8[s]')", &["dates or times"]),
        ("bodies", "np.zeros(4, [('place', 'U3')])", &["in the field `place`, it holds text"]),
        ("floats", "np.zeros((0, 4))", &["it is empty"]),
    ];
    let saves: String = (0..).zip(&cases).map(|(index, case)| format!("np.save('{index}', {})\n", case.1)).collect();
    python(
        &project,
        &format!("{saves}np.savez('many', a=1)\nopen('cut.npy', 'wb').write(open('0.npy', 'rb').read()[:-1])"),
    );
    for (index, (resource, _, parts)) in cases.iter().enumerate() {
        assert_refused(loader(&project).data(resource, project.path(&format!("{index}.npy"))), parts);
    }
    assert_refused(loader(&project).data("floats", project.path("many.npz")), &["such as a .npz", "numpy.save"]);
    assert_refused(loader(&project).data("floats", project.path("cut.npy")), &["cut short"]);

    // What the first message says to type does mend the file.
    let error = diagnostics(loader(&project).data("bodies", project.path("0.npy")).load()).remove(0).message;
    let dtype = error.split("with the dtype ").nth(1).unwrap().split(", or plain").next().unwrap();
    python(&project, &format!("np.save('0', np.zeros(4, {dtype}))"));
    loader(&project).data("bodies", project.path("0.npy")).load().unwrap();
}

#[test]
fn no_two_columns_of_a_csv_have_one_name() {
    let project =
        project(r#""cells": Buffer(count: (1, 2))"#, "struct Cell { row: u32 }\nvar<storage> cells: array<Cell>;");
    expect(&project, "run p.ron --headless --ticks 0 --dump cells=c.csv", 0, "");
    assert_eq!(project.read("c.csv"), "column,element row,row\n0,0,0\n0,1,0\n");
}
