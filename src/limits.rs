//! Bounds on input, far above real use, so that a runaway file is refused quickly. `docs/limits.md` lists them.

/// Bytes in a RON or WGSL file, and in a shader with its imports.
pub const TEXT_BYTES: usize = 16 << 20;
/// Bytes in a script, which a long session in the window may have recorded.
pub const SCRIPT_BYTES: usize = 128 << 20;
/// Bytes in an image or `.npy` file.
pub const DATA_BYTES: usize = 2 << 30;
/// Pixels in a picture: those of the largest texture that most adapters allow.
pub const PICTURE_PIXELS: u64 = 16_384 * 16_384;
/// Vertices of a mesh, and its triangles.
pub const MESH_ELEMENTS: usize = 1 << 23;
/// Primitives that a glTF scene places.
pub const MESH_PARTS: usize = 1 << 20;
/// Matrices in one product.
pub const MATRIX_FACTORS: usize = 6;
/// Bytes in the largest mip of a resource that starts from a file.
pub const START_BYTES: u64 = 4 << 30;
/// Bytes of the JSON in a snapshot.
pub const SNAPSHOT_INDEX_BYTES: usize = 256 << 20;
/// Values in that JSON. Each takes far more memory than the two bytes that it may take there.
pub const SNAPSHOT_INDEX_VALUES: usize = 1 << 24;
/// Depth of `#import`s, and of `Include`s.
pub const DEPTH: usize = 32;
/// Depth of `Loop`s.
pub const LOOP_DEPTH: usize = 16;
/// Depth of brackets in RON.
pub const BRACKET_DEPTH: usize = 63;
/// Passes in a pipeline, after includes are expanded.
pub const PASSES: usize = 16_384;
/// Loops in a pipeline, after includes are expanded.
pub const LOOPS: usize = 16_384;
/// Instances of included files in a pipeline, and includes that one stage runs.
pub const INCLUDES: usize = 16_384;
/// Bytes of RON in a pipeline when it is written out: a file for each instance, with the instance's name before each of
/// its names, and a `set` or `constants` for each pass that inherits it.
pub const EXPANDED_BYTES: usize = 32 << 20;
/// A loop's `max`.
pub const ROUNDS: u32 = 65_536;
/// Dispatches, draws and loop rounds in one run of a stage.
pub const WORK_PER_STAGE: usize = 262_144;
/// Passes and loops that one run of a stage reaches, with those that it skips.
pub const STEPS_PER_STAGE: usize = 16 * WORK_PER_STAGE;
/// Bytes of the uniform blocks of all dispatches and draws in one run of a stage. They share one buffer.
pub const VALUE_BYTES: usize = 1 << 30;
/// Resources that one `while` loop may swap: they are the bits of a `u32`.
pub const SWAPS_PER_LOOP: usize = 32;
/// Numbers, names and operators in an expression.
pub const EXPRESSION_TOKENS: usize = 512;
/// The same, in a `Computed` uniform with those that it names written out.
pub const COMPUTED_TERMS: usize = 4 * EXPRESSION_TOKENS;
/// Operators in a row in a WGSL expression. naga recurses once for each.
pub const SHADER_OPERATORS: usize = 1_024;
/// `else if` in a row, with those of the chains around them. naga recurses once for each.
pub const SHADER_ELSE_IFS: usize = 1_024;
/// Declarations outside functions. naga recurses through them, and keeps a table of functions by variables.
pub const SHADER_DECLARATIONS: usize = 16_384;
/// Tokens in one function, and in all other declarations together. naga's parser takes time by the square of this.
pub const SHADER_TOKENS: usize = 262_144;
/// Numbers in a shader's constant arrays and structs, counted at each use.
pub const SHADER_CONSTANT_NUMBERS: usize = 4 << 20;
/// Fields of a struct, with those of the structs in it.
pub const SHADER_FIELDS: usize = 65_536;
/// Depth of structs and arrays in one another.
pub const SHADER_TYPE_DEPTH: usize = 255;
/// Depth of calls.
pub const SHADER_CALL_DEPTH: usize = 1_024;
/// Operations in a function, with every call written out.
pub const SHADER_OPERATIONS: usize = 1 << 20;
/// Bytes of a value or variable that one thread holds, or of a `var<uniform>` that the pipeline fills.
pub const SHADER_VALUE_BYTES: u32 = 256 << 10;
/// A table's `max`.
pub const TABLE_ROWS: u32 = 65_536;
/// The `max` of a table with pair rules, which take room for every pair.
pub const RULE_TABLE_ROWS: u32 = 1_024;
/// Rules of one row that apply to one other row, where a shader walks them.
pub const RULES_PER_PAIR: usize = 64;
/// Bytes of one readback buffer.
pub const READBACK_BYTES: u64 = 16 << 20;
/// Bytes of all textures and buffers together.
pub const GPU_BYTES: u64 = 64 << 30;
/// Bytes of a project's archive, and of all that it unpacks to.
pub const ARCHIVE_BYTES: usize = 64 << 20;
/// Files in it, and files that a link edits.
pub const ARCHIVE_FILES: usize = 4_096;
/// Runs in one sweep.
pub const SWEEP_RUNS: usize = 1_000_000;
/// Errors and warnings shown for one pipeline.
pub const DIAGNOSTICS: usize = 200;
/// Lines that `print` shows for one run of a stage.
pub const PRINTS: usize = 1_000;
/// Words of one value that `print` shows.
pub const PRINT_WORDS: usize = 64;
