import pytest

RON = """Pipeline(
    version: 1,
    uniforms: {"gain": F32(default: 1), "n": U32(default: 3), "wind": Vec2(), "mode": Choice(options: [Calm, Gusty])},
    presets: {"steep": {"gain": 10}},
    buffers: {"grid": Buffer(count: ("n", 2), of: "vec2f"), "bodies": Buffer(count: 2, of: "Body")},
    defaults: (shader: "shaders/add.wgsl", over: "grid"),
    tick: [Map(name: "add"), Map(name: "age", over: "bodies"), Reduce(name: "top", op: Max)],
    checks: {"bounded": "gain != 13 || top < 30"},
)"""
WGSL = """#import "passgraph/pipeline.wgsl"
#import "../body.wgsl"
fn add(p: vec2i) -> vec2f { return grid_at(p) + params.gain + f32(params.seed) + params.wind * f32(params.mode); }
fn age(i: i32) -> Body { return Body(bodies_at(i).age + 1, bodies_at(i).place); }
fn top(p: vec2i) -> f32 { return grid_at(p).x; }
"""
FILES = {"shaders/add.wgsl": WGSL, "body.wgsl": "struct Body { age: u32, place: vec3f }"}


@pytest.fixture
def pipeline(tmp_path):
    """Each tick adds `gain` and the seed to `grid`, whose greatest value is `top`."""
    folder = tmp_path / "sim"
    (folder / "shaders").mkdir(parents=True)
    for name, text in {"pipeline.ron": RON, **FILES}.items():
        (folder / name).write_text(text)
    return folder / "pipeline.ron"
