//! Typical bugs, each of which must be located to its line on both back ends.

use passgraph::{Error, FindingKind as Kind};

use super::{run_on, with_entry};
use crate::inline::loader_with;
use crate::support::software_gpus;

/// A line that ends with `// bug` must be the finding's main place, and one with `// also` must be marked too.
struct Planted {
    name: &'static str,
    sections: &'static str,
    shader: &'static str,
    kind: Kind,
    /// What the message must say.
    says: &'static [&'static str],
}

const WORDS: &str = r#"buffers: {"a": Buffer(count: 16)}, tick: [Compute(name: "go", over: "a")]"#;
const RAGGED: &str = r#"buffers: {"a": Buffer(count: 10)}, tick: [Compute(name: "go", over: "a")]"#;
const TWO: &str =
    r#"buffers: {"a": Buffer(count: 16), "b": Buffer(count: 16)}, tick: [Compute(name: "go", over: "a")]"#;
const SWAPPED: &str = r#"buffers: {"a": Buffer(count: 16)},
    tick: [Compute(name: "go", over: "a", bind: {"next": "a"}, overwrites: true)]"#;
const TEXTURE: &str = r#"textures: {"t": Texture(format: R32Float, size: (8, 4))},
    tick: [Compute(name: "go", over: "t", bind: {"next": "t"})]"#;
const DRAWN: &str = r#"buffers: {"a": Buffer(count: 2)},
    frame: [Render(name: "draw", vertex: "corner", fragment: "paint", targets: ["screen"])]"#;
const SHOWN: &str = r#"buffers: {"a": Buffer(count: 60)}, frame: [Render(name: "paint", targets: ["screen"])]"#;

const IMPORTED: &str = "
    fn neighbour(i: u32) -> u32 {
        return a[i + 1u]; // imported bug
    }
    fn share(total: u32, count: u32) -> u32 {
        return total / count; // imported division
    }";

const BOUNDS: &[Planted] = &[
    Planted {
        name: "no guard",
        sections: RAGGED,
        shader: "var<storage, read_write> a: array<u32>;
            GO {
                a[id.x] = id.x; // bug
            }",
        kind: Kind::Bounds,
        says: &["in tick 0, pass \"go\" writes index 10 of `a`, which has 10 elements", "thread (10, 0, 0)"],
    },
    Planted {
        name: "left of the first",
        sections: TWO,
        shader: "var<storage> a: array<u32>;
            var<storage, read_write> b: array<u32>;
            GO {
                b[id.x] = a[i32(id.x) - 1]; // bug
            }",
        kind: Kind::Bounds,
        says: &["reads index -1 of `a`", "thread (0, 0, 0)"],
    },
    Planted {
        name: "an atomic's bin",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<atomic<u32>>;
            var<uniform> tick: u32;
            GO {
                atomicAdd(&a[id.x / 2u + 3u * tick], 1u); // bug
            }",
        kind: Kind::Bounds,
        says: &["in tick 3,", "index 16 of `a`", "thread (14, 0, 0)"],
    },
    Planted {
        name: "a workgroup's tile",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<u32>;
            const N = 8; var<workgroup> tile: array<u32, N>;
            GO {
                tile[lane] = id.x;
                workgroupBarrier();
                a[id.x] = tile[lane + 1u]; // bug
            }",
        kind: Kind::Bounds,
        says: &["reads index 8 of `tile`, which has 8 elements", "thread (7, 0, 0)"],
    },
    Planted {
        name: "a local array, through a pointer",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<u32>;
            fn push(stack: ptr<function, array<u32, 4>>, depth: u32) {
                (*stack)[depth] = 1u; // bug
            }
            GO {
                var stack = array<u32, 4>();
                for (var i = 0u; i < id.x; i++) { push(&stack, i); } // also
                a[id.x] = stack[0];
            }",
        kind: Kind::Bounds,
        says: &["writes index 4 of `stack`", "thread (5, 0, 0)", "called from here"],
    },
    Planted {
        name: "a constant table",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<u32>;
            const WEIGHTS = array(1u, 2u, 1u);
            GO {
                a[id.x] = WEIGHTS[id.x % 4u]; // bug
            }",
        kind: Kind::Bounds,
        says: &["reads index 3 of `WEIGHTS`, which has 3 elements"],
    },
    Planted {
        name: "an array in a struct",
        sections: WORDS,
        shader: "struct Cell { count: u32, items: array<u32, 3> }
            var<storage, read_write> a: array<Cell>;
            GO {
                a[id.x].items[a[id.x].count] = 7u; // bug
                a[id.x].count += 1u;
            }",
        kind: Kind::Bounds,
        says: &["in tick 3,", "index 3 of `a[…].items`"],
    },
    Planted {
        name: "a texel that is read",
        sections: TEXTURE,
        shader: "var t: texture_2d<f32>;
            var next: texture_storage_2d<r32float, write>;
            GO {
                let below = textureLoad(t, vec2i(id.xy) + vec2i(0, 1), 0); // bug
                textureStore(next, id.xy, below);
            }",
        kind: Kind::Bounds,
        says: &["reads texel (0, 4) of `t`, which is 8×4", "thread (0, 3, 0)"],
    },
    Planted {
        name: "a texel that is written",
        sections: TEXTURE,
        shader: "var next: texture_storage_2d<r32float, write>;
            GO {
                textureStore(next, id.yx, vec4f(1)); // bug
            }",
        kind: Kind::Bounds,
        says: &["writes texel (0, 4) of `t`", "thread (4, 0, 0)"],
    },
    Planted {
        name: "a vertex's index",
        sections: DRAWN,
        shader: "var<storage> a: array<vec2f>;
            @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
                return vec4f(a[i], 0, 1); // bug
            }
            @fragment fn paint() -> @location(0) vec4f { return vec4f(1); }",
        kind: Kind::Bounds,
        says: &["in `frame` before tick 5, pass \"draw\" reads index 2 of `a`", "vertex 2 of instance 0"],
    },
    Planted {
        name: "a fragment that is then discarded",
        sections: SHOWN,
        shader: "var<storage> a: array<f32>;
            @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
                let shade = a[u32(at.y) * 8u + u32(at.x)]; // bug
                if shade == 0 { discard; }
                return vec4f(shade);
            }",
        kind: Kind::Bounds,
        says: &["reads index 60 of `a`", "pixel (4, 7)"],
    },
    Planted {
        name: "in an import",
        sections: TWO,
        shader: "#import \"lib.wgsl\"
            var<storage> a: array<u32>;
            var<storage, read_write> b: array<u32>;
            GO {
                b[id.x] = neighbour(id.x); // also
            }",
        kind: Kind::Bounds,
        says: &["lib.wgsl:3:16", "reads index 16 of `a`"],
    },
];

