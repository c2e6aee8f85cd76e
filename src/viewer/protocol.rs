//! All that passes between the interface and the session.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use indexmap::IndexMap;

use crate::data::Contents;
use crate::driver::{BrushAction, Change};
use crate::ids::IdVec;
use crate::model::{CameraPose, Orbit, ScreenView, Step, UniformId};
use crate::platform::Instant;
use crate::source::Sources;
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Event;
use crate::{Diagnostic, Error, Gpu, Launch, Loader, LoopReport, Pipeline, Print, Value};

const MOST_NOTICES: usize = 6;

pub enum Request {
    Input(Event),
    Brush(BrushAction),
    Undo,
    Redo,
    /// Switches the checks on shaders on or off.
    Debug(bool),
    Preset(Option<String>),
    /// Chooses a preset that has just been written, once a reload brings it in.
    PresetAfterReload(String),
    TogglePause,
    Step,
    Reset {
        seed: u32,
    },
    /// To one of [`Status::marks`].
    Rewind {
        tick: u64,
    },
    /// The editor's text has changed, which no file watcher can see.
    FilesChanged,
    /// The answer to [`Status::pending_losses`].
    Reload {
        apply: bool,
    },
    /// Leaves this pipeline for another. With `keep_state`, that is a copy of it, and the run goes on there.
    Open {
        loader: Box<Loader>,
        keep_state: bool,
    },
    /// Leaves this run for another, which is over when its script is.
    Launch(Box<Launch>),
    Screenshot,
    SaveSnapshot,
    /// `None` is the last one saved.
    LoadSnapshot(Option<PathBuf>),
    View(ViewSettings),
}

/// What the interface wants to be shown.
#[derive(Clone, Debug, PartialEq)]
pub struct ViewSettings {
    /// In pixels; zero while there is nowhere to draw.
    pub screen: [u32; 2],
    pub camera: CameraPose,
    /// Times the pipeline's rate; infinite for flat out.
    pub speed: f64,
    pub times_passes: bool,
    pub inspection: Option<Inspection>,
    pub plots: Vec<String>,
    /// The session's device, if the interface draws on it too. Pictures then stay on the GPU.
    pub shared_device: Option<DeviceId>,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self {
            screen: [0; 2],
            camera: CameraPose::default(),
            speed: 1.0,
            times_passes: false,
            inspection: None,
            plots: Vec::new(),
            shared_device: None,
        }
    }
}

/// Counts the devices that the session has had. It gets another when one is lost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DeviceId(pub u32);

#[derive(Clone)]
pub struct Device {
    pub id: DeviceId,
    pub gpu: Gpu,
}

/// What the inspector shows. It goes by names, so that it outlasts a reload.
#[derive(Clone, Debug, PartialEq)]
pub struct Inspection {
    pub resource: String,
    /// A stage and a pass; `None` is between ticks.
    pub after: Option<(Stage, String)>,
}

/// The answer to an [`Inspection`].
pub struct Inspected {
    pub resource: String,
    /// Each mip, or why there is nothing to show.
    pub levels: Result<Arc<[Contents]>, String>,
}

/// Where in the state a shader went wrong.
pub struct FindingPlace {
    pub resource: String,
    pub cell: Option<[u32; 3]>,
}

pub struct Picture {
    pub pixels: Pixels,
    /// The part of the world that it shows.
    pub view: ScreenView,
}

/// sRGB RGBA.
pub enum Pixels {
    Bytes(Vec<u8>),
    Texture(DeviceId, wgpu::TextureView),
}

/// Something that is wrong, and is shown until it is mended.
pub struct Problem {
    pub text: String,
    /// Empty unless it has places in the files.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether it came from running, and not from loading.
    pub paused_the_run: bool,
}

/// Points of tick and value, or why the expression is wrong.
pub type PlotPoints = Result<VecDeque<[f64; 2]>, String>;

