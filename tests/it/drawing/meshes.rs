use passgraph::Pipeline;
use serde_json::{Value, json};

use crate::inline::{Project, diagnostics};

const SQUARE: &str = "# a square\nv 0 0 0\nv 2 0 0 1 0 0\nv 2 2 0\nv 0 2 0\nvt 0 0.25\nf 1/1 2/1 \\\n -2/1 -1/1\n";

fn project(file: &str, contents: impl AsRef<[u8]>) -> Project {
    let sections = format!(
        r#"meshes: {{"m": Mesh(file: "{file}")}}, frame: [Render(name: "draw", mesh: "m", targets: ["screen"])]"#
    );
    let shader = "@vertex fn place(@location(0) position: vec4f) -> @builtin(position) vec4f { return position; }
        @fragment fn shade() -> @location(0) vec4f { return vec4f(1); }";
    let project = Project::new(&sections, shader);
    project.write(file, contents);
    project
}

fn floats(simulation: &mut passgraph::Simulation, part: &str) -> Vec<f32> {
    simulation.read_array(part).unwrap().to_vec().unwrap()
}

fn refusal(project: &Project) -> String {
    diagnostics(Pipeline::find(project.path("p.ron")).load())[0].message.clone()
}

/// One triangle, which a node mirrors in x and its parent moves.
fn triangle(uri: Option<&str>) -> Value {
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"translation": [0, 0, 5], "children": [1]}, {"scale": [-1, 1, 1], "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 36, "componentType": 5121, "count": 3, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 40}],
        "buffers": [{"byteLength": 40, "uri": uri}],
    })
}

fn triangle_bytes() -> Vec<u8> {
    [bytemuck::cast_slice(&[0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), &[0u8, 1, 2, 0][..]].concat()
}

fn glb(document: &Value) -> Vec<u8> {
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + 40), word(text.len()), *b"JSON"].concat();
    [header, text, [word(40), *b"BIN\0"].concat(), triangle_bytes()].concat()
}

