// A dart for each visible boid, coloured by the way it flies.

#import "passgraph/color.wgsl"
#import "boid.wgsl"

@group(1) @binding(0) var<storage> visible: array<Boid>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    var dart = array(vec2f(1.0, 0.0), vec2f(-0.9, 0.4), vec2f(-0.9, -0.4));
    let boid = visible[instance];
    let corner = BODY_RADIUS * dart[vertex];
    let point = boid.position + corner.x * boid.heading + corner.y * vec2f(-boid.heading.y, boid.heading.x);
    let clip = vec2f(2.0, -2.0) * (point - params.camera_center) / params.camera_extent;
    let color = hsv(atan2(boid.heading.y, boid.heading.x) / TAU, 0.6, select(0.6, 1.0, vertex == 0u));
    return Corner(vec4f(clip, 0.0, 1.0), color);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1.0); }
