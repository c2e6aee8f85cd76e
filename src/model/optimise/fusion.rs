//! Finds the loops that can run several rounds in one dispatch: those of one `Map` that promises its `reach`.

use std::sync::Arc;

use super::tiling::Stencil;
use crate::model::{BindingSource, Expr, LoopId, Model, Pass, PassId, Program, Step, UniformScalar, Var};
use crate::shader::generate::Tiling;
use crate::shader::optimise::operations;
use crate::shader::{Code, FuseRequest, MOST_ROUND_VALUES, UniformWord};

/// What a loop is tiled for when its `max` can change, so that moving a slider compiles nothing.
const USUAL_ROUNDS: u32 = 16;

/// A loop that can be fused.
pub struct Fusable<'a> {
    pass: PassId,
    program: &'a Program,
    pub stencil: Stencil,
    reader: String,
    round_values: Vec<(UniformWord, UniformScalar)>,
}

/// How a loop is run several rounds at a time.
#[derive(Debug)]
pub struct Fusion {
    pub pass: PassId,
    pub tiling: Tiling,
    /// It has the pass's bindings, then a block of [`Self::job_bytes`], and then the buffer of faults.
    pub code: Arc<Code>,
    /// The values that change with the round, at their offsets within one round's part of that block.
    pub round_values: Vec<UniformScalar>,
}

impl Fusion {
    /// The block begins with the number of steps and the pass's id. That part, and each round's, is this long.
    pub const JOB_PART_BYTES: usize = 4 * MOST_ROUND_VALUES;

    pub fn job_bytes(&self) -> usize {
        Self::JOB_PART_BYTES * (1 + self.tiling.steps as usize)
    }
}

impl Model {
    /// `None` for a loop in which nothing has a `reach`. The error completes the sentence "it is not fused, since".
    pub fn fusable(&self, id: LoopId) -> Option<Result<Fusable<'_>, String>> {
        let steps = &self.loops[id].steps;
        let (pass, reach) = steps.iter().find_map(|step| match *step {
            Step::Pass(pass) => Some((pass, self.passes[pass].map.as_ref()?.reach?)),
            Step::Loop(_) => None,
        })?;
        let program = self.passes[pass].kind.program()?;
        Some(Fusable::new(self, id, pass, program, reach))
    }
}

fn refuse_if(condition: bool, cause: &str) -> Result<(), String> {
    if condition { Err(cause.into()) } else { Ok(()) }
}

impl<'a> Fusable<'a> {
    fn new(model: &Model, id: LoopId, pass_id: PassId, program: &'a Program, reach: u32) -> Result<Self, String> {
        let the_loop = &model.loops[id];
        let pass = &model.passes[pass_id];
        let code = &program.code[0];
        refuse_if(the_loop.flag.is_some(), "it has a `while`")?;
        refuse_if(the_loop.steps.len() > 1, "it has more than one pass")?;
        refuse_if(!code.returns_element(), "the function does not return the element")?;
        refuse_if(pass.uses.iter().filter(|used| used.writes).count() > 1, "the function writes something else")?;
        refuse_if(code.cooperates(), "the function uses workgroup memory, a barrier or a subgroup operation")?;

        let depth = std::iter::successors(the_loop.parent, |&outer| model.loops[outer].parent).count();
        let follows_round = |expr: &Expr| expr.any_var(|var| *var == Var::Round(depth));
        let views = pass.uses.iter().flat_map(|used| used.view.mip.iter().chain(&used.view.layer));
        let choices_vary = views.chain(&pass.when).any(|formula| follows_round(&formula.expr));
        refuse_if(choices_vary, "its pass has a `when` or a `View` that changes with `round`")?;
        let round_values = round_values(program, follows_round);
        let too_many = format!("more than {MOST_ROUND_VALUES} of the function's values change with `round`");
        refuse_if(round_values.len() > MOST_ROUND_VALUES, &too_many)?;
        let has_odd_width = round_values.iter().any(|(_, slot)| slot.scalar.size() != 4);
        refuse_if(has_odd_width, "a value that changes with `round` is not a 32-bit number")?;

        let over = pass.map.as_ref().ok_or("its pass is no `Map`")?.over;
        let reader = reader(model, pass, program)?;
        let resource = &model.resources[over];
        let shape = model.env.shapes[over];
        let element_bytes = resource.bytes(shape) as usize / shape.count();
        if let Some(texture) = resource.texture {
            refuse_if(shape.mips > 1, "the texture has mips")?;
            let is_exact = element_bytes == 4 * usize::from(texture.format.components());
            refuse_if(!is_exact, "the texture's channels are under 32 bits, so each step must be rounded to them")?;
        }
        let stencil = Stencil {
            rank: resource.size.axes.len(),
            size: shape.size,
            reach,
            rounds: if the_loop.max.expr.is_constant() { the_loop.max.value(&model.env) as u32 } else { USUAL_ROUNDS },
            element_bytes,
            operations: operations(&code.module, &reader, 2.0 * f64::from(reach) + 1.0),
        };
        Ok(Self { pass: pass_id, program, stencil, reader, round_values })
    }

    pub fn fuse(self, tiling: Tiling) -> Result<Fusion, String> {
        let (words, round_values) = self.round_values.into_iter().unzip();
        let bindings = self.program.bindings.iter().map(|binding| &*binding.name).collect();
        let request = FuseRequest { tiling, reader: &self.reader, bindings, round_values: words };
        Ok(Fusion { pass: self.pass, tiling, code: self.program.code[0].fused(&request)?, round_values })
    }
}

/// The one `x_at` through which the pass reads what it runs over.
fn reader(model: &Model, pass: &Pass, program: &Program) -> Result<String, String> {
    let written = pass.uses.iter().find(|used| used.writes).ok_or("the function writes nothing")?;
    let over = written.view.resource;
    let mut readers = Vec::new();
    for binding in &program.bindings {
        if let BindingSource::Use(index) = binding.source
            && let used = &pass.uses[index]
            && used.view.resource == over
        {
            refuse_if(!used.view.is_whole(), "it goes over a `View`")?;
            if !used.writes {
                readers.push(program.code[0].reader_of(&binding.name));
            }
        }
    }
    let name = &model.resources[over].name;
    match &readers[..] {
        [Some(reader)] => Ok(reader.clone()),
        [] => Err(format!("the function does not read `{name}`")),
        _ => Err(format!("the function reads `{name}` other than through one `_at` function")),
    }
}

fn round_values(program: &Program, follows_round: impl Fn(&Expr) -> bool) -> Vec<(UniformWord, UniformScalar)> {
    let mut values = Vec::new();
    for (number, binding) in (0..).zip(&program.bindings) {
        let BindingSource::Values { slots, .. } = &binding.source else { continue };
        for slot in slots.iter().filter(|slot| follows_round(&slot.value.expr)) {
            let word = UniformWord { binding: number, offset: slot.offset as u32 };
            values.push((word, UniformScalar { offset: 4 * values.len(), ..slot.clone() }));
        }
    }
    values
}
