//! Code that only looks wrong, or says that it is wrong on purpose, runs clean and gives the same bits.

use passgraph::{FindingKind, Gpu};

use super::{checked, finding, run_on};
use crate::support::{gpu, software_gpus};

const TWO: &str =
    r#"buffers: {"a": Buffer(count: 16), "b": Buffer(count: 16)}, tick: [Compute(name: "go", over: "a")]"#;
const WORDS: &str = "var<storage, read_write> a: array<u32>;\nvar<storage, read_write> b: array<u32>;\n";

#[track_caller]
fn runs_clean_on(gpu: &Gpu, sections: &str, shader: &str) {
    let hashes = [false, true].map(|debug| {
        let mut simulation = run_on(gpu, checked(sections, shader).debug(debug), 3).unwrap();
        simulation.report().unwrap().hashes
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[track_caller]
fn runs_clean(sections: &str, shader: &str) {
    for gpu in software_gpus() {
        runs_clean_on(gpu, sections, shader);
    }
}

#[test]
fn guards_and_barriers_are_respected() {
    let shader = "const N = 8; var<workgroup> tile: array<u32, N>; var<workgroup> first: u32;
        GO {
            let beyond = &b[id.x + 100u];
            if id.x > 100u && b[id.x + 100u] > 0u { *beyond = 1u; }
            var sum = a[id.x] + id.x;
            for (var stride = 1u; stride < 8u; stride *= 2u) {
                tile[lane] = sum;
                workgroupBarrier();
                if lane >= stride { sum += tile[lane - stride]; }
                workgroupBarrier();
            }
            if lane == 0u { first = sum; }
            a[id.x] = sum + workgroupUniformLoad(&first);
            if lane == 1u { first = 0u; }
            storageBarrier();
            var k = 0u;
            loop {
                let mine = &b[id.x];
                continuing { *mine += a[id.x ^ k]; k++; break if k == 8u; }
            }
        }";
    runs_clean(TWO, &format!("{WORDS}{shader}"));
}

#[test]
fn threads_may_share_what_none_of_them_changes() {
    let shader = "struct Body { at: vec2u, speed: vec2u, log: array<u32, 6> }
        var<storage, read_write> a: array<Body>;
        var<storage, read_write> b: array<vec4u>;
        GO {
            let other = a[(id.x + 1u) % 16u];
            var own = a[id.x];
            own.speed += other.at + id.x;
            own.log[id.x % 6u] = a[0].at.x;
            a[id.x].log[0] = 1u;
            a[id.x] = own;
            b[id.x].w += b[15u - id.x].xyz.y + 1u;
        }";
    runs_clean(TWO, shader);
}

#[test]
fn a_nan_or_infinity_that_is_never_stored_is_no_finding() {
    let sections = r#"buffers: {"a": Buffer(count: 16)}, textures: {"t": Texture(format: R32Float, size: (16, 1))},
        tick: [Compute(name: "go", over: "a")]"#;
    let shader = "var<storage, read_write> a: array<f32>;
        var t: texture_storage_2d<r32float, write>;
        GO {
            var least = 1.0 / a[id.x];
            least = min(least, 2.0);
            a[id.x] = select(least, sqrt(-least), least < 0);
            textureStore(t, id.xy, vec4f(1, sqrt(-least), 0, 0));
        }";
    runs_clean(sections, shader);
}

#[test]
fn a_place_can_allow_each_kind_of_finding() {
    let allowed = "@diagnostic(off, passgraph.bounds)
        fn peek(i: u32) -> u32 { return read(i); }
        fn read(i: u32) -> u32 { return a[i] * 0u; }
        GO {
            @diagnostic(off, passgraph.race) { b[0] = 1u; }
            @diagnostic(off, passgraph.division) let share = 7u / (id.x % 2u);
            a[id.x] = share + peek(id.x + 16u);
            LATER
        }";
    runs_clean(TWO, &format!("{WORDS}{}", allowed.replace("LATER", "")));
    let mistakes = [
        ("b[1] = 2u;", FindingKind::Race),
        ("a[id.x] = 7u / (id.x % 2u);", FindingKind::Division),
        ("a[id.x] = read(id.x + 16u);", FindingKind::Bounds),
    ];
    for (later, kind) in mistakes {
        let shader = format!("{WORDS}{}", allowed.replace("LATER", later));
        assert_eq!(finding(run_on(gpu(), checked(TWO, &shader), 1)).kind, kind, "{later}");
    }
}

#[test]
fn a_global_or_a_whole_shader_can_allow_a_finding() {
    let sections = r#"buffers: {"a": Buffer(count: 16)},
        tick: [Compute(name: "go", over: "a", bind: {"next": "a"}, overwrites: true)]"#;
    let shader = "diagnostic(off, passgraph.nan);
        var<storage> a: array<f32>;
        @diagnostic(off, passgraph.overwrites)
        var<storage, read_write> next: array<f32>;
        GO { if id.x < 4u { next[id.x] = 1.0 / a[id.x]; } }";
    runs_clean_on(gpu(), sections, shader);
    // The code is the same, so only the allowance tells the two pipelines apart.
    let strict = shader.replace("diagnostic(off, passgraph.nan);", "");
    assert_eq!(finding(run_on(gpu(), checked(sections, &strict), 1)).kind, FindingKind::Nan);
}

#[test]
fn a_misspelt_rule_is_a_warning() {
    let shader = format!("{WORDS}GO {{ @diagnostic(off, passgraph.races) {{ a[0] = b[0]; }} }}");
    let pipeline = checked(TWO, &shader).load().unwrap();
    let warnings: Vec<_> = pipeline.warnings().iter().map(ToString::to_string).collect();
    assert!(warnings.iter().any(|it| it.contains("did you mean `passgraph.race`")), "{warnings:?}");
}

#[test]
fn a_dispatch_that_is_split_keeps_its_threads_apart() {
    let sections = r#"buffers: {"a": Buffer(count: 70000)}, tick: [Compute(name: "go", over: "a")]"#;
    let shader = "var<storage, read_write> a: array<u32>;
        @compute @workgroup_size(1) fn go(@builtin(global_invocation_id) id: vec3u) { a[id.x % WRAP] += id.x + 1u; }";
    runs_clean_on(gpu(), sections, &shader.replace("WRAP", "70000u"));
    let race = finding(run_on(gpu(), checked(sections, &shader.replace("WRAP", "69999u")), 1));
    assert_eq!([race.thread, race.other_thread], [Some([0, 0, 0]), Some([69_999, 0, 0])]);
}

#[test]
fn a_workgroup_variable_that_leaves_no_room_for_its_shadow_is_still_checked() {
    let words = gpu().device().limits().max_compute_workgroup_storage_size / 4;
    let shader = format!(
        "{WORDS}const N = {words}u; var<workgroup> tile: array<u32, N>;
        GO {{ tile[N - 1u - lane] = id.x + 1u; BARRIER a[id.x] = tile[N - 8u + lane] + b[0]; }}"
    );
    runs_clean_on(gpu(), TWO, &shader.replace("BARRIER", "workgroupBarrier();"));
    assert_eq!(finding(run_on(gpu(), checked(TWO, &shader.replace("BARRIER", "")), 1)).kind, FindingKind::Race);
}

#[test]
fn a_pass_that_binds_every_storage_buffer_runs_unchecked_and_says_so() {
    let instance = passgraph::wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    // These are WebGPU's default limits.
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    let limited = Gpu::from_wgpu(adapter, device, queue);
    for (count, warnings) in [(7, 0), (8, 1)] {
        let names = || (0..count).map(|number| format!("b{number}"));
        let buffers: String = names().map(|name| format!("\"{name}\": Buffer(count: 8), ")).collect();
        let globals: String = names().map(|name| format!("var<storage, read_write> {name}: array<u32>;\n")).collect();
        let body: String = names().map(|name| format!("{name}[id.x] += 1u; ")).collect();
        let sections = format!("buffers: {{{buffers}}}, tick: [Compute(name: \"go\", over: \"b0\")]");
        let mut simulation =
            crate::inline::start_on(&limited, checked(&sections, &format!("{globals}GO {{ {body} }}")));
        simulation.step(2).unwrap();
        assert_eq!(simulation.read::<u32>("b6").unwrap(), [2; 8]);
        let said = simulation.take_debug_warnings();
        assert_eq!(said.len(), warnings, "{said:?}");
        assert!(said.iter().all(|it| it.starts_with("pass \"go\" is not checked: it binds all 8 storage buffers")));
    }
}
