#import "passgraph/pipeline.wgsl"

const LID = 0.1; // The lid's speed, in cells a step.
const WEIGHTS = array(1.0 / 36, 1.0 / 9, 1.0 / 36, 1.0 / 9, 4.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 9, 1.0 / 36);
fn direction(k: i32) -> vec2i { return vec2i(k % 3, k / 3) - 1; } // The opposite of `k` is `8 - k`.

// The velocity, and in `z` the density. Like the populations `f`, that counts from its value at rest.
fn moments(f: array<f32, 9>) -> vec3f {
    var sum = vec3f();
    for (var k = 0; k < 9; k++) { sum += f[k] * vec3f(vec2f(direction(k)), 1); }
    return sum;
}

// Populations stream in from the neighbours or bounce off a wall, and then relax toward equilibrium.
fn flow(p: vec2i) -> array<f32, 9> {
    var f: array<f32, 9>;
    for (var k = 0; k < 9; k++) {
        let source = p - direction(k);
        let push = select(0, 6 * WEIGHTS[k] * LID * f32(direction(k).x), source.y < 0);
        f[k] = select(f_at(p)[8 - k] + push, f_at(source)[k], all(source >= vec2i()) && all(source < f_size()));
    }
    let m = moments(f);
    let tau = 0.5 + 3 * LID * f32(params.n) / params.re;
    for (var k = 0; k < 9; k++) {
        let along = 3 * dot(vec2f(direction(k)), m.xy);
        f[k] += (WEIGHTS[k] * (m.z + along + along * along / 2 - 1.5 * dot(m.xy, m.xy)) - f[k]) / tau;
    }
    return f;
}

fn velocity(p: vec2i) -> vec2f { return moments(f_at(p)).xy / LID; }
fn residual(p: vec2i) -> f32 { return distance(velocity(p), vel_at(p)); }
