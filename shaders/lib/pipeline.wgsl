// What this import declares is made from the pipeline, and only if the shader names it:
//
//     params             A field for each uniform, `Computed` and builtin, as in `params.tick`.
//     x_size()           The size of the texture or buffer `x`: an `i32`, a `vec2i` or a `vec3i`.
//     x_at(p)            Its element at `p`. Its `edges` say what lies beyond it.
//     x_set(p, value)    Writes an element. A pass that also calls `x_at` reads the old contents.
//
// `passgraph generated PIPELINE` prints the text.
