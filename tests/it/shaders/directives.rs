//! Directives and imports, however they are spelt and wherever they stand.

use super::{SECTIONS, kernel, warnings};
use crate::inline::{diagnostics, loader, loader_with, run};

/// Each is put after a declaration, in a shader that needs `one()` from `one.wgsl`.
const SPELLINGS: [&str; 12] = [
    "#import \"one.wgsl\"\ndiagnostic (off, derivative_uniformity);",
    "#import \"one.wgsl\"\ndiagnostic\n(\n  warning ,\n  derivative_uniformity,\n)\n;",
    "#import \"one.wgsl\"\nenable\tf16; enable f16 , subgroups ,; requires pointer_composite_access; const A = 1h;",
    "#import \"one.wgsl\"\nenable/* why */subgroups,f16// because\n; const A = 1h;",
    "#import \"one.wgsl\"; enable subgroups; #import \"one.wgsl\" diagnostic(off, tool.rule);",
    "#import \"one.wgsl\"\nrequires unrestricted_pointer_parameters, packed_4x8_integer_dot_product;",
    "/* first */ #import /* second */ \"one.wgsl\" // third",
    "#import\n  \"one.wgsl\"\n;",
    "#import\"one.wgsl\" const A = 1;",
    "/*\n#import \"missing.wgsl\"\n/* enable nothing; */\n*/ #import \".//one.wgsl\"",
    "// a comment\u{2028}#import \"one.wgsl\" // \"\n// #import \"missing.wgsl\"",
    "#import \"one.wgsl\"\nfn a() @diagnostic(off, derivative_uniformity) { @diagnostic(off, a.b) if true {} }",
];

#[test]
fn every_spelling_is_read() {
    for spelling in SPELLINGS {
        let shader = kernel(&format!("const FIRST = 1;\n{spelling}"), "out[0] = one();");
        let loader = loader_with(SECTIONS, &shader, &[("one.wgsl", "fn one() -> f32 { return 1; }")]);
        assert!(warnings(loader, "Chrome").is_empty(), "{spelling}");
    }
}

#[test]
fn subgroups_run_once_enabled() {
    let mut simulation = run(SECTIONS, &kernel("enable subgroups;", "out[0] = subgroupAdd(f * 3);"), 1);
    assert_eq!(simulation.read::<f32>("out").unwrap()[0], 3.0);
}

#[test]
fn a_wrong_directive_is_reported_at_its_own_line() {
    let wrong = [
        ("enable f16,\n  f17;", "f17", 3),
        ("enable f16\nconst A = 1;", "expected `;`", 2),
        ("diagnostic(\nloud, derivative_uniformity);", "loud", 3),
        ("#import one.wgsl", "expected `#import \"path.wgsl\"`", 2),
        ("#include \"one.wgsl\"", "expected `#import \"path.wgsl\"`", 2),
    ];
    for (directive, says, line) in wrong {
        let found = diagnostics(loader(SECTIONS, &kernel(&format!("const FIRST = 1;\n{directive}"), "")).load());
        assert!(found.len() == 1 && found[0].to_string().contains(says), "{directive}: {}", found[0]);
        assert_eq!(found[0].spans[0].line, line, "{}", found[0]);
    }
}
