//! At each limit of `docs/limits.md` a pipeline loads, and just over it is refused at its line. So is a runaway one,
//! without running out of memory: each test has a process of its own, with a cap.

mod adapter;
mod page;
#[path = "../../../../src/limits.rs"]
mod stated;

use passgraph::{Loader, Pipeline};

use crate::heap::is_alone_and_capped;
use crate::inline::{Project, diagnostics, loader, loader_with};

const WORD: &str = r#"buffers: {"word": Buffer()}"#;
const CLEAR: &str = r#"Clear(name: "clear", resource: "word")"#;
const COMPUTE: &str = r#"tick: [Compute(name: "a", threads: 1)]"#;
const ENTRY: &str = "@compute @workgroup_size(1) fn a() {}";

#[track_caller]
fn loads(loader: Loader) {
    if let Err(error) = loader.load() {
        panic!("{error}");
    }
}

/// `place` is `file:line`, or the start of that. The limit must be the only error.
#[track_caller]
fn refused(loader: Loader, place: &str, says: &str) {
    let found = diagnostics(loader.load());
    let first = &found[0];
    let at = first.spans.first().map(|span| format!("{}:{}", span.file, span.line)).unwrap_or_default();
    let is_at_place = at == place || (place.ends_with(':') && at.starts_with(place));
    assert!(first.message.contains(says) && is_at_place, "expected at {place}: {says}\n{first}");
    let second = found.get(1).filter(|second| second.severity == passgraph::Severity::Error);
    assert!(second.is_none(), "a second error: {second:#?}");
}

#[track_caller]
fn limit_is(limit: usize, sized: impl Fn(usize) -> Loader, place: &str, says: &str) {
    loads(sized(limit));
    refused(sized(limit + 1), place, says);
}

/// Each on a new line, so that item `n` of a list that opens on line 1 is on line `n + 1`, counting from 1.
fn lines(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| format!("\n{},", item(at))).collect()
}

