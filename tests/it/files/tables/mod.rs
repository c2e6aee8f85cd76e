//! Tables, from their files to what shaders see.

mod constants;
mod fields;
mod row_files;
mod rules;
mod support;

use crate::inline::{Project, diagnostics, words};

const SECTIONS: &str = r##"
tables: {"stuff": Table(files: ["stuff.ron", "more/"], max: 8, first: ["air"], fields: {
    "kind": Choice(options: [Solid, LooseSand], default: Solid),
    "density": F32(default: 1, range: (0, 20)),
    "weight": Computed("round(density * 100) + (kind == 'LooseSand')"),
    "color": Color(default: "#000"),
    "tags": Tags(options: [hot, wet]),
    "leaves": Row(default: This),
    "reactions": Rules(fields: {"becomes": Row(default: This), "other": Row(default: Other)}),
})},
uniforms: {"brush": Row(table: "stuff", default: "mud")},
buffers: {"seen": Buffer(count: 8), "pairs": Buffer(count: (8, 8)), "named": Buffer()},
tick: [Compute(name: "look", threads: 1, bind: {"rules": "stuff.reactions", "palette": "stuff.color"})],
"##;

const SHADER: &str = "
struct Stuff { leaves: u32, color: u32, tags: u32, weight: u32 }
struct Rule { other: u32, found: u32, becomes: u32 }
var<storage> stuff: array<Stuff>;
var<storage> rules: array<Rule>;
var palette: texture_2d<f32>;
var<uniform> brush: u32;
var<storage, read_write> seen: array<Stuff>;
var<storage, read_write> pairs: array<Rule>;
var<storage, read_write> named: array<u32, 6>;
override STUFF_FIRE: u32;
override stuff_count: u32;
override TAGS_WET: u32;
override KIND_LOOSE_SAND: u32;
@compute @workgroup_size(1)
fn look() {
    for (var i = 0u; i < 64u; i++) { seen[i % 8u] = stuff[i % 8u]; pairs[i] = rules[i]; }
    named = array(STUFF_FIRE, stuff_count, TAGS_WET, KIND_LOOSE_SAND, brush, u32(textureLoad(palette, vec2u(STUFF_FIRE, 0), 0).g * 1000.0));
}";

const ROWS: &str = r##"[
    (name: "mud", like: "water", kind: LooseSand, density: 2, color: (255, 0, 16)),
    (name: "water", color: "#0000FF", tags: [wet], leaves: "air"),
    (name: "fire", color: "#f80", tags: ["hot"], reactions: [(with: "wet", becomes: "air"), (with: "mud", other: "water")]),
    (name: "air", density: 0),
]"##;

fn project() -> Project {
    let project = Project::new(SECTIONS, SHADER);
    project.write("stuff.ron", ROWS);
    project
}

#[test]
fn rows_reach_the_shader_by_field_name() {
    let mut simulation = project().start();
    simulation.step(1).unwrap();
    let [air, mud, water, fire] = ["air", "mud", "water", "fire"].map(|name| simulation.row("stuff", name).unwrap());
    assert_eq!([air, mud, water, fire], [0, 1, 2, 3]);
    let rows = [
        [air, 0xff00_0000, 0, 0],
        [air, 0xff10_00ff, 2, 201],
        [air, 0xffff_0000, 2, 100],
        [fire, 0xff00_88ff, 1, 100],
        [0; 4],
    ];
    assert_eq!(simulation.read::<[u32; 4]>("seen").unwrap()[..5], rows);
    // 0x88 is 0.246 in linear light.
    assert_eq!(words(&mut simulation, "named"), [fire, 4, 2, 1, mud, 246]);

    let pairs = simulation.read::<[u32; 3]>("pairs").unwrap();
    let rule = |this: u32, other: u32| pairs[(this * 8 + other) as usize];
    assert_eq!(rule(fire, water), [water, 1, air], "by tag");
    assert_eq!(rule(fire, mud), [water, 1, fire], "a name beats an earlier tag");
    assert_eq!(rule(water, fire), [fire, 0, water], "no rule");
}

