// Draws each ant as an instanced square, in which its body, legs and cargo are distance fields.

#import "colony/castes.wgsl"
#import "colony/paint.wgsl"
#import "screen/camera.wgsl"

var<storage> ants: array<StoredAnt>;
var<storage> lives: array<Life>;

override fruit: u32;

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
    @location(6) @interpolate(flat) head: vec3f,
    // Scale the head, the gaster and the cargo.
    @location(7) @interpolate(flat) build: vec3f,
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

// What the life cycle changes: the colours and build of its caste and colony, what it carries, and how it lies.
fn show_life(plain: Sprite, life: Life, looks: f32) -> Sprite {
    var sprite = plain;
    let caste = castes[life.caste];
    let shade = select(mix(1.25, 0.6, looks), 1.0, life.caste == CASTES_QUEEN);
    let caste_color = srgb_to_linear(unpack4x8unorm(caste.color).rgb) * shade;
    // From the top, a dark caste would not show against the floor.
    sprite.head = select(mix(plain.body, caste_color, 0.4), caste_color, has_gravity());
    sprite.body = select(sprite.head, colony_color(life.colony) * shade, colonies > 1u);
    sprite.build.x = clamp(sqrt(f32(caste.strength) / f32(NORMAL)), 0.8, 1.45);
    sprite.build.y = select(1.0, 1.3, life.caste == CASTES_QUEEN);
    if plain.cargo.a == 0.0 && life.crop > 0u && life.job == NURSE {
        sprite.cargo = vec4f(color_of(fruit), 1.0);
        sprite.build.z = 0.55;
    }
    if life.still != 0u { sprite.stride = 0.0; }
    if life.dead_for != 0u {
        sprite.body = mix(sprite.body, rgb(0x8a8078u), 0.5);
        sprite.head = sprite.body;
        sprite.cargo.a = 0.0;
        sprite.stride = 0.0;
    }
    return sprite;
}

@vertex
fn place_sprite(@builtin(vertex_index) corner: u32, @builtin(instance_index) slot: u32) -> Sprite {
    var sprite: Sprite;
    let ant = unpack_ant(ants[slot]);
    if !ant.awake { return sprite; }
    let looks = f32(personality_looks(ant.personality)) / 255.0;
    var life: Life;
    var scale = params.ant_size * mix(0.42, 0.56, looks);
    if life_cycle {
        life = lives[slot];
        scale *= f32(castes[life.caste].size) / f32(NORMAL);
    }
    // The dead lie on their backs.
    let is_dead = life.dead_for != 0u;
    let outdoors = has_gravity() && (is_dead || !is_underground(cell_at(place_of(ant.position))));
    let angle = select(f32(ant.facing) * TAU / 65536.0, 0.0, is_dead);
    let forward = vec2f(cos(angle), sin(angle));
    let sideways = vec2f(-forward.y, forward.x) * select(1.0, -1.0, is_dead || (outdoors && forward.x < 0.0));

    sprite.pixel = cells_per_pixel() / scale;
    sprite.point = (vec2f(vec2u(corner & 1u, corner >> 1u)) * 2.0 - 1.0) * (SPRITE_REACH + sprite.pixel);
    let position = vec2f(ant.position) / f32(SUBCELLS);
    let middle = position + clearance(position) * scale * select(0.4 + f32(slot % 8u) / 10.0, 0.45, outdoors);
    sprite.clip = vec4f(clip_point(middle + (forward * sprite.point.x + sideways * sprite.point.y) * scale), 0.0, 1.0);
    // Dark against the tunnels and the sky, and pale against the arena's floor.
    sprite.body = mix(rgb(0x55200fu), rgb(0x1c100cu), looks);
    if !has_gravity() { sprite.body = mix(rgb(0xfff0d0u), rgb(0xf0c088u), looks); }
    sprite.cargo = vec4f(color_of(ant.cargo), f32(ant.cargo != NO_CARGO));
    sprite.stride = sin(f32(params.tick % 4096u) * select(0.9, 0.3, ant.deed == WORK) + f32(slot % 64u));
    sprite.profile = f32(outdoors);
    sprite.head = sprite.body;
    sprite.build = vec3f(1.0);
    if life_cycle { return show_life(sprite, life, looks); }
    return sprite;
}

fn limb(point: vec2f, root: vec2f, joint: vec2f, tip: vec2f) -> f32 {
    return min(line(point, root, joint), line(point, joint, tip)) - 0.035;
}

fn body_distance(point: vec2f, build: vec3f) -> f32 {
    let gaster = ellipse(point, vec2f(-0.14 - 0.44 * build.y, 0.0), vec2f(0.44, 0.29) * build.y);
    let thorax = ellipse(point, vec2f(0.12, 0.0), vec2f(0.32, 0.14));
    let head = ellipse(point, vec2f(0.41 + 0.25 * build.x, 0.0), vec2f(0.25, 0.21) * build.x);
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

@fragment
fn paint_sprite(sprite: Sprite) -> @location(0) vec4f {
    let body = body_distance(sprite.point, sprite.build);
    let load = distance(sprite.point, vec2f(1.08, -0.3 * sprite.profile)) - 0.36 * sprite.build.z;
    let skin = select(sprite.body, sprite.head, sprite.point.x > 0.42);
    let shine = saturate(-body * 5.0);
    let outline = vec3f(0.012, 0.005, 0.002);
    var color = painted(vec4f(0.0), vec4f(sprite.body * 0.55, 0.8), limb_distance(sprite), sprite.pixel);
    color = painted(color, vec4f(outline, 0.4), body - 0.02, sprite.pixel);
    color = painted(color, vec4f(skin * (0.6 + 0.7 * shine * shine), 1.0), body, sprite.pixel);
    color = painted(color, vec4f(outline, 0.5 * sprite.cargo.a), load - 0.07, sprite.pixel);
    return painted(color, sprite.cargo * vec4f(vec3f(1.25), 1.0), load, sprite.pixel);
}
