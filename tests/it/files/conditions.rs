//! A check or a `when` means what it says, or there is a message.

use passgraph::{Error, Loader, Pipeline, Simulation};

use crate::inline::{diagnostics, loader, run, start_on, words};
use crate::support::gpu;

const UNIFORMS: &str = r#"uniforms: {
    "gain": F32(default: 0.1), "on": Bool(default: true), "off": Bool(), "level": U32(default: 3, range: (1, 9)),
    "view": Choice(options: [Side, Top]), "tool": Choice(options: [Top, Side]),
}"#;

/// After a tick, `n` is 10, `nan` is NaN, `echo` is `gain`, and `wide` and `next` are 2^60 and 2^60 + 1.
const SHADER: &str = "diagnostic(off, passgraph.browser);
    struct S { n: u32, zero: f32, nan: f32, echo: f32, wide: u64, next: u64, debt: i64 }
    var<uniform> gain: f32;
    var<storage, read_write> s: S;
    @compute @workgroup_size(1) fn measure() {
        s.nan = bitcast<f32>(0x7fc00000u + u32(s.zero));
        s.n = 10u;
        s.echo = gain;
        s.wide = u64(1) << 60u;
        s.next = s.wide + u64(1);
        s.debt = -i64(s.next);
    }";

const MEASURE: &str = r#"[Compute(name: "measure", threads: 1)]"#;

