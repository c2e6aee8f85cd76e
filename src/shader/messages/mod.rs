//! Runs naga's parser and validator, and tells their errors in the shader's own words, never in those of naga's IR.

mod declarations;
mod expressions;
mod parsing;
mod statement_search;
mod statements;

use naga::valid::{Capabilities, EntryPointError, ExpressionError, FunctionError, ModuleInfo, ValidationError};
use naga::valid::{ValidationFlags, Validator};
use naga::{Function, Module, WithSpan};
pub use parsing::{UNDEFINED_NAME, missing_from_constants, not_evaluated, parse};

use super::imports::Expansion;
use super::{ir, mend};
use crate::diagnostic::{Problem, Problems};
use crate::source::Span;

type Invalid = WithSpan<ValidationError>;

/// What is wrong, and what to type.
pub struct Message {
    text: String,
    help: Option<String>,
    /// A better place than naga gives.
    place: Option<naga::Span>,
}

impl Message {
    fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), help: None, place: None }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    fn at(self, place: naga::Span) -> Self {
        Self { place: Some(place), ..self }
    }

    pub fn report(self, span: Span, problems: &mut Problems) -> &mut Problem {
        let problem = problems.error(span, self.text);
        if let Some(help) = self.help {
            problem.help(help);
        }
        problem
    }
}

/// `lead` goes before the message of an error.
pub fn validate(
    module: &Module,
    capabilities: Capabilities,
    lead: &str,
    text: &Expansion,
    problems: &mut Problems,
) -> Option<ModuleInfo> {
    let outcome = Validator::new(ValidationFlags::all(), capabilities).validate(module);
    outcome.map_err(|error| report_invalid(&error, Some((module, capabilities)), lead, text, problems)).ok()
}

/// Validates as far as naga can a module that may pass pointers to buffers, and checks the arguments of every call.
pub fn validate_before_pointers(
    module: &Module,
    capabilities: Capabilities,
    text: &Expansion,
    problems: &mut Problems,
) -> Option<()> {
    let Err(error) = Validator::new(ValidationFlags::all(), capabilities).validate(module) else { return Some(()) };
    let is_mended_by_copies = matches!(
        function_error(error.as_inner()),
        Some(
            FunctionError::InvalidArgumentPointerSpace { .. }
                | FunctionError::InvalidImageStore(ExpressionError::ExpectedGlobalVariable)
                | FunctionError::InvalidImageAtomic(ExpressionError::ExpectedGlobalVariable)
        )
    );
    if !is_mended_by_copies {
        report_invalid(&error, Some((module, capabilities)), "", text, problems);
        return None;
    }
    let Some((caller, error, span)) = mend::find_wrong_argument(module) else { return Some(()) };
    let message = statements::explain(&error, &Code::new(module, caller), None);
    message.unwrap_or_else(|| in_plain_words(&error)).report(text.locate_line(span), problems).none()
}

/// `checked` is the module that the error's handles refer to, with the capabilities that it was allowed.
pub fn report_invalid(
    error: &Invalid,
    checked: Option<(&Module, Capabilities)>,
    lead: &str,
    text: &Expansion,
    problems: &mut Problems,
) {
    // naga lists the places from the outermost inwards.
    let mut span = error.spans().map(|(span, _)| *span).filter(naga::Span::is_defined).last();
    let mut explained = None;
    if let Some((module, capabilities)) = checked {
        let function = faulty_function(error.as_inner(), module);
        if let (Some(function), Some(cause)) = (function, function_error(error.as_inner())) {
            let statement = faulty_statement(error, module, capabilities, function);
            // The span of a variable's value is that of its declaration, which is not where the mistake is.
            if let Some((_, around)) = statement {
                span = span.filter(|span| contains(around, *span)).or(Some(around));
            }
            explained = statements::explain(cause, &Code::new(module, function), statement.map(|it| it.0));
        } else {
            explained = declarations::explain(error.as_inner(), module);
        }
    }
    let mut message = explained.unwrap_or_else(|| in_plain_words(error.as_inner()));
    message.text.insert_str(0, lead);
    let place = match (message.place.filter(naga::Span::is_defined).or(span), error.as_inner()) {
        (Some(span), _) => text.locate_line(span),
        (None, ValidationError::EntryPoint { name, .. } | ValidationError::Function { name, .. }) => {
            text.locate_function(name)
        }
        (None, _) => text.start(),
    };
    message.report(place, problems);
}

fn contains(outer: naga::Span, inner: naga::Span) -> bool {
    let ranges = outer.to_range().zip(inner.to_range());
    ranges.is_some_and(|(outer, inner)| outer.start <= inner.start && inner.end <= outer.end)
}

fn function_error(error: &ValidationError) -> Option<&FunctionError> {
    match error {
        ValidationError::Function { source, .. }
        | ValidationError::EntryPoint { source: EntryPointError::Function(source), .. } => Some(source),
        _ => None,
    }
}

