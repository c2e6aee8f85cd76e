//! Shaders at and past each limit, under a cap on memory.
#![cfg(target_os = "linux")]

use std::process::Command;

use super::{SECTIONS, kernel};
use crate::commands::process::{BINARY, Outcome};
use crate::inline::Project;

/// Checks a project with 1 GB of address space. The limit on CPU time only ends a runaway.
#[track_caller]
fn check(project: &Project, code: i32, says: &str) {
    let mut command = Command::new("sh");
    command.args(["-c", "ulimit -v 1000000; ulimit -t 60; exec \"$0\" check p.ron", BINARY]);
    // Each of glibc's arenas reserves address space, and there are more of them on more cores.
    Outcome::of(command.env("MALLOC_ARENA_MAX", "1").current_dir(project.path(""))).expect(code, says);
}

/// `shader` gives declarations and a body for a size. It must load at `fits`, and be refused at `too_many`.
#[track_caller]
fn has_limit(shader: impl Fn(usize) -> [String; 2], fits: usize, too_many: usize, says: &str) {
    for (size, code, says) in [(fits, 0, ""), (too_many, 2, says)] {
        let [declarations, body] = shader(size);
        check(&Project::new(SECTIONS, &kernel(&declarations, &body)), code, says);
    }
}

/// `first`, and then `count` lines, each of which is given its own number and the one before.
fn chain(first: &str, count: usize, line: impl Fn(usize, usize) -> String) -> String {
    // The last comes first, which makes naga recurse through all of them.
    let lines = (1..=count).rev().map(|at| line(at, at - 1) + "\n");
    lines.chain([first.to_owned()]).collect()
}

#[test]
fn structs_that_double_are_stopped() {
    let structs =
        |depth| chain("struct S0 { a: f32 }", depth, |at, less| format!("struct S{at} {{ a: S{less}, b: S{less} }}"));
    has_limit(|depth| [structs(depth), format!("var wide: S{depth};")], 14, 15, "limit of 65536 fields");
    has_limit(|depth| [structs(depth), format!("var wide: S{depth};")], 1, 26, "limit of 65536 fields");
    has_limit(|depth| [structs(depth), format!("let half = S{depth}().a;")], 10, 26, "limit of 4194304 numbers");
}

#[test]
fn constants_that_double_or_are_huge_are_stopped() {
    let doubling = |depth| {
        let constants = chain("const C0 = 1.0;", depth, |at, less| format!("const C{at} = array(C{less}, C{less});"));
        [constants, format!("out[0] = C{depth}{};", "[i]".repeat(depth))]
    };
    has_limit(doubling, 12, 26, "limit of 4194304 numbers");
    let zeros =
        |bits| [format!("const N = 2 * (1 << {bits}); const ZEROS = array<f32, N>();"), "out[0] = ZEROS[5];".into()];
    has_limit(zeros, 12, 26, "limit of 4194304 numbers");
}

#[test]
fn what_a_thread_holds_has_a_limit() {
    let private = |length| [format!("var<private> list: array<f32, {length}>;"), "out[0] = list[i];".into()];
    has_limit(private, 65_536, 65_537, "limit of 256 KiB");
    has_limit(private, 1, 200_000_000, "limit of 256 KiB");
    let copied =
        |length| [format!("var<workgroup> list: array<f32, {length}>;"), "let all = list; out[0] = all[i];".into()];
    has_limit(copied, 65_536, 200_000_000, "limit of 256 KiB");
    let uniform = |length| {
        [
            format!("struct U {{ tick: u32, _gap: array<vec4f, {length}> }}\nvar<uniform> p: U;"),
            "out[0] = f32(p.tick);".into(),
        ]
    };
    has_limit(uniform, 1_000, 50_000_000, "limit of 256 KiB");
}

#[test]
fn chains_of_else_if_have_a_limit() {
    let branches = |count| {
        let links: String = (0..count).map(|case| format!(" else if i == {case} {{ out[0] = {case}; }}\n")).collect();
        [String::new(), format!("if i < 0 {{}}{links}")]
    };
    has_limit(branches, 1_024, 1_025, "limit of 1024");
    has_limit(branches, 1, 10_000, "limit of 1024");
}

#[test]
fn calls_have_limits() {
    let calls = |depth, body: fn(usize) -> String| {
        let line = |at, less| format!("fn call{at}(x: f32) -> f32 {{ return {}; }}", body(less));
        [chain("fn call0(x: f32) -> f32 { return x; }", depth, line), format!("out[0] = call{depth}(f);")]
    };
    let single = |depth| calls(depth, |less| format!("call{less}(x) + 1"));
    has_limit(single, 1_023, 1_024, "deeper than the limit of 1024");
    has_limit(single, 1, 10_000, "deeper than the limit of 1024");
    let doubling = |depth| calls(depth, |less| format!("call{less}(call{less}(x))"));
    has_limit(doubling, 16, 17, "limit of 1048576 operations");
    has_limit(doubling, 1, 40, "limit of 1048576 operations");
}

#[test]
fn chains_of_declarations_have_limits() {
    let constants = |count| {
        [
            chain("const C0 = 1.0;", count, |at, less| format!("const C{at} = C{less} + 1;")),
            format!("out[0] = C{count};"),
        ]
    };
    has_limit(constants, 16_000, 200_000, "limit of 16384 declarations");
    let aliases = |count, of: fn(usize) -> String| {
        [
            chain("alias A0 = f32;", count, |at, less| format!("alias A{at} = {};", of(less))),
            format!("var x: A{count};"),
        ]
    };
    has_limit(|count| aliases(count, |less| format!("A{less}")), 16_381, 16_382, "limit of 16384 declarations");
    let arrays = |count| aliases(count, |less| format!("array<A{less}, 1>"));
    has_limit(arrays, 255, 256, "deeper than the limit of 255");
    has_limit(arrays, 1, 16_000, "deeper than the limit of 255");
}

#[test]
fn a_function_has_a_limit() {
    let statements = |count| [String::new(), "out[0] += f;\n".repeat(count)];
    has_limit(statements, 5_000, 100_000, "limit of 262144 words");
}

#[test]
fn nesting_has_limits() {
    let brackets = |depth| [String::new(), format!("out[0] = {}f{};", "(".repeat(depth), ")".repeat(depth))];
    has_limit(brackets, 197, 200, "deeper than the limit of 200");
    // The function's own block is one more.
    let blocks = |depth| [String::new(), "{".repeat(depth) + &"}".repeat(depth)];
    has_limit(blocks, 126, 127, "nesting");
    has_limit(blocks, 1, 100_000, "nesting");
}

#[test]
fn imports_that_fan_out_and_in_are_read_once() {
    let project = Project::new(SECTIONS, &kernel("#import \"a0.wgsl\"", "out[0] = a30 + b30;"));
    for level in 0..=30 {
        let next = level + 1;
        let imports =
            if level < 30 { format!("#import \"a{next}.wgsl\"\n#import \"b{next}.wgsl\"") } else { String::new() };
        for side in ["a", "b"] {
            project.write(&format!("{side}{level}.wgsl"), format!("{imports}\nconst {side}{level} = 1.0;"));
        }
    }
    check(&project, 0, "");
}
