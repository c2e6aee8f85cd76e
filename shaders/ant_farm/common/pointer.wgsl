// The brush's stroke since the last sample, in cells.

#import "passgraph/pipeline.wgsl"

const RIGHT_BUTTON = 2u;

// Far outside the world a point is drawn in, which keeps the products of its coordinates within 32 bits.
fn cell_under(point: vec2f) -> vec2i { return vec2i(floor(clamp(point, vec2f(-4096.0), vec2f(20480.0)))); }

fn stroke_end() -> vec2i { return cell_under(params.pointer); }

fn stroke_start() -> vec2i {
    return cell_under(select(params.pointer, params.last_pointer, params.last_buttons != 0u));
}
