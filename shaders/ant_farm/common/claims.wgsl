// Claims on cells. In each patch the highest ticket wins, whatever order the ants come in, so at most one ant changes
// any cell in a tick. The others try again.

#import "world.wgsl"
#import "geometry.wgsl"

struct SharedPatch { occupied: atomic<u32>, claim: atomic<u32> }

var<storage, read_write> presence: array<SharedPatch>;

// Different for each slot, never 0, and in a new order each tick so that no ant always loses.
fn ticket(slot: u32) -> u32 { return (slot ^ (tick_hash(FOR_CLAIMS, 0u) >> 1u)) + 1u; }

fn has_claim(mark: Mark) -> bool { return mark.deed == TAKE || mark.deed == FILL; }

// An ant takes a neighbour, and fills the cell it stands in.
fn claimed_place(mark: Mark) -> vec2i {
    return nearest_inside(mark.place + select(vec2i(0), step_to(mark.toward), mark.deed == TAKE));
}
