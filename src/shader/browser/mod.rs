//! Warns of what naga accepts, but WGSL forbids and so Chrome's compiler refuses.

mod aliasing;
mod code;
mod syntax;
mod uniformity;

use std::collections::HashSet;

use super::imports::Expansion;
use super::tokens::Token;
use crate::diagnostic::{Problem, Problems};
use crate::limits;
use crate::source::Span;

/// `diagnostic(off, passgraph.browser);` switches these warnings off. Other compilers ignore it.
pub const RULE: &str = "passgraph.browser";

pub struct Warnings<'a> {
    text: &'a Expansion,
    problems: &'a mut Problems,
    given: usize,
    /// What has been said, of the things that are said only once for a shader.
    said: HashSet<String>,
}

impl<'a> Warnings<'a> {
    pub fn new(text: &'a Expansion, problems: &'a mut Problems) -> Self {
        Self { text, problems, given: 0, said: HashSet::new() }
    }

    pub fn check_tokens(&mut self, tokens: &[Token]) {
        syntax::check_operators(tokens, self);
        syntax::check_names(tokens, self);
    }

    /// The module's pointers must be as the shader has them.
    pub fn check_aliasing(&mut self, module: &naga::Module) {
        aliasing::check(module, self);
    }

    /// The module must be valid, with its pointers specialised.
    pub fn check_module(&mut self, module: &naga::Module) {
        code::check(module, self);
        uniformity::check(module, self);
    }

    /// `None` if the warning is switched off there.
    fn warn(&mut self, place: Span, what: &str, help: &str) -> Option<&mut Problem> {
        if self.given > limits::DIAGNOSTICS || !self.text.directives.enforces(RULE, place) {
            return None;
        }
        self.given += 1;
        Some(self.problems.warning(place, format!("{what}; Chrome refuses this")).help(help))
    }

    fn warn_once(&mut self, place: Span, what: &str, help: &str) {
        if !self.said.contains(what) && self.warn(place, what, help).is_some() {
            self.said.insert(what.into());
        }
    }
}
