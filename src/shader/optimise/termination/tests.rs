//! None of these shaders is run. Each loop that must keep its bounding goes on for ever for some `n`, `k` or `data`.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::*;

const DECLARATIONS: &str = "
    struct Params { n: u32, k: i32, x: f32 }
    struct Pair { a: u32, b: u32 }
    @group(0) @binding(0) var<uniform> params: Params;
    @group(0) @binding(1) var<storage, read_write> data: array<u32>;
    var<private> own: u32;
    var<workgroup> common_count: u32;
    const SIDE = 16u;
    const SIZE = vec2u(8, 0xffffffff);
    fn reset(counter: ptr<function, u32>) { *counter = 0u; }
    fn reset_own() { own = 0u; }
    fn side() -> u32 { return SIDE; }
    fn side_or(other: u32) -> u32 { if other > 3u { return other; } return SIDE; }";

fn parse(functions: &str, body: &str) -> (Module, String) {
    let text = format!(
        "{DECLARATIONS}\n{functions}\n\
        @compute @workgroup_size(1) fn main() {{ let n = params.n; let k = params.k;\n{body}\n}}"
    );
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    if let Err(error) = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module) {
        panic!("{}", error.emit_to_string(&text));
    }
    (module, text)
}

fn is_shown_to_end(functions: &str, body: &str) -> bool {
    unproven_loops(&parse(functions, body).0).is_empty()
}

#[test]
fn the_usual_loops_are_shown_to_end() {
    let loops = [
        "for (var i = 0u; i < n; i++) {}",
        "for (var i = 0u; n > i; i = 1u + i) {}",
        "for (var i = 0u; i < data[i]; i++) { data[0] += 1u; }",
        "for (var i = -k; i < k + 1; i++) { if i == 0 { continue; } }",
        "for (var i = -1; i <= 1; i++) { for (var j = -1; j <= 1; j++) {} }",
        "for (var i = k; i >= 0; i--) {}",
        "for (var i = n; i > 0u; i--) {}",
        "for (var i = n; i != 0u; i--) {}",
        "for (var i = k; i != 7; i++) {}",
        "for (var i = k; i > -100; i += -3) {}",
        "for (var i = 0u; i <= min(n, 100u); i++) {}",
        "for (var i = 0; i <= clamp(k, 0, 9); i++) {}",
        "for (var i = 0u; i <= n % 8u; i++) {}",
        "for (var i = 0u; i <= n / 2u; i++) {}",
        "for (var i = 0u; i < SIDE * SIDE; i += (n & 7u) + 1u) {}",
        "for (var i = n; i < arrayLength(&data); i += 256u) {}",
        "for (var i = 0u; i <= side(); i += 2u) {}",
        "var last = 9u; for (var i = 0u; i <= last; i++) {}",
        "for (var i = 0u; i + 1u < n; i++) {}",
        "for (var i = 0; u32(i) < n; i++) {}",
        "for (var i = 0u; i < n && data[i] != 0u; i++) {}",
        "for (var i = 0u; data[i] != 0u && k > 0 && i < n; i++) {}",
        "for (var i = 0u; data[i] != 0u && (k > 0 && i < n); i++) {}",
        "for (var i = 0u; (i < n) & (k > 0); i++) {}",
        "for (var p = vec2i(k); p.y < k; p.y++) { p.x = 0; }",
        "var pair = Pair(); while pair.a < n { pair.a++; pair.b = 0u; }",
        "var i = 0u; while i < n { i++; if i == 3u { continue; } }",
        "var i = 0u; loop { if data[i] == 0u || i >= n { break; } i++; }",
        "var i = 0u; loop { i++; if !(i < n) { return; } }",
        "var i = 0u; loop { continuing { i++; break if i >= n; } }",
        "for (var half = n; half > 0u; half /= 2u) {}",
        "for (var bit = n; bit != 0u; bit >>= 1u) {}",
        "for (var rest = n; rest != 0u; rest &= rest - 1u) {}",
        "for (var stride = 1u; stride < SIDE; stride *= 2u) {}",
        "for (var i = 0; i < 2; i++) { for (var stride = 1u; stride <= SIDE; stride <<= 1u) {} }",
        "for (var i = 0lu; i < u64(n); i += 5lu) {}",
        "loop { if n == 0u { return; } break; }",
    ];
    for body in loops {
        assert!(is_shown_to_end("", body), "{body}");
    }
}

