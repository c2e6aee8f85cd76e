//! Warns when a picture that the user gives resizes a texture whose size the uniforms also hold.
//!
//! Shaders and other resources may go by those uniforms, and would then cover too little or too much of it.

use wgpu::TextureViewDimension;

use super::Builder;
use super::expr::Purpose;
use super::scope::ScopeId;
use crate::model::{ResourceId, Var};
use crate::syntax::expr::Term;
use crate::syntax::resource::{Axes, TextureSize};

impl Builder<'_> {
    pub fn check_given_sizes(&mut self) {
        for scope in (0..self.scopes.len()).map(ScopeId) {
            for (name, texture) in self.scopes[scope].decl.clone().textures.good() {
                if let Some(id) = self.declared_resource(scope, name)
                    && let Some(TextureSize::Axes(Axes(terms))) = &texture.size
                {
                    self.check_given_size(scope, id, terms);
                }
            }
        }
    }

    fn check_given_size(&mut self, scope: ScopeId, id: ResourceId, declared: &[Term]) -> Option<()> {
        let file = self.data.get(&id)?;
        if !file.is_given() || self.model.resources[id].texture?.dimension != TextureViewDimension::D2 {
            return None;
        }
        let [width, height] = file.data.size()?;
        let path = file.path.clone();
        let axes = self.formulas(declared, Purpose::TextureSize.at_top(scope))?;
        let mut uniforms = Vec::new();
        for var in axes.iter().flat_map(|axis| axis.expr.vars()) {
            let Var::Uniform(uniform, _) = var else { return None };
            uniforms.push(&self.model.uniforms[*uniform].name);
        }
        let uniform = uniforms.first()?;
        let expected: Vec<_> = axes.iter().map(|axis| axis.value(&self.model.env)).collect();
        if expected != [width as f64, height as f64] {
            let name = &self.model.resources[id].name;
            let message = format!(
                "`{path}` makes `{name}` {width}×{height}, where the uniforms make it {}×{}",
                expected[0], expected[1]
            );
            let help = format!("passes may go by the uniforms; make them agree with `--set {uniform}=…`");
            self.problems.warning(axes[0].span, message).help(help);
        }
        Some(())
    }
}