fn repeat(name: &str, max: usize, passes: &str) -> String {
    format!(r#"Loop(name: "{name}", max: {max}, passes: [{passes}])"#)
}

/// `text`, with a comment that makes it `bytes` long.
fn padded(text: &str, bytes: usize) -> String {
    format!("{text}//{}\n", ".".repeat(bytes - text.len() - 3))
}

#[test]
fn script_size() {
    if !is_alone_and_capped() {
        return;
    }
    let script = |bytes| passgraph::Script::parse(&padded("(version: 1, ticks: 7)", bytes));
    assert_eq!(script(stated::TEXT_BYTES + 1).unwrap().ticks(), Some(7));
    assert!(script(stated::SCRIPT_BYTES + 1).unwrap_err().to_string().contains("limit of 128 MiB"));
}

#[test]
fn file_size() {
    if !is_alone_and_capped() {
        return;
    }
    let include = r#"tick: [Include(name: "a", file: "big.ron")]"#;
    let sized = |bytes| loader_with(include, "", &[("big.ron", &padded("(version: 1)", bytes))]);
    limit_is(stated::TEXT_BYTES, sized, "p.ron:1", "limit of 16 MiB");

    let importing = |bytes: usize| {
        let half = padded("", bytes / 2);
        let shader = format!("#import \"a.wgsl\"\n#import \"b.wgsl\"\n{ENTRY}");
        loader_with(COMPUTE, &shader, &[("a.wgsl", &half), ("b.wgsl", &half)])
    };
    loads(importing(stated::TEXT_BYTES - 200));
    refused(importing(stated::TEXT_BYTES), "s.wgsl:", "16 MiB");
}

/// A file of this size would not fit under the cap, so one just within the limit is not tried.
#[test]
fn data_file_size() {
    if !is_alone_and_capped() {
        return;
    }
    let project = Project::new(r#"buffers: {"big": Buffer(file: "big.npy")}"#, "");
    std::fs::File::create(project.path("big.npy")).unwrap().set_len(stated::DATA_BYTES as u64 + 1).unwrap();
    refused(
        Pipeline::file(project.path("p.ron")),
        &format!("{}:1", project.path("p.ron").display()),
        "limit of 2048 MiB",
    );
}

#[test]
fn depth_of_imports_and_includes() {
    if !is_alone_and_capped() {
        return;
    }
    let imports = |depth: usize| {
        let file = |at: usize| {
            let text = if at < depth { format!("#import \"{}.wgsl\"\n", at + 1) } else { ENTRY.into() };
            (format!("{at}.wgsl"), text)
        };
        let main = r#"(version: 1, tick: [Compute(name: "a", shader: "0.wgsl", threads: 1)])"#;
        Pipeline::memory("p.ron", (0..=depth).map(file).chain([("p.ron".into(), main.into())]))
    };
    limit_is(stated::DEPTH, imports, "32.wgsl:1", "deeper than the limit of 32");

    let includes = |depth: usize| {
        let file = |at: usize| {
            let passes = if at < depth { format!(r#"Include(name: "a", file: "{}.ron")"#, at + 1) } else { "".into() };
            (format!("{at}.ron"), format!("(version: 1, tick: [{passes}])"))
        };
        Pipeline::memory("0.ron", (0..=depth).map(file))
    };
    limit_is(stated::DEPTH, includes, "32.ron:1", "deeper than the limit of 32");
}

#[test]
fn depth_of_loops() {
    if !is_alone_and_capped() {
        return;
    }
    let nested = |depth: usize| {
        let loops = (0..depth).fold(CLEAR.to_owned(), |inner, at| format!("\n{}", repeat(&at.to_string(), 1, &inner)));
        loader(&format!("{WORD}, tick: [{loops}]"), "")
    };
    limit_is(stated::LOOP_DEPTH, nested, "p.ron:18", "deeper than the limit of 16");
}

#[test]
fn depth_of_brackets() {
    if !is_alone_and_capped() {
        return;
    }
    // The pipeline, its map of uniforms and the uniform are three levels.
    let nested = |open: &str, close: &str, depth: usize| {
        let value = format!("{}1{}", open.repeat(depth - 3), close.repeat(depth - 3));
        loader(&format!("uniforms: {{\"x\":\nF32(default: {value})}}"), "")
    };
    for [open, close] in [["(", ")"], ["[", "]"]] {
        limit_is(stated::BRACKET_DEPTH, |depth| nested(open, close, depth), "p.ron:2", "deeper than the limit");
        refused(nested(open, close, 1_000_000), "p.ron:2", "deeper than the limit");
    }
}

#[test]
fn passes() {
    if !is_alone_and_capped() {
        return;
    }
    let clears = |count| lines(count, |at| format!(r#"Clear(name: "{at}", resource: "word")"#));
    let sized = |count| loader(&format!("{WORD}, tick: [{}]", clears(count)), "");
    limit_is(stated::PASSES, sized, "p.ron:16386", "limit of 16384 passes");

    let part = format!("(version: 1, {WORD}, tick: [{}])", clears(128));
    let includes = lines(129, |at| format!(r#"Include(name: "{at}", file: "part.ron")"#));
    refused(loader_with(&format!("tick: [{includes}]"), "", &[("part.ron", &part)]), "part.ron:2", "16384 passes");
}

#[test]
fn loops() {
    if !is_alone_and_capped() {
        return;
    }
    let sized = |count| loader(&format!("tick: [{}]", lines(count, |at| repeat(&at.to_string(), 1, ""))), "");
    limit_is(stated::LOOPS, sized, "p.ron:16386", "limit of 16384 loops");
}

#[test]
fn includes() {
    if !is_alone_and_capped() {
        return;
    }
    // Each has a pass, so that there are as many passes as there may be, too.
    let part = format!("(version: 1, {WORD}, tick: [{CLEAR}])");
    let sized = |count| {
        let includes = lines(count, |at| format!(r#"Include(name: "{at}", file: "part.ron")"#));
        loader_with(&format!("tick: [{includes}]"), "", &[("part.ron", &part)])
    };
    limit_is(stated::INCLUDES, sized, "p.ron:16386", "limit of 16384 includes");

    let doubling = |at: usize| {
        let include = |name| format!(r#"Include(name: "{name}", file: "{}.ron")"#, at + 1);
        let passes = if at < 30 { [include("a"), include("b")].join(",") } else { String::new() };
        (format!("{at}.ron"), format!("(version: 1, tick: [{passes}])"))
    };
    let found = diagnostics(Pipeline::memory("0.ron", (0..=30).map(doubling)).load());
    assert!(found.len() == 1 && found[0].message.contains("limit of 16384 includes"), "{found:#?}");
}

#[test]
fn expanded_text() {
    if !is_alone_and_capped() {
        return;
    }
    const MIB: usize = 1 << 20;
    let part = padded("(version: 1)", MIB);
    let sized = |bytes: usize| {
        let includes = lines(31, |at| format!(r#"Include(name: "{at}", file: "part.ron")"#));
        let main = padded(&format!("(version: 1, tick: [{includes}])"), bytes - 31 * MIB);
        Pipeline::memory("p.ron", [("p.ron", &main), ("part.ron", &part)])
    };
    limit_is(stated::EXPANDED_BYTES, sized, "p.ron:32", "limit of 32 MiB of RON");

    let keys: String = (0..100).map(|at| format!(r#""u.{at:01000}": 1,"#)).collect();
    let passes = lines(16_000, |at| format!(r#"Clear(name: "{at}", resource: "word")"#));
    let inheriting = format!(r#"{WORD}, tick: [Loop(name: "all", max: 1, set: {{{keys}}}, passes: [{passes}])]"#);
    refused(loader(&inheriting, ""), "p.ron:", "limit of 32 MiB of RON");

    let long_name = format!(r#"tick: [Include(name: "{}", file: "part.ron")]"#, "a".repeat(MIB));
    let many_names = format!("(version: 1, {WORD}, tick: [{passes}])");
    refused(loader_with(&long_name, "", &[("part.ron", &many_names)]), "p.ron:1", "limit of 32 MiB of RON");
}

#[test]
fn rounds() {
    if !is_alone_and_capped() {
        return;
    }
    let sized = |max| loader(&format!("{WORD}, tick: [\n{}]", repeat("a", max, CLEAR)), "");
    limit_is(stated::ROUNDS as usize, sized, "p.ron:2", "at most 65536");
}

#[test]
fn work_in_a_stage() {
    if !is_alone_and_capped() {
        return;
    }
    // A round and its pass are two pieces of work, and the last loop's rounds are one each.
    let sized = |work: usize| {
        let loops = [repeat("a", 65_536, CLEAR), repeat("b", 65_536, ""), repeat("c", 65_535, "")].join(",");
        loader(&format!("{WORD}, tick: [{loops},\n{}]", repeat("d", work - (4 * 65_536 - 1), "")), "")
    };
    limit_is(stated::WORK_PER_STAGE, sized, "p.ron:2", "limit of 262144 dispatches and rounds");

    let empty_nest = repeat("a", 65_536, &repeat("b", 65_536, &repeat("c", 65_536, "")));
    refused(loader(&format!("tick: [{empty_nest}]"), ""), "p.ron:1", "limit of 262144");
}

#[test]
fn steps_in_a_stage() {
    if !is_alone_and_capped() {
        return;
    }
    let skipped = |name: String| format!(r#"Clear(name: "{name}", resource: "word", when: false)"#);
    // The loop is one step, and its rounds reach all but 63 of the others that are allowed.
    let sized = |steps: usize| {
        let the_loop = repeat("a", 65_535, &lines(64, |at| skipped(format!("in {at}"))));
        let rest = lines(steps - 1 - 64 * 65_535, |at| skipped(format!("after {at}")));
        loader(&format!("{WORD}, tick: [{the_loop}, {rest}]"), "")
    };
    limit_is(stated::STEPS_PER_STAGE, sized, "p.ron:129", "counting those that it skips");
}

#[test]
fn swaps_in_a_loop() {
    if !is_alone_and_capped() {
        return;
    }
    let shader = "var<storage> old: u32;\nvar<storage, read_write> next: u32;
        @compute @workgroup_size(1) fn a() { next = old + 1u; }";
    let sized = |count| {
        let buffers: String = (0..count).map(|at| format!(r#""b{at}": Buffer(),"#)).collect();
        let swap = |at| {
            format!(r#"Compute(name: "{at}", threads: 1, bind: {{"old": "b{at}", "next": "b{at}"}}, overwrites: true)"#)
        };
        let the_loop = format!(r#"Loop(name: "loop", max: 2, while: "word", passes: [{}])"#, lines(count, swap));
        loader(&format!("buffers: {{\"word\": Buffer(), {buffers}}}, tick: [\n{the_loop}]"), shader)
    };
    limit_is(stated::SWAPS_PER_LOOP, sized, "p.ron:2", "limit of 32 resources");
}

/// An expression of exactly that many terms, of which `first` is one.
fn sum(first: &str, terms: usize) -> String {
    let sign = if terms.is_multiple_of(2) { "-" } else { "" };
    format!("{sign}{first}{}", " + 1".repeat((terms - 1) / 2))
}

#[test]
fn terms() {
    if !is_alone_and_capped() {
        return;
    }
    let check = |text: String| loader(&format!("checks: {{\n\"c\": \"{text}\"}}"), "");
    limit_is(stated::EXPRESSION_TOKENS, |terms| check(sum("1", terms)), "p.ron:2", "more than 512 terms");
    refused(check("(".repeat(1_000_000)), "p.ron:2", "more than 512 terms");

    let chained = |terms: usize| {
        let links = lines(4, |at| format!(r#""c{at}": Computed("{}")"#, sum(&format!("c{}", at + 1), 500)));
        loader(&format!(r#"uniforms: {{{links} "c4": Computed("{}")}}"#, sum("1", terms - 2000)), "")
    };
    limit_is(stated::COMPUTED_TERMS, chained, "p.ron:2", "`c0` has more than 2048 terms");

    let doubling = lines(60, |at| format!(r#""d{at}": Computed("d{0} + d{0}")"#, at + 1));
    let found = diagnostics(loader(&format!(r#"uniforms: {{{doubling} "d60": U32()}}"#), "").load());
    assert!(found[0].message.contains("more than 2048 terms"), "{}", found[0]);
}

#[test]
fn operators_in_wgsl() {
    if !is_alone_and_capped() {
        return;
    }
    let sized =
        |count| loader(COMPUTE, &format!("{ENTRY}\nfn long(x: u32) -> u32 {{ return x{}; }}", " + x".repeat(count)));
    limit_is(stated::SHADER_OPERATORS, sized, "s.wgsl:2", "more than 1024 operators");
    refused(sized(100_000), "s.wgsl:2", "more than 1024 operators");
}

#[test]
fn rows() {
    if !is_alone_and_capped() {
        return;
    }
    let table = |max: usize, fields: &str| {
        loader(&format!("tables: {{\"t\": Table(files: [],\nmax: {max}, fields: {{{fields}}})}}"), "")
    };
    limit_is(stated::TABLE_ROWS as usize, |max| table(max, ""), "p.ron:2", "65536");
    limit_is(stated::RULE_TABLE_ROWS as usize, |max| table(max, r#""r": Rules(fields: {})"#), "p.ron:2", "1024");
}

#[test]
fn readback_size() {
    if !is_alone_and_capped() {
        return;
    }
    let sized = |words| loader(&format!("buffers: {{\n\"long\": Buffer(count: {words}, readback: true)}}"), "");
    limit_is(stated::READBACK_BYTES as usize / 4, sized, "p.ron:2", "limit of 16 MiB");
}

#[test]
fn gpu_memory() {
    if !is_alone_and_capped() {
        return;
    }
    // The screen is one of the textures. `check` takes it to be 1280 by 720, at 8 bytes a pixel.
    let sized = |bytes: usize| {
        let large = lines(63, |at| format!(r#""t{at}": Texture(format: R32Float, size: (16384, 16384))"#));
        let rest = bytes - (63 << 30) - 1280 * 720 * 8;
        loader(&format!(r#"textures: {{{large} "rest": Texture(format: R8Unorm, size: ({rest}, 1))}}"#), "")
    };
    limit_is(stated::GPU_BYTES as usize, sized, "p.ron:64", "over the limit of 65536 MiB");

    let huge = r#"textures: {"sky": Texture(format: Rgba32Float, size: (4000000000, 4000000000, 4000000000))}"#;
    refused(loader(huge, ""), "p.ron:1", "`sky` takes");
}

#[test]
fn diagnostics_shown() {
    if !is_alone_and_capped() {
        return;
    }
    let with_errors = |count| {
        let checks = lines(count, |at| format!(r#""{at}": "nothing{at}""#));
        diagnostics(loader(&format!("checks: {{{checks}}}"), "").load())
    };
    let all = with_errors(stated::DIAGNOSTICS);
    assert_eq!((all.len(), &*all[199].message), (200, "unknown name `nothing199`"));
    for count in [stated::DIAGNOSTICS + 1, 20_000] {
        let cut = with_errors(count);
        assert_eq!((cut.len(), &*cut[200].message), (201, "there are more, which are not shown"));
    }
}
