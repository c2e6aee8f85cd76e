// The life cycle's buffers, for compute passes. A pass binds only those that it uses.

#import "state.wgsl"

@group(2) @binding(0) var<storage, read_write> lives: array<Life>;
@group(2) @binding(1) var<storage, read_write> ground: array<u32>;
@group(2) @binding(2) var<storage, read_write> odours: array<Odours>;
@group(2) @binding(3) var<storage, read_write> nests: array<Colony, MOST_COLONIES>;
@group(2) @binding(4) var<storage, read_write> muster: Muster;
@group(2) @binding(5) var<storage, read_write> melee: array<atomic<u32>>;

fn plot_at(place: vec2i) -> u32 { return select(0u, ground[index_of(nearest_inside(place))], is_inside(place)); }

fn odours_at(place: vec2i, colony: u32) -> Odours {
    return select(Odours(), odours[layer_of(colony) + index_of(nearest_inside(place))], is_inside(place));
}

// The strongest of each odour in the four cells that share a side with this one.
fn odours_beside(place: vec2i, colony: u32) -> Odours {
    let across = strongest(odours_at(place - vec2i(1, 0), colony), odours_at(place + vec2i(1, 0), colony));
    let upright = strongest(odours_at(place - vec2i(0, 1), colony), odours_at(place + vec2i(0, 1), colony));
    return strongest(across, upright);
}
