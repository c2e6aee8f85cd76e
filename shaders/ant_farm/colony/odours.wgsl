// Spreads the odours of each nest along the ways that ants can walk. A level is the best of the neighbours' less 1, so
// it falls with the length of the way to the nearest source, and has no false peaks.
//
// The black and the white cells of a chessboard take turns, so a cell reads only cells that nobody is writing.

#import "buffers.wgsl"
#import "signals.wgsl"

// 1 in the half of each odour whose bit is set.
fn ones_at(bits: u32) -> Odours {
    let spread = vec4u(bits) >> vec4u(0u, 1u, 2u, 3u);
    return (spread & vec4u(1u)) | ((spread & vec4u(0x10u)) << vec4u(12u));
}

fn one_step_on(levels: Odours) -> Odours {
    let low = min(levels & vec4u(LOW_HALF), vec4u(1u));
    let high = min(levels >> vec4u(16u), vec4u(1u));
    return levels - low - (high << vec4u(16u));
}

@compute @workgroup_size(16, 8)
fn spread_odours(@builtin(global_invocation_id) id: vec3u) {
    let place = vec2i(vec2u(2u * id.x + ((id.y + params.tick) & 1u), id.y));
    let plot = plot_at(place);
    if plot < PASSABLE { return; }
    for (var colony = 0u; colony < colonies; colony++) {
        var levels = Odours();
        if (plot & PASSABLE) != 0u {
            // An odour whose last source has gone is dropped at once, so that no ant follows it to nothing.
            levels = one_step_on(odours_beside(place, colony)) & (ones_at(signals[colony].smells) * LOW_HALF);
        }
        let is_ours = plot_zone(plot) == WILD || plot_owner(plot) == colony;
        let sources = select(0u, plot_sources(plot), is_ours);
        set_odours(place, colony, strongest(levels, ones_at(sources) * full_odour()));
    }
}
