//! Compute, Clear and Copy.

use passgraph::{Error, Pipeline};

use crate::inline::{diagnostics, loader, run, start_on, words};
use crate::support::{gpu, software_gpus};

#[test]
fn diehard_dies_at_tick_130() {
    for gpu in software_gpus() {
        let mut life = start_on(gpu, Pipeline::file("tests/fixtures/life.ron"));
        for (ticks, alive) in [(129, 2.0), (1, 0.0)] {
            life.step(ticks).unwrap();
            assert_eq!(life.value("census.alive").unwrap(), alive);
        }
    }
}

const ARITHMETIC: &str = "var<storage, read_write> x: u32;
    @compute @workgroup_size(1) fn add() { x += 3u; }
    @compute @workgroup_size(1) fn double() { x *= 2u; }";

#[test]
fn passes_mean_what_the_file_says() {
    let result = |first: &str, second: &str, more: &str| {
        let pass = |name: &str, more: &str| format!(r#"Compute(name: "{name}", entry: "{name}", threads: 1, {more})"#);
        let sections = format!(r#"buffers: {{"x": Buffer()}}, tick: [{}, {}]"#, pass(first, more), pass(second, ""));
        words(&mut run(&sections, ARITHMETIC, 2), "x")[0]
    };
    assert_eq!(result("add", "double", ""), (3 * 2 + 3) * 2);
    assert_eq!(result("double", "add", ""), 3 * 2 + 3);
    assert_eq!(result("add", "double", r#"after: ["double"]"#), 3 * 2 + 3);
    assert_eq!(result("add", "double", r#"when: "tick == 1""#), 3 * 2);
}

#[test]
fn uniforms_are_packed_by_name() {
    let sections = r##"rate: 50, uniforms: {
            "on": Bool(default: true), "shift": I32(default: -7), "wind": Vec3(default: (1, 2, 3)), "tint": Color(default: "#ff000080"),
            "view": Choice(options: [Side, Top], default: "Top"), "turn": Mat4(), "gain": F32(default: 1), "tick": U32(default: 99),
        },
        buffers: {"out": Buffer(readback: true)},
        tick: [Compute(name: "copy", threads: 1, set: {"u.gain": "gain * 2.5 + wind.y", "u.pair": ("count(out)", 4)})]"##;
    let shader = "struct U { on: u32, wind: vec3f, shift: i32, pair: vec2u, turn: mat4x4f, _pad: u32, tint: vec4f, view: u32, gain: f32, time: f32, tick: u32 }
        var<uniform> u: U;
        var<storage, read_write> out: U;
        @compute @workgroup_size(1) fn main() { out = u; }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.step(25).unwrap();
        simulation.set("wind", [4, 5, 6]).unwrap();
        simulation.step(1).unwrap();
        let identity = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
        let expected = serde_json::json!({
            "on": 1, "wind": [4.0, 5.0, 6.0], "shift": -7, "pair": [1, 4], "turn": identity, "_pad": 0,
            "tint": [1.0, 0.0, 0.0, 0.5019608], "view": 1, "gain": 7.5, "time": 0.5, "tick": 99,
        });
        assert_eq!(simulation.report().unwrap().readback["out"], expected);
        assert!(matches!(simulation.set("wind", 1), Err(Error::Input(_))));
    }
}

#[test]
fn expressions_follow_their_manual() {
    let mut simulation = run(r#"uniforms: {"n": U32(default: 10), "view": Choice(options: [Side, Top])}"#, "", 0);
    let cases = [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("8 - 2 - 1", 5.0),
        ("-n % 4", -2.0),
        ("ceil(sqrt(n)) + floor(log2(n)) + pow(2, 3)", 15.0),
        ("min(n, 3, 7) + max(1e1, 0x10) + clamp(n, 0, 4) + abs(-1)", 24.0),
        ("n > 9 && !(n >= 11) || false", 1.0),
        ("if(view == 'Top', 1, 2) + ('Side' != view)", 2.0),
    ];
    for (expression, value) in cases {
        assert_eq!(simulation.value(expression).unwrap(), value, "{expression}");
    }
}

#[test]
fn a_value_that_goes_wrong_later_stops_the_run_at_that_tick() {
    let sections = r#"buffers: {"x": Buffer()}, tick: [Compute(name: "a", entry: "add", threads: 1), Clear(name: "b", resource: "x", value: "5 - tick", when: "tick > 3")]"#;
    let mut simulation = run(sections, ARITHMETIC, 0);
    assert!(diagnostics(simulation.step(100))[0].message.contains("-1, which does not fit in u32"));
    assert_eq!((simulation.ticks(), words(&mut simulation, "x")), (6, vec![0]));
}

#[test]
fn clears_reach_fields_vectors_mips_and_layers() {
    let sections = r#"buffers: {"items": Buffer(count: 2)},
        textures: {
            "stack": Texture(format: Rgba8Uint, size: (2, 1), layers: 3), "narrow": Texture(format: R8Uint, size: (3, 1), layers: 2),
            "chain": Texture(format: R32Float, size: (4, 4), mips: All), "small": Texture(format: R32Float, size: (2, 2)),
        },
        init: [
            Clear(name: "a", resource: "items.id", value: "3 + 4"), Clear(name: "b", resource: "items.place", value: (1, 2, 3)),
            Clear(name: "c", resource: "items[1].id"), Clear(name: "d", resource: View("stack", 0, 1), value: (1, 2, 3, 4)),
            Copy(name: "e", from: View("stack", 0, 1), to: View("stack", All, 2)), Clear(name: "f", resource: View(texture: "narrow", layer: 1), value: 9),
            Clear(name: "g", resource: View("chain", 1), value: 0.5), Copy(name: "h", from: View("chain", 1), to: "small"),
        ]"#;
    let shader = "struct Item { id: u32, place: vec3f }\nvar<storage> items: array<Item>;\n@compute @workgroup_size(1) fn main() {}";
    let sections = format!(r#"{sections}, input: [Compute(name: "types", threads: 1)]"#);
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(&sections, shader));
        let [a, b, c] = [1f32, 2.0, 3.0].map(f32::to_bits);
        assert_eq!(words(&mut simulation, "items"), [7, 0, 0, 0, a, b, c, 0, 0, 0, 0, 0, a, b, c, 0]);
        assert_eq!(words(&mut simulation, "stack"), [0, 0, 0x0403_0201, 0x0403_0201, 0x0403_0201, 0x0403_0201]);
        assert_eq!(simulation.read::<u8>("narrow").unwrap(), [0, 0, 0, 9, 9, 9]);
        assert_eq!(simulation.read::<f32>("chain").unwrap(), [0.0; 16]);
        assert_eq!(simulation.read::<f32>("small").unwrap(), [0.5; 4]);
    }
}

fn mip_chain() -> passgraph::Loader {
    let sections = r#"textures: {"chain": Texture(format: R32Uint, size: (8, 8), mips: All), "top": Texture(format: R32Uint, size: (1, 1))},
        tick: [
            Loop(name: "down", max: "mips(chain) - 1", passes: [
                Compute(name: "sum", over: View("chain", "round + 1"), bind: {"fine": View("chain", "round"), "coarse": View("chain", "round + 1")}),
            ]),
            Copy(name: "keep", from: View("chain", 3), to: "top"),
        ]"#;
    let shader = "var fine: texture_2d<u32>;\nvar coarse: texture_storage_2d<r32uint, write>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            var sum = vec4u();
            for (var i = 0u; i < 4u; i++) { sum += textureLoad(fine, id.xy * 2u + vec2u(i & 1u, i >> 1u), 0); }
            textureStore(coarse, id.xy, sum);
        }";
    loader(sections, shader)
}

#[test]
fn a_mip_chain_is_built_by_views_that_follow_the_round() {
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, mip_chain());
        simulation.write("chain", &(0..64u32).collect::<Vec<_>>()).unwrap();
        simulation.step(1).unwrap();
        assert_eq!(words(&mut simulation, "top"), [63 * 64 / 2]);
    }
}

#[test]
fn a_volume_is_double_buffered() {
    let sections = r#"textures: {"cube": Texture(format: R32Uint, size: (2, 2, 3))}, init: [Clear(name: "one", resource: "cube", value: 1)],
        tick: [Compute(name: "rise", over: "cube", bind: {"next": "cube"})]"#;
    let shader = "var cube: texture_3d<u32>;\nvar next: texture_storage_3d<r32uint, write>;
        @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
            if id.z > 0u { textureStore(next, id, textureLoad(cube, id, 0) + textureLoad(cube, id - vec3u(0, 0, 1), 0)); }
        }";
    assert_eq!(words(&mut run(sections, shader, 2), "cube"), [[1; 4], [3; 4], [4; 4]].concat());
}

