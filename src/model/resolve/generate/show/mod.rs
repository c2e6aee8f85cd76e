//! Turns each `Show` into the passes that measure its data and draw it.

mod defaults;
mod inputs;
mod passes;

use std::sync::Arc;

pub use defaults::{add_default_show, type_from_layout};
use inputs::Inputs;

use super::Survey;
use super::additions::Additions;
use super::declarations::Declarations;
use crate::diagnostic::Problems;
use crate::model::resolve::bind::BoundProgram;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::scope::MAIN;
use crate::model::resolve::shaders::{ShaderFiles, Texts};
use crate::model::resolve::steps::PendingPass;
use crate::model::resolve::usage::Usage;
use crate::model::{BindingSource, Camera, Formula, Var};
use crate::shader::generate::show::{Placement, Plot, Show, ShowWriter, Shown};
use crate::shader::generate::{Expression, Generated};
use crate::shader::{Expansion, Shader};
use crate::source::{Sources, Span};
use crate::syntax::pass::Body;
use crate::syntax::show::{Colors, ShowDecl};
use crate::syntax::ui::Fit;

/// What the phases before have worked out.
pub struct Context<'a> {
    pub known: &'a Known,
    pub sources: &'a Sources,
    pub files: &'a ShaderFiles,
    pub survey: &'a Survey,
    /// The shaders of an earlier build.
    pub earlier: &'a [Arc<Shader>],
}

/// Later code may assume that each pass is a `Compute` or a `Render`, and has the text that it needs.
pub struct LoweredShows {
    pub passes: Vec<PendingPass>,
    pub texts: Texts,
    pub additions: Additions,
    /// For a pipeline that has no camera, and in which one would change nothing else.
    pub camera: Option<Camera>,
}

struct ShowLowerer<'a> {
    context: &'a Context<'a>,
    usage: &'a mut Usage,
    problems: &'a mut Problems,
    /// The size of the camera's world, once that is decided.
    world: Option<[Formula; 2]>,
    /// Whether positions in that world mean something to the user.
    has_map: bool,
    /// Likewise for positions in the orbit camera's scene.
    has_scene: bool,
    lowered: LoweredShows,
}

/// `programs` are those of the other passes.
pub fn lower_shows<'p>(
    context: &Context,
    shows: Vec<PendingPass>,
    programs: impl Iterator<Item = &'p BoundProgram>,
    usage: &mut Usage,
    problems: &mut Problems,
) -> LoweredShows {
    let known = context.known;
    let additions = Additions::after(known);
    let lowered = LoweredShows { passes: Vec::new(), texts: Texts::default(), additions, camera: None };
    let Some(first) = shows.first() else { return lowered };
    let span = known.model.passes[first.id].span;
    let camera = known.scopes[MAIN].decl.ui.camera.as_ref();
    let world = match camera {
        Some(camera) => {
            let site = crate::model::resolve::expr::Purpose::Pass(crate::syntax::pipeline::Stage::Frame).at_top(MAIN);
            let sides = known.resolver(usage, problems).formulas(&camera.world, site);
            sides.and_then(|sides| sides.try_into().ok()).or(Some(unit_world(span)))
        }
        // With no camera, the pointer is in shares of the screen, and a pass that reads it relies on that.
        None if usage.camera || programs.into_iter().any(follows_camera) => Some(unit_world(span)),
        None => None,
    };
    let has_scene = known.scopes[MAIN].decl.ui.orbit.is_some() || usage.follows_orbit();
    let mut lowerer = ShowLowerer { context, usage, problems, world, has_map: camera.is_some(), has_scene, lowered };
    for pass in shows {
        if let Body::Show(decl) = &pass.body
            && lowerer.lower(&pass, decl).is_none()
        {
            lowerer.lowered.additions.dropped.push(pass.context);
        }
    }
    lowerer.lowered
}

fn unit_world(span: Span) -> [Formula; 2] {
    [Formula::number(1.0, span), Formula::number(1.0, span)]
}

fn follows_camera(program: &BoundProgram) -> bool {
    let is_camera = |var: &Var| matches!(var, Var::Builtin(builtin, _) if builtin.follows_camera());
    let mut bindings = program.globals.iter().flat_map(|globals| &globals.bindings);
    bindings.any(|binding| match &binding.source {
        BindingSource::Values { slots, .. } => slots.iter().any(|slot| slot.value.expr.any_var(is_camera)),
        _ => false,
    })
}

