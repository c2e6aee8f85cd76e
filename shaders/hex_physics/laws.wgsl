// A resting tile stays at rest only while the laws stay the same, so they are watched.

struct Laws {
    // A hash of the tuning uniforms and the table of types.
    fingerprint: u32,
    // Whether it differs from the last tick's.
    changed: u32,
}
