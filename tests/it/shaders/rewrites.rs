//! Valid WGSL that naga or a driver would refuse or get wrong if it were passed on as it is.

use super::{SECTIONS, gives, kernel, warnings};
use crate::inline::{loader, start_on};
use crate::support::software_gpus;

#[test]
fn a_function_may_end_in_a_loop_or_in_dead_code() {
    let declarations = "fn looping(n: i32) -> f32 { for (var k = 0; ; k++) { if k > n { return f32(k); } } }
        fn dead() -> f32 { return 5; let unused = 1; }";
    gives(declarations, "out[0] = looping(i); out[1] = dead();", &[2.0, 5.0]);
}

#[test]
fn a_variable_may_start_from_any_function_of_an_override() {
    let body = "var mixed = mix(LOW, 3.0, 0.5); var bits = bitcast<u32>(LOW); mixed += f;
        out[0] = mixed; out[1] = f32(bits >> 23);";
    gives("override LOW = 1.0;", body, &[3.0, 127.0]);
}

#[test]
fn continuing_sees_the_values_of_the_body() {
    let body = "var k = i - 1; var list: array<f32, 8>;
        loop {
            let doubled = k * 2;
            let slot = &list[k];
            if k == 1 { k++; continue; }
            continuing { k++; *slot = f32(doubled); break if doubled > 4; }
        }
        out = array(f32(k), list[1], list[2], list[3]);";
    gives("", body, &[4.0, 2.0, 0.0, 6.0]);
}

#[test]
fn a_negative_number_can_be_subtracted_atomically() {
    let body = "atomicSub(&sum, -2); out[0] = f32(atomicSub(&sum, -i)); out[1] = f32(atomicLoad(&sum));";
    gives("var<workgroup> sum: atomic<i32>;", body, &[2.0, 3.0]);
}

#[test]
fn a_storage_texture_may_be_an_argument_and_an_offset_a_splat() {
    let sections = r#"textures: {"marks": Texture(format: R32Float, size: (4, 4))}, buffers: {"out": Buffer()},
        samplers: {"nearest": Sampler(filter: Nearest)},
        tick: [Compute(name: "mark", threads: 1), Compute(name: "look", threads: 1, bind: {"seen": "marks"})]"#;
    let shader = "alias Marks = texture_storage_2d<r32float, write>;
        var marks: Marks;
        var seen: texture_2d<f32>;
        var nearest: sampler;
        var<storage, read_write> out: f32;
        fn put(onto: Marks, at: vec2i) { textureStore(onto, at, vec4f(5)); }
        fn put_inside(onto: Marks) { put(onto, vec2i(textureDimensions(onto)) / 2); }
        @compute @workgroup_size(1) fn mark() { put_inside(marks); }
        @compute @workgroup_size(1) fn look() { out = textureSampleLevel(seen, nearest, vec2(0.1), 0, vec2(2)).x; }";
    for gpu in software_gpus() {
        let mut simulation = start_on(gpu, loader(sections, shader));
        simulation.step(1).unwrap();
        assert_eq!(simulation.read::<f32>("out").unwrap(), [5.0]);
    }
}

#[test]
fn a_long_chain_of_else_if_takes_one_branch() {
    let chain = |branch: fn(usize) -> String| {
        (0..120).map(|case| format!("if k <= {case} {{ {} }}", branch(case))).collect::<Vec<_>>().join(" else ")
    };
    let assigning = chain(|case| format!("out[round] += {case}; continue;"));
    let body = format!(
        "for (var round = 0; round < 3; round++) {{
            let k = i * (round * 100 + 10);
            {assigning} else {{ out[round] = -1; break; }}
        }}"
    );
    gives("", &body, &[10.0, 110.0, -1.0]);

    let returning = chain(|case| format!("return {case};"));
    let declarations = format!("fn pick(k: i32) -> f32 {{ {returning} else {{ return -1; }} }}");
    gives(&declarations, "out = array(pick(i), pick(i * 110), pick(i * 500), 0);", &[1.0, 110.0, -1.0]);
}

#[test]
fn branches_too_deep_for_the_software_adapters_are_warned_of() {
    let shader = |count| {
        let exits: String = (2..count).map(|case| format!("if i == {case} {{ out[1] += 1; return; }}")).collect();
        format!("{exits} out[0] = 7;")
    };
    gives("", &shader(78), &[7.0, 0.0]);
    assert!(warnings(loader(SECTIONS, &kernel("", &shader(78))), "software adapters").is_empty());
    assert_eq!(warnings(loader(SECTIONS, &kernel("", &shader(79))), "software adapters").len(), 1);
}

#[test]
fn nested_branches_keep_their_values_in_scope() {
    let open: String =
        (0..20).map(|at| format!("let v{at} = f + {at}; if v{at} < 0 {{ out[1] = 1; }} else {{ ")).collect();
    gives("", &format!("{open} out[0] = v0 + v19; {}", "}".repeat(20)), &[21.0, 0.0]);
}
