// Writes a band of a texture to a buffer, in the texture's own format. `load` is defined in front of this text.
const SNORM_8 = 0u;
const SNORM_16 = 1u;
const UNORM_16 = 2u;
const FLOAT_32 = 3u;

struct Parameters {
    width: u32, first_row: u32, rows: u32, first_slice: u32, row_words: u32, mip: u32, channels: u32, encoding: u32,
}

@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

// A texel in the row of the thread `id`. The row's padding repeats its last texel.
fn texel(id: vec3u, x: u32) -> vec4f {
    return load(vec3u(min(x, p.width - 1u), p.first_row + id.y, p.first_slice + id.z), p.mip);
}

// One of the `count` channels that share the thread's word.
fn channel(id: vec3u, count: u32, index: u32) -> f32 {
    let at = id.x * count + index;
    return texel(id, at / p.channels)[at % p.channels];
}

// Three 9-bit mantissas, and the smallest exponent with which they hold the colour.
fn pack_shared_exponent(color: vec3f) -> u32 {
    let largest = max(color.r, max(color.g, color.b));
    if largest == 0.0 { return 0u; }
    let exponent = max(frexp(largest).exp + 15, 0);
    let mantissas = vec3u(ldexp(color, vec3i(24 - exponent)));
    return mantissas.r | (mantissas.g << 9u) | (mantissas.b << 18u) | (u32(exponent) << 27u);
}

fn word(id: vec3u) -> u32 {
    switch p.encoding {
        case SNORM_8: {
            return pack4x8snorm(vec4f(channel(id, 4u, 0u), channel(id, 4u, 1u), channel(id, 4u, 2u), channel(id, 4u, 3u)));
        }
        case SNORM_16: { return pack2x16snorm(vec2f(channel(id, 2u, 0u), channel(id, 2u, 1u))); }
        case UNORM_16: { return pack2x16unorm(vec2f(channel(id, 2u, 0u), channel(id, 2u, 1u))); }
        case FLOAT_32: { return bitcast<u32>(channel(id, 1u, 0u)); }
        default: { return pack_shared_exponent(texel(id, id.x).rgb); }
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < p.row_words && id.y < p.rows {
        words[(id.z * p.rows + id.y) * p.row_words + id.x] = word(id);
    }
}
