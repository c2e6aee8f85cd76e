//! Metal and Direct3D cannot be run here, but naga can write every shader for them.

use std::path::Path;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::{TextureFormat, TextureViewDimension};

use super::{bandwidth, internal};
use crate::diagnostic::Problems;
use crate::model::{self, Model, Settings, Texture};
use crate::plan::Internal;
use crate::shader::with_workgroup_base;
use crate::source::{FilePath, Root, Sources};

/// Writes the module as MSL and as HLSL, with the checks that wgpu asks for.
#[track_caller]
fn translate(module: &naga::Module, what: &str) {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    let info = validator.validate(module).unwrap_or_else(|error| panic!("{what} is invalid: {error:?}"));
    let (module, info) = process_overrides(module, &info, None, &Default::default()).unwrap();

    let clamp = BoundsCheckPolicy::Restrict;
    let bounds_check_policies =
        BoundsCheckPolicies { index: clamp, buffer: clamp, image_load: clamp, ..Default::default() };
    let options = msl::Options { lang_version: (2, 4), bounds_check_policies, ..Default::default() };
    let (_, written) = msl::write_string(&module, &info, &options, &Default::default())
        .unwrap_or_else(|error| panic!("{what} has no MSL: {error}"));
    assert!(!written.entry_point_names.is_empty());
    for name in written.entry_point_names {
        name.unwrap_or_else(|error| panic!("an entry point of {what} has no MSL: {error}"));
    }

    let written = hlsl::Writer::new(String::new(), &Default::default(), &Default::default())
        .write(&module, &info, None)
        .unwrap_or_else(|error| panic!("{what} has no HLSL: {error}"));
    for name in written.entry_point_names {
        name.unwrap_or_else(|error| panic!("an entry point of {what} has no HLSL: {error}"));
    }
}

#[track_caller]
fn translate_text(wgsl: &str, what: &str) {
    translate(&naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{what}: {error}")), what);
}

#[track_caller]
fn load(mut sources: Sources, main: FilePath) -> Model {
    let mut problems = Problems::default();
    let model = model::build(&mut sources, &main, &Settings::default(), &mut problems);
    assert_eq!(problems.errors(), 0, "{}", problems.render(&sources)[0]);
    model.unwrap()
}

fn files_in(folder: &str, extension: &str) -> Vec<std::path::PathBuf> {
    let paths = Path::new(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|it| it == extension)).collect()
}

#[test]
fn every_pass_of_the_shipped_pipelines_translates() {
    let mut translated = 0;
    for path in files_in("pipelines", "ron") {
        let model = load(Sources::default(), FilePath::new(Root::Disk, &path));
        for pass in &model.passes {
            for code in pass.kind.program().iter().flat_map(|program| &program.code) {
                let what = format!("\"{}\" of {}", pass.name, path.display());
                translate(&code.module, &what);
                if code.entry().stage == naga::ShaderStage::Compute {
                    translate(&with_workgroup_base(&code.module), &format!("{what}, split"));
                }
                translated += 1;
            }
        }
    }
    assert!(translated > 80, "only {translated} were found");
}

/// Whole, so that functions which no shipped pipeline calls are translated too.
#[test]
fn every_library_shader_translates() {
    let files = files_in("shaders/lib", "wgsl");
    assert!(files.len() >= 8);
    for path in files {
        let name = path.file_name().unwrap().to_string_lossy();
        // `sleep.wgsl` leaves it to its user to declare `calm`.
        let shader = format!(
            "#import \"passgraph/{name}\"
            @group(0) @binding(99) var<storage, read_write> calm: array<atomic<u32>>;
            @compute @workgroup_size(1) fn nothing() {{}}"
        );
        let ron = r#"Pipeline(version: 1, tick: [Compute(name: "nothing", shader: "s.wgsl", threads: 1)])"#;
        let files = [("p.ron", ron), ("s.wgsl", &shader)].map(|(path, text)| (path.into(), text.as_bytes().into()));
        let model = load(Sources::in_memory(files), FilePath::new(Root::Memory, "p.ron"));
        translate(model.shaders[0].module(), &name);
    }
}

#[test]
fn every_internal_shader_translates() {
    let mut kernels = vec![Internal::FillWords, Internal::Control, Internal::ValidateIndirect, Internal::Count];
    for wide in [false, true] {
        kernels.extend([Internal::ZeroWords { wide }, Internal::CopyWords { wide }]);
    }
    for format in
        [TextureFormat::Rgba8Unorm, TextureFormat::Rgba16Float, TextureFormat::R32Uint, TextureFormat::Rg32Sint]
    {
        for dimension in [TextureViewDimension::D2, TextureViewDimension::D2Array, TextureViewDimension::D3] {
            let texture = Texture { format, dimension };
            kernels.extend([Internal::FillTexture(texture), Internal::CopyTexture(texture)]);
        }
    }
    for kernel in kernels {
        translate_text(&internal::source(kernel, false).0, &format!("{kernel:?}"));
    }
    translate_text(include_str!("wgsl/screen.wgsl"), "the screen's shader");
    translate_text(bandwidth::SHADER, "the bandwidth kernel");
}
