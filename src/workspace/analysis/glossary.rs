//! Short descriptions of the format's own words. A word that is missing here is still offered, with no description.

use std::sync::Arc;

use super::symbol::{Kind, Symbol};
use crate::model::FUNCTIONS;

/// In each list, a line is a word and its description.
const FIELDS: &str = "\
version The version of the format, which is 1.
title The window's title.
rate Ticks a second; 60 if left out.
uniforms Values that users tune, by name. A map inside it is a group.
presets Named sets of values for the uniforms.
textures Textures, by name. They start as zeros and keep their contents.
buffers Buffers, by name. They start as zeros and keep their contents.
samplers Samplers, by name.
meshes glTF and OBJ meshes, by name. Each gives `name.position`, `.normal`, `.uv`, `.color` and `.indices`.
screen `Encoded` if the shaders write colour that is sRGB already; otherwise `Linear`.
constant With `true`, a shader that imports the pipeline gets it as a WGSL `const`.
bytes Its size in bytes, in place of `count`.
vertex_shader The vertex stage's own file.
mesh The mesh that gives the indices, and the vertex inputs that are named after its parts.
attributes `{\"input\": \"buffer.field\"}`, or `Instance(\"buffer\")` for one element to an instance.
indices The buffer of `u32` that says which vertices to draw.
samples 4 smooths the edges of triangles.
stencil The stencil test. It needs a `depth` with the format `Depth24PlusStencil8`.
viewport `(x, y, width, height)` in pixels: where the picture goes.
scissor `(x, y, width, height)` in pixels: nothing outside it is drawn.
write_mask The channels that are written, as in `\"rgb\"`.
volume With `true`, a volume is seen whole through the orbit camera.
orbit The camera for 3D: its `target`, `yaw`, `pitch`, `distance` and `fov`.
window_size Two `U32` uniforms that follow the width and the height of the picture.
tables Data that has its schema here, and its rows in files of their own.
init Passes that run once at the start, and on reset.
tick Passes that run in each step of the simulation.
input Passes that run for each sample of the pointer or the keys, also while paused.
frame Passes that run for each displayed frame. They cannot write what `tick` or `input` uses.
defaults What this file's passes take unless they say otherwise.
sizes Named tuples, each of which can be a whole `count`, `size`, `threads` or `workgroups`.
consts The WGSL files whose `const`s expressions can read.
bit_fields Names for the bits of packed words. On a resource, which of its words are packed.
checks Expressions that must hold after `init` and after each tick.
until An expression. The run ends just after the first tick that makes it true.
ui The overlay, the camera, keys and plots.
default The value that it has unless it is given another.
range `(low, high)`: the values that are allowed, or the ends of a `Show`'s colour bar.
doc What it is for, as the viewer shows it.
group Its heading in the viewer.
key A key that toggles a `Bool`, or steps a `Choice` or a `Row`.
reset With `true`, a change of the value restarts the run.
fixed_point A scale, or `(scale: …, offset: …)`. A shader that declares an integer gets `round(scale * (value + offset))`.
options The names that it can be.
table The table whose rows it names.
bits How many bits the field takes.
at The field's lowest bit.
format The format of its texels, by wgpu's name.
size `(width, height)`, `(width, height, depth)` or `Screen`.
layers How many layers it has, which makes it a 2D array.
mips How many mip levels it has, or `All`.
file A picture or an array to start from; or the pipeline file to include.
transient With `true` it lasts for one run of its stage, and may share memory.
edges What lies beyond it: `Clamp`, `Wrap` or `Zero`.
count Its number of elements; or `(width, height)` or `(width, height, depth)` for a grid.
of The type of an element, in WGSL.
readback With `true` it is brought to the CPU, for reports, checks, the overlay and plots.
cache `true`, or the resources that it describes. It is zeroed whenever it may be out of date.
files Files and folders of rows.
library More files and folders of rows, which those in `files` may replace.
max The most rows of a table, or the most rounds of a loop.
first Rows that must exist, and always get the ids 0, 1, …
fields The fields of each row, or of each rule.
needs When a field or a rule has an effect. A row that fails it gets a warning.
falls_through A rule for which this holds does not hide the rules after it.
name Unique within its file's stage.
when An expression. A pass is skipped while it is false.
after Names of passes. It moves behind them.
set `{\"global.field\": \"expression\"}`, worked out for each dispatch. On a key, the uniforms that it sets.
constants `{\"override\": \"expression\"}`.
shader A WGSL file, from `shader_folder` or else from this file's folder.
shader_folder The folder that this file's shader paths start from.
entry The function to run. If left out, that of the pass's name, or the shader's only entry point.
bind `{\"global\": \"resource\"}`, where their names differ.
overwrites `true`, or resources. It promises a full write, which saves a copy.
over The resource that it goes over, with a thread for each element.
threads How many threads to launch, rounded up to whole workgroups.
workgroups How many workgroups to launch.
indirect The buffer or the field that holds the counts.
reach A promise that the function reads `over` no farther than this from its own element.
op `Sum`, `Mean`, `Min` or `Max`.
into The buffer or the field that gets the result.
vertex The vertex entry point. With none, a full-screen triangle supplies `uv`.
fragment The fragment entry point.
targets The textures to draw to. `\"screen\"` is the window.
blend How colours meet those in the target; or a list, with one for each target.
clear What to fill the targets with first. Without it they are loaded.
depth A depth texture, or `(target: …, compare: …, write: …, clear: …)`.
resource The texture, the buffer or the `buffer.field` to fill.
value What a `Clear` fills with; or in WGSL, what a `Show` shows.
passes The passes of each round.
while A `u32` in a buffer. The loop ends after the first round that leaves it zero.
stage The stage of the included file whose passes are run.
colors `Viridis`, `Heat`, `Gray`, `Diverging` or `Rgb`.
slice The axis that the slice lies across, with its index or else in the middle.
particles Each particle's position, in WGSL.
camera The world that the window shows, and whether it pans and zooms.
overlay Lines of text over the picture, with `{expression}` in them.
keys What each key sets or holds.
hold The uniforms that a key sets until it is released.
plots The expressions that the viewer plots at first.
budget_ms The GPU time that a frame's ticks may take.
hint What to tell someone when the test fails.";

