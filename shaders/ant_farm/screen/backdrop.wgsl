// What shows through the air: the sky, the back of a tunnel, or the arena's floor. None of it is in the simulation.

#import "camera.wgsl"

fn lattice(corner: vec2i) -> f32 { return hash_unit(hash3(params.seed, u32(corner.x), u32(corner.y))); }

// Smooth, from 0 to 1.
fn haze(point: vec2f) -> f32 {
    let corner = vec2i(floor(point));
    let eased = smoothstep(vec2f(0.0), vec2f(1.0), fract(point));
    let top = mix(lattice(corner), lattice(corner + vec2i(1, 0)), eased.x);
    let bottom = mix(lattice(corner + vec2i(0, 1)), lattice(corner + 1), eased.x);
    return mix(top, bottom, eased.y);
}

fn billows(point: vec2f) -> f32 { return haze(point) * 0.6 + haze(point * 2.3) * 0.27 + haze(point * 5.1) * 0.13; }

// How much of a pixel a shape covers, from the distance to its edge. `blur` puts far things out of focus.
fn coverage(distance: f32, blur: f32) -> f32 { return 1.0 - smoothstep(-blur, blur, distance); }

// A row of grass. `at` is in units of the sky's height, with the ground at y = 1.
fn grass(at: vec2f, row: i32, spacing: f32, blur: f32) -> f32 {
    var covered = 0.0;
    for (var next = -2; next <= 2; next++) {
        let blade = i32(floor(at.x / spacing)) + next;
        let shape = unpack4x8unorm(hash3(params.seed, u32(row), u32(blade)));
        let clump = haze(vec2f(f32(blade) * spacing * 1.7, f32(row) * 7.0));
        let up = (1.2 - at.y) / (0.3 + (0.3 + clump) * (0.12 + 0.42 * shape.x * shape.x));
        let sway = 0.25 * sin(f32(params.tick) * 0.015 + f32(blade) * spacing * 3.0);
        let middle = (f32(blade) + 0.25 + 0.5 * shape.y + up * up * (shape.z * 3.4 - 1.7 + sway)) * spacing;
        let half_width = spacing * (0.14 + 0.14 * shape.w) * (1.0 - up * up * up);
        covered = max(covered, coverage(abs(at.x - middle) - half_width, blur) * saturate(20.0 - 20.0 * up));
    }
    return covered;
}

fn with_daisies(behind: vec3f, at: vec2f, blur: f32) -> vec3f {
    let spacing = 0.7;
    let plant = floor(at.x / spacing);
    let shape = unpack4x8unorm(hash2(params.seed, u32(plant)));
    let sway = 0.012 * sin(f32(params.tick) * 0.015 + plant * 2.1);
    let offset = at - vec2f((plant + 0.25 + 0.5 * shape.x) * spacing + sway, 0.22 + 0.36 * shape.y);
    let stem = abs(offset.x - (shape.z - 0.5) * 0.4 * offset.y * (2.0 - 2.0 * offset.y)) - 0.005;
    var color = mix(behind, rgb(0x86ad68u), coverage(max(stem, -offset.y), blur));

    let face = offset * vec2f(1.0, 1.2) / (0.07 + 0.035 * shape.w);
    let petals = 0.62 + 0.38 * sqrt(abs(cos(atan2(face.y, face.x) * 6.0 + shape.z * 6.0)));
    let white = mix(rgb(0xe3dfd8u), vec3f(1.0), saturate(length(face) * 1.4));
    color = mix(color, white, coverage(length(face) - petals, blur * 12.0));
    return mix(color, rgb(0xf6c33cu), coverage(length(face) - 0.3, blur * 12.0));
}

// A meadow, as an ant would see it. `horizon` is the height of the ground, as a share of the world's.
fn sky(point: vec2f, horizon: f32) -> vec3f {
    let height = f32(world_extent().y);
    let unit = height * 0.27;
    let at = vec2f(point.x, point.y - height * horizon + unit) / unit;
    let pixel = cells_per_pixel() / unit;
    var color = mix(color_of(MATERIALS_AIR), rgb(0xfff3d2u), smoothstep(-0.1, 0.9, point.y / (height * horizon)));
    let cloud = billows(at * vec2f(1.1, 4.0) + vec2f(f32(params.tick) * 0.0002, 0.0));
    color = mix(color, rgb(0xfffaf2u), 0.7 * smoothstep(0.52, 0.85, cloud) * (1.0 - smoothstep(0.3, 0.7, at.y)));

    color = mix(color, rgb(0xcfe0b4u), 0.8 * grass(at, 0, 0.045, pixel + 0.012));
    color = mix(color, rgb(0xa0c87cu), 0.9 * grass(at, 1, 0.06, pixel + 0.004));
    color = with_daisies(color, at, pixel);
    color = mix(color, rgb(0x74ad52u), grass(at, 2, 0.085, pixel));
    // Low sunlight along the ground, against which the ants show up.
    return mix(color, rgb(0xf4f0c4u), 0.7 * smoothstep(0.68, 1.08, at.y));
}

// The share of a few cells round `point`, and towards the light, that are firm.
fn enclosure(point: vec2f) -> f32 {
    var offsets = array(
        vec2f(0.0, -1.0), vec2f(-1.0, 0.0), vec2f(1.0, 0.0), vec2f(-1.2, -2.0), vec2f(1.0, -2.6), vec2f(0.0, 1.0),
    );
    var firm = 0.0;
    for (var i = 0; i < 6; i++) { firm += f32(is_firm(grain_at(vec2i(floor(point + offsets[i]))))); }
    return firm / 6.0;
}

fn tunnel_wall(point: vec2f) -> vec3f {
    return mix(rgb(0xf3dcb0u), rgb(0xa87a48u), enclosure(point)) * (0.94 + 0.12 * haze(point * 0.4));
}

fn arena_floor(point: vec2f) -> vec3f {
    return rgb(0x25211fu) * (0.8 + 0.3 * billows(point * 0.04) + 0.1 * haze(point)) * (1.0 - 0.7 * enclosure(point));
}
