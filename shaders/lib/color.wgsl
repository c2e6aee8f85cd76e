// Colour conversions and maps. The screen takes linear colour, which the maps return.

fn srgb_to_linear(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

// Hue is in turns; saturation and value go from 0 to 1.
fn hsv(hue: f32, saturation: f32, value: f32) -> vec3f {
    let pure = saturate(abs(fract(hue + vec3f(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0);
    return srgb_to_linear(value * mix(vec3f(1.0), pure, saturation));
}

// Black through purple and orange to pale yellow, for 0 to 1.
fn heat_map(level: f32) -> vec3f {
    var stops = array(
        vec3f(0.0, 0.0, 0.02), vec3f(0.33, 0.07, 0.43), vec3f(0.74, 0.22, 0.33),
        vec3f(0.97, 0.56, 0.05), vec3f(0.99, 0.99, 0.65),
    );
    let along = saturate(level) * 4.0;
    let stop = min(u32(along), 3u);
    return srgb_to_linear(mix(stops[stop], stops[stop + 1u], along - f32(stop)));
}

// Blue through white to red, for -1 to 1.
fn diverging_map(level: f32) -> vec3f {
    let end = select(vec3f(0.72, 0.1, 0.15), vec3f(0.15, 0.35, 0.75), level < 0.0);
    return srgb_to_linear(mix(vec3f(0.96), end, saturate(abs(level))));
}
