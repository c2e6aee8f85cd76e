//! The phase that gives each buffer with `of` its layout. naga works that out, from an unused global of the type.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::diagnostic::{Problems, nearest};
use crate::layout::Layout;
use crate::model::ResourceId;
use crate::model::resolve::resolver::Known;
use crate::model::resolve::scope::MAIN;
use crate::model::resolve::shaders::ShaderFiles;
use crate::shader::generate::{Accessor, Generated, Outline, TypeName};
use crate::shader::{Expansion, Shader};
use crate::source::FileId;
use crate::syntax::node::Name;

#[derive(Default)]
pub struct ElementTypes {
    /// Each buffer whose `of` is sound, with that type and the whole buffer's layout.
    pub typed: Vec<(ResourceId, TypeName, Layout)>,
    /// The buffers whose `of` has errors.
    pub broken: Vec<ResourceId>,
    /// For later builds to use again.
    pub shaders: Vec<Arc<Shader>>,
}

/// The globals that are added to the type declarations of one shader.
struct Probes {
    generated: Generated,
    globals: Vec<(ResourceId, TypeName, String)>,
}

pub fn element_types(
    known: &Known,
    files: &ShaderFiles,
    earlier: &[Arc<Shader>],
    problems: &mut Problems,
) -> ElementTypes {
    let mut types = ElementTypes::default();
    // WGSL's own types need no shader, and come under `None`.
    let mut by_file = IndexMap::<Option<FileId>, Probes>::new();
    let no_outline = Outline::default();
    for (_, scope) in known.scopes.iter() {
        for (name, buffer) in scope.decl.buffers.good() {
            let (Some(id), Some(text)) = (scope.declared_resource(name), &buffer.of) else { continue };
            let placed = parse(text, problems).and_then(|ty| Some((declaring_file(files, name, &ty, problems)?, ty)));
            let Some((file, ty)) = placed else {
                types.broken.push(id);
                continue;
            };
            let outline = file.map_or(&no_outline, |file| files.files[&file].outline());
            let probes = by_file
                .entry(file)
                .or_insert_with(|| Probes { generated: Generated::new(outline), globals: Vec::new() });
            probes.generated.enable_f16(ty.span);
            let has_elements = buffer.count.is_some() || buffer.file.is_some();
            let global = probes.generated.add_layout_probe(&if has_elements { ty.runtime_array() } else { ty.clone() });
            probes.globals.push((id, ty, global));
        }
    }

    let text = |(file, probes): (&Option<FileId>, &Probes)| {
        let declarations = match file.and_then(|file| files.files[&file].text.as_ref()) {
            Some(text) => {
                text.types_only(&probes.globals.iter().flat_map(|(_, ty, _)| ty.own_names()).collect::<Vec<_>>())
            }
            None => Expansion::empty(known.scopes[MAIN].file),
        };
        Arc::new(declarations.with(&probes.generated))
    };
    let texts: Vec<_> = by_file.iter().map(text).collect();
    for (probes, mut loaded) in by_file.into_values().zip(Shader::load_all(&texts, earlier)) {
        let Some(shader) = loaded.shader else {
            problems.append(&mut loaded.problems);
            types.broken.extend(probes.globals.iter().map(|(id, ..)| id));
            continue;
        };
        for (id, ty, global) in probes.globals {
            match shader.storage_layout(&global) {
                Some(layout) => types.typed.push((id, ty, layout)),
                None => {
                    problems.error(ty.span, format!("a buffer cannot hold `{ty}`"));
                    types.broken.push(id);
                }
            }
        }
        types.shaders.push(shader);
    }
    types
}

fn parse(text: &Name, problems: &mut Problems) -> Option<TypeName> {
    let Some(ty) = TypeName::parse(&text.value, text.span) else {
        return problems.error(text.span, "expected a WGSL type, such as \"vec2f\" or \"array<f32, 9>\"").none();
    };
    if let Some(element) = ty.runtime_array_element() {
        let problem = problems.error(text.span, "`of` is the type of one element, not of the whole buffer");
        return problem.help(format!("write `of: \"{element}\"`, and give the length as `count`")).none();
    }
    if ty.as_str().split(['<', '>', ',']).any(|part| part == "bool") {
        return problems.error(text.span, "WGSL lets no buffer hold a `bool`").help("use `u32`").none();
    }
    Some(ty)
}

/// The shader that declares what a type names. `Some(None)` if it names only WGSL's own types.
fn declaring_file(
    files: &ShaderFiles,
    buffer: &Name,
    ty: &TypeName,
    problems: &mut Problems,
) -> Option<Option<FileId>> {
    let own_names = ty.own_names();
    let Some(first_name) = own_names.first() else { return Some(None) };
    let outlines = || files.files.iter().map(|(file, shader)| (*file, shader.outline()));
    let declaring = outlines().filter(|(_, outline)| own_names.iter().all(|name| outline.declares(name)));
    // Two shaders may each have a struct of one name, so one that speaks of the buffer comes first.
    let speaks_of_it = |outline: &Outline| {
        outline.mentions(&buffer.value) || Accessor::ALL.iter().any(|it| outline.mentions(&it.function(&buffer.value)))
    };
    if let Some((file, _)) = declaring.min_by_key(|(_, outline)| !speaks_of_it(outline)) {
        return Some(Some(file));
    }

    // A shader that cannot be read, or that has errors of its own, may well declare it.
    if let Some(errors) = files.files.values().find_map(|shader| shader.own_errors()) {
        problems.append(&mut errors.clone());
        return None;
    } else if files.has_unreadable {
        return None;
    }
    let missing = own_names.iter().find(|name| !outlines().any(|(_, it)| it.declares(name))).unwrap_or(first_name);
    let usual = ["f32", "u32", "i32", "vec2f", "vec3f", "vec4f"];
    let near = nearest(missing, outlines().flat_map(|(_, outline)| outline.declared_names()).chain(usual));
    let problem = problems.error(ty.span, format!("no shader of a pass declares `{missing}`"));
    match near {
        Some(near) => problem.help(format!("did you mean `{near}`?")).none(),
        None => problem.help("`of` is a WGSL type, such as \"f32\" or \"vec2f\", or a struct of a shader").none(),
    }
}
