//! Turns files into a [`Model`], in phases.
//!
//! A phase is a function. It reads what the phases before it returned, and returns a value whose doc comment says what
//! later code may assume. Only [`build`] puts those values into the model. Besides its result, a phase can only add to
//! two records: the [`Problems`] that it finds, and the [`Usage`] of the names that it looks up.
//!
//! Every phase carries on past errors. What has errors is marked as broken, and later phases say nothing more about it.

mod bind;
mod bits;
mod brush;
mod budget;
mod declare;
mod expr;
mod generate;
mod keys;
mod lint;
mod measure;
mod orbit;
mod order;
mod passes;
mod resolver;
mod scope;
mod shaders;
mod sizes;
mod steps;
mod table;
mod ui;
mod usage;
mod values;
mod variable;

use budget::Budget;
pub use expr::resolve_reading;
use generate::ShowContext;
use resolver::{Broken, Known};
pub use shaders::ShaderFile;
pub use usage::Reference;
use usage::Usage;

use super::{Model, Settings};
use crate::diagnostic::Problems;
use crate::source::{FilePath, Sources};

/// `None` if the main file cannot be read at all. Otherwise the model may run only if no error was reported.
pub fn build(sources: &mut Sources, main: &FilePath, settings: &Settings, problems: &mut Problems) -> Option<Model> {
    let usage = &mut Usage::default();
    let mut budget = Budget::new();

    let declared = declare::declare(sources, main, settings, &mut budget, usage, problems)?;
    let start_files = declared.start_files;
    let broken = Broken { resources: declared.broken_resources, ..Broken::default() };
    let mut known = Known { model: declared.model, scopes: declared.scopes, broken };

    let tables = table::load(&known, sources, &settings.pins, usage, problems);
    known.model.tables = tables.tables;
    known.broken.tables = tables.broken;

    let values = values::choose(&mut known.resolver(usage, problems), settings);
    known.model.uniforms = values.uniforms;
    known.model.presets = values.presets;
    known.model.values = values.values;
    known.model.env.uniforms = values.lanes;
    known.broken.defaults = values.broken_defaults;

    let sizes = sizes::resolve(&mut known.resolver(usage, problems), &start_files);
    known.model.resources = sizes.resources;
    known.model.size_order = sizes.order;
    known.broken.resources.extend(sizes.broken);
    sizes::warn_of_resizing_files(&mut known.resolver(usage, problems), &start_files);
    for (cache, watched) in sizes::watched_resources(&mut known.resolver(usage, problems)) {
        known.model.resources[cache].watches = watched;
    }

    let steps = steps::expand(&mut known.resolver(usage, problems), &mut budget);
    let mut pending = steps.pending;
    known.model.stages = steps.stages;
    known.model.passes = steps.passes;
    known.model.loops = steps.loops;
    known.model.incomplete = steps.incomplete;

    let files = shaders::read(&pending, sources, &settings.shader_files, problems);
    known.model.shader_files = files.files.values().cloned().collect();
    generate::note_used_bit_layouts(&known.scopes, &files, usage);
    let types = generate::element_types(&known, &files, &settings.shaders, problems);
    known.broken.resources.extend(&types.broken);
    for (id, element, layout) in &types.typed {
        known.model.resources[*id].layout = layout.clone();
        known.model.resources[*id].type_span = Some(element.span);
    }
    take_counts_from_files(&mut known, &start_files, problems);

    let survey = generate::Survey::of(&known, sources, &files, &pending.passes, &types);
    let lowered = generate::lower(&known, sources, &files, &survey, pending.passes, &mut budget, problems);
    pending.passes = lowered.passes;
    lowered.additions.apply(&mut known, usage);

    let shaders = shaders::parse(lowered.texts, &settings.shaders);
    known.model.shaders = shaders.valid().cloned().chain(types.shaders).collect();

    let mut bindings =
        bind::bind(&mut known.resolver(usage, problems), &pending, &shaders, &settings.layouts, &start_files);
    known.model.size_order.extend(bindings.table_resources);
    known.model.resources = bindings.resources;
    known.broken.resources.extend(bindings.broken);
    take_counts_from_files(&mut known, &start_files, problems);

    let mut shows = lowered.shows;
    if settings.default_view
        && problems.errors() == 0
        && let Some(show) = generate::add_default_show(&mut known)
    {
        shows.push(show);
    }
    let context = ShowContext { known: &known, sources, files: &files, survey: &survey, earlier: &settings.shaders };
    let shows = generate::lower_shows(&context, shows, bindings.programs.values(), usage, problems);
    shows.additions.apply(&mut known, usage);
    let shaders = shaders::parse(shows.texts, &settings.shaders);
    known.model.shaders.extend(shaders.valid().cloned());
    bindings.programs.extend(bind::bind_later(&mut known.resolver(usage, problems), &shows.passes, &shaders));
    pending.passes.extend(shows.passes);

    let measured = measure::measure(&known, start_files, problems);
    known.model.env.shapes = measured.shapes;
    known.broken.resources = measured.broken;
    for (id, file) in measured.files {
        known.model.resources[id].file = Some(file);
    }

    for (id, words) in bits::packed_words(&mut known.resolver(usage, problems)) {
        known.model.resources[id].bits = words;
    }

    let resolved = passes::resolve(&mut known.resolver(usage, problems), &pending, bindings.programs);
    known.model.incomplete |= resolved.incomplete;
    for (id, pass) in resolved.passes {
        known.model.passes[id].kind = pass.kind;
        known.model.passes[id].uses = pass.uses;
    }
    for (id, map) in resolved.maps {
        known.model.passes[id].map = Some(map);
    }
    for (id, flag) in resolved.loop_flags {
        known.model.loops[id].flag = Some(flag);
    }
    // Past a limit, the passes that would have used the keys are left out.
    if !budget.is_spent() {
        usage.keys.report_unused(&known.scopes, problems);
    }

    known.model.computed = expr::computed_uniforms(&mut known.resolver(usage, problems));
    lint::unused_table_data(&known.model.tables, &tables.later_rules, &bindings.table_usage, problems);
    known.model.checks = ui::checks(&mut known.resolver(usage, problems));
    known.model.until = ui::until(&mut known.resolver(usage, problems), settings.until.as_deref());
    known.model.ui = ui::resolve(&mut known.resolver(usage, problems), settings.camera);
    known.model.ui.camera = known.model.ui.camera.or(shows.camera);

    known.model.is_tuned = usage.software_adapter;
    for &id in &usage.structural_uniforms {
        known.model.uniforms[id].structural = true;
    }
    lint::lint(&known, &pending, usage, &bindings.untyped, problems);
    if !known.model.unoptimised && !known.model.incomplete && problems.errors() == 0 {
        super::optimise::optimise(&mut known.model);
    }
    let bit_layouts = known.scopes.iter().flat_map(|(_, scope)| scope.bit_layouts.values());
    known.model.bit_layouts = bit_layouts.filter_map(|layout| layout.value.clone()).collect();
    known.model.references = std::mem::take(&mut usage.references).into_list();
    Some(known.model)
}

/// Gives a count to each buffer that has a file and a type by now. `of` gives a type sooner than a shader does.
fn take_counts_from_files(known: &mut Known, start_files: &declare::StartFiles, problems: &mut Problems) {
    for (id, size) in sizes::counts_from_files(known, start_files, problems) {
        match size {
            Some(size) => known.model.resources[id].size = size,
            None => _ = known.broken.resources.insert(id),
        }
    }
}
