//! Data in and out, checked against NumPy itself.

use std::process::Command;

use image::AnimationDecoder;

use super::process::{Outcome, counter, expect, report};
use crate::data::python;
use crate::inline::Project;

const SECTIONS: &str = r#"
    textures: {"image": Texture(format: Rgba8Unorm, size: (3, 2)), "heat": Texture(format: Rg16Float, size: (3, 2))},
    buffers: {"bodies": Buffer(count: 2), "grid": Buffer(count: (3, 2))},
    tick: [Compute(name: "step", over: "grid")],
    frame: [Render(name: "show", targets: ["screen"])]"#;

const SHADER: &str = "struct Body { id: u32, place: vec3f }
    var<storage, read_write> bodies: array<Body>;
    var<storage, read_write> grid: array<i32>;
    var<uniform> tick: u32;
    @compute @workgroup_size(1) fn step(@builtin(global_invocation_id) id: vec3u) {
        grid[id.y * 3u + id.x] -= i32(id.y * 10u + id.x);
        if id.y == 0u && id.x < 2u { bodies[id.x].place.z += 0.1; }
    }
    @fragment fn show() -> @location(0) vec4f { return vec4f(f32(tick % 2u), 0.0, 1.0, 1.0); }";

#[test]
fn arrays_go_in_from_numpy_and_come_out_to_it() {
    let project = Project::new(SECTIONS, SHADER);
    python(
        &project,
        "np.save('grid', np.asfortranarray(np.arange(6, dtype='>i8').reshape(2, 3)))
np.save('heat', np.arange(12).reshape(2, 3, 2) / 4)
np.save('image', np.arange(24, dtype='u1').reshape(2, 3, 4))
np.save('bodies', np.array([((1, 2, 3), 7), ((4, 5, 6), 8)], dtype=[('place', 'f8', 3), ('id', 'u2')]))
np.save('tall', np.zeros((3, 2))); np.save('half', np.full((2, 3), 0.5))",
    );
    let through = ["grid", "heat", "image", "bodies"]
        .map(|name| format!("--file {name}={name}.npy --dump {name}={name}_out.npy "));
    expect(&project, &format!("run p.ron --headless --ticks 1 {}", through.concat()), 0, "");
    python(
        &project,
        "grid, heat, image, bodies = (np.load(f'{it}_out.npy') for it in ['grid', 'heat', 'image', 'bodies'])
assert grid.dtype == 'i4' and grid.tolist() == [[0, 0, 0], [-7, -7, -7]], grid
assert heat.dtype == 'f2' and np.array_equal(heat, np.load('heat.npy'))
assert image.dtype == 'u1' and np.array_equal(image, np.load('image.npy'))
assert bodies['id'].tolist() == [7, 8] and np.allclose(bodies['place'], [[1, 2, 3.1], [4, 5, 6.1]])",
    );
    expect(
        &project,
        "run p.ron --headless --ticks 0 --file grid=tall.npy",
        2,
        "its shape is (3, 2), but must be (2, 3)",
    );
    expect(
        &project,
        "run p.ron --headless --ticks 0 --file grid=half.npy",
        2,
        "`a[0, 0]` is 0.5, which does not fit in i32",
    );
}

#[test]
fn text_dumps_name_their_fields() {
    let project = Project::new(SECTIONS, SHADER);
    expect(
        &project,
        "run p.ron --headless --ticks 1 --dump bodies=b.csv --dump bodies=b.json --dump grid=g.csv --dump grid=g.json",
        0,
        "",
    );
    assert_eq!(project.read("b.csv"), "index,id,place.x,place.y,place.z\n0,0,0.0,0.0,0.1\n1,0,0.0,0.0,0.1\n");
    assert_eq!(project.read("b.json").trim(), r#"[{"id":0,"place":[0.0,0.0,0.1]},{"id":0,"place":[0.0,0.0,0.1]}]"#);
    assert!(project.read("g.csv").starts_with("column,row,value\n0,0,0\n1,0,-1\n2,0,-2\n0,1,-10\n"));
    assert_eq!(project.read("g.json").trim(), "[[0,-1,-2],[-10,-11,-12]]");

    let project = counter();
    expect(&project, "run p.ron --headless --ticks 5 --every 2 --set gain=4 --series s.csv", 0, "");
    assert_eq!(project.read("s.csv"), "ticks,count\n0,0\n2,8\n4,16\n5,20\n");
    let settings: serde_json::Value = serde_json::from_str(&project.read("s.csv.settings.json")).unwrap();
    assert_eq!(settings["settings"]["gain"], 4);
    let report = report(&project, "run p.ron --headless --ticks 1 --set gain=4 --seed 9 --series s.csv");
    assert_eq!(report["settings"], settings["settings"]);
    assert_eq!(report["seed"], 9);
    assert!(project.read("s.csv.settings.json").contains(r#""seed": 9"#));
}

#[test]
fn pictures_go_in_and_come_out() {
    let project = Project::new(SECTIONS, SHADER);
    let picture = image::RgbaImage::from_fn(5, 4, |x, y| image::Rgba([x as u8, y as u8, 200, 128]));
    picture.save(project.path("in.png")).unwrap();
    let outputs = "--dump image=out.png --screenshot shot{tick}.png --video film.gif --size 6x4";
    report(&project, &format!("run p.ron --headless --ticks 2 --every 1 --file image=in.png {outputs}"));
    let open = |name| image::open(project.path(name)).unwrap().to_rgba8();
    assert_eq!(open("out.png"), picture);
    assert_eq!(
        ["shot000001.png", "shot000002.png"].map(|name| open(name)[(5, 3)].0),
        [[255, 0, 255, 255], [0, 0, 255, 255]]
    );
    let film =
        image::codecs::gif::GifDecoder::new(std::io::Cursor::new(std::fs::read(project.path("film.gif")).unwrap()))
            .unwrap();
    assert_eq!(film.into_frames().map(|frame| frame.unwrap().buffer()[(0, 0)].0[0]).collect::<Vec<_>>(), [0, 255, 0]);
}

#[test]
fn mp4_goes_through_ffmpeg() {
    let project = Project::new(SECTIONS, SHADER);
    let arguments = "run p.ron --headless --ticks 9 --video film.mp4 --size 33x17";
    Outcome::of(super::process::passgraph(&project, arguments).env("PATH", "")).expect(2, "needs ffmpeg");
    expect(&project, arguments, 0, "");
    let probe = "-v error -count_frames -show_entries stream=width,height,nb_read_frames -of csv=p=0 film.mp4";
    Outcome::of(Command::new("ffprobe").current_dir(project.path("")).args(probe.split(' '))).expect(0, "34,18,10");
}
