//! Pointers as arguments mean the same on every back end, whatever they point to.

use super::{SECTIONS, gives, kernel};
use crate::inline::{diagnostics, loader};

const BUMP: &str = "fn bump(p: ptr<function, f32>) -> f32 { *p += 1; return *p; }";

#[test]
fn a_pointer_to_a_field_runs() {
    let declarations = format!("struct Ray {{ start: f32, along: f32 }} {BUMP}");
    gives(&declarations, "var ray: Ray; bump(&ray.along); out[0] = ray.along; out[1] = ray.start;", &[1.0, 0.0]);
}

#[test]
fn pointers_reach_through_arrays_structs_and_matrices() {
    let declarations = format!(
        "struct Inner {{ list: array<f32, 3>, turn: mat2x2f }} struct Outer {{ parts: array<Inner, 2> }} {BUMP}
        fn swap_lanes(p: ptr<function, vec2f>) {{ *p = p.yx; }}"
    );
    let body = "var all: Outer;
        all.parts[1].turn = mat2x2f(1, 2, 3, 4);
        for (var k = 0; k < 3; k++) { bump(&all.parts[u].list[min(k, i)]); }
        swap_lanes(&all.parts[i].turn[u]);
        out = array(all.parts[1].list[0], all.parts[1].list[1], all.parts[1].turn[1].x, all.parts[0].list[1]);";
    gives(&declarations, body, &[1.0, 2.0, 4.0, 0.0]);
}

#[test]
fn an_index_is_fixed_when_the_pointer_is_formed() {
    let declarations = "fn fill(p: ptr<function, f32>, k: ptr<function, i32>) { *k = 2; *p = 7; }";
    let body = "var list: array<f32, 3>; var k = i; let p = &list[k]; k = 0; fill(p, &k);
        out = array(list[0], list[1], list[2], f32(k));";
    gives(declarations, body, &[0.0, 7.0, 0.0, 2.0]);
}

#[test]
fn pointers_are_passed_on() {
    let declarations = format!(
        "struct Pair {{ a: f32, b: array<f32, 2> }} {BUMP}
        fn twice(p: ptr<function, f32>) -> f32 {{ return bump(p) + bump(p); }}
        fn both(p: ptr<function, Pair>, k: i32) -> f32 {{ return twice(&p.b[k]) + bump(&(*p).a); }}"
    );
    let body = "var pairs: array<Pair, 2>; var lone: Pair;
        out[0] = both(&pairs[u], i); out[1] = pairs[1].b[1]; out[2] = both(&lone, 0); out[3] = lone.b[0] + lone.a;";
    gives(&declarations, body, &[4.0, 2.0, 4.0, 3.0]);
}

#[test]
fn pointers_to_one_variable_see_each_others_writes() {
    let declarations = "const LAST = 1; var<private> kept: array<f32, 2>;
        fn chain(p: ptr<function, f32>, q: ptr<function, f32>) { *p += 2; *q *= 3; *p += 1; }
        fn mixed(p: ptr<private, f32>) { *p = 5; kept[LAST] += 1; *p *= 2; }";
    let body = "var list = array(1.0f, 1.0f); var lone = 1.0; chain(&list[i], &list[u]); chain(&lone, &lone);
        mixed(&kept[u]); out = array(list[0], list[1], lone, kept[1]);";
    gives(declarations, body, &[1.0, 10.0, 10.0, 12.0]);
}

#[test]
fn pointers_to_buffers_and_workgroup_memory_run() {
    let declarations = "requires unrestricted_pointer_parameters; var<workgroup> counts: array<atomic<u32>, 2>;
        fn count(p: ptr<workgroup, atomic<u32>>) -> u32 { return atomicAdd(p, 3); }
        fn put(p: ptr<storage, f32, read_write>, value: f32) { *p = value; }
        fn fill(p: ptr<storage, array<f32, 4>, read_write>, k: u32) { put(&p[k], 8); }";
    gives(declarations, "count(&counts[u]); put(&out[0], f32(count(&counts[1]))); fill(&out, u);", &[3.0, 8.0, 0.0]);
}

#[test]
fn a_wrong_pointer_to_a_buffer_is_refused() {
    let shader = kernel("fn put(p: ptr<storage, u32, read_write>) { *p = 1; }", "put(&out[0]);");
    let found = diagnostics(loader(SECTIONS, &shader).load());
    assert!(found[0].message.contains("`p` of `put` is ptr<storage, u32, read_write>"), "{}", found[0]);
}
