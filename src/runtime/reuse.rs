//! Loading a pipeline again without analysing its shaders again.

use super::{Loader, Pipeline};

impl Loader {
    /// Takes over what `earlier` has worked out about its shaders, which is most of a load's time.
    ///
    /// The result is the same as without it: the files are still read, and a shader whose text differs is analysed
    /// afresh. Call it once for each pipeline that may have shaders in common with this one.
    pub fn reusing(mut self, earlier: &Pipeline) -> Self {
        let model = earlier.model();
        self.settings.shaders.extend(model.shaders.iter().cloned());
        self.settings.shader_files.extend(model.shader_files.iter().cloned());
        // Shaders are specialised for the kind of adapter, and the next run is likely to have the same one.
        self.settings.software = model.env.software;
        self
    }
}
