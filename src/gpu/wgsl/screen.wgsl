// The triangle that covers a target, and the fragment stage that shows the screen in one.
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(f32(index >> 1u), f32(index & 1u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// Whether the target stores what it is given, and so needs sRGB from us.
override encode: bool = false;
// Whether the screen holds sRGB, and the target wants linear light.
override decode: bool = false;

@group(0) @binding(0) var screen: texture_2d<f32>;

@fragment
fn show(corner: Corner) -> @location(0) vec4f {
    let color = max(textureLoad(screen, vec2u(corner.uv * vec2f(textureDimensions(screen))), 0).rgb, vec3f(0.0));
    let srgb = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
    let linear = select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
    return vec4f(select(select(color, linear, decode), srgb, encode), 1.0);
}
