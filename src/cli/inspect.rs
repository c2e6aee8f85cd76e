//! The commands that only look: `check`, `graph`, `list` and `adapters`.

use serde_json::json;

use super::args::{Check, Target};
use super::{Status, print, say};
use crate::Gpu;
use crate::diagnostic::{Problems, Severity};
use crate::error::{Error, Result};
use crate::runtime::{GraphFormat, Pipeline};
use crate::source::builtin_names;

pub fn check(options: &Check) -> Result<Status> {
    let (gpu, mut status) = (options.adapter.as_deref().map(Gpu::named).transpose()?, Status::Success);
    for path in &options.pipelines {
        let checked = options.values.loader(path).load().and_then(|pipeline| match &gpu {
            Some(gpu) => pipeline.prepare(gpu).map(|prepared| prepared.pipeline),
            None => Ok(pipeline),
        });
        let diagnostics = match checked {
            Ok(pipeline) => pipeline.warnings().to_vec(),
            Err(Error::Invalid(diagnostics)) => diagnostics,
            Err(Error::Input(message)) => {
                let mut problems = Problems::default();
                problems.error(None, message);
                problems.render(&Default::default())
            }
            Err(other) => return Err(other),
        };
        let errors = diagnostics.iter().filter(|it| it.severity == Severity::Error).count();
        status = if errors > 0 { Status::BadInput } else { status };
        if options.json {
            print(json!({"file": path.to_string_lossy(), "ok": errors == 0, "diagnostics": diagnostics}))?;
            continue;
        }
        diagnostics.iter().for_each(|diagnostic| say(format_args!("{diagnostic}\n")));
        let count = |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let verdict = if errors == 0 { "ok".into() } else { count(errors, "error") };
        let warnings =
            Some(diagnostics.len() - errors).filter(|&it| it > 0).map(|it| format!(", {}", count(it, "warning")));
        print(format_args!("{}: {verdict}{}", path.display(), warnings.unwrap_or_default()))?;
    }
    Ok(status)
}

pub fn graph(target: &Target, format: GraphFormat) -> Result<Status> {
    let pipeline = target.loader().load()?;
    print(pipeline.export_graph(format).trim_end()).map(|()| Status::Success)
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
    let adapters = Gpu::available();
    if adapters.is_empty() {
        Gpu::new()?;
    }
    for info in adapters {
        let driver = format!("{} {}", info.driver, info.driver_info);
        print(format_args!("{:<8}{} ({:?}; {})", info.backend.to_str(), info.name, info.device_type, driver.trim()))?;
    }
    Ok(Status::Success)
}
