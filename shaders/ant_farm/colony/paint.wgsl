// Shapes and colours for drawing ants, brood and plants.

#import "../screen/camera.wgsl"

// Red, black, gold and blue.
fn colony_color(colony: u32) -> vec3f {
    var colors = array(0xc03a14u, 0x23232eu, 0xc79212u, 0x2a62c4u);
    // From the top, black would not show against the floor.
    return rgb(select(colors[colony], 0xdcdce6u, colony == 1u && !has_gravity()));
}

fn ellipse(point: vec2f, middle: vec2f, radii: vec2f) -> f32 {
    return (length((point - middle) / radii) - 1.0) * min(radii.x, radii.y);
}

fn line(point: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = saturate(dot(point - start, end - start) / dot(end - start, end - start));
    return distance(point, mix(start, end, along));
}

// `color`, within `distance` < 0, laid over `under`. Premultiplied.
fn painted(under: vec4f, color: vec4f, distance: f32, pixel: f32) -> vec4f {
    return mix(under, vec4f(color.rgb, 1.0), color.a * saturate(0.5 - distance / pixel) * min(1.0, 1.5 / pixel));
}