const NUMBERS: &[Planted] = &[
    Planted {
        name: "a body's force on itself",
        sections: TWO,
        shader: "var<storage> a: array<vec2f>;
            var<storage, read_write> b: array<vec2f>;
            fn pull(offset: vec2f) -> vec2f {
                return offset / dot(offset, offset); // also
            }
            GO {
                var force = vec2f();
                for (var j = 0u; j < 16u; j++) {
                    force += pull(a[j] + f32(j) - f32(id.x));
                }
                b[id.x] = 0.5 * force; // bug
            }",
        kind: Kind::Nan,
        says: &["stores (NaN, NaN) in `b[0]`", "this gave (NaN, NaN), from (0.0, 0.0) and (0.0, 0.0)"],
    },
    Planted {
        name: "a root of a negative number, after a harmless NaN",
        sections: WORDS,
        shader: "struct Body { mass: f32, speed: f32 }
            var<storage, read_write> a: array<Body>;
            GO {
                let mass = select(1.0, a[id.x].mass / a[id.x].mass, a[id.x].mass > 0);
                let speed = sqrt(9.0 - f32(id.x)); // also
                let inverse = select(0.0, 1.0 / a[id.x].mass, a[id.x].mass > 0);
                a[id.x] = Body(mass + inverse, mass * speed); // bug
            }",
        kind: Kind::Nan,
        says: &["stores NaN in `a[10].speed`", "this gave NaN, from -1.0"],
    },
    Planted {
        name: "growth to infinity",
        sections: TEXTURE,
        shader: "var t: texture_2d<f32>;
            var next: texture_storage_2d<r32float, write>;
            GO {
                let grown = (textureLoad(t, id.xy, 0).x + f32(id.y)) * 1e10; // also
                textureStore(next, id.xy, vec4f(grown)); // bug
            }",
        kind: Kind::Nan,
        says: &["in tick 3,", "stores inf in texel (0, 1) of `t`"],
    },
    Planted {
        name: "too large for 16 bits",
        sections: r#"textures: {"t": Texture(format: Rgba16Float, size: (8, 1))}, tick: [Compute(name: "go", over: "t")]"#,
        shader: "var t: texture_storage_2d<rgba16float, write>;
            GO {
                textureStore(t, id.xy, vec4f(2e4 * f32(id.x), 0, 0, 1)); // bug
            }",
        kind: Kind::Nan,
        says: &["stores (80000.0, 0.0, 0.0, 1.0) in texel (4, 0)", "65504"],
    },
    Planted {
        name: "a color",
        sections: SHOWN,
        shader: "var<storage> a: array<f32>;
            @fragment fn paint(@location(0) uv: vec2f) -> @location(0) vec4f {
                let shade = log(a[0] + step(uv.y, 0.5)); // also
                return vec4f(shade, 0, 0, 1); // bug
            }",
        kind: Kind::Nan,
        says: &["stores (-inf, 0.0, 0.0, 1.0) in texel (0, 4) of `screen`", "this gave -inf, from 0.0"],
    },
    Planted {
        name: "a remainder",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<vec2i>;
            GO {
                a[id.x] = vec2i(7, 9) % vec2i(2, 3 - i32(id.x)); // bug
            }",
        kind: Kind::Division,
        says: &["divides the integer (7, 9) by (2, 0)", "thread (3, 0, 0)"],
    },
    Planted {
        name: "a division in an import",
        sections: WORDS,
        shader: "#import \"lib.wgsl\"
            var<storage, read_write> a: array<u32>;
            GO {
                a[id.x] = share(100u, a[id.x] + 1u) + share(50u, 15u - id.x); // also
            }",
        kind: Kind::Division,
        says: &["lib.wgsl:6:16", "divides the integer 50 by 0"],
    },
    Planted {
        name: "an assert",
        sections: r#"buffers: {"a": Buffer(count: 16)}, init: [Compute(name: "go", over: "a")]"#,
        shader: "#import \"passgraph/debug.wgsl\"
            var<storage, read_write> a: array<f32>;
            GO {
                let density = 1.0 - 0.25 * f32(id.x);
                assert(density >= 0); // bug
                a[id.x] = density;
            }",
        kind: Kind::Assert,
        says: &["in `init`, pass \"go\" fails `assert(density >= 0)`, with -0.25 >= 0.0", "thread (5, 0, 0)"],
    },
];