fn with_stages(stages: &str, check: &str) -> Loader {
    let buffers = r#"buffers: {"s": Buffer(readback: true)}"#;
    loader(&format!(r#"{UNIFORMS}, {buffers}, {stages}, checks: {{"c": "{check}"}}"#), SHADER)
}

fn with_check(check: &str) -> Loader {
    with_stages(&format!("init: {MEASURE}, tick: {MEASURE}"), check)
}

fn holds(check: &str) -> bool {
    let pipeline = with_check(check).load().unwrap_or_else(|error| panic!("{error}"));
    match Simulation::new(gpu(), pipeline, 0) {
        Ok(_) => true,
        Err(Error::Check(_)) => false,
        Err(other) => panic!("{check}: {other}"),
    }
}

/// All but those about the uniforms that a case leaves unused.
fn warnings(loader: Loader) -> String {
    let pipeline = loader.load().unwrap_or_else(|error| panic!("{error}"));
    let warnings = pipeline.warnings().iter().filter(|warning| !warning.message.starts_with("the uniform"));
    warnings.map(ToString::to_string).collect()
}

#[test]
fn a_test_that_would_mislead_is_refused_with_what_to_type() {
    for (check, help) in [
        ("0 <= s.n <= 2", "write `0 <= s.n && s.n <= 2`"),
        ("20 > s.n + 1 > 5", "write `20 > s.n + 1 && s.n + 1 > 5`"),
        ("s.n == level == 0", "write `s.n == level && level == 0`"),
        ("s.n != level != 3", "write `s.n != level && level != 3`"),
        ("on == off == on", "write `on == off && off == on`"),
        ("s.n > 0 == level > 0", "write `(s.n > 0) == level`"),
        ("on && max(0 < s.n < 2, 0)", "write `0 < s.n && s.n < 2`"),
        ("!s.n == 1", "write `!(s.n == 1)`"),
        ("!s.n > 5", "write `!(s.n > 5)`"),
        ("!tick % 2 == 0", "write `!(tick % 2)`"),
        ("s.n == 1 || 2", "write `s.n == 1 || s.n == 2`"),
        ("s.n == 0 || 1", "write `s.n == 0 || s.n == 1`"),
        ("s.n != 1 && 10", "write `s.n != 1 && s.n != 10`"),
        ("view == 'Side' || 'Top'", "write `view == 'Side' || view == 'Top'`"),
        ("view == Top", "`view == 'Top'`"),
        ("view < 'Top'", "only be compared with `==` or `!=`"),
        ("view != 'Front'", "unknown option `Front`"),
        ("s.n != 'Top'", "has no option `Top`"),
        ("s.n - tick == start(s.n - tick)", "put only fields inside `start`"),
    ] {
        let found = diagnostics(with_check(check).load());
        assert!(found.len() == 1 && found[0].to_string().contains(help), "{check}: {found:#?}");
    }
}

#[test]
fn a_chain_is_refused_wherever_an_expression_may_stand() {
    let clear =
        |field: &str| format!(r#"buffers: {{"b": Buffer()}}, tick: [Clear(name: "c", resource: "b", {field})]"#);
    for sections in [
        &*clear(r#"when: "1 < tick < 3""#),
        &clear(r#"value: "1 < tick < 3""#),
        r#"uniforms: {"c": Computed("1 < tick < 3")}"#,
        r#"buffers: {"b": Buffer(count: "1 < 2 < 3")}"#,
        r#"ui: (overlay: ["{1 < tick < 3}"])"#,
        r#"tables: {"t": Table(files: [], fields: {"x": F32(), "y": Computed("1 < x < 3")})}"#,
    ] {
        assert_eq!(diagnostics(loader(sections, "").load())[0].message, "comparisons cannot be chained", "{sections}");
    }
    let error = run("", "", 0).value("1 < tick < 3").unwrap_err();
    assert!(error.to_string().contains("write `1 < tick && tick < 3`"), "{error}");
}

#[test]
fn a_test_that_means_what_it_says_has_no_message() {
    for check in [
        "0 < s.n && s.n <= 20",
        "(s.n > 0) == on",
        "!s.n == 0",
        "!on == off",
        "(!s.n) != 1",
        "s.n == 10 || false",
        "s.n > 3 && 1",
        "s.n - level >= 0",
        "s.echo == s.echo",
        "s.n == start(s.n)",
        "on",
    ] {
        assert_eq!(warnings(with_check(check)), "", "{check}");
    }
}

#[test]
fn a_check_that_tests_nothing_is_a_warning() {
    for (check, says) in [
        ("s.n", "is a number, and holds whenever that is not 0"),
        ("s.n - level", "`s.n - level == 0`"),
        ("true", "can never fail"),
        ("sqrt(2) > 1", "can never fail"),
        ("s.n >= 0", "never negative"),
        ("s.n != -1", "can never fail"),
        ("s.n <= 4294967295", "can never fail"),
        ("s.n == s.n", "can never fail"),
        ("(0 <= s.n) <= 2", "can never fail"),
        ("s.n % 4 < 4", "can never fail"),
        ("s.n < 5 || level > 0", "can never fail"),
        ("view == 2 || s.n > 0", "compared with 2 can never equal it"),
        ("s.n > 0 == on", "write `(s.n > 0) == on`"),
        ("view == tool", "different options"),
        ("s.n * level == start(s.n * level)", "a uniform in it has its present value"),
    ] {
        let found = warnings(with_check(check));
        assert!(found.contains(says), "{check}: {found}");
    }
}

#[test]
fn a_check_that_cannot_see_its_field_change_is_a_warning() {
    let wipe = r#"[Compute(name: "measure", threads: 1), Clear(name: "wipe", resource: "s.n")]"#;
    for (stages, check, says) in [
        (format!("frame: {MEASURE}"), "s.n < 5", "`s.n` is written by `frame`"),
        (format!("tick: {MEASURE}"), "s.n >= start(s.n)", "`init` never measures `s.n`"),
        (format!("init: {wipe}, tick: {MEASURE}"), "s.n >= start(s.n)", "`init` never measures `s.n`"),
        (format!("init: {MEASURE}"), "s.n == start(s.n)", "never differs from `start(s.n)`"),
        (format!("tick: {wipe}"), "s.n < 5", "only after a Clear"),
    ] {
        let found = warnings(with_stages(&stages, check));
        assert!(found.contains(says), "{stages}: {found}");
    }
    assert_eq!(warnings(with_stages(&format!("tick: {wipe}"), "s.echo < 5")), "");
    let unwritten = loader(r#"buffers: {"n": Buffer(readback: true)}, checks: {"c": "n < 5"}"#, "");
    assert!(warnings(unwritten).contains("no pass writes `n`"));
}

#[test]
fn a_when_that_is_never_true_is_a_warning() {
    let with_when = |when: &str| {
        warnings(with_stages(&format!(r#"tick: [Compute(name: "measure", threads: 1, when: {when})]"#), "s.n < 5"))
    };
    for (when, says) in [
        (r#""round > 0""#, "`round` is 0 outside a `Loop`"),
        (r#""buttons == 4""#, "from 0 to 3"),
        (r#""tick % 10 == 10""#, "from 0 to 9"),
        (r#""level > 9""#, "never true"),
    ] {
        assert!(with_when(when).contains(says), "{when}: {}", with_when(when));
    }
    for when in ["false", r#""tick % 10 == 9""#, r#""tick / 2 == 0.5""#, r#""level >= 9""#] {
        assert_eq!(with_when(when), "", "{when}");
    }
}

#[test]
fn nan_makes_no_check_hold() {
    for check in ["s.nan != 0", "!(s.nan > 5)", "min(s.nan, 1) <= 1", "clamp(s.nan, 0, 1) < 2", "if(s.nan > 5, 0, 1)"] {
        assert!(!holds(check), "{check}");
    }
    assert!(!holds("s.zero / s.zero != 1"));
    assert!(holds("s.nan != s.nan && !isfinite(s.nan) && isfinite(s.echo) && !isfinite(1 / s.zero)"));
    assert!(holds("(s.zero == 0 || s.zero / s.zero < 1) && if(s.nan == s.nan, s.nan, 0) == 0"));
}

#[test]
fn nan_makes_no_when_hold() {
    let sections =
        r#"buffers: {"b": Buffer()}, tick: [Clear(name: "c", resource: "b", value: 7, when: "0 / tick != 1")]"#;
    let mut simulation = run(sections, "", 1);
    assert_eq!(words(&mut simulation, "b"), [0]);
    simulation.step(1).unwrap();
    assert_eq!(words(&mut simulation, "b"), [7]);
}

#[test]
fn fields_of_64_bits_are_compared_exactly() {
    for check in ["s.wide == s.next", "s.next <= s.wide", "s.next == 1152921504606846976", "s.debt == -s.wide"] {
        assert!(!holds(check), "{check}");
    }
    assert!(holds("s.next - s.wide == 1 && s.next % 2 == 1 && s.next == 0x1000000000000001"));
    assert!(holds("s.debt + start(s.next) == 0 && max(s.wide, abs(s.debt)) == 1152921504606846977"));
    assert_eq!(start_on(gpu(), with_check("true")).value("s.next - s.wide").unwrap(), 1.0);
}

#[test]
fn an_f32_field_is_compared_with_the_f32_that_a_shader_would_get() {
    assert!(holds("s.echo == 0.1 && s.echo <= 0.1 && gain == s.echo"));
    assert!(!holds("s.echo != 0.1 || s.echo > gain"));
}

#[test]
fn logarithms_and_pi_have_their_usual_values() {
    let mut simulation = run("", "", 0);
    let values = ["log(exp(2))", "log10(1000)", "log2(8)", "pi"].map(|text| simulation.value(text).unwrap());
    assert_eq!(values, [2.0, 3.0, 3.0, std::f64::consts::PI]);
}

#[test]
fn a_name_of_the_users_wins_over_a_new_builtin() {
    let uniforms =
        r#"uniforms: {"pi": U32(default: 3), "log": U32(default: 1)}, buffers: {"b": Buffer(count: "pi + log")}"#;
    assert_eq!(words(&mut run(uniforms, "", 0), "b").len(), 4);

    let buffer = r#"buffers: {"pi": Buffer(readback: true)}, checks: {"c": "pi == 0"}"#;
    assert_eq!(run(buffer, "", 1).value("pi").unwrap(), 0.0);

    let computed = r#"(version: 1, uniforms: {"pi": Computed("3")}, buffers: {"b": Buffer(count: "pi")})"#;
    assert!(Pipeline::memory("p.ron", [("p.ron", computed)]).load().is_ok());
}
