//! `generated`: prints the WGSL that is made from a pipeline.

use indexmap::IndexMap;

use super::args::Target;
use super::{Status, print, say};
use crate::diagnostic::unknown;
use crate::error::{Error, Result};

/// Passes that share a shader share its text, which is printed once.
pub fn generated(target: &Target, only: Option<&str>) -> Result<Status> {
    let pipeline = target.loader().load()?;
    let passes = &pipeline.model().passes;
    if let Some(name) = only
        && !passes.iter().any(|pass| pass.name == name)
    {
        return Err(Error::Input(unknown("pass", name, passes.iter().map(|pass| &pass.name))));
    }
    let mut users = IndexMap::<_, Vec<_>>::new();
    for pass in passes.iter().filter(|pass| only.is_none_or(|name| pass.name == name)) {
        let Some(code) = pass.kind.program().and_then(|program| program.code.first()) else { continue };
        let text = code.generated_text().trim();
        if !text.is_empty() {
            users.entry(text).or_default().push(format!("{:?}", pass.name));
        }
    }
    if users.is_empty() {
        say("nothing is generated: there is no Map, Reduce or Show, and no use of passgraph/pipeline.wgsl");
    }
    for (text, names) in users {
        print(format_args!("// Generated for {}.\n{text}\n", names.join(", ")))?;
    }
    Ok(Status::Success)
}