#[test]
fn ids_stay_with_their_names() {
    let project = project();
    let mut simulation = project.start();
    simulation.step(1).unwrap();
    let before = words(&mut simulation, "seen");
    project.write("more/a.ron", r#"[(name: "ash", density: 3)]"#);
    project.write(
        "stuff.ron",
        r##"[(name: "fire", color: "#f80", tags: hot), (name: "air", density: 0), (name: "oil")]"##,
    );
    project.edit("p.ron", r#"default: "mud""#, r#"default: "oil""#);
    simulation.reload().unwrap();
    simulation.step(1).unwrap();
    let ids = ["air", "mud", "water", "fire", "oil", "ash"].map(|name| simulation.row("stuff", name).unwrap());
    assert_eq!(ids, [0, 1, 2, 3, 4, 5]);
    assert_eq!(words(&mut simulation, "seen")[..16], before[..16], "removed rows keep their values");

    let snapshot = simulation.snapshot().unwrap();
    let mut fresh = project.start();
    assert_eq!(fresh.row("stuff", "fire"), Some(1));
    fresh.restore(&snapshot).unwrap();
    fresh.step(1).unwrap();
    assert_eq!(words(&mut fresh, "seen"), words(&mut simulation, "seen"));
}

#[test]
fn a_wrong_row_is_refused_at_its_line_and_changes_nothing() {
    let project = project();
    let mut simulation = project.start();
    simulation.step(1).unwrap();
    let before = simulation.report().unwrap().hashes;
    let mistakes = [
        (r#"(name: "x", densty: 1)"#, "did you mean `density`?"),
        (r#"(name: "x", density: 21)"#, "outside the range"),
        (r#"(name: "x", kind: Solod)"#, "did you mean `Solid`?"),
        (r#"(name: "x", tags: [hto])"#, "did you mean `hot`?"),
        (r#"(name: "x", leaves: "watr")"#, "did you mean `water`?"),
        (r#"(name: "x", like: "watr")"#, "did you mean `water`?"),
        (r##"(name: "x", color: "#12345")"##, "expected a colour"),
        (r#"(name: "x", reactions: [(with: "wte")])"#, "did you mean `wet`?"),
        (r#"(name: "water")"#, "duplicate row `water`"),
        (r#"(density: 1)"#, "needs a `name`"),
        (r#"(name: "x", like: "y"), (name: "y", like: "x")"#, "inheritance cycle: x -> y -> x"),
        (r#"(name: "a"), (name: "b"), (name: "c"), (name: "d"), (name: "e")"#, "at most 8 rows"),
    ];
    for (row, says) in mistakes {
        project.write("more/new.ron", format!("[\n{row}\n]"));
        let found = diagnostics(simulation.reload());
        let span = &found[0].spans[0];
        assert!(
            found.len() == 1 && found[0].to_string().contains(says) && span.file.ends_with("new.ron") && span.line == 2,
            "{found:#?}"
        );
    }
    simulation.step(1).unwrap();
    assert_eq!(simulation.report().unwrap().hashes, before);
}

#[test]
fn a_mistake_is_placed_among_rows_however_they_are_laid_out() {
    let project = project();
    for (start, end) in
        [("[", "]"), ("#![enable(implicit_some)] /* é] */ [", ", // last\n]\n// end"), ("[", " // no comma\n]")]
    {
        let rows = "(name: \"é,]\") /* , */ , // (\n\t(name: \"x\",\r\n  /* é */ densty: 1)";
        project.write("more/new.ron", format!("{start}{rows}{end}"));
        let found = diagnostics(passgraph::Pipeline::file(project.path("p.ron")).load());
        let span = &found[0].spans[0];
        assert!(found.len() == 1 && found[0].message.contains("densty"), "{found:#?}");
        assert_eq!((span.line, span.column), (3, 11), "{start}");
    }
}
