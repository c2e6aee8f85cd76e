// Lists the boids that the camera sees, and counts them into the arguments of the draw.

#import "boid.wgsl"

struct Draw {
    vertices: u32,
    instances: atomic<u32>,
    first_vertex: u32,
    first_instance: u32,
}

@group(1) @binding(0) var<storage> boids: array<Boid>;
@group(1) @binding(1) var<storage, read_write> visible: array<Boid>;
@group(1) @binding(2) var<storage, read_write> draw: Draw;

@compute @workgroup_size(64)
fn cull(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= params.population { return; }
    let boid = boids[id.x];
    if all(abs(boid.position - params.camera_center) < 0.5 * params.camera_extent + BODY_RADIUS) {
        visible[atomicAdd(&draw.instances, 1u)] = boid;
    }
}
