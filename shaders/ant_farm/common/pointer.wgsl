// The brush's stroke since the last sample, in cells.

struct Pointer { pointer: vec2f, last_pointer: vec2f, buttons: u32, last_buttons: u32, brush_radius: u32 }

@group(1) @binding(0) var<uniform> hand: Pointer;

const RIGHT_BUTTON = 2u;

// Far outside the world a point is drawn in, which keeps the products of its coordinates within 32 bits.
fn cell_under(point: vec2f) -> vec2i { return vec2i(floor(clamp(point, vec2f(-4096.0), vec2f(20480.0)))); }

fn stroke_end() -> vec2i { return cell_under(hand.pointer); }
fn stroke_start() -> vec2i { return cell_under(select(hand.pointer, hand.last_pointer, hand.last_buttons != 0u)); }
