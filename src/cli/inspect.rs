//! The commands that only look: `check`, `graph`, `list` and `adapters`.

use serde_json::json;

use super::args::{Check, Target};
use super::{Status, print, say};
use crate::Gpu;
use crate::diagnostic::{Diagnostic, Problems, Severity};
use crate::error::{Error, Result};
use crate::runtime::{GraphFormat, Loader, Pipeline, block_on};
use crate::source::builtin_names;

pub fn check(options: &Check) -> Result<Status> {
    let gpu = options.adapter.as_deref().map(Gpu::named).transpose()?;
    let mut status = Status::Success;
    for path in &options.pipelines {
        let diagnostics = diagnostics_of(options.values.loader(path), gpu.as_ref())?;
        let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count();
        if errors > 0 {
            status = Status::BadInput;
        }
        if options.json {
            print(json!({"file": path.to_string_lossy(), "ok": errors == 0, "diagnostics": diagnostics}))?;
            continue;
        }
        for diagnostic in &diagnostics {
            say(format_args!("{diagnostic}\n"));
        }
        print(format_args!("{}: {}", path.display(), summary(errors, diagnostics.len() - errors)))?;
    }
    Ok(status)
}

/// A pipeline's errors and warnings. With a `gpu`, they include what that adapter cannot do.
fn diagnostics_of(loader: Loader, gpu: Option<&Gpu>) -> Result<Vec<Diagnostic>> {
    let checked = loader.load().and_then(|pipeline| match gpu {
        Some(gpu) => block_on(pipeline.prepare(gpu)).map(|prepared| prepared.pipeline),
        None => Ok(pipeline),
    });
    match checked {
        Ok(pipeline) => Ok(pipeline.warnings().to_vec()),
        Err(Error::Invalid(diagnostics)) => Ok(diagnostics),
        Err(Error::Input(message)) => {
            let mut problems = Problems::default();
            problems.error(None, message);
            Ok(problems.render(&Default::default()))
        }
        Err(other) => Err(other),
    }
}

/// Such as "ok" or "2 errors, 1 warning".
fn summary(errors: usize, warnings: usize) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let verdict = if errors == 0 { "ok".into() } else { counted(errors, "error") };
    if warnings == 0 { verdict } else { format!("{verdict}, {}", counted(warnings, "warning")) }
}

pub fn graph(target: &Target, format: GraphFormat) -> Result<Status> {
    let pipeline = target.loader().load()?;
    print(pipeline.export_graph(format).trim_end())?;
    Ok(Status::Success)
}

pub fn list() -> Result<Status> {
    for name in builtin_names() {
        let pipeline = Pipeline::builtin(&name).load()?;
        let presets: Vec<_> = pipeline.model().presets.iter().map(|preset| &*preset.name).collect();
        let presets = if presets.is_empty() { String::new() } else { format!(" (presets: {})", presets.join(", ")) };
        print(format_args!("{name:<20}{}{presets}", pipeline.model().title))?;
    }
    Ok(Status::Success)
}

pub fn adapters() -> Result<Status> {
    let adapters = block_on(Gpu::available());
    if adapters.is_empty() {
        // This fails with advice on which driver to install.
        Gpu::new()?;
    }
    for info in adapters {
        let driver = format!("{} {}", info.driver, info.driver_info);
        print(format_args!("{:<8}{} ({:?}; {})", info.backend.to_str(), info.name, info.device_type, driver.trim()))?;
    }
    Ok(Status::Success)
}
