//! Operations whose result WGSL defines, and GLSL or SPIR-V does not.

use crate::inline::{loader, start_on, words};
use crate::support::software_gpus;

/// Each case is an expression of 32 bits, and its value. `i`, `u` and `f` hide a number from the compiler.
fn check(cases: &[(&str, i64)]) {
    let mut body = String::new();
    for (index, (expression, _)) in cases.iter().enumerate() {
        body += &format!("seen[{index}] = bitcast<u32>({expression});\n");
    }
    let shader = format!(
        "var<storage> zero: u32;\nvar<storage, read_write> seen: array<u32, {}>;
        var<storage, read_write> total: atomic<i32>;
        fn i(value: i32) -> i32 {{ return value ^ i32(zero); }}
        fn u(value: u32) -> u32 {{ return value ^ zero; }}
        fn f(value: f32) -> f32 {{ return bitcast<f32>(bitcast<u32>(value) ^ zero); }}
        fn bits(value: u32) -> f32 {{ return bitcast<f32>(u(value)); }}
        fn nan() -> f32 {{ return bits(0x7fc00000u); }}
        fn differs_from_itself(x: f32) -> bool {{ return x != x; }}
        fn subtract_negative() -> i32 {{ atomicSub(&total, -5); return atomicLoad(&total); }}
        fn element(at: i32) -> i32 {{ var items = array(10, 11, 12); return items[at]; }}
        @compute @workgroup_size(1) fn main() {{ {body} }}",
        cases.len()
    );
    let sections =
        r#"buffers: {"zero": Buffer(), "seen": Buffer(), "total": Buffer()}, tick: [Compute(name: "a", threads: 1)]"#;
    for (adapter, gpu) in software_gpus().into_iter().enumerate() {
        let mut simulation = start_on(gpu, loader(sections, &shader));
        simulation.step(1).unwrap();
        let mut wrong = Vec::new();
        for (&(expression, expected), found) in cases.iter().zip(words(&mut simulation, "seen")) {
            if found != expected as u32 {
                wrong.push(format!("{expression} is {found}, not {}", expected as u32));
            }
        }
        assert!(wrong.is_empty(), "on adapter {adapter}: {wrong:#?}");
    }
}

#[test]
fn integer_division_rounds_toward_zero_and_is_defined_for_every_divisor() {
    check(&[
        ("i(-1) % i(3)", -1),
        ("i(-7) % 3", -1),
        ("i(7) % i(-3)", 1),
        ("i(-7) % -3", -1),
        ("i(-7) / i(2)", -3),
        ("i(-7) / 2", -3),
        ("i(7) / i(0)", 7),
        ("i(7) % i(0)", 0),
        ("u(7) / u(0)", 7),
        ("u(7) % u(0)", 0),
        ("u(0xffffffff) / u(2)", 0x7fff_ffff),
        ("u(0xffffffff) % 10u", 5),
        ("i(-2147483648) / i(-1)", -2_147_483_648),
        ("i(-2147483648) / -1", -2_147_483_648),
        ("i(-2147483648) % i(-1)", 0),
        ("(vec2(i(5), i(-5)) % i(3)).y", -2),
        ("(i(-5) % vec3(i(3), i(0), i(4))).z", -1),
        ("(vec4(i(9)) / vec4(i(3), i(0), i(-1), i(2))).y", 9),
        ("(vec2(u(9)) / vec2(u(3), u(0))).y", 9),
        ("(vec2(u(9)) / u(0)).x", 9),
    ]);
}

#[test]
fn floats_saturate_as_they_become_integers() {
    check(&[
        ("u32(f(-1.0))", 0),
        ("u32(f(-1e20))", 0),
        ("u32(f(3e9))", 3_000_000_000),
        ("u32(f(1e20))", 4_294_967_040),
        ("i32(f(-1.9))", -1),
        ("i32(f(1e20))", 2_147_483_520),
        ("i32(f(-1e20))", -2_147_483_648),
        ("vec2u(vec2(f(2.5), f(-2.5))).y", 0),
        ("vec3i(vec3(f(3e9))).z", 2_147_483_520),
    ]);
}

#[test]
fn shifts_and_bit_functions_are_wgsls() {
    check(&[
        ("u(1) << u(33)", 2),
        ("u(8) >> u(34)", 2),
        ("i(-8) >> u(33)", -4),
        ("(vec2(u(1)) << vec2(u(1), u(32))).y", 1),
        ("abs(u(0xffffffff))", 0xffff_ffff),
        ("abs(i(-2147483648))", -2_147_483_648),
        ("countLeadingZeros(u(0))", 32),
        ("countLeadingZeros(i(-1))", 0),
        ("countTrailingZeros(u(0))", 32),
        ("firstLeadingBit(i(-1))", -1),
        ("firstTrailingBit(u(0))", 0xffff_ffff),
        ("extractBits(u(0xf0000000), u(28), u(20))", 15),
        ("insertBits(u(0), u(0xff), u(30), u(8))", 0xc000_0000),
        ("clamp(i(5), i(9), i(2))", 2),
        ("pack4xU8(vec4(u(1), u(2), u(3), u(4))) * 2u", 0x0806_0402),
        ("pack4xU8Clamp(vec4(u(300), u(0), u(0), u(1))) & 0xf0u", 0xf0),
        ("pack4xI8(vec4(i(-1), i(0), i(0), i(0))) + 1u", 256),
        ("dot4I8Packed(u(0xff), u(2))", -2),
        ("subtract_negative()", 5),
    ]);
}

/// WGSL leaves these open, but the back ends are brought to agree.
#[test]
fn nan_is_unequal_to_itself_and_a_local_index_is_clamped() {
    check(&[
        ("u32(differs_from_itself(nan()))", 1),
        ("u32(differs_from_itself(f(1.0)))", 0),
        ("u32(nan() != f(1.0))", 1),
        ("u32(nan() == nan())", 0),
        ("u32((vec2(f(1.0), nan()) != vec2(f(1.0))).y)", 1),
        ("element(i(1000000))", 12),
    ]);
}
