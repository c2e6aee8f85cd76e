//! CSV files and plain arrays, with a row for each element.

use super::{assert_refused, loader, python};
use crate::commands::process::expect;
use crate::inline::{Project, start_on};
use crate::support::gpu;

const BODY: &str = "struct Body { place: vec3f, mass: f32, kind: i32 }";

/// The bodies that the files of these tests hold, as [`bodies`] gives them.
const TWO_BODIES: [f32; 10] = [1.0, 2.0, 3.0, 0.5, -1.0, 4.0, 5.0, 6.0, 1500.0, 7.0];

fn project(buffers: &str, declarations: &str) -> Project {
    let shader = format!(
        "{declarations}\nvar<storage, read_write> touched: u32;\n@compute @workgroup_size(1) fn touch() {{ touched++; }}"
    );
    let tick = r#"tick: [Compute(name: "touch", threads: 1)]"#;
    Project::new(&format!(r#"buffers: {{"touched": Buffer(), {buffers}}}, {tick}"#), &shader)
}

fn two_bodies() -> Project {
    project(r#""bodies": Buffer(count: 2)"#, &format!("{BODY}\nvar<storage> bodies: array<Body>;"))
}

/// Every number of `bodies`, when it starts from this file.
fn bodies(project: &Project, file: &str) -> Vec<f32> {
    let mut simulation = start_on(gpu(), loader(project).data("bodies", project.path(file)));
    let mut numbers = Vec::new();
    for words in simulation.read::<[u32; 8]>("bodies").unwrap() {
        numbers.extend(words[..4].iter().map(|&word| f32::from_bits(word)));
        numbers.push(words[4] as i32 as f32);
    }
    numbers
}

#[test]
fn columns_fill_a_struct_by_name_or_in_order() {
    let project = two_bodies();
    for text in [
        "1,2,3,0.5,-1\n4,5,6,1.5e3,7",
        "kind,mass,place.x,place.y,place.z\n-1,0.5,1,2,3\n7,1500,4,5,6\n",
        "\u{feff}Place X;Place Y;Place Z;Mass;Kind\r\n1;2;3;0,5;-1\r\n4;5;6;1500;7\r\n;;;;\r\n",
        ",place_x,place_y,place_z,mass,kind\r10,1,2,3,.5,-1.0\r20,4,5,6,1500,7.0\r",
        "index,place.x,place.y,place.z,mass,kind\n1,4,5,6,1500,7\n0,1,2,3,0.5,-1\n",
    ] {
        project.write("bodies.csv", text);
        assert_eq!(bodies(&project, "bodies.csv"), TWO_BODIES, "{text}");
    }
    python(
        &project,
        &format!(
            "a = np.array({TWO_BODIES:?}).reshape(2, 5)
np.savetxt('spaces.txt', a, header='x y z mass kind')
np.save('plain', a)
np.save('fortran', np.asfortranarray(a.astype('>f4')))"
        ),
    );
    for file in ["spaces.txt", "plain.npy", "fortran.npy"] {
        assert_eq!(bodies(&project, file), TWO_BODIES, "{file}");
    }
}

#[test]
fn fields_with_no_column_keep_what_init_gave_them() {
    let shader = format!(
        "{BODY}\nvar<storage, read_write> bodies: array<Body>;
        @compute @workgroup_size(1) fn seed() {{ bodies[0] = Body(vec3f(1, 2, 3), 9, -1); }}"
    );
    let project =
        Project::new(r#"buffers: {"bodies": Buffer(count: 1)}, init: [Compute(name: "seed", threads: 1)]"#, &shader);
    project.write("masses.csv", "mass\n0.5\n");
    assert_eq!(bodies(&project, "masses.csv"), TWO_BODIES[..5]);
}

#[test]
fn a_csv_dump_loads_back_to_the_same_bits() {
    let project = project(
        r#""cells": Buffer(count: (3, 2, 2)), "totals": Buffer()"#,
        "struct Cell { row: u32, flow: vec2f, bins: array<i32, 2> }
        struct Totals { sum: f32, count: u32 }
        var<storage> cells: array<Cell>;
        var<storage> totals: Totals;",
    );
    project.edit("p.ron", "buffers:", r#"textures: {"paint": Texture(format: Bgra8Unorm, size: (3, 2))}, buffers:"#);
    python(
        &project,
        "random = np.random.default_rng(1)
cells = np.zeros((2, 2, 3), [('row', 'u4'), ('flow', 'f4', 2), ('bins', 'i4', 2)])
cells['row'] = random.integers(0, 2**32, cells.shape)
cells['flow'] = random.normal(size=(2, 2, 3, 2)) * 1e-20
cells['flow'][0, 0, 0] = np.inf, -0.0
cells['bins'] = random.integers(-2**31, 2**31, (2, 2, 3, 2))
np.save('cells', cells)
np.save('totals', np.array([0.1, 4e9]))
np.save('paint', random.integers(0, 256, (2, 3, 4), 'u1'))",
    );
    let run = |from: &str, to: &str| {
        let flags =
            ["cells", "totals", "paint"].map(|name| format!("--file {name}={name}.{from} --dump {name}={name}.{to}"));
        expect(&project, &format!("run p.ron --headless --ticks 0 --json {}", flags.join(" ")), 0, "").json()
    };
    assert_eq!(run("npy", "csv")[0]["hashes"], run("csv", "json")[0]["hashes"]);
}

#[test]
fn a_matrix_fills_a_grid() {
    let project = project(r#""grid": Buffer(count: (3, 2))"#, "var<storage> grid: array<u32>;");
    for text in ["1,2,3\n4,5,6\n", ",0,1,2\n0,1,2,3\n1,4,5,6\n", "height\n1\n2\n3\n4\n5\n6\n"] {
        project.write("grid.csv", text);
        let mut simulation = start_on(gpu(), loader(&project).data("grid", project.path("grid.csv")));
        assert_eq!(simulation.read::<u32>("grid").unwrap(), [1, 2, 3, 4, 5, 6], "{text}");
    }
    project.write("grid.csv", "1,4\n2,5\n3,6\n");
    assert_refused(loader(&project).data("grid", project.path("grid.csv")), &["3 rows of 2", "2 rows of 3"]);
}

#[test]
fn a_refusal_names_the_file_the_line_and_the_cause() {
    let project = two_bodies();
    for (text, cause) in [
        ("kind\n1\n\n2.5\n", "line 4, column `kind` is 2.5, which does not fit in i32"),
        ("mass\n1\n1e99\n", "line 3, column `mass` is 1e99, which does not fit in f32"),
        ("mass\n1\n2 kg\n", "line 3, column `mass` is `2 kg`"),
        ("mas\n1\n2\n", "did you mean `mass`"),
        ("mass,Mass\n1,1\n2,2\n", "two columns are for `mass`"),
        ("place.x,place.y\n1,1\n2,2\n", "none for `place.z`"),
        ("mass\n1\n2\n3\n", "it has 3 rows of 1 numbers, but must have 2 rows"),
        ("1,2,3,4\n5,6,7,8\n", "must have 2 rows of 5"),
        ("index,mass\n1,1\n1,2\n", "line 3 has the coordinates of an earlier line"),
        ("index,mass\n1,1\n2,2\n", "line 3, column `index` is 2, but must be a whole number from 0 to 1"),
    ] {
        project.write("bad.csv", text);
        assert_refused(loader(&project).data("bodies", project.path("bad.csv")), &["bad.csv", cause]);
    }
    python(&project, "np.save('bad', np.full((2, 5), 0.5))");
    assert_refused(loader(&project).data("bodies", project.path("bad.npy")), &["`a[0][4]` is 0.5", "i32"]);
}

#[test]
fn a_buffer_with_no_count_takes_its_shape_from_its_file() {
    let project = project(
        r#""bodies": Buffer(file: "bodies.csv"), "forces": Buffer(count: "count(bodies)"), "grid": Buffer(file: "grid.npy")"#,
        &format!(
            "{BODY}
            var<storage> bodies: array<Body>;
            var<storage> forces: array<f32>;
            var<storage> grid: array<vec2f>;"
        ),
    );
    project.write("bodies.csv", "mass\n1\n2\n3\n");
    project.write("matrix.csv", "1,2,3,4,5,6\n1,2,3,4,5,6\n");
    project.write("cells.csv", "column,row,x,y\n0,1,0,0\n0,0,0,0\n");
    python(
        &project,
        "np.save('grid', np.zeros((4, 5, 2))); np.save('plain', np.zeros((7, 5))); np.save('flat', np.zeros(12))
np.save('records', np.zeros(9, [('mass', 'f4')])); Image.new('RGB', (3, 8)).save('picture.png')",
    );
    let shape = |resource: &str, file: &str, measured: &str| {
        let resources = loader(&project).data(resource, project.path(file)).load().unwrap().describe().resources;
        resources.into_iter().find(|resource| resource.name == measured).unwrap().shape
    };
    for (file, count) in [("bodies.csv", 3), ("plain.npy", 7), ("records.npy", 9)] {
        assert_eq!(shape("bodies", file, "forces"), [count], "{file}");
    }
    assert_eq!(shape("grid", "grid.npy", "grid"), [4, 5, 2]);
    assert_eq!(shape("grid", "flat.npy", "grid"), [6, 2]);
    assert_eq!(shape("grid", "matrix.csv", "grid"), [2, 3, 2]);
    assert_eq!(shape("grid", "cells.csv", "grid"), [2, 1, 2]);
    assert_eq!(shape("grid", "picture.png", "grid"), [8, 3, 2]);
    assert_refused(loader(&project).data("grid", project.path("plain.npy")), &["its count", "must end in (2,)"]);
}
