// Random numbers from a hash, such as `hash3(params.seed, params.tick, index)`. Give each use a hash of its own.
#import "hash.wgsl"

// Two independent normal numbers, with mean 0 and standard deviation 1, by the Box-Muller transform.
// None is farther than 6.8 from the mean.
fn hash_normal2(hashed: u32) -> vec2f {
    let above_zero = (f32(hashed) + 0.5) / 4294967296.0;
    // An adapter's `log` can come out a little above zero next to 1.
    let radius = sqrt(max(-2.0 * log(above_zero), 0.0));
    return radius * hash_direction2(hash(hashed));
}

fn hash_normal(hashed: u32) -> f32 {
    return hash_normal2(hashed).x;
}

fn hash_normal3(hashed: u32) -> vec3f {
    return vec3f(hash_normal2(hashed), hash_normal(hash2(hashed, 3u)));
}

// A point in the unit square, or cube: each part from 0 up to, but not including, 1.
fn hash_unit2(hashed: u32) -> vec2f {
    return vec2f(hash_unit(hashed), hash_unit(hash(hashed)));
}

fn hash_unit3(hashed: u32) -> vec3f {
    return vec3f(hash_unit2(hashed), hash_unit(hash2(hashed, 3u)));
}

// A unit vector, with every direction as likely as any other.
fn hash_direction2(hashed: u32) -> vec2f {
    // WGSL promises accurate sines only from -pi to pi.
    let angle = (hash_unit(hashed) - 0.5) * 6.283185307179586;
    return vec2f(cos(angle), sin(angle));
}

fn hash_direction3(hashed: u32) -> vec3f {
    let height = 2.0 * hash_unit(hashed) - 1.0;
    return vec3f(sqrt(1.0 - height * height) * hash_direction2(hash(hashed)), height);
}
