// A dart for each boid that the camera sees, coloured by the way it flies.

#import "passgraph/color.wgsl"
#import "boid.wgsl"

struct Draw { vertices: u32, instances: atomic<u32>, first_vertex: u32, first_instance: u32 }
var<storage, read_write> draw: Draw;

const BODY_RADIUS = 0.25; // from a boid's middle to its beak
const DART = array(vec2f(1, 0), vec2f(-0.9, 0.4), vec2f(-0.9, -0.4));

// Lists the boids in view, and counts them into the arguments of the draw.
fn cull(i: u32) {
    let boid = boids_at(i);
    if all(abs(boid.position - params.camera_center) < 0.5 * params.camera_extent + BODY_RADIUS) {
        visible_set(atomicAdd(&draw.instances, 1), boid);
    }
}

struct Corner { @builtin(position) position: vec4f, @location(0) color: vec3f }

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Corner {
    let boid = visible_at(instance);
    let corner = BODY_RADIUS * DART[vertex];
    let point = boid.position + corner.x * boid.heading + corner.y * vec2f(-boid.heading.y, boid.heading.x);
    let clip = vec2f(2, -2) * (point - params.camera_center) / params.camera_extent;
    let color = hsv(atan2(boid.heading.y, boid.heading.x) / TAU, 0.6, select(0.6, 1.0, vertex == 0));
    return Corner(vec4f(clip, 0, 1), color);
}

@fragment
fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.color, 1); }
