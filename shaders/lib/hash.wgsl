// Integer hashes. They give the same bits on every adapter, so they serve as repeatable random numbers.

// Mixes all 32 bits. The multipliers are those of Chris Wellons's "lowbias32".
fn hash(value: u32) -> u32 {
    var x = value + 0x9e3779b9u;
    x = (x ^ (x >> 16u)) * 0x7feb352du;
    x = (x ^ (x >> 15u)) * 0x846ca68bu;
    return x ^ (x >> 16u);
}

fn hash2(a: u32, b: u32) -> u32 { return hash(hash(a) ^ b); }
fn hash3(a: u32, b: u32, c: u32) -> u32 { return hash(hash2(a, b) ^ c); }
fn hash4(a: u32, b: u32, c: u32, d: u32) -> u32 { return hash(hash3(a, b, c) ^ d); }

// A hash as a number from 0 to `limit` - 1; 0 if `limit` is 0.
fn hash_below(hashed: u32, limit: u32) -> u32 { return hashed % max(limit, 1u); }

// A hash as a number from 0 up to, but not including, 1.
fn hash_unit(hashed: u32) -> f32 { return f32(hashed >> 8u) * (1.0 / 16777216.0); }
