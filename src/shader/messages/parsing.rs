//! The parser's errors. Most are good as they are, but some blame the user for what naga lacks.

use naga::front::wgsl::ParseError;

use super::statement_search::faulty_statement;
use super::{Message, contains, without_internals};
use crate::diagnostic::Problems;
use crate::shader::generate::Accessor;
use crate::shader::imports::{Expansion, PIPELINE_IMPORT};
use crate::source::library_with;

/// Names in WGSL that naga lacks, with what to write in their place.
const LACKING: [(&str, &str); 4] = [
    ("subgroupElect", "test whether `subgroup_invocation_id` equals its own `subgroupMin`"),
    ("global_invocation_index", "work it out from `global_invocation_id`, `num_workgroups` and the workgroup size"),
    ("workgroup_index", "work it out from `workgroup_id` and `num_workgroups`"),
    ("linear_indexing", "remove it, and work the indices out from `global_invocation_id` and `workgroup_id`"),
];

/// How the error for a name that nothing declares starts.
pub const UNDEFINED_NAME: &str = "no definition in scope for identifier: ";

/// The starts of errors that mark where a value comes from, which may be far from where it is misused.
const ABOUT_VALUES: [&str; 4] = ["automatic conversions", "wrong type passed", "inconsistent type", "cannot cast"];

pub fn parse(text: &Expansion, problems: &mut Problems) -> Option<naga::Module> {
    naga::front::wgsl::parse_str(&text.wgsl).map_err(|error| report(&error, text, problems)).ok()
}

fn report(error: &ParseError, text: &Expansion, problems: &mut Problems) {
    let said = error.message();
    let mut labels: Vec<_> = error.labels().filter(|(span, _)| span.is_defined()).collect();
    let marked = labels.first().map(|(span, _)| *span);
    if (marked.is_none() || ABOUT_VALUES.iter().any(|start| said.starts_with(start)))
        && let Some(range) = faulty_statement(&text.wgsl, said)
    {
        let statement = naga::Span::from(range);
        match labels.iter().position(|(span, _)| contains(statement, *span)) {
            Some(inside) => labels.swap(0, inside),
            None => labels.insert(0, (statement, "")),
        }
    }
    let mut labels = labels.into_iter();
    let (span, label) = labels.next().unwrap_or_default();
    let place = text.locate(span).unwrap_or(text.start());
    if let Some(message) = reworded(error, text.source(span)) {
        message.report(place, problems);
        return;
    }

    let problem = problems.error(place, with_plain_numbers(said));
    if label != "see msg" {
        problem.here(with_plain_numbers(label));
    }
    for (span, label) in labels {
        problem.also(text.locate(span), with_plain_numbers(label));
    }
    if let Some(name) = converter(said) {
        problem.help(format!("WGSL converts nothing by itself: write `{name}(…)`"));
    }
    for note in error.notes().filter(|note| !note.contains("Naga maintainers")) {
        problem.help(with_plain_numbers(note));
    }
    if let Some(name) = error.message().strip_prefix(UNDEFINED_NAME) {
        let name = name.trim_matches('`');
        if let Some(file) = library_with(name) {
            problem.help(format!("add `#import \"{file}\"`"));
        } else if !text.imports_pipeline && (name == "params" || Accessor::parse(name).is_some()) {
            problem.help(format!("to have it made from the pipeline, add `#import \"{PIPELINE_IMPORT}\"`"));
            problem.suggest_near(name, text.nearest_word(name));
        } else if let Some(near) = text.nearest_word(name) {
            problem.help(format!("did you mean `{near}`?"));
        }
    }
}

/// The type whose constructor makes the conversion that an error says is not automatic.
fn converter(error: &str) -> Option<String> {
    let (_, types) = error.split_once("automatic conversions cannot convert ")?;
    let [_, given, _, wanted, ..] = types.split('`').collect::<Vec<_>>()[..] else { return None };
    let is_scalar = |name: &str| matches!(name, "f32" | "i32" | "u32" | "f16" | "bool" | "{AbstractFloat}");
    match given.split_once('<') {
        None if is_scalar(given) && is_scalar(wanted) => Some(wanted.into()),
        Some((vector, _)) if vector.starts_with("vec") && wanted.starts_with(vector) => Some(wanted.into()),
        Some((vector, _)) if vector.starts_with("vec") && types.starts_with("elements") => {
            Some(format!("{vector}<{wanted}>"))
        }
        _ => None,
    }
}

