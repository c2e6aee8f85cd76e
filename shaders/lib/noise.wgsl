// Gradient noise: a smooth random field from -1 to 1, with features about one unit across. Each seed gives another.
#import "random.wgsl"

// Rises from 0 to 1 with no slope or curvature at either end, so that the lattice leaves no creases.
fn noise_fade(t: vec3f) -> vec3f {
    return t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
}

fn gradient_noise2(point: vec2f, seed: u32) -> f32 {
    let cell = floor(point);
    let inside = point - cell;
    let fade = noise_fade(vec3f(inside, 0.0)).xy;
    var sum = 0.0;
    for (var number = 0; number < 4; number++) {
        let corner = vec2i(number & 1, number >> 1u);
        let lattice = bitcast<vec2u>(vec2i(cell) + corner);
        let slope = hash_direction2(hash3(seed, lattice.x, lattice.y));
        let weight = mix(1.0 - fade, fade, vec2f(corner));
        sum += weight.x * weight.y * dot(slope, inside - vec2f(corner));
    }
    // The sum is at most half of the cell's diagonal.
    return sum * sqrt(2.0);
}

fn gradient_noise3(point: vec3f, seed: u32) -> f32 {
    let cell = floor(point);
    let inside = point - cell;
    let fade = noise_fade(inside);
    var sum = 0.0;
    for (var number = 0; number < 8; number++) {
        let corner = vec3i(number & 1, (number >> 1u) & 1, number >> 2u);
        let lattice = bitcast<vec3u>(vec3i(cell) + corner);
        let slope = hash_direction3(hash4(seed, lattice.x, lattice.y, lattice.z));
        let weight = mix(1.0 - fade, fade, vec3f(corner));
        sum += weight.x * weight.y * weight.z * dot(slope, inside - vec3f(corner));
    }
    return sum * (2.0 / sqrt(3.0));
}

// The mean of several octaves of noise, each twice as fine as the last and weighing half as much. Also from -1 to 1.
fn fractal_noise2(point: vec2f, octaves: u32, seed: u32) -> f32 {
    var sum = 0.0;
    var weights = 0.0;
    var scale = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        // Noise is zero on its lattice. The shift keeps those zeros from lining up in every octave.
        sum += gradient_noise2(point * scale + 0.37 * f32(octave), hash2(seed, octave)) / scale;
        weights += 1.0 / scale;
        scale *= 2.0;
    }
    return sum / max(weights, 1.0);
}

fn fractal_noise3(point: vec3f, octaves: u32, seed: u32) -> f32 {
    var sum = 0.0;
    var weights = 0.0;
    var scale = 1.0;
    for (var octave = 0u; octave < octaves; octave++) {
        sum += gradient_noise3(point * scale + 0.37 * f32(octave), hash2(seed, octave)) / scale;
        weights += 1.0 / scale;
        scale *= 2.0;
    }
    return sum / max(weights, 1.0);
}