#[test]
fn loops_that_may_not_end_keep_their_bounding() {
    let loops = [
        // Nothing leaves it, or not in every iteration.
        "loop {}",
        "while data[0] != 0u {}",
        "for (var i = 0u; ; i++) {}",
        "for (var i = 0u; i < n || k > 0; i++) {}",
        "for (var i = 0u; (i < n) | (k > 0); i++) {}",
        "for (var i = 0u; !(i >= n && k > 0); i++) {}",
        "for (var i = 0u; ; i++) { if i >= n && k > 0 { break; } }",
        "for (var i = 0u; ; i++) { if k > 0 { continue; } if i >= n { break; } }",
        "for (var i = 0u; ; i++) { if k > 0 { if i >= n { break; } } }",
        "for (var i = 0u; ; i++) { if i >= n { if k > 0 { continue; } break; } }",
        "for (var i = 0u; ; i++) { switch k { default { if i >= n { break; } } } }",
        "for (var i = 0u; ; i++) { if i >= n { loop { break; } } }",
        "for (var i = 0u; ; i++) { var go = false; if k > 0 { go = i < n; } else { go = true; } if !go { break; } }",
        // The counter does not move, or not in every iteration.
        "for (var i = 0u; i < n; ) {}",
        "var j = 0u; for (var i = 0u; i < n; j++) {}",
        "var j = 0u; for (var i = 0u; i < n; i = j + 1u) {}",
        "for (var i = 0u; i < 9u; i += 0u) {}",
        "for (var i = 0u; i < 9u; i += n & 1u) {}",
        "for (var i = 0; i < 9; i += clamp(k, -1, 1)) {}",
        "for (var i = 0; i < 9; i = 1 - i) {}",
        "var i = 0u; while i < n { if k > 0 { i++; } }",
        "var i = 0u; while i < n { if k > 0 { continue; } i++; }",
        "var i = 0u; while i < n { { switch k { case 1 { continue; } default {} } } i++; }",
        "var i = 0u; while i < n { for (var j = 0; j < k; j++) { i++; } }",
        "loop { var i = 0u; if i >= n { break; } i++; }",
        // What is compared, or added to, is a copy from before the loop.
        "var i = 0u; let first = i; while first < n { i++; }",
        "var i = 0u; let go = i < n; while go { i++; }",
        "var i = 0u; let first = i; while i < n { i = first + 1u; }",
        "var i = n; let first = i; while i != 0u { i &= first - 1u; }",
        // Something else writes the counter.
        "for (var i = 0u; i < n; i++) { i--; }",
        "for (var i = 0u; i < n; i++) { if data[i] == 0u { i = 0u; } }",
        "for (var i = 0u; i < n; i++) { reset(&i); }",
        "for (var i = 0u; i < n; i++) { let pointer = &i; *pointer = 0u; }",
        "for (var p = vec2u(); p.x < n; p.x++) { p = vec2u(); }",
        "for (var p = vec2u(); p.x < n; p.x++) { p[k] = 0u; }",
        "var p = vec2u(); for (; p[data[0]] < n; p[data[1]]++) {}",
        "for (var p = vec2u(); p.x < n; p.y++) {}",
        "for (own = 0u; own < n; own++) { reset_own(); }",
        "for (common_count = 0u; common_count < n; common_count++) {}",
        "for (data[0] = 0u; data[0] < n; data[0]++) {}",
        // The counter wraps round before the comparison fails.
        "for (var i = 0u; i <= n; i++) {}",
        "for (var i = 0; i <= k; i++) {}",
        "for (var i = 0u; i <= 0xffffffffu; i++) {}",
        "for (var i = 0; i <= 0x7fffffff; i++) {}",
        "for (var i = 0u; i < 0xffffffffu; i += 2u) {}",
        "for (var i = 0u; i < n; i += 2u) {}",
        "for (var i = 9u; i >= 0u; i--) {}",
        "for (var i = 9u; i > 0u; i -= 2u) {}",
        "for (var i = 0; i >= k; i--) {}",
        "for (var i = 0u; i != 9u; i += 2u) {}",
        "for (var i = 1u; i != 0u; i += 2u) {}",
        "for (var i = 0u; i != data[0]; i++) { data[0] = i + 2u; }",
        "for (var i = 0u; i < i + 1u; i += 2u) {}",
        "for (var i = 0u; i - data[0] < 9u; i++) { data[0] = i; }",
        "for (var i = 0u; u64(i) < 0x100000000lu; i++) {}",
        "for (var i = 0u; f32(i) < params.x; i++) {}",
        // The bound looks small, but is not.
        "for (var i = 0u; i <= min(n, 9u) - 1u; i++) {}",
        "for (var i = 0u; i <= u32(clamp(k, -1, 9)); i++) {}",
        "for (var i = 0u; i <= max(n, 9u); i++) {}",
        "for (var i = 0u; i <= u32(k % 8); i++) {}",
        "for (var i = 0u; i <= n / (data[0] & 3u); i++) {}",
        "for (var i = 0u; i <= n >> ((data[0] & 31u) + 1u); i++) {}",
        "for (var i = 0u; i <= select(9u, n, k > 0); i++) {}",
        "for (var i = 0u; i <= SIZE[k]; i++) {}",
        "for (var i = 0u; i <= vec2u(9u, n).y; i++) {}",
        "for (var i = 0u; i <= side_or(n); i++) {}",
        "var last = 9u; for (var i = 0u; i <= last; i++) { last = n; }",
        "var last = 9u; for (var i = 0u; i <= last; i++) { last = max(last, last + 1u); }",
        "var by = 1u; reset(&by); for (var i = 0u; i < 9u; i += by) {}",
        "var by: u32; if k > 0 { by = 1u; } for (var i = 0u; i < 9u; i += by) {}",
        // Products, shifts and quotients that stick.
        "for (var i = 0u; i < 9u; i *= 2u) {}",
        "for (var i = n; i < 9u; i *= 2u) {}",
        "for (var i = 1u; i < 9u; i *= 1u) {}",
        "for (var i = 1u; i < n; i *= 2u) {}",
        "for (var i = -1; i < 9; i *= 2) {}",
        "var i = 1u; if k > 0 { i = 0u; } while i < 9u { i *= 2u; }",
        "var i = 0x80000000u; loop { i *= 2u; if i >= 9u { break; } }",
        "for (var i = k; i != 0; i >>= 1u) {}",
        "for (var i = k; u32(i) > 0u; i >>= 1u) {}",
        "for (var i = n; i + 1u > 0u; i >>= 1u) {}",
        "for (var i = k; i >= 0; i /= 2) {}",
        "for (var i = n; i > 0u; i /= 1u) {}",
        "for (var i = n; i > 0u; i >>= data[0]) {}",
        "for (var i = n; i != 0u; i &= i - 2u) {}",
        // A float stops growing, and NaN fails every comparison.
        "for (var t = 0.0; t < params.x; t += 1.0) {}",
        "for (var t = params.x; !(t >= 1.0); t += 1.0) {}",
        // One of several loops.
        "for (var i = 0u; i < n; i++) { while data[i] != 0u {} }",
        "for (var i = 0u; i < n; i++) {} if k > 0 { loop {} }",
        "var i = 0u; loop { continuing { loop {} i++; break if i >= n; } }",
    ];
    for body in loops {
        assert!(!is_shown_to_end("", body), "{body}");
    }
}

