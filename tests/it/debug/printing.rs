//! `print`.

use super::{checked, finding, run_on};
use crate::inline::start_on;
use crate::support::{gpu, software_gpus};

const SECTIONS: &str = r#"uniforms: {"n": U32(default: 16)}, buffers: {"a": Buffer(count: "n")},
    tick: [Compute(name: "go", over: "a")]"#;
const HEAD: &str = "#import \"passgraph/debug.wgsl\"\nvar<storage, read_write> a: array<u32>;\n";

#[test]
fn any_value_is_printed_with_its_place_in_the_order_of_the_threads() {
    let shader = format!(
        "{HEAD}struct Body {{ at: vec2f, alive: bool, turn: mat2x2f }}
        GO {{
            a[id.x] += 1u;
            if id.x % 9u != 1u {{ return; }}
            print(a[id.x]);
            print(Body(vec2f(0.5, f32(id.x)), true, mat2x2f(1, 2, 3, 4)));
            print(array(-i32(id.x), 2));
        }}"
    );
    for gpu in software_gpus() {
        let prints = run_on(gpu, checked(SECTIONS, &shader), 2).unwrap().take_prints();
        let order: Vec<_> = prints.iter().map(|print| (print.tick, print.thread[0], print.line)).collect();
        let expected = [0, 1].map(|tick| [1, 10].map(|thread| [7, 8, 9].map(|line| (tick, thread, line))));
        assert_eq!(order, expected.as_flattened().as_flattened());
        assert_eq!(prints[9].to_string(), "s.wgsl:7: tick 1, pass \"go\", thread (10, 0, 0): a[id.x] = 2");
        assert_eq!(prints[10].value, "Body(at: (0.5, 10.0), alive: true, turn: [(1.0, 2.0), (3.0, 4.0)])");
        assert_eq!(prints[11].value, "[-10, 2]");
    }
}

#[test]
fn sixty_four_bit_numbers_are_exact_and_checked() {
    let shader = "#import \"passgraph/debug.wgsl\"
        var<storage, read_write> a: array<f64>;
        GO {
            a[id.x] = (a[id.x] + 1.0) * 1e200lf;
            if id.x == 0u { print(a[0]); print(i64(id.x) - 5000000000li); }
        }";
    let mut simulation = start_on(gpu(), checked(SECTIONS, shader));
    let overflow = finding(simulation.step(3));
    assert_eq!((overflow.tick, &*overflow.values[0]), (1, "inf"));
    let values: Vec<_> = simulation.take_prints().into_iter().map(|print| print.value).collect();
    assert_eq!(values, ["1e200", "-5000000000", "inf", "-5000000000"]);
}

#[test]
fn prints_have_a_limit_and_the_first_are_kept() {
    let shader = format!("{HEAD}GO {{ a[id.x] += 1u; print(id.x); print(array<u32, 100>()); }}");
    let mut simulation = start_on(gpu(), checked(SECTIONS, &shader).set("n", 40_000));
    simulation.step(1).unwrap();
    let prints = simulation.take_prints();
    let ids: Vec<u32> = prints.iter().step_by(2).map(|print| print.value.parse().unwrap()).collect();
    assert_eq!(ids, (0..500).collect::<Vec<_>>());
    assert_eq!(prints[1].value, format!("[{}…]", "0, ".repeat(64)));
    assert!(simulation.take_debug_warnings()[0].contains("passed the limit of 1000 lines"));
    assert_eq!(simulation.read::<u32>("a").unwrap(), [1; 40_000], "the tick counts once, however often it was run");
}

#[test]
fn without_debug_they_do_nothing() {
    let shader = format!("{HEAD}GO {{ a[id.x] += 1u; print(id); assert(false); }}");
    let mut simulation = run_on(gpu(), checked(SECTIONS, &shader).debug(false), 2).unwrap();
    assert_eq!(simulation.take_prints(), []);
    assert_eq!(simulation.read::<u32>("a").unwrap(), [2; 16]);
}
