// A counting sort of particles into the buckets of their cells.
#import "grid.wgsl"

struct Search {
    neighbour_radius: f32,
    neighbour_period: NeighbourVector,
}

// A particle's bucket, and how many got there before it.
struct Ticket {
    bucket: u32,
    arrival: u32,
}

@group(0) @binding(0) var<uniform> search: Search;
@group(0) @binding(1) var<storage> positions: array<NeighbourVector>;
@group(0) @binding(2) var<storage, read_write> grid: NeighbourGrid;
@group(0) @binding(3) var<storage, read_write> tickets: array<Ticket>;
@group(0) @binding(4) var<storage, read_write> sizes: array<atomic<u32>>;
@group(0) @binding(5) var<storage> starts: array<u32>;
@group(0) @binding(6) var<storage, read_write> arrivals: array<u32>;

// Cells are a little wider than the radius, so that rounding cannot put two neighbours two cells apart.
const MARGIN = 1.001;
const MOST_CELLS = 1e6;

@compute @workgroup_size(1)
fn lay_out() {
    let width = max(search.neighbour_radius * MARGIN, 1e-30);
    let wraps = search.neighbour_period > NeighbourVector(0.0);
    let period = select(NeighbourVector(1.0), search.neighbour_period, wraps);
    let cells = clamp(floor(period / width), NeighbourVector(1.0), NeighbourVector(MOST_CELLS));
    grid.space.period = select(NeighbourVector(0.0), period, wraps);
    grid.space.cells = select(NeighbourCell(0), NeighbourCell(cells), wraps);
    grid.space.cells_per_unit = select(NeighbourVector(1.0 / width), cells / period, wraps);
    grid.space.radius = search.neighbour_radius;
}

@compute @workgroup_size(64)
fn count(@builtin(global_invocation_id) id: vec3u) {
    let particles = arrayLength(&tickets);
    if id.x >= particles { return; }
    // Particles that have no cell are spread over the buckets, since a crowded bucket is slow.
    var bucket = id.x;
    if neighbour_has_cell(grid.space, positions[id.x]) {
        bucket = neighbour_bucket(neighbour_cell(grid.space, positions[id.x]), particles);
    }
    tickets[id.x] = Ticket(bucket, atomicAdd(&sizes[bucket], 1u));
}

@compute @workgroup_size(64)
fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&tickets) { return; }
    let ticket = tickets[id.x];
    arrivals[starts[ticket.bucket] + ticket.arrival] = id.x;
}

fn bucket_end(bucket: u32) -> u32 {
    if bucket + 1u == arrayLength(&starts) { return arrayLength(&starts); }
    return starts[bucket + 1u];
}

// The order of arrival depends on the threads' timing. Ordering each bucket by index makes sums over it repeat.
@compute @workgroup_size(64)
fn order(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&tickets) { return; }
    let bucket = tickets[id.x].bucket;
    let end = bucket_end(bucket);
    var place = starts[bucket];
    for (var other = starts[bucket]; other < end; other++) {
        if arrivals[other] < id.x { place++; }
    }
    grid.slots[place].position = positions[id.x];
    grid.slots[place].index = id.x;
    grid.slots[id.x].place = place;
    grid.slots[id.x].first = starts[id.x];
    grid.slots[id.x].end = bucket_end(id.x);
}
