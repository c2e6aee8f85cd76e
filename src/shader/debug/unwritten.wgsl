// Runs after a pass that `overwrites`, and counts the cells whose bit it has not set.
struct Parameters { dispatch: u32, start: u32, cells: u32 }

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage, read_write> memory: array<atomic<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let word = id.x + 256u * groups.x * id.y;
    if word > (p.cells - 1u) / 32u { return; }
    let cells_here = min(p.cells - 32u * word, 32u);
    let missing = ~atomicLoad(&memory[p.start + word]) & (0xffffffffu >> (32u - cells_here));
    if missing == 0u { return; }
    if atomicMax(&memory[EARLIEST], ~p.dispatch) > ~p.dispatch { return; }
    atomicAdd(&memory[UNWRITTEN], countOneBits(missing));
    atomicMax(&memory[FIRST_UNWRITTEN], ~(32u * word + firstTrailingBit(missing)));
}
