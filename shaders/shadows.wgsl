// Shadow mapping: a point is lit if it is no farther from the sun than what the sun sees in its direction.

#import "passgraph/pipeline.wgsl"

var shadow_map: texture_depth_2d;
var nearer: sampler_comparison;

const SUNLIGHT = vec3f(1.0, 0.9, 0.75);
const SKYLIGHT = vec3f(0.12, 0.16, 0.26);
const FLOOR_COLOR = vec3f(0.55);
const FLOOR_HEIGHT = -0.85;
const FLOOR_RADIUS = 4.0;
const MAP_RADIUS = 1.5; // the map covers a ball of this radius, which holds the model however it is turned

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

@compute @workgroup_size(1)
fn turn() { angle_set((angle_at() + radians(params.spin) * params.time_step) % radians(360.0)); }

fn turned(v: vec3f) -> vec3f {
    let angle = angle_at();
    return vec3f(cos(angle) * v.x + sin(angle) * v.z, v.y, cos(angle) * v.z - sin(angle) * v.x);
}

// The sun's own axes: to its right, above it, and from the scene towards it.
fn sun_axes() -> mat3x3f {
    let azimuth = radians(params.azimuth);
    let elevation = radians(params.elevation);
    let right = vec3f(cos(azimuth), 0, -sin(azimuth));
    let to_sun = vec3f(sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation));
    return mat3x3f(right, cross(to_sun, right), to_sun);
}

// A point in the sun's clip space. Its rays are parallel, so there is no perspective.
fn seen_from_sun(position: vec3f) -> vec3f {
    let seen = position * sun_axes() / MAP_RADIUS;
    return vec3f(seen.xy, 0.5 - 0.5 * seen.z);
}

@vertex
fn place_in_map(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return vec4f(seen_from_sun(turned(position)), 1);
}

@vertex
fn place_model(@location(0) position: vec3f, @location(1) normal: vec3f) -> Surface {
    let placed = turned(position);
    return Surface(params.view_projection * vec4f(placed, 1), placed, turned(normal));
}

@vertex
fn place_floor(@builtin(vertex_index) index: u32) -> Surface {
    let corner = FLOOR_RADIUS * (2 * vec2f(vec2u(index % 2, index / 2)) - 1);
    let placed = vec3f(corner.x, FLOOR_HEIGHT, corner.y);
    return Surface(params.view_projection * vec4f(placed, 1), placed, vec3f(0, 1, 0));
}

// The share of the sun that reaches a point. Nine comparisons, a texel apart, soften the shadow's edge.
fn sunshine(position: vec3f) -> f32 {
    let seen = seen_from_sun(position);
    let uv = 0.5 + vec2f(0.5, -0.5) * seen.xy;
    let depth = min(seen.z, 1); // the floor reaches beyond the map's far plane
    var total = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let offset = vec2f(vec2i(tap % 3, tap / 3) - 1) / f32(params.map_size);
        total += textureSampleCompareLevel(shadow_map, nearer, uv + offset, depth);
    }
    return total / 9;
}

// Lambert's law for the sun, a Blinn-Phong highlight, and a sky that is brightest overhead.
fn lit(surface: Surface, color: vec3f, gloss: f32) -> vec3f {
    let normal = normalize(surface.normal);
    let to_sun = sun_axes()[2];
    let halfway = normalize(to_sun + normalize(params.camera_position - surface.position));
    let highlight = gloss * pow(max(dot(normal, halfway), 0), 60);
    let sun = SUNLIGHT * max(dot(normal, to_sun), 0) * sunshine(surface.position);
    return (color + highlight) * sun + color * SKYLIGHT * (0.7 + 0.3 * normal.y);
}

@fragment
fn shade_model(surface: Surface) -> @location(0) vec4f {
    return vec4f(lit(surface, params.paint.rgb, params.gloss), 1);
}

@fragment
fn shade_floor(surface: Surface) -> @location(0) vec4f {
    let fade = smoothstep(0.4 * FLOOR_RADIUS, FLOOR_RADIUS, length(surface.position.xz));
    return vec4f(lit(surface, FLOOR_COLOR, 0), (1 - fade) * (1 - fade));
}