#[test]
fn an_obj_file_gives_its_parts_and_reloads() {
    let project = project("m.obj", SQUARE);
    let mut simulation = project.start();
    assert_eq!(simulation.read::<u32>("m.indices").unwrap(), [0, 1, 2, 0, 2, 3]);
    assert_eq!(floats(&mut simulation, "m.normal")[..3], [0.0, 0.0, 1.0]);
    assert_eq!(floats(&mut simulation, "m.uv")[..2], [0.0, 0.75]);
    assert_eq!(floats(&mut simulation, "m.color")[..8], [1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0]);
    let lit = |picture: Vec<u8>| picture.chunks(4).filter(|pixel| pixel[0] == 255).count();
    assert_eq!(lit(simulation.screenshot([8, 8]).unwrap()), 16);

    project.write("m.obj", "v -1 -1 0\nv 3 -1 0\nv -1 3 0\nf 1 2 3\n");
    simulation.reload().unwrap();
    assert_eq!(lit(simulation.screenshot([8, 8]).unwrap()), 64);
    project.edit("p.ron", r#""m.obj""#, r#""m.obj", size: 1"#);
    simulation.reload().unwrap();
    assert_eq!(floats(&mut simulation, "m.position")[..6], [-0.5, -0.5, 0.0, 0.5, -0.5, 0.0]);
}

#[test]
fn an_obj_file_reads_the_same_however_it_was_saved() {
    let clean = floats(&mut project("m.obj", SQUARE).start(), "m.position");
    let windows = format!("\u{feff}{}", SQUARE.replace('\n', "\r\n").replace(' ', "\t"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [windows.into_bytes(), wide] {
        assert_eq!(floats(&mut project("m.obj", contents).start(), "m.position"), clean);
    }
}

#[test]
fn a_gltf_scene_is_placed_by_its_nodes_in_each_of_its_three_forms() {
    let inline = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAECAA==";
    let forms = [
        glb(&triangle(None)),
        triangle(Some("my%20data.bin")).to_string().into(),
        triangle(Some(inline)).to_string().into(),
    ];
    for contents in forms {
        let project = project("m.gltf", contents);
        project.write("my data.bin", triangle_bytes());
        let mut simulation = project.start();
        assert_eq!(floats(&mut simulation, "m.position"), [0.0, 0.0, 5.0, -1.0, 0.0, 5.0, 0.0, 1.0, 5.0]);
        assert_eq!(simulation.read::<u32>("m.indices").unwrap(), [0, 2, 1], "a mirror keeps the front");
        assert_eq!(floats(&mut simulation, "m.normal")[..3], [0.0, 0.0, 1.0]);
        assert_eq!(floats(&mut simulation, "m.color")[..4], [1.0, 0.5, 0.0, 1.0]);
    }
}

#[test]
fn a_gltf_file_reads_nothing_outside_its_folder() {
    let project = project("models/m.gltf", "");
    project.write("other.bin", triangle_bytes());
    std::os::unix::fs::symlink(project.path("other.bin"), project.path("models/link.bin")).unwrap();
    let absolute = project.path("other.bin").display().to_string();
    for uri in ["../other.bin", "..%2Fother.bin", "..\\other.bin", &absolute, &format!("file://{absolute}"), "link.bin"]
    {
        project.write("models/m.gltf", triangle(Some(uri)).to_string());
        assert!(refusal(&project).contains("outside its own folder"), "{uri}");
    }
}

#[test]
fn a_damaged_mesh_is_refused_with_its_cause() {
    for (text, cause) in [
        ("v 0 0 0\nf 1 1 2", "on line 2, a face names `v` 2, but 1 come before it"),
        ("v 0 0 nan", "on line 1, `nan` is not a finite number"),
        ("v 0 0 0\n\nf 1 1", "on line 3, a face needs at least three corners"),
        ("solid cube", "it has no triangles"),
    ] {
        assert!(refusal(&project("m.obj", text)).contains(cause), "{text}");
    }
    for (place, value, cause) in [
        ("/accessors/0/count", json!(4), "accessor 0 does not fit"),
        ("/accessors/0/count", json!(2), "names vertex 2 of a part that has 2"),
        ("/nodes/0/children", json!([0]), "node 0 is within itself"),
        ("/nodes/1/mesh", json!(9), "names mesh 9"),
    ] {
        let mut document = triangle(None);
        *document.pointer_mut(place).unwrap() = value;
        assert!(refusal(&project("m.glb", glb(&document))).contains(cause), "{place}");
    }
}

#[test]
fn no_change_to_one_byte_of_a_glb_file_panics_and_no_part_of_one_loads() {
    let whole = glb(&triangle(None));
    let text = br#"Pipeline(version: 1, meshes: {"m": Mesh(file: "m.glb")})"#;
    let loads = |bytes: &[u8]| Pipeline::memory("p.ron", [("p.ron", &text[..]), ("m.glb", bytes)]).load().is_ok();
    assert!(loads(&whole));
    for index in 0..whole.len() {
        assert!(!loads(&whole[..index]), "cut at {index}");
        for byte in [0, b'9', 0xff] {
            let mut changed = whole.clone();
            changed[index] = byte;
            loads(&changed);
        }
    }
}

#[test]
fn a_mesh_beyond_the_limits_is_refused_before_it_is_read() {
    let mut document = triangle(None);
    document["accessors"][0]["count"] = json!(8_388_609);
    assert!(refusal(&project("m.glb", glb(&document))).contains("limit of 8388608"));

    let mut document = triangle(None);
    document["meshes"][0]["primitives"] = json!(vec![json!({"attributes": {}}); 1025]);
    document["nodes"] = json!(vec![json!({"mesh": 0}); 1024]);
    document["scenes"][0]["nodes"] = (0..1024).collect();
    assert!(refusal(&project("m.glb", glb(&document))).contains("limit of 1048576"));
}
