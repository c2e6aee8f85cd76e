//! Calls into naga, which panics on some shaders that it has itself found valid.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Once;

use naga::back::spv;
use naga::valid::ModuleInfo;

use super::imports::Expansion;
use super::ir;
use crate::diagnostic::Problems;
use crate::source::Span;

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static PANICKED_IN_NAGA: Cell<bool> = const { Cell::new(false) };
}

/// naga panicked.
#[derive(Debug)]
pub struct TranslatorPanic;

impl std::fmt::Display for TranslatorPanic {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("naga, the shader translator, fails on this code")
    }
}

impl TranslatorPanic {
    pub fn report(&self, span: Span, problems: &mut Problems) {
        let help = "the fault is naga's, and the WGSL may well be valid; try writing it another way";
        problems.error(span, self.to_string()).help(help);
    }
}

/// Runs `work`, and turns a panic in naga's code into an error, of which nothing is printed. Other panics go on.
pub fn catch_translator_panic<T>(work: impl FnOnce() -> T) -> Result<T, TranslatorPanic> {
    // Only a panic hook learns where a panic comes from. This one passes on all that are not caught here.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if IS_CATCHING.get() && panic.location().is_some_and(|location| is_in_naga(location.file())) {
                PANICKED_IN_NAGA.set(true);
            } else {
                earlier(panic);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    match outcome {
        Ok(value) => Ok(value),
        Err(_) if PANICKED_IN_NAGA.take() => Err(TranslatorPanic),
        Err(payload) => resume_unwind(payload),
    }
}

/// Whether a source file is in a folder called `naga`, with or without a version.
fn is_in_naga(file: &str) -> bool {
    file.split(['/', '\\']).any(|folder| folder == "naga" || folder.starts_with("naga-"))
}

/// Translates a module to SPIR-V as a trial, so that `check` finds what a run would. `entry` is where to report a
/// failure that no one statement causes.
pub fn try_translation(
    module: &naga::Module,
    info: &ModuleInfo,
    text: &Expansion,
    entry: Span,
    problems: &mut Problems,
) -> Option<()> {
    let options = spv::Options { lang_version: (1, 3), ..Default::default() };
    let fails = |module: &naga::Module| {
        !matches!(catch_translator_panic(|| spv::write_vec(module, info, &options, None)), Ok(Ok(_)))
    };
    if !fails(module) {
        return Some(());
    }
    let statement = ir::first_failing_statement(module, fails).filter(naga::Span::is_defined);
    TranslatorPanic.report(statement.map_or(entry, |span| text.locate_line(span)), problems);
    None
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;
    use crate::source::{FilePath, Root, Sources};

    /// Loading a shader mends this one, so it is given to naga as it is.
    const PANICS: &str = "fn bump(p: ptr<function, f32>) { *p += 1; }
        @compute @workgroup_size(1) fn go() {
            var pair: array<f32, 2>;
            pair[0] = 1;
            bump(&pair[1]);
            pair[0] = 2;
        }";

    #[test]
    fn a_panic_in_naga_is_reported_at_its_statement() {
        let mut sources = Sources::in_memory([("s.wgsl".into(), PANICS.as_bytes().into())]);
        let mut problems = Problems::default();
        let file = sources.text(&FilePath::new(Root::Memory, "s.wgsl")).unwrap();
        let text = Expansion::of(&mut sources, file, &mut problems).unwrap();
        let module = naga::front::wgsl::parse_str(&text.wgsl).unwrap();
        let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();

        assert!(try_translation(&module, &info, &text, text.start(), &mut problems).is_none());
        let report = &problems.render(&sources)[0];
        assert!(report.message.contains("the shader translator"), "{report}");
        assert_eq!(report.spans[0].line, 5);
    }

    #[test]
    fn other_panics_are_not_blamed_on_naga() {
        assert!(catch_unwind(|| catch_translator_panic(|| panic!("not in the translator"))).is_err());
    }
}