#[derive(Default)]
pub struct Status {
    /// `None` until the files are good.
    pub run: Option<RunStatus>,
    /// The files as the latest load saw them, whether or not it succeeded.
    pub sources: Sources,
    pub device: Option<Device>,
    /// The newest, until the interface takes it.
    pub picture: Option<Picture>,
    pub problem: Option<Problem>,
    /// That of the latest finding, until the interface takes it.
    pub finding_place: Option<FindingPlace>,
    /// The last few values that shaders have printed.
    pub prints: VecDeque<Print>,
    /// What a waiting reload would lose.
    pub pending_losses: Vec<String>,
    pub notices: VecDeque<(Instant, String)>,
    pub paused: bool,
    pub ticks_per_second: f64,
    pub overlay: Vec<String>,
    /// GPU milliseconds for one run of each step.
    pub times: HashMap<Step, f64>,
    pub loops: IndexMap<String, LoopReport>,
    /// By expression.
    pub plots: HashMap<String, PlotPoints>,
    pub inspected: Option<Inspected>,
    /// The ticks that can be rewound to.
    pub marks: Vec<u64>,
    /// How many requests have been dealt with.
    pub handled: u64,
}

impl Status {
    /// The errors that are being shown, or else the running pipeline's warnings.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match (&self.problem, &self.run) {
            (Some(problem), _) if !problem.diagnostics.is_empty() => &problem.diagnostics,
            (_, Some(run)) => run.pipeline.warnings(),
            _ => &[],
        }
    }
}

#[derive(Clone)]
pub struct RunStatus {
    pub pipeline: Pipeline,
    pub values: IdVec<UniformId, Value>,
    pub preset: Option<String>,
    /// The passes that are switched off.
    pub disabled: Vec<String>,
    pub ticks: u64,
    pub seed: u32,
    pub is_debugging: bool,
    /// What undoing and redoing would take back and bring back.
    pub undo: Option<Change>,
    pub redo: Option<Change>,
    /// The size of the world, in the camera's units.
    pub world: [f64; 2],
    /// The orbit camera, before the user's moves.
    pub orbit: Option<Orbit>,
}

/// The status that both sides hold. Neither keeps it locked while it waits for the GPU.
#[derive(Clone)]
pub struct SharedStatus {
    status: Arc<Mutex<Status>>,
    log: fn(&str),
    redraw: Arc<dyn Fn() + Send + Sync>,
}

impl SharedStatus {
    /// `log` gets every message that is shown, and `redraw` is called when there is news.
    pub fn new(log: fn(&str), redraw: impl Fn() + Send + Sync + 'static) -> Self {
        Self { status: Arc::default(), log, redraw: Arc::new(redraw) }
    }

    pub fn lock(&self) -> MutexGuard<'_, Status> {
        crate::threads::lock(&self.status)
    }

    /// Changes the status, and has the interface drawn again.
    pub fn update(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.lock());
        (self.redraw)();
    }

    pub fn log(&self, message: impl std::fmt::Display) {
        (self.log)(&message.to_string());
    }

    /// Shows a message for a few seconds.
    pub fn notice(&self, message: impl std::fmt::Display) {
        let message = message.to_string();
        self.log(&message);
        self.update(|status| {
            status.notices.push_back((Instant::now(), message));
            if status.notices.len() > MOST_NOTICES {
                status.notices.pop_front();
            }
        });
    }

    /// Shows an error until it is mended or dismissed.
    pub fn show_problem(&self, error: &Error, paused_the_run: bool) {
        let problem = match error {
            Error::Invalid(all) => Problem { text: error.to_string(), diagnostics: all.clone(), paused_the_run },
            Error::Finding(finding) => {
                Problem { text: error.to_string(), diagnostics: vec![finding.diagnostic.clone()], paused_the_run }
            }
            _ => Problem { text: format!("error: {error}"), diagnostics: Vec::new(), paused_the_run },
        };
        if self.lock().problem.as_ref().is_none_or(|shown| shown.text != problem.text) {
            self.log(&problem.text);
        }
        self.update(|status| {
            status.problem = Some(problem);
            if let Error::Finding(finding) = error {
                status.finding_place =
                    finding.resource.clone().map(|resource| FindingPlace { resource, cell: finding.cell });
            }
        });
    }
}
