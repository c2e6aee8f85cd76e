//! Fused loops beside a model on the CPU. Fusing is forced here, since a software adapter would never choose it.

use fastrand::Rng;

use crate::gpu::Gpu;
use crate::runtime::{Loader, Pipeline, Simulation};

fn forcing(gpu: &Gpu, choice: usize) -> Gpu {
    let mut gpu = gpu.clone();
    gpu.forced_tiling = Some(choice);
    gpu
}

fn loader(sections: &str, shader: &str) -> Loader {
    let ron = format!(r#"Pipeline(version: 1, defaults: (shader: "s.wgsl", over: "grid"), {sections})"#);
    let shader = format!("#import \"passgraph/pipeline.wgsl\"\n{shader}");
    Pipeline::memory("p.ron", [("p.ron", ron), ("s.wgsl", shader)])
}

fn start(gpu: &Gpu, loader: Loader) -> Simulation {
    Simulation::new(gpu, loader.load().unwrap_or_else(|error| panic!("{error}")), 0).unwrap()
}

#[track_caller]
fn start_fused(gpu: &Gpu, loader: Loader) -> Simulation {
    let simulation = start(gpu, loader);
    let optimisations = simulation.optimisations();
    assert_eq!(optimisations.fused.len(), 1, "{optimisations}");
    simulation
}

#[derive(Debug)]
struct RandomStencil {
    size: Vec<i32>,
    edges: &'static str,
    is_texture: bool,
    reach: i32,
    rounds: u32,
    offsets: Vec<[i32; 3]>,
}

impl RandomStencil {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let rank = 1 + seed as usize % 3;
        let longest = [1500, 70, 14][rank - 1];
        let reach = rng.i32(1..=[3, 2, 1][rank - 1]);
        let length = |rng: &mut Rng| if rng.u8(..5) == 0 { rng.i32(1..4) } else { rng.i32(4..longest) };
        let offset = |rng: &mut Rng| [0, 1, 2].map(|axis| if axis < rank { rng.i32(-reach..=reach) } else { 0 });
        Self {
            size: (0..rank).map(|_| length(&mut rng)).collect(),
            edges: ["Wrap", "Clamp", "Zero"][seed as usize / 3 % 3],
            is_texture: rank == 2 && rng.bool(),
            reach,
            rounds: rng.u32(2..14),
            offsets: (0..4).map(|_| offset(&mut rng)).collect(),
        }
    }

    /// The function also depends on its place, the round, the tick, a private variable, and a neighbour that the data picks.
    fn loader(&self) -> Loader {
        let Self { edges, reach, rounds, .. } = self;
        let rank = self.size.len();
        let vector = |numbers: &[i32]| numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(", ");
        let size = if rank == 1 { vector(&self.size) } else { format!("({})", vector(&self.size)) };
        let grid = match self.is_texture {
            true => format!(r#"textures: {{"grid": Texture(format: R32Uint, size: {size}, edges: {edges})}}"#),
            false => format!(r#"buffers: {{"grid": Buffer(count: {size}, of: "u32", edges: {edges})}}"#),
        };
        let sections = format!(
            r#"uniforms: {{"rounds": U32(default: {rounds})}}, {grid}, init: [Map(name: "place")],
            tick: [Loop(name: "steps", max: "rounds", passes: [Map(name: "stir", reach: {reach})])]"#
        );
        let index = ["i32", "vec2i", "vec3i"][rank - 1];
        let zeros = ", 0".repeat(3 - rank);
        let reads =
            self.offsets.iter().map(|offset| format!("add(grid_at(p + {index}({})));", vector(&offset[..rank])));
        let shader = format!(
            "var<private> sum = 5u;
            fn add(value: u32) {{ sum = sum * 31u + value; }}
            fn place(p: {index}) -> u32 {{ return u32(dot(vec3i(p{zeros}), vec3i(1, 2003, 70001))); }}
            fn stir(p: {index}) -> u32 {{
                {}
                add(grid_at(p + i32(sum % 3u) - 1));
                return sum + place(p) + params.round * 7u + params.tick;
            }}",
            reads.collect::<String>()
        );
        loader(&sections, &shader)
    }

    fn full_size(&self) -> [i32; 3] {
        [0, 1, 2].map(|axis| self.size.get(axis).copied().unwrap_or(1))
    }

    fn cells(&self) -> impl Iterator<Item = [i32; 3]> {
        let [width, height, depth] = self.full_size();
        (0..width * height * depth).map(move |index| [index % width, index / width % height, index / (width * height)])
    }

    fn at(&self, grid: &[u32], cell: [i32; 3], offset: [i32; 3]) -> u32 {
        let size = self.full_size();
        let mut index = 0;
        for axis in (0..self.size.len()).rev() {
            let wanted = cell[axis] + offset[axis];
            let found = match self.edges {
                "Wrap" => wanted.rem_euclid(size[axis]),
                "Clamp" => wanted.clamp(0, size[axis] - 1),
                _ if (0..size[axis]).contains(&wanted) => wanted,
                _ => return 0,
            };
            index = index * size[axis] + found;
        }
        grid[index as usize]
    }

    fn step(&self, grid: &[u32], tick: u32, round: u32) -> Vec<u32> {
        let stir = |cell| {
            let add = |sum: u32, offset| sum.wrapping_mul(31).wrapping_add(self.at(grid, cell, offset));
            let sum = self.offsets.iter().copied().fold(5, add);
            add(sum, [(sum % 3) as i32 - 1; 3]).wrapping_add(place(cell) + round * 7 + tick)
        };
        self.cells().map(stir).collect()
    }
}

fn place([x, y, z]: [i32; 3]) -> u32 {
    (x + 2003 * y + 70001 * z) as u32
}

#[test]
fn random_stencils_give_the_same_fused_and_not() {
    let second = std::env::var("PASSGRAPH_SECOND_ADAPTER").unwrap_or("gl".into());
    let gpus = [Gpu::new().unwrap(), Gpu::named(&second).unwrap()];
    let seeds = if std::env::var("PASSGRAPH_LONG").is_ok_and(|value| value == "1") { 180 } else { 27 };
    for seed in 0..seeds {
        let stencil = RandomStencil::new(seed);
        let gpu = forcing(&gpus[usize::from(seed % 4 == 0)], Rng::with_seed(seed).usize(..1000));
        let mut simulations = [start_fused(&gpu, stencil.loader()), start(&gpu, stencil.loader().optimise(false))];
        let mut grid: Vec<_> = stencil.cells().map(place).collect();
        for (tick, rounds) in (0..).zip([stencil.rounds, 1, 0, 19]) {
            for round in 0..rounds {
                grid = stencil.step(&grid, tick, round);
            }
            for simulation in &mut simulations {
                simulation.set("rounds", rounds).unwrap();
                simulation.step(1).unwrap();
                let optimisations = simulation.optimisations();
                assert!(simulation.read::<u32>("grid").unwrap() == grid, "seed {seed}, {stencil:?}{optimisations}");
            }
        }
        let [fused, plain] = simulations.each_mut().map(|simulation| simulation.report().unwrap());
        assert_eq!(fused, plain, "seed {seed}");
    }
}

const ROD: &str = r#"buffers: {"grid": Buffer(count: 300, of: "u32", edges: Wrap)}, init: [Map(name: "place")]"#;
const PLACE: &str = "fn place(i: i32) -> u32 { return u32(i); }";

fn rod(the_loop: &str, shader: &str) -> Loader {
    loader(&format!("{ROD}, tick: [{the_loop}]"), &format!("{PLACE}\n{shader}"))
}

const SHIFTS: &str = r#"Loop(name: "steps", max: 8, passes: [Map(name: "shift", reach: 1)])"#;

#[test]
fn a_fused_loop_takes_fewer_dispatches_unless_something_looks_between_its_rounds() {
    let gpu = forcing(&Gpu::new().unwrap(), 2);
    let shader = "fn shift(i: i32) -> u32 { return grid_at(i + 1); }";
    let mut simulation = start_fused(&gpu, rod(SHIFTS, shader));
    simulation.step(2).unwrap();
    assert_eq!(simulation.recorder.recording.commands.len(), 2);
    assert_eq!(simulation.read::<u32>("grid").unwrap()[0], 16);

    simulation.session.trace = Some(Vec::new());
    simulation.step(1).unwrap();
    assert_eq!(simulation.session.trace.as_ref().unwrap().len(), 8);
    assert!(start(&gpu, rod(SHIFTS, shader).debug(true)).optimisations().fused.is_empty());
}

#[test]
fn a_function_may_wrap_its_own_index_and_share_its_file_with_a_render() {
    let shader = "fn shift(i: i32) -> u32 { return grid_at((i + 1) % 300); }
        @fragment fn show() -> @location(0) vec4f { return vec4f(f32(grid_at(0))); }";
    let mut simulation = start_fused(&forcing(&Gpu::new().unwrap(), 2), rod(SHIFTS, shader));
    simulation.step(1).unwrap();
    assert_eq!(simulation.read::<u32>("grid").unwrap(), (0..300).map(|i| (i + 8) % 300).collect::<Vec<_>>());
}

#[test]
fn reading_beyond_the_reach_is_an_error_and_not_a_wrong_result() {
    let shader = "fn shift(i: i32) -> u32 { return grid_at(i + select(1, 2, i == 77)); }";
    let mut simulation = start_fused(&forcing(&Gpu::new().unwrap(), 2), rod(SHIFTS, shader));
    simulation.step(1).unwrap();
    let errors = [simulation.read::<u32>("grid").err(), simulation.report().err(), simulation.value("tick").err()];
    for error in errors {
        let error = error.expect("an error").to_string();
        assert!(error.contains("pass \"shift\" read farther than its `reach`"), "{error}");
    }
}

#[test]
fn a_loop_that_is_not_fused_says_why() {
    let shift = "fn shift(i: i32) -> u32 { return grid_at(i + 1); }";
    let own_global = "var<storage> grid: array<u32>; fn shift(i: i32) -> u32 { return grid[i] + 1; }";
    let cases = [
        (r#"Loop(name: "steps", max: 8, passes: [Map(name: "shift", reach: 600)])"#, shift, "no tile has room"),
        (
            r#"Loop(name: "steps", max: 8, passes: [Map(name: "shift", reach: 1, when: "round > 2")])"#,
            shift,
            "changes with `round`",
        ),
        (
            r#"Loop(name: "steps", max: 8, passes: [Map(name: "shift", reach: 1), Map(name: "again", entry: "shift")])"#,
            shift,
            "more than one pass",
        ),
        (SHIFTS, "fn shift(i: i32) { grid_set(i, grid_at(i + 1)); }", "does not return the element"),
        (SHIFTS, own_global, "other than through one `_at` function"),
    ];
    let gpu = forcing(&Gpu::new().unwrap(), 0);
    for (the_loop, shader, cause) in cases {
        let said = start(&gpu, rod(the_loop, shader)).optimisations().to_string();
        assert!(said.contains("\"steps\" is not fused, since") && said.contains(cause), "{said}");
    }
}