fn faulty_function<'a>(error: &ValidationError, module: &'a Module) -> Option<&'a Function> {
    match error {
        ValidationError::Function { handle, .. } => Some(&module.functions[*handle]),
        ValidationError::EntryPoint { name, .. } => {
            module.entry_points.iter().find(|entry| entry.name == *name).map(|entry| &entry.function)
        }
        _ => None,
    }
}

/// naga's errors do not say which statement they are about.
fn faulty_statement<'a>(
    error: &Invalid,
    module: &Module,
    capabilities: Capabilities,
    function: &'a Function,
) -> Option<(&'a naga::Statement, naga::Span)> {
    let wanted = causes(error.as_inner());
    let span = ir::first_failing_statement(module, |shortened| {
        let outcome = Validator::new(ValidationFlags::all(), capabilities).validate(shortened);
        outcome.is_err_and(|error| causes(error.as_inner()) == wanted)
    })?;
    let mut found = None;
    ir::each_statement(&function.body, &mut |statement, at| {
        if at == span && span.is_defined() {
            found = Some((statement, span));
        }
    });
    found
}

/// From the outermost to the innermost.
fn causes(error: &dyn std::error::Error) -> Vec<String> {
    std::iter::successors(Some(error), |error| error.source()).map(|error| error.to_string()).collect()
}

/// The message for an error that has none of its own here: naga's innermost cause, less its handles and its structs.
fn in_plain_words(error: &dyn std::error::Error) -> Message {
    let cause = causes(error).pop().unwrap_or_default();
    if let Some(feature) = declarations::missing_feature(&cause) {
        return Message::new(format!("the shader needs {feature}"));
    } else if cause.to_lowercase().starts_with("loading of") {
        return Message::new("this cannot be read as one value")
            .help("index it; or for its length, pass a pointer: `arrayLength(&name)`");
    } else if cause.starts_with("Abstract types may only") {
        // naga says this both of `0.5 * n` with an integer `n`, and of valid code whose type it fails to infer.
        return Message::new("no type can be found for this number").help(
            "if a float meets an integer, WGSL converts nothing by itself: write `f32(…)` round the integer; \
             otherwise give the numbers a type: `1.5f` for `1.5`",
        );
    }
    Message::new(without_internals(&cause))
}

/// Leaves out `[3]`, `Some([3])` and `Vector { size: Bi, … }`, but nothing between backticks.
fn without_internals(text: &str) -> String {
    let mut plain = String::new();
    let mut depth = 0_usize;
    let mut is_quoted = false;
    for letter in text.chars() {
        is_quoted ^= letter == '`';
        match letter {
            _ if is_quoted => plain.push(letter),
            '[' | '{' => depth += 1,
            '(' if depth > 0 || plain.ends_with(char::is_alphabetic) => depth += 1,
            ']' | '}' | ')' if depth > 0 => depth -= 1,
            _ if depth == 0 => plain.push(letter),
            _ => {}
        }
    }
    let words = plain.split_whitespace().filter(|word| !matches!(*word, "Some" | "None"));
    let mut plain = words.collect::<Vec<_>>().join(" ");
    if let Some(first) = plain.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    plain.trim_end_matches('.').into()
}

/// A function with an error, and the means to speak of its parts.
struct Code<'a> {
    module: &'a Module,
    function: &'a Function,
    types: Option<naga::front::Typifier>,
}

impl<'a> Code<'a> {
    fn new(module: &'a Module, function: &'a Function) -> Self {
        Self { module, function, types: ir::expression_types(module, function) }
    }

    fn inner(&self, value: ir::Value) -> Option<&naga::TypeInner> {
        Some(self.types.as_ref()?.get(value, &self.module.types))
    }

    /// As WGSL writes it.
    fn type_of(&self, value: ir::Value) -> Option<String> {
        Some(type_name(self.module, &self.types.as_ref()?[value]))
    }
}

fn type_name(module: &Module, ty: &naga::proc::TypeResolution) -> String {
    use naga::common::wgsl::TypeContext;
    let name = module.to_ctx().type_resolution_to_string(ty);
    name.replace("{AbstractInt}", "i32").replace("{AbstractFloat}", "f32")
}

fn declared_type(module: &Module, ty: naga::Handle<naga::Type>) -> String {
    type_name(module, &naga::proc::TypeResolution::Handle(ty))
}

/// How to turn a value of one numeric type into another, if a conversion can.
fn conversion(given: &naga::TypeInner, wanted: &naga::TypeInner, wanted_name: &str) -> Option<String> {
    let (given_size, _) = given.vector_size_and_scalar()?;
    let (wanted_size, _) = wanted.vector_size_and_scalar()?;
    (given_size == wanted_size).then(|| format!("WGSL converts nothing by itself: write `{wanted_name}(…)`"))
}

#[cfg(test)]
mod tests {
    use super::without_internals;

    #[test]
    fn handles_and_structs_are_left_out() {
        let text = "Value Some([3]) of Vector { size: Bi } is not `a[0]` (as needed).";
        assert_eq!(without_internals(text), "value of Vector is not `a[0]` (as needed)");
    }
}