#[test]
fn a_function_is_judged_by_all_of_its_calls() {
    let blur = "fn blur(radius: i32) { for (var i = -radius; i <= radius; i++) {} }
        fn twice(radius: i32) { blur(radius); blur(2 * radius); }";
    assert!(is_shown_to_end(blur, "twice(2); twice(3);"));
    assert!(!is_shown_to_end(blur, "twice(2); blur(k);"));
    assert!(!is_shown_to_end(blur, "twice(k); twice(2);"));

    let aliased = "fn count(i: ptr<function, u32>, j: ptr<function, u32>) { for (; *i < 9u; (*i)++) { *j = 0u; } }";
    assert!(!is_shown_to_end(aliased, "var i = 0u; count(&i, &i);"));
}

#[test]
fn the_loop_that_is_named_is_the_one_that_may_not_end() {
    let (module, text) = parse("", "for (var i = 0u; i < n; i++) {\n while data[i] != 0u {}\n }");
    let unproven = unproven_loops(&module);
    assert_eq!(unproven.len(), 1);
    let named = &text.as_str()[unproven[0]];
    assert!(named.starts_with("while data[i]"), "{named}");
}

/// Tries each comparison and step with bounds near the ends of the type, and follows the counter on the CPU. The steps
/// are multiples of 2²⁸, so a counter that has not left after 17 iterations has come back to an earlier value.
#[test]
fn no_counter_that_cycles_is_shown_to_end() {
    const UNIT: u32 = 1 << 28;
    let mut proven = 0;
    for ty in ["u32", "i32"] {
        let number = |bits: u32| if ty == "u32" { i64::from(bits) } else { i64::from(bits as i32) };
        let ends = [0, 1, UNIT, 7 * UNIT, 8 * UNIT - 1, 8 * UNIT, 9 * UNIT, 15 * UNIT - 1, 15 * UNIT, u32::MAX];
        for op in ["<", "<=", ">", ">=", "!=", "=="] {
            for bound in ends.map(number) {
                for (sign, step) in [("+", UNIT), ("-", UNIT), ("+", 15 * UNIT), ("-", 2 * UNIT)] {
                    let update = format!("i {sign}= {ty}({})", number(step));
                    let body = format!("for (var i = {ty}(n); i {op} {ty}({bound}); {update}) {{}}");
                    if !is_shown_to_end("", &body) {
                        continue;
                    }
                    proven += 1;
                    let step = if sign == "+" { step } else { step.wrapping_neg() };
                    for start in ends {
                        let mut values = (0..17).map(|count| number(start.wrapping_add(step.wrapping_mul(count))));
                        assert!(values.any(|value| !holds(value, op, bound)), "{body} from {start}");
                    }
                }
            }
        }
    }
    assert!(proven > 100, "only {proven} were shown to end");
}

fn holds(left: i64, op: &str, right: i64) -> bool {
    match op {
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        "!=" => left != right,
        _ => left == right,
    }
}