/// naga writes the type of `1.5` as `{AbstractFloat}`.
fn with_plain_numbers(text: &str) -> String {
    text.replace("{AbstractInt}", "abstract integer").replace("{AbstractFloat}", "abstract float")
}

/// `source` is the code that the error marks.
fn reworded(error: &ParseError, source: &str) -> Option<Message> {
    let said = error.message();
    let noted = |words: &str| error.notes().any(|note| note.contains(words));
    if let Some(function) = missing_from_constants(said) {
        return Some(not_evaluated(&function));
    }
    if let Some((name, help)) = LACKING.iter().find(|(name, _)| *name == source) {
        return Some(
            Message::new(format!("`{name}` is valid WGSL, but naga, the shader translator, lacks it")).help(*help),
        );
    }
    Some(if matches!(source, "swizzle_assignment" | "uniform_buffer_standard_layout") {
        Message::new(format!("`{source}` is valid WGSL, but naga, the shader translator, lacks it"))
            .help("remove it: any code that relies on it is then pointed out")
    } else if noted("assignments to swizzles") {
        Message::new("naga, the shader translator, cannot assign to several components at once")
            .help("assign them one by one, or assign the whole vector: `v = vec3f(xy, v.z)`")
    } else if noted("Subexpression(s) are not constant") || said.contains("Subexpression(s) are not constant") {
        untyped_numbers()
    } else if noted("Parser recursion limit exceeded") {
        Message::new("brackets and blocks are nested deeper than the limit of 200").help("split the code with `let`")
    } else if let Some(operands) = said.strip_prefix("Incompatible operands: ") {
        incompatible_operands(operands)
    } else if said == "Cannot apply the binary op to the arguments" {
        Message::new("the two sides of this operator do not go together")
            .help("they need the same type of number, and WGSL converts nothing by itself: write `f32(…)` or the like")
    } else if said.starts_with("Expected vectors of the same size") {
        Message::new("the arguments of `select` are vectors of different sizes")
    } else if error.labels().len() == 0 {
        // These come from working out a type, and are in the words of the IR.
        Message::new(without_internals(said))
    } else {
        return None;
    })
}

fn incompatible_operands(operands: &str) -> Message {
    if operands.starts_with("Logical") {
        Message::new("`&&` and `||` take a single bool on each side")
            .help("for a vector, write `all(…)` or `any(…)`, or use `&` and `|`; for a number, write `x != 0`")
    } else {
        Message::new("this operator does not apply to a value of this type")
            .help("compare or combine its fields, elements or columns one by one")
    }
}

/// The builtin function that an error of naga's says it cannot evaluate in a constant.
pub fn missing_from_constants(error: &str) -> Option<String> {
    let name = error.strip_prefix("Not implemented as constant expression: ")?.strip_suffix(" built-in function")?;
    let (first, rest) = name.split_at_checked(1)?;
    Some(if name == "SmoothStep" { "smoothstep".into() } else { first.to_lowercase() + rest })
}

pub fn not_evaluated(function: &str) -> Message {
    let text =
        format!("this is valid WGSL, but naga, the shader translator, cannot work out `{function}` in a constant");
    Message::new(text).help(format!(
        "write the result as a number, or work it out inside a function: `let x = {function}(…);`, with typed \
         arguments such as `1.5f`"
    ))
}

fn untyped_numbers() -> Message {
    Message::new("this is valid WGSL, but naga, the shader translator, cannot infer the type of these numbers")
        .help("give them a type: `1.5f` for `1.5`, `vec2f(1, 2)` for `vec2(1, 2)`, `array<f32, 2>(…)` for `array(…)`")
}