const RACES: &[Planted] = &[
    Planted {
        name: "a stencil in place",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<u32>;
            GO {
                let left = a[(id.x + 15u) % 16u]; // also
                a[id.x] = left + 1u; // bug
            }",
        kind: Kind::Race,
        says: &["has a race on `a["],
    },
    Planted {
        name: "a sum with no atomic",
        sections: TWO,
        shader: "var<storage, read_write> a: array<u32>;
            var<storage, read_write> b: array<u32>;
            GO {
                a[id.x] = 1u;
                b[0] += a[id.x]; // bug
            }",
        kind: Kind::Race,
        says: &["has a race on `b[0]`"],
    },
    Planted {
        name: "a missing barrier, whose result is right in lockstep",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<u32>;
            const N = 8; var<workgroup> tile: array<u32, N>;
            GO {
                tile[lane] = id.x + 1u; // bug
                a[id.x] = tile[7u - lane]; // also
            }",
        kind: Kind::Race,
        says: &["has a race on `tile[", "workgroupBarrier"],
    },
    Planted {
        name: "a missing second barrier in a loop",
        sections: WORDS,
        shader: "var<storage, read_write> a: array<u32>;
            const N = 8; var<workgroup> tile: array<u32, N>;
            GO {
                var sum = 1u;
                for (var stride = 1u; stride < 8u; stride *= 2u) {
                    tile[lane] = sum; // bug
                    workgroupBarrier();
                    if lane >= stride { sum += tile[lane - stride]; } // also
                }
                a[id.x] = sum;
            }",
        kind: Kind::Race,
        says: &["has a race on `tile["],
    },
    Planted {
        name: "a barrier between workgroups",
        sections: TWO,
        shader: "var<storage, read_write> a: array<u32>;
            var<storage, read_write> b: array<u32>;
            GO {
                if id.x == 3u { a[0] = 5u; } // bug
                storageBarrier();
                if id.x == 12u { b[0] = a[0]; } // also
            }",
        kind: Kind::Race,
        says: &["has a race on `a[0]`", "thread (3, 0, 0) writes 5", "thread (12, 0, 0) reads"],
    },
    Planted {
        name: "the wrong barrier",
        sections: TWO,
        shader: "var<storage, read_write> a: array<u32>;
            var<storage, read_write> b: array<u32>;
            GO {
                a[id.x] = 5u; // bug
                workgroupBarrier();
                b[id.x] = a[id.x ^ 1u]; // also
            }",
        kind: Kind::Race,
        says: &["only a `storageBarrier()` orders these two"],
    },
    Planted {
        name: "one field of a struct",
        sections: WORDS,
        shader: "struct Body { at: vec2f, speed: vec2f }
            var<storage, read_write> a: array<Body>;
            GO {
                if id.x != 9u { a[id.x].speed = a[9].at; } // also
                if id.x == 9u { a[id.x] = Body(vec2f(1, 2), vec2f()); } // bug
            }",
        kind: Kind::Race,
        says: &["has a race on `a[9].at`", "thread (9, 0, 0) writes (1.0, 2.0)", "thread (0, 0, 0) reads"],
    },
    Planted {
        name: "two threads on one texel",
        sections: TEXTURE,
        shader: "var next: texture_storage_2d<r32float, write>;
            GO {
                textureStore(next, vec2u(min(id.x, 6u), id.y), vec4f(f32(id.x))); // bug
            }",
        kind: Kind::Race,
        says: &["has a race on texel (6, 0) of `t`", "thread (6, 0, 0) writes", "thread (7, 0, 0) writes"],
    },
];

