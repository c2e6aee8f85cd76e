//! All that passes between the interface and the simulation's thread.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use indexmap::IndexMap;

use crate::data::Contents;
use crate::model::{Gaze, Lens, Step};
use crate::runtime::{LoopReport, Pipeline};
use crate::syntax::script::Event;
use crate::syntax::value::Value;

#[derive(Debug)]
pub enum Request {
    Input(Event),
    Preset(Option<String>),
    /// With `replace`, the user has agreed to lose a preset of that name.
    SavePreset {
        name: String,
        replace: bool,
    },
    TogglePause,
    Step,
    Reset {
        seed: u32,
    },
    /// To one of [`Status::moments`].
    Rewind {
        tick: u64,
    },
    /// The answer to [`Status::threatened`].
    Reload {
        apply: bool,
    },
    Screenshot,
    SaveSnapshot,
    /// `None` is the last one saved.
    LoadSnapshot(Option<PathBuf>),
    Wishes(Wishes),
}

/// What the interface wants to be shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Wishes {
    /// In pixels; zero while there is nowhere to draw.
    pub screen: [u32; 2],
    pub gaze: Gaze,
    /// Times the pipeline's rate; infinite for flat out.
    pub speed: f64,
    pub timed: bool,
    pub inspection: Option<Inspection>,
    pub plots: Vec<String>,
}

impl Default for Wishes {
    fn default() -> Self {
        Self { screen: [0; 2], gaze: Gaze::default(), speed: 1.0, timed: false, inspection: None, plots: Vec::new() }
    }
}

/// By name, so that it outlasts a reload.
#[derive(Clone, Debug, PartialEq)]
pub struct Inspection {
    pub resource: String,
    /// A stage and a pass; `None` is between ticks.
    pub after: Option<(crate::syntax::pipeline::Stage, String)>,
}

pub struct Picture {
    pub image: egui::ColorImage,
    pub lens: Lens,
}

/// Each mip, or why there is nothing to show.
pub type Inspected = Result<Arc<[Contents]>, String>;

#[derive(Default)]
pub struct Status {
    /// `None` until the files are good.
    pub run: Option<Run>,
    /// The newest, until the interface takes it.
    pub picture: Option<Picture>,
    /// Stays until it is mended.
    pub problem: Option<String>,
    /// Whether `problem` came from running, and not from the files.
    pub faulted: bool,
    /// What a waiting reload would lose.
    pub threatened: Vec<String>,
    pub notices: VecDeque<(Instant, String)>,
    pub paused: bool,
    pub ticks_per_second: f64,
    pub overlay: Vec<String>,
    /// GPU milliseconds for one run of each step.
    pub times: HashMap<Step, f64>,
    pub loops: IndexMap<String, LoopReport>,
    /// Points of tick and value.
    pub plots: HashMap<String, Result<VecDeque<[f64; 2]>, String>>,
    pub inspected: Option<Inspected>,
    /// The ticks that can be rewound to.
    pub moments: Vec<u64>,
    /// How many requests have been dealt with.
    pub handled: u64,
    pub finished: bool,
}

#[derive(Clone)]
pub struct Run {
    pub pipeline: Pipeline,
    pub values: Vec<Value>,
    pub preset: Option<String>,
    pub disabled: Vec<String>,
    pub ticks: u64,
    pub seed: u32,
    pub world: [f64; 2],
}

#[derive(Clone)]
pub struct Shared(Arc<Mutex<Status>>);

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Status> {
        crate::threads::lock(&self.0)
    }
}

/// The interface's end.
pub struct Front {
    pub status: Shared,
    requests: Sender<Request>,
    pub sent: u64,
}

impl Front {
    pub fn send(&mut self, request: Request) {
        self.sent += u64::from(self.requests.send(request).is_ok());
    }
}

/// The simulation's end.
pub struct Back {
    pub status: Shared,
    pub requests: Receiver<Request>,
    wake: Box<dyn Fn() + Send>,
}

impl Back {
    /// Changes the status, and has the window drawn again.
    pub fn update(&self, change: impl FnOnce(&mut Status)) {
        change(&mut self.status.lock());
        (self.wake)();
    }
}

/// However the thread ends, the window closes.
impl Drop for Back {
    fn drop(&mut self) {
        self.update(|status| status.finished = true);
    }
}

pub fn pair(wake: impl Fn() + Send + 'static) -> (Front, Back) {
    let (status, (sender, requests)) = (Shared(Arc::default()), mpsc::channel());
    (Front { status: status.clone(), requests: sender, sent: 0 }, Back { status, requests, wake: Box::new(wake) })
}