const KEYWORDS: &str = "\
Compute Runs a compute entry point, with `over`, `threads`, `workgroups` or `indirect`.
Render Draws to `targets`.
Map Calls a plain function for each element of `over`. What it returns is the new element.
Reduce Calls a plain function for each element of `over`, and folds what it returns.
Show Draws a grid, a curve or particles.
Clear Fills a texture, a buffer or a field.
Copy Copies between two textures or two buffers of one size.
Loop Runs its passes `max` times, or until its `while` field stays zero.
Include Runs another pipeline file's passes.
View One mip or one layer of a texture.
Computed Names an expression. It cannot be set.
Choice One of its `options`. A shader sees its index.
Tags Any of up to 32 `options`. A shader sees a bit for each.
Row A row of a table. A shader sees its id.
Rules A list in each row, of what the row does on meeting another.
Packed A `u32` that holds other fields of the row as bit fields.";

const ROW_FIELDS: &str = "\
name The row's name, which is unique.
like A row from which it inherits every field that it does not give.
doc Its description in the viewer's palette.
group Its heading in the viewer's palette.
hidden With `true` it is left out of the palette.
with The other row: a name, a tag, `\"*\"` for any, or a list of those.
unless Rows to take away from `with`, in the same form.";

const BUILTINS: &str = "\
tick 0 in the first tick. Outside `tick`, the number of ticks run.
seed The run's seed.
round The round of the innermost `Loop`, from 0.
time `tick` over the file's `rate`.
pointer The pointer, in world coordinates.
last_pointer The pointer's sample before this one.
buttons 1 for left, 2 for right, 3 for both.
last_buttons The buttons in the sample before this one.
sample_index How many input samples came before this one.
screen_size In pixels.
software_adapter 1 where the adapter is a CPU.
time_step One over the file's `rate`.
drag_pointer Where the pointer last was with a button down.
drag_start Where that button went down.
drags How many times a button has gone down.
wheel The notches that the wheel has been turned in all, away from the user.
keys A bit for each key that is down, at its key code.
camera_position Where the orbit camera is.
view_matrix From the scene to the orbit camera's right, up and back.
projection_matrix From there to clip space.
view_projection From the scene to clip space.
inverse_view_projection From clip space to the scene.
camera_center The world point at `uv` is `camera_center + (uv - 0.5) * camera_extent`.
camera_extent The size of the part of the world that is shown.";

/// The functions of expressions that take a name, and not a number.
const FUNCTIONS_OF_NAMES: &str = "\
width A resource's size along its first axis.
height A resource's size along its second axis.
depth A resource's size along its third axis.
count A resource's number of elements, or a table's number of rows.
mips A texture's number of mip levels.
layers A texture's number of layers.
has `has(tags, 'hot')` tests for a tag.
fixed The integer that a `fixed_point` value becomes.
start A readback field as it was just after `init`.";

fn entries(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.lines().filter_map(|line| line.split_once(' '))
}

fn described(name: &str, kind: Kind, doc: &str) -> Arc<Symbol> {
    Arc::new(Symbol { doc: doc.into(), ..Symbol::new(name, kind) })
}

fn look_up(list: &'static str, name: &str, kind: Kind) -> Option<Arc<Symbol>> {
    entries(list).find(|(word, _)| *word == name).map(|(_, doc)| described(name, kind, doc))
}

/// A field of a pipeline, at any depth.
pub fn field(name: &str) -> Option<Arc<Symbol>> {
    look_up(FIELDS, name, Kind::Field)
}

pub fn keyword(name: &str) -> Option<Arc<Symbol>> {
    look_up(KEYWORDS, name, Kind::Keyword)
}

/// A field that every row or every rule can have.
pub fn row_field(name: &str) -> Option<Arc<Symbol>> {
    look_up(ROW_FIELDS, name, Kind::Field)
}

pub fn builtin(name: &str) -> &'static str {
    entries(BUILTINS).find(|(word, _)| *word == name).map_or("", |(_, doc)| doc)
}

/// What an expression can call.
pub fn functions() -> Vec<Arc<Symbol>> {
    let numeric =
        FUNCTIONS.iter().map(|it| described(it.name, Kind::Function, &format!("`{}`, {}.", it.name, it.meaning)));
    numeric.chain(entries(FUNCTIONS_OF_NAMES).map(|(name, doc)| described(name, Kind::Function, doc))).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_builtin_is_described() {
        for name in crate::model::Builtin::names() {
            assert!(!super::builtin(&name).is_empty(), "{name}");
        }
    }
}
