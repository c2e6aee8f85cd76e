//! What a checked run finds in a shader, and what it prints.

use serde::Serialize;

use super::Diagnostic;

/// The first thing that went wrong in a shader, in a run with [`Loader::debug`](crate::Loader::debug).
///
/// It displays as its diagnostic does, and serialises to the `finding` of `--json`.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{diagnostic}")]
#[non_exhaustive]
pub struct Finding {
    /// What went wrong.
    pub kind: FindingKind,
    /// The value of the `tick` builtin.
    pub tick: u64,
    /// `init`, `input`, `tick` or `frame`.
    pub stage: String,
    /// The name of the pass.
    pub pass: String,
    /// Its `global_invocation_id`; or the vertex and the instance; or the pixel. A cell that is left unwritten has none.
    pub thread: Option<[u32; 3]>,
    /// The other thread of a race.
    pub other_thread: Option<[u32; 3]>,
    /// The pipeline's texture or buffer, if it is about one.
    pub resource: Option<String>,
    /// The place in that resource's grid. For an index that is out of range, it is the nearest one.
    pub cell: Option<[u32; 3]>,
    /// The index or texel as the shader has it, if there is one.
    pub index: Vec<i64>,
    /// The length of the array or the size of the texture, for an index that is out of range.
    pub size: Vec<u32>,
    /// The values that the message shows, in its order.
    pub values: Vec<String>,
    /// The message, with the places in the files.
    #[serde(flatten)]
    pub diagnostic: Diagnostic,
}

/// The kinds of [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FindingKind {
    /// An index or texel is out of range.
    Bounds,
    /// A NaN or an infinity is stored.
    Nan,
    /// An integer is divided by zero.
    Division,
    /// Two threads use one location with no barrier between, and at least one changes it.
    Race,
    /// A pass that `overwrites` a resource leaves some of it unwritten, or reads it first.
    Overwrites,
    /// A `Map` reads farther than its `reach`.
    Reach,
    /// An `assert` fails.
    Assert,
}

/// One value that a shader has given to `print`. It displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Print {
    /// The value of the `tick` builtin.
    pub tick: u64,
    /// `init`, `input`, `tick` or `frame`.
    pub stage: String,
    /// The name of the pass.
    pub pass: String,
    /// The file that the call is in.
    pub file: String,
    /// Its line, from 1.
    pub line: usize,
    /// As [`Finding::thread`].
    pub thread: [u32; 3],
    /// The argument, as written.
    pub expression: String,
    /// Its value.
    pub value: String,
}

impl std::fmt::Display for Print {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { tick, stage, pass, file, line, thread: [x, y, z], expression, value } = self;
        let when = moment(stage, *tick);
        write!(f, "{file}:{line}: {when}, pass \"{pass}\", thread ({x}, {y}, {z}): {expression} = {value}")
    }
}

/// How messages name one run of a stage.
pub fn moment(stage: &str, tick: u64) -> String {
    match stage {
        "tick" => format!("tick {tick}"),
        "init" => "`init`".into(),
        _ => format!("`{stage}` before tick {tick}"),
    }
}