impl ShowLowerer<'_> {
    fn lower(&mut self, pass: &PendingPass, decl: &ShowDecl) -> Option<()> {
        let Context { known, sources, survey, .. } = *self.context;
        let span = known.model.passes[pass.id].span;
        let inputs = Inputs::read(self.context, pass, decl, self.problems)?;
        let base = match inputs.file {
            Some(file) => Expansion::clone(self.context.files.files[&file].text.as_ref()?),
            None => Expansion::empty(span.file),
        };
        let declarations = Declarations { known, sources, survey, file: inputs.file, outline: &inputs.outline, pass };
        let mut generated = Generated::new(&inputs.outline);
        declarations.declare(&mut generated, self.problems)?;
        let locals = inputs.locals(&declarations, &mut generated, self.problems)?;
        let needs_element = inputs.value.is_none() && inputs.position.is_none();
        let grid = if needs_element {
            Some(declarations.grid(inputs.meaning, span, &mut generated, self.problems)?)
        } else {
            None
        };

        let mut writer = ShowWriter::new(generated, inputs.meaning.extent(&known.model), locals, span);
        let resource = &known.model.resources[inputs.meaning.resource];
        let (value, position) = match grid {
            Some(grid) => defaults::choose(resource, &grid, &mut writer),
            None => (self.shown(&inputs.value, &base, &writer)?, self.shown(&inputs.position, &base, &writer)?),
        };
        self.shown(&inputs.radius, &base, &writer)?;
        let usual_colors = if needs_element { defaults::colors(resource, decl) } else { Colors::default() };
        let show = Show {
            plot: self.plot(decl, &inputs, position)?,
            colors: decl.colors.as_ref().map_or(usual_colors, |colors| colors.value),
            has_range: decl.range.is_some(),
            value,
        };
        self.check_colors(decl, &show)?;

        let (generated, entries) = writer.finish(&show);
        let passes = self.passes(pass, decl, &inputs, &show, entries)?;
        let ids: Vec<_> = passes.iter().map(|pass| pass.id).collect();
        self.lowered.texts.add(Some(base.with(&generated).into()), Problems::default(), &ids);
        self.lowered.passes.extend(passes);
        Some(())
    }

    /// Has naga check an expression, and say what type it has. `Some(None)` if there is no expression.
    fn shown(
        &mut self,
        expression: &Option<Expression>,
        base: &Expansion,
        writer: &ShowWriter,
    ) -> Option<Option<Shown>> {
        let Some(expression) = expression else { return Some(None) };
        let (generated, name) = writer.probe(expression);
        let text = Arc::new(base.with(&generated));
        let mut loaded = Shader::load_all(std::slice::from_ref(&text), self.context.earlier).pop()?;
        let Some(shader) = loaded.shader else {
            self.problems.append(&mut loaded.problems);
            return None;
        };
        let Some(lanes) = shader.lanes_of_let(&name) else {
            let problem =
                self.problems.error(expression.span, "this is not a number or a vector, so it cannot be shown");
            return problem.help("pick a field or an element of it").none();
        };
        Some(Some(Shown { expression: expression.clone(), lanes }))
    }

    fn plot(&mut self, decl: &ShowDecl, inputs: &Inputs, position: Option<Shown>) -> Option<Plot> {
        let rank = inputs.meaning.extent(&self.context.known.model).rank;
        if let Some(slice) = &decl.slice
            && rank != 3
        {
            let message = format!("`{}` is not a volume, so it has no slices", inputs.over.name.value);
            return self.problems.error(slice.span, message).none();
        }
        if let Some(volume) = decl.volume {
            if rank != 3 {
                return self.problems.error(volume, format!("`{}` is not a volume", inputs.over.name.value)).none();
            }
            return Some(Plot::Volume { up: decl.up.as_ref().map(|up| up.value) });
        }
        let Some(position) = position else {
            return Some(match rank {
                1 => Plot::Line,
                2 => Plot::Plane { slice: None },
                _ => Plot::Plane { slice: Some(decl.slice.as_ref().map_or(2, |slice| slice.value.axis)) },
            });
        };
        if position.lanes == 1 {
            let problem =
                self.problems.error(position.expression.span, "a position must be a vector of 2 or 3 numbers");
            return problem.help("put one together, as in `vec2f(bodies.x, bodies.y)`").none();
        }
        if let (Some(up), 2) = (&decl.up, position.lanes) {
            return self.problems.error(up.span, "`up` is only for positions in 3D").none();
        }
        let is_in_scene = position.lanes > 2 && self.has_scene;
        if let (Some(up), true) = (&decl.up, is_in_scene) {
            let problem =
                self.problems.error(up.span, "these particles are in the orbit camera's scene, which decides `up`");
            return problem.help("write it there: `ui: (orbit: (up: Z))`").none();
        }
        let placement = match &decl.bounds {
            Some(bounds) => {
                let axes = position.lanes.min(3);
                if bounds.value.len() != 2 || bounds.value.iter().any(|corner| corner.len() != axes) {
                    let message = format!("expected two opposite corners, each of {axes} numbers as the positions are");
                    return self.problems.error(bounds.span, message).none();
                }
                if is_in_scene { Placement::WorldWithBox } else { Placement::GivenBox }
            }
            None if is_in_scene || (position.lanes == 2 && self.has_map) => Placement::World,
            None => Placement::MeasuredBox,
        };
        let up = decl.up.as_ref().map(|up| up.value).unwrap_or_default();
        Some(Plot::Particles { position, radius: inputs.radius.clone(), placement, up })
    }

    fn check_colors(&mut self, decl: &ShowDecl, show: &Show) -> Option<()> {
        let (Some(colors), Some(value), Colors::Rgb) = (&decl.colors, &show.value, show.colors) else {
            return Some(());
        };
        if matches!(show.plot, Plot::Line) {
            return self.problems.error(colors.span, "a curve needs a number, not a colour").none();
        }
        if value.lanes < 3 {
            return self.problems.error(colors.span, "with `Rgb`, the value must be a vector of 3 or 4 numbers").none();
        }
        Some(())
    }

    /// The camera's world. If nothing has decided it yet, it is the `sides` of what is shown first.
    fn world(&mut self, sides: Option<[Formula; 2]>, fit: Fit, span: Span) -> [Formula; 2] {
        self.has_map |= sides.is_some();
        let camera = &mut self.lowered.camera;
        let world = self.world.get_or_insert_with(|| {
            let world = sides.unwrap_or_else(|| unit_world(span));
            *camera = Some(Camera { world: world.clone(), fit, pan: true, zoom: true });
            world
        });
        world.clone()
    }
}