const PROMISES: &[Planted] = &[
    Planted {
        name: "a border that is left out",
        sections: SWAPPED,
        shader: "var<storage> a: array<u32>;
            var<storage, read_write> next: array<u32>;
            GO {
                if id.x == 0u || id.x == 15u { return; }
                next[id.x] = a[id.x - 1u] + a[id.x + 1u]; // also
            }",
        kind: Kind::Overwrites,
        says: &["does not write `a[0]`, and 1 more", "p.ron:2:"],
    },
    Planted {
        name: "too few threads",
        sections: r#"buffers: {"a": Buffer(count: (8, 5))},
            tick: [Compute(name: "go", threads: "width(a)", bind: {"next": "a"}, overwrites: true)]"#,
        shader: "var<storage> a: array<u32>;
            var<storage, read_write> next: array<u32>;
            GO {
                next[id.x] = a[id.x] + 1u; // also
            }",
        kind: Kind::Overwrites,
        says: &["does not write `a[8]`, the cell (0, 1), and 31 more", "has 8 threads, and `a` has 8×5 elements"],
    },
    Planted {
        name: "a field that is left out",
        sections: SWAPPED,
        shader: "struct Body { at: f32, mass: f32 }
            var<storage> a: array<Body>;
            var<storage, read_write> next: array<Body>;
            GO {
                next[id.x].at = a[id.x].at + 1; // also
            }",
        kind: Kind::Overwrites,
        says: &["does not write `a[0].mass`, and 15 more"],
    },
    Planted {
        name: "adding to what is stale",
        sections: SWAPPED,
        shader: "var<storage> a: array<u32>;
            var<storage, read_write> next: array<u32>;
            GO {
                next[id.x] += a[id.x]; // bug
            }",
        kind: Kind::Overwrites,
        says: &["reads `a[0]` before it has written it"],
    },
    Planted {
        name: "a pixel that is discarded",
        sections: r#"textures: {"t": Texture(format: Rgba8Unorm, size: (4, 4))},
            tick: [Render(name: "paint", targets: ["t"], overwrites: true)]"#,
        shader: "var t: texture_2d<f32>;
            @fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f { // also
                if at.y > 3 { discard; }
                return textureLoad(t, vec2u(at.xy), 0) + 0.1;
            }",
        kind: Kind::Overwrites,
        says: &["does not write texel (0, 3) of `t`, and 3 more"],
    },
];

const MAPPED: &str = r#"buffers: {"a": Buffer(count: (8, 8), of: "f32", edges: Wrap)},
    tick: [Map(name: "go", over: "a", reach: 1)]"#;
const MAPPED_TEXTURE: &str = r#"textures: {"a": Texture(format: R32Float, size: (8, 8))},
    tick: [Map(name: "go", over: "a", reach: 1)]"#;
const SCATTERED: &str = r#"buffers: {"a": Buffer(count: 16, of: "u32")}, tick: [Map(name: "go", over: "a")]"#;
const REDUCED: &str = r#"buffers: {"a": Buffer(count: 16, of: "u32")}, tick: [Reduce(name: "go", over: "a", op: Sum)]"#;
const FAR_READ: &str = "#import \"passgraph/pipeline.wgsl\"
    fn go(p: vec2i) -> f32 {
        let near = a_at(p - 1);
        return near + a_at(p + vec2i(2, 0)); // bug
    }";