const COUNTING: &str = "struct Seen { threads: atomic<u32>, highest: atomic<u32>, groups: u32 }
    struct Ids { @builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u }
    var<storage, read_write> seen: Seen;
    var<storage> counts: vec3u;
    @compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u, ids: Ids) {
        atomicAdd(&seen.threads, u32(id.x / 2u == ids.group.x));
        atomicMax(&seen.highest, id.x);
        seen.groups = ids.groups.x;
    }";

#[test]
fn work_past_the_workgroup_limit_is_split() {
    for gpu in software_gpus() {
        let mut simulation = start_on(
            gpu,
            loader(r#"buffers: {"seen": Buffer()}, tick: [Compute(name: "a", threads: 280000)]"#, COUNTING),
        );
        simulation.step(1).unwrap();
        assert_eq!(words(&mut simulation, "seen"), [280_000, 279_999, 140_000]);
    }
}

#[test]
fn indirect_counts_come_from_a_buffer_and_are_bounded() {
    let sections = r#"buffers: {"seen": Buffer(), "counts": Buffer()}, tick: [Compute(name: "a", indirect: "counts")]"#;
    let mut simulation = start_on(gpu(), loader(sections, COUNTING));
    simulation.write("counts", &[5u32, 3, 1]).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(words(&mut simulation, "seen"), [30, 9, 5]);
    simulation.write("counts", &[1, u32::MAX, 1]).unwrap();
    simulation.step(1).unwrap();
    assert!(diagnostics(simulation.report())[0].message.contains("indirect count of 4294967295 is over"));
}

#[test]
fn input_runs_once_for_each_sample() {
    let sections = r#"uniforms: {"fast": Bool(key: "F"), "gear": U32(default: 1)}, buffers: {"log": Buffer(count: 6)},
        input: [Compute(name: "note", threads: 1)], ui: (keys: {"Up": Key(hold: {"gear": 3})})"#;
    let shader = "struct U { pointer: vec2f, last_pointer: vec2f, buttons: u32, last_buttons: u32, sample_index: u32, fast: u32, gear: u32 }
        var<uniform> u: U;
        var<storage, read_write> log: array<array<u32, 6>>;
        @compute @workgroup_size(1) fn main() {
            log[u.sample_index] = array(u32(u.pointer.x), u32(u.last_pointer.x), u.buttons, u.last_buttons, u.fast, u.gear);
        }";
    let mut simulation = run(sections, shader, 0);
    simulation.pointer([5.0, 0.0], 1).unwrap();
    simulation.pointer([9.0, 0.0], 0).unwrap();
    for (key, down) in [("f", true), ("Up", true), ("Up", false)] {
        simulation.key(key, down).unwrap();
    }
    let expected =
        [[5, 5, 1, 0, 0, 1], [9, 5, 0, 1, 0, 1], [9, 9, 0, 0, 1, 1], [9, 9, 0, 0, 1, 3], [9, 9, 0, 0, 1, 1], [0; 6]];
    assert_eq!(simulation.read::<[u32; 6]>("log").unwrap(), expected);
}

#[test]
fn counts_and_values_follow_the_tick_and_round_within_a_batch() {
    let sections = r#"buffers: {"total": Buffer()}, tick: [Loop(name: "thrice", max: 3, passes: [
        Compute(name: "more threads", threads: "tick + round + 1", set: {"step": 1}),
        Compute(name: "larger steps", threads: 1, set: {"step": "1000 * (tick + round)"}),
    ])]"#;
    let shader = "var<uniform> step: u32;
        var<storage, read_write> total: atomic<u32>;
        @compute @workgroup_size(1) fn add() { atomicAdd(&total, step); }";
    let expected = (0..40).flat_map(|tick| (0..3).map(move |round| 1001 * (tick + round) + 1)).sum::<u32>();
    assert_eq!(words(&mut run(sections, shader, 40), "total"), [expected]);
}
