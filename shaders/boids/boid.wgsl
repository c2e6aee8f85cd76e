// What the passes share. Lengths are in cells.

#import "passgraph/pipeline.wgsl"

struct Boid {
    position: vec2f,
    heading: vec2f, // of length 1
}

const TAU = 6.2831853;