const GENERATED: &[Planted] = &[
    Planted {
        name: "beyond a buffer's reach",
        sections: MAPPED,
        shader: FAR_READ,
        kind: Kind::Reach,
        says: &["(2, 0)", "`reach: 1`", "at least 2"],
    },
    Planted {
        name: "beyond a texture's reach",
        sections: MAPPED_TEXTURE,
        shader: FAR_READ,
        kind: Kind::Reach,
        says: &["(2, 0)", "`reach: 1`"],
    },
    Planted {
        name: "a NaN that a Map returns",
        sections: MAPPED,
        shader: "#import \"passgraph/pipeline.wgsl\"
            fn go(p: vec2i) -> f32 {
                let root = sqrt(a_at(p) - f32(p.x)); // also
                return root + 1;
            }",
        kind: Kind::Nan,
        says: &["NaN", "thread (1, 0, 0)"],
    },
    Planted {
        name: "a NaN that a Reduce folds in",
        sections: r#"buffers: {"a": Buffer(count: 600, of: "f32")}, tick: [Reduce(name: "go", over: "a", op: Sum)]"#,
        shader: "#import \"passgraph/pipeline.wgsl\"
            fn go(i: i32) -> f32 {
                let share = a_at(i) + f32(i != 300);
                let surprise = log(share); // bug
                return -share * surprise;
            }",
        kind: Kind::Nan,
        says: &["this gave -inf, from 0.0, in thread (300, 0, 0)"],
    },
    Planted {
        name: "a local array in a Map",
        sections: SCATTERED,
        shader: "fn go(i: i32) -> u32 {
                var weights = array(1u, 2u, 3u);
                return weights[i % 4]; // bug
            }",
        kind: Kind::Bounds,
        says: &["index 3 of `weights`"],
    },
    Planted {
        name: "two elements set one",
        sections: SCATTERED,
        shader: "#import \"passgraph/pipeline.wgsl\"
            fn go(i: i32) {
                a_set(i / 2, u32(i) + 1u); // bug
            }",
        kind: Kind::Race,
        says: &["a race on `a[0]`"],
    },
    Planted {
        name: "a division in a Reduce",
        sections: REDUCED,
        shader: "#import \"passgraph/pipeline.wgsl\"
            fn go(i: i32) -> u32 {
                return 100u / a_at(i); // bug
            }",
        kind: Kind::Division,
        says: &["divides the integer 100 by 0"],
    },
];

/// What is wrong with the finding, if anything.
fn faults(gpu: &passgraph::Gpu, bug: &Planted) -> Vec<String> {
    let loader = loader_with(bug.sections, &with_entry(bug.shader), &[("lib.wgsl", IMPORTED)]);
    let finding = match run_on(gpu, loader.debug(true), 5) {
        Err(Error::Finding(finding)) => finding,
        Err(other) => return vec![other.to_string()],
        Ok(_) => return vec!["nothing was found".into()],
    };
    let mut faults = Vec::new();
    if finding.kind != bug.kind {
        faults.push(format!("it is {:?}", finding.kind));
    }
    let spans = &finding.diagnostic.spans;
    for (line, text) in (1..).zip(bug.shader.lines()) {
        let marked = spans.iter().position(|span| span.file == "s.wgsl" && span.line == line);
        if (text.ends_with("// bug") && marked != Some(0)) || (text.ends_with("// also") && marked.is_none()) {
            faults.push(format!("line {line} is not marked as it should be"));
        }
    }
    for words in bug.says.iter().filter(|words| !finding.to_string().contains(**words)) {
        faults.push(format!("it does not say {words}"));
    }
    if !faults.is_empty() {
        faults.push(finding.to_string());
    }
    faults
}

fn locate(bugs: &[Planted]) {
    let mut missed = Vec::new();
    for (gpu, adapter) in software_gpus().into_iter().zip(["the first adapter", "the second adapter"]) {
        for bug in bugs {
            let faults = faults(gpu, bug);
            if !faults.is_empty() {
                missed.push(format!("\"{}\" on {adapter}: {}", bug.name, faults.join("\n")));
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n\n"));
}

#[test]
fn indices_and_texels_out_of_range_are_located() {
    locate(BOUNDS);
}

#[test]
fn bad_numbers_and_failed_asserts_are_located() {
    locate(NUMBERS);
}

#[test]
fn races_are_located() {
    locate(RACES);
}

#[test]
fn broken_promises_are_located() {
    locate(PROMISES);
}

#[test]
fn bugs_in_plain_functions_are_located() {
    locate(GENERATED);
}
