// Draws each ant as an instanced square, in which its body, legs and cargo are distance fields.

#import "screen/camera.wgsl"

@group(1) @binding(1) var<uniform> ant_size: f32;
@group(1) @binding(2) var<storage> ants: array<StoredAnt>;

const TAU = 6.2831853;
// In a sprite the ant faces +x and reaches from -1 to 1. Its feelers and cargo need the rest.
const SPRITE_REACH = 1.6;

struct Sprite {
    @builtin(position) clip: vec4f,
    @location(0) point: vec2f,
    @location(1) @interpolate(flat) body: vec3f,
    // Transparent if there is none.
    @location(2) @interpolate(flat) cargo: vec4f,
    @location(3) @interpolate(flat) stride: f32,
    // 1 for an ant on the surface, which is seen from the side with its legs at +y.
    @location(4) @interpolate(flat) profile: f32,
    @location(5) @interpolate(flat) pixel: f32,
}

// An ant walks in the cell next to a wall, but is drawn wider than that. This moves its picture clear of the wall.
fn clearance(point: vec2f) -> vec2f {
    var push = vec2f(0.0);
    for (var i = 0; i < 25 && has_gravity(); i++) {
        let place = vec2i(floor(point)) + vec2i(i % 5, i / 5) - 2;
        let away = point - vec2f(place) - 0.5;
        push += away * saturate(2.5 - length(away)) * f32(is_firm(grain_at(place)));
    }
    return push / sqrt(dot(push, push) + 9.0);
}

@vertex
fn place_sprite(@builtin(vertex_index) corner: u32, @builtin(instance_index) slot: u32) -> Sprite {
    var sprite: Sprite;
    let ant = unpack_ant(ants[slot]);
    if !ant.awake { return sprite; }
    let looks = f32(ant.personality >> 24u) / 255.0;
    let scale = ant_size * mix(0.42, 0.56, looks);
    let outdoors = has_gravity() && !is_underground(cell_at(place_of(ant.position)));
    let angle = f32(ant.facing) * TAU / 65536.0;
    let forward = vec2f(cos(angle), sin(angle));
    let sideways = vec2f(-forward.y, forward.x) * select(1.0, -1.0, outdoors && forward.x < 0.0);

    sprite.pixel = cells_per_pixel() / scale;
    sprite.point = (vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0) * (SPRITE_REACH + sprite.pixel);
    let position = vec2f(ant.position) / f32(SUBCELLS);
    let middle = position + clearance(position) * scale * select(0.4 + f32(slot % 8u) / 10.0, 0.45, outdoors);
    sprite.clip = vec4f(clip_point(middle + (forward * sprite.point.x + sideways * sprite.point.y) * scale), 0.0, 1.0);
    // Dark against the tunnels and the sky, and pale against the arena's floor.
    sprite.body = mix(rgb(0x55200fu), rgb(0x1c100cu), looks);
    if !has_gravity() { sprite.body = mix(rgb(0xfff0d0u), rgb(0xf0c088u), looks); }
    sprite.cargo = vec4f(color_of(ant.cargo), f32(ant.cargo != NO_CARGO));
    sprite.stride = sin(f32(world.tick % 4096u) * select(0.9, 0.3, ant.deed == WORK) + f32(slot % 64u));
    sprite.profile = f32(outdoors);
    return sprite;
}

fn ellipse(point: vec2f, middle: vec2f, radii: vec2f) -> f32 {
    return (length((point - middle) / radii) - 1.0) * min(radii.x, radii.y);
}

fn line(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = saturate(dot(point - start, end - start) / dot(end - start, end - start));
    return distance(point, mix(start, end, along));
}

fn limb(point: vec2f, root: vec2f, joint: vec2f, tip: vec2f) -> f32 {
    return min(line(point, root, joint), line(point, joint, tip)) - 0.035;
}

fn body_distance(point: vec2f) -> f32 {
    let gaster = ellipse(point, vec2f(-0.58, 0.0), vec2f(0.44, 0.29));
    let thorax = ellipse(point, vec2f(0.12, 0.0), vec2f(0.32, 0.14));
    let head = ellipse(point, vec2f(0.66, 0.0), vec2f(0.25, 0.21));
    return min(gaster, min(thorax, head));
}

// An ant walks on two tripods by turns: the middle leg of one side, with the front and hind legs of the other.
fn limb_distance(sprite: Sprite) -> f32 {
    let mirrored = vec2f(sprite.point.x, abs(sprite.point.y));
    let point = select(mirrored, sprite.point * vec2f(1.0, 1.3), sprite.profile > 0.0);
    let swing = vec2f(0.17 * sprite.stride * sign(sprite.point.y), 0.0);
    let front = limb(point, vec2f(0.25, 0.0), vec2f(0.45, 0.38), vec2f(0.72, 0.62) + swing);
    let middle = limb(point, vec2f(0.12, 0.0), vec2f(0.1, 0.45), vec2f(-0.02, 0.8) - swing);
    let hind = limb(point, vec2f(0.0, 0.0), vec2f(-0.3, 0.45), vec2f(-0.75, 0.72) + swing);
    let upward = select(mirrored, point * vec2f(1.0, -1.0), sprite.profile > 0.0);
    let feeler = limb(upward, vec2f(0.8, 0.05), vec2f(0.98, 0.36), vec2f(1.32, 0.42));
    return min(min(front, middle), min(hind, feeler));
}

// `color`, within `distance` < 0, laid over `under`. Premultiplied.
fn painted(under: vec4f, color: vec4f, distance: f32, pixel: f32) -> vec4f {
    return mix(under, vec4f(color.rgb, 1.0), color.a * saturate(0.5 - distance / pixel) * min(1.0, 1.5 / pixel));
}

@fragment
fn paint_sprite(sprite: Sprite) -> @location(0) vec4f {
    let body = body_distance(sprite.point);
    let load = distance(sprite.point, vec2f(1.08, -0.3 * sprite.profile)) - 0.36;
    let shine = saturate(-body * 5.0);
    let outline = vec3f(0.012, 0.005, 0.002);
    var color = painted(vec4f(0.0), vec4f(sprite.body * 0.55, 0.8), limb_distance(sprite), sprite.pixel);
    color = painted(color, vec4f(outline, 0.4), body - 0.02, sprite.pixel);
    color = painted(color, vec4f(sprite.body * (0.6 + 0.7 * shine * shine), 1.0), body, sprite.pixel);
    color = painted(color, vec4f(outline, 0.5 * sprite.cargo.a), load - 0.07, sprite.pixel);
    return painted(color, sprite.cargo * vec4f(vec3f(1.25), 1.0), load, sprite.pixel);
}
