//! The command line's grammar.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::data::BitDepth;
use crate::model::ScreenView;
use crate::runtime::{GraphFormat, Loader, Pipeline, block_on};
use crate::syntax::orbit::CameraPlace;
use crate::syntax::value::Value;

const EXAMPLES: &str = "\
Examples:
  passgraph                                  open the ant farm
  passgraph new my_sim --from life           make an editable copy
  passgraph run my_sim/pipeline.ron          run it; saved edits apply at once
  passgraph run life --headless --ticks 500 --json --screenshot life.png
  passgraph check my_sim/pipeline.ron

Exit codes: 0 success; 1 a check failed or a diff differs; 2 bad input or usage; 3 no usable GPU, or the GPU was lost.";

/// GPU simulations as files: RON pipelines and WGSL shaders, checked, scheduled and hot-reloaded.
#[derive(Debug, Parser)]
#[command(name = "passgraph", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run a pipeline in a window with hot reload, or headless
    Run(Box<Run>),
    /// Report every mistake in pipelines, with no GPU
    Check(Check),
    /// Print a pipeline's passes and how they depend on each other
    Graph {
        #[command(flatten)]
        target: Target,
        #[arg(long, value_enum, default_value = "text")]
        format: GraphFormat,
    },
    /// Print the WGSL that is generated for Map, Reduce, Show and passgraph/pipeline.wgsl
    Generated {
        #[command(flatten)]
        target: Target,
        /// Only what this pass uses
        pass: Option<String>,
    },
    /// Time a pipeline's ticks and each of its passes
    Bench(Bench),
    /// Run a pipeline for every combination of some values, and write a row of measures for each run
    Sweep(super::sweep::Arguments),
    /// Find the first difference between two snapshots or two traces
    Diff {
        a: PathBuf,
        b: PathBuf,
        /// Let the numbers of two snapshots differ by this much
        #[arg(long, value_name = "X", value_parser = tolerance, allow_negative_numbers = true)]
        tolerance: Option<f64>,
    },
    /// Make an editable pipeline in DIR/pipeline.ron
    New {
        dir: PathBuf,
        /// The built-in pipeline to copy
        #[arg(long, value_name = "BUILTIN", default_value = "heat")]
        from: String,
    },
    /// Turn a compute.toys program into DIR/pipeline.ron
    Import {
        /// Its sliders and pictures are read from PROGRAM.json beside it, if that is there
        #[arg(value_name = "PROGRAM.wgsl")]
        program: PathBuf,
        dir: PathBuf,
    },
    /// Put a pipeline and every file that it reads into a zip file, which the site can open
    Pack {
        #[arg(value_name = "FILE|BUILTIN")]
        pipeline: PathBuf,
        #[arg(value_name = "NAME.zip")]
        archive: PathBuf,
    },
    /// List the built-in pipelines
    List,
    /// Print a file of the shader library, or list them
    Library {
        /// Such as hash.wgsl or prefix_sum.ron
        file: Option<String>,
    },
    /// List the adapters, the default first
    Adapters,
    /// Serve an editor with the Language Server Protocol, on stdin and stdout
    Lsp,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Debug, Default, Args)]
pub struct Target {
    /// A RON file, a folder with a pipeline.ron, or the name of a built-in
    #[arg(value_name = "FILE|BUILTIN")]
    pub pipeline: PathBuf,
    #[command(flatten)]
    pub values: Values,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Values {
    /// Start a uniform at a value, such as size=256, view=Top or tint=1,0.5,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair::<String>)]
    pub set: Vec<(String, String)>,
    /// Start from one of the pipeline's presets
    #[arg(long, value_name = "NAME")]
    pub preset: Option<String>,
    /// Start a texture or buffer from a PNG, JPEG, Radiance HDR, .npy or CSV file
    #[arg(long, value_name = "RESOURCE=FILE", value_parser = pair::<PathBuf>)]
    pub file: Vec<(String, PathBuf)>,
    /// Turn every optimisation off; only the rounding of floats may change
    #[arg(long, alias = "no-optimize")]
    pub no_optimise: bool,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Device {
    /// A back end (vulkan, gl, metal, dx12), or part of an adapter's name
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Give up on the GPU if one tick takes longer [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub deadline: Option<Duration>,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Run {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub device: Device,
    /// The seed builtin [default: 0]
    #[arg(long, value_name = "N", conflicts_with = "load")]
    pub seed: Option<u32>,
    /// How fast to run; it does not change the results
    #[arg(long, value_name = "TICKS_PER_SECOND", value_parser = positive)]
    pub rate: Option<f64>,
    /// Open no window, and run as fast as possible unless --rate is given
    #[arg(long)]
    pub headless: bool,
    /// Stop after this many further ticks; 0 runs init alone
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Stop after the first tick that makes this true, in place of the pipeline's own `until`; --ticks is then the most
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// Hot reload while headless; without --ticks, run until interrupted
    #[arg(long)]
    pub watch: bool,
    /// Check every shader as it runs, and stop at the first bad index, NaN, race or failed assert
    #[arg(long)]
    pub debug: bool,
    /// The size of the window, screenshots and video [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Place the orbit camera: yaw=30, pitch=20, distance=3 or target=0,1,0
    #[arg(long, value_name = "NAME=VALUE", value_parser = camera_place)]
    pub camera: Vec<CameraPlace>,
    /// Whether the window draws on the simulation's device while ticks are quick [default: true on a GPU]
    #[arg(long, value_name = "BOOL", conflicts_with = "headless")]
    pub share_device: Option<bool>,
    /// Continue from a snapshot
    #[arg(long, value_name = "FILE")]
    pub load: Option<PathBuf>,
    /// Play inputs from a RON script or recording
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Outputs")]
    pub outputs: Outputs,
}

#[derive(Clone, Debug, Default, Args)]
pub struct Outputs {
    /// Print a report, as one line of JSON, at the end
    #[arg(long)]
    pub json: bool,
    /// Every N ticks, also report, add to --series and --video, and write files whose names hold {tick}
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub every: Option<u64>,
    /// Write a texture or buffer as .npy, .png, .vtk, .csv or .json; with @PASS, as it was just after that pass
    #[arg(long, value_name = "RESOURCE[@PASS]=FILE", value_parser = pair::<PathBuf>)]
    pub dump: Vec<(String, PathBuf)>,
    /// The bits in each channel of the pictures that --dump writes [default: 8]
    #[arg(long, value_name = "BITS")]
    pub png_bits: Option<BitDepth>,
    /// Write the screen
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// Write a .gif, or with ffmpeg installed an .mp4 or .webm; with --every, a time-lapse
    #[arg(long, value_name = "FILE")]
    pub video: Option<PathBuf>,
    /// Write the readback fields, a row for each tick; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    pub series: Option<PathBuf>,
    /// Write a snapshot
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write the inputs as a script
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Write a hash of each pass's output, each tick
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Check {
    #[arg(required = true, value_name = "FILE|BUILTIN")]
    pub pipelines: Vec<PathBuf>,
    #[command(flatten)]
    pub values: Values,
    /// Print a line of JSON for each pipeline, with spans for editors
    #[arg(long)]
    pub json: bool,
    /// Also check against this adapter's limits and features
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
}

#[derive(Debug, Args)]
pub struct Bench {
    #[command(flatten)]
    pub target: Target,
    #[command(flatten)]
    pub device: Device,
    /// The seed builtin
    #[arg(long, value_name = "N", default_value = "0")]
    pub seed: u32,
    /// Time it with the checks of run --debug
    #[arg(long)]
    pub debug: bool,
    /// Ticks to run first [default: about half a second of them]
    #[arg(long, value_name = "TICKS")]
    pub warmup: Option<u64>,
    /// Ticks to time [default: about two seconds of them]
    #[arg(long, value_name = "TICKS", value_parser = clap::value_parser!(u64).range(1..))]
    pub ticks: Option<u64>,
    /// Also time the viewer's frame at this size, with the window on the same device and on its own
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub frame: Option<[u32; 2]>,
    /// Print one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Write the passes' GPU times for chrome://tracing or Perfetto
    #[arg(long, value_name = "FILE.json")]
    pub chrome_trace: Option<PathBuf>,
}

impl ValueEnum for GraphFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Text, Self::Dot, Self::Mermaid]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Text => "text",
            Self::Dot => "dot",
            Self::Mermaid => "mermaid",
        }))
    }
}

impl ValueEnum for BitDepth {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Eight, Self::Sixteen]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Eight => "8",
            Self::Sixteen => "16",
        }))
    }
}

impl Values {
    /// A loader for `pipeline` that starts with these values.
    pub fn loader(&self, pipeline: &Path) -> Loader {
        warn_of_repeats("--set", self.set.iter().map(|(name, _)| name));
        warn_of_repeats("--file", self.file.iter().map(|(name, _)| name));
        let mut loader = Pipeline::find(pipeline).optimise(!self.no_optimise);
        if let Some(preset) = &self.preset {
            loader = loader.preset(preset);
        }
        for (name, value) in &self.set {
            loader = loader.set(name, Value::parse(value));
        }
        for (resource, file) in &self.file {
            loader = loader.data(resource, file);
        }
        loader
    }
}

impl Target {
    pub fn loader(&self) -> Loader {
        self.values.loader(&self.pipeline)
    }
}

impl Device {
    pub fn open(&self) -> crate::Result<crate::Gpu> {
        let gpu = block_on(crate::Gpu::open(self.adapter.as_deref()))?;
        Ok(match self.deadline {
            Some(deadline) => gpu.with_deadline(deadline),
            None => gpu,
        })
    }
}

impl Run {
    pub fn screen(&self) -> [u32; 2] {
        self.size.unwrap_or(ScreenView::default().screen)
    }
}

fn warn_of_repeats<'a>(flag: &str, names: impl Iterator<Item = &'a String>) {
    let mut seen = HashSet::new();
    for name in names {
        if !seen.insert(name) {
            super::say(format_args!("warning: {flag} gives `{name}` twice, and only the last counts"));
        }
    }
}

pub fn pair<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), String> {
    let (name, value) = text.split_once('=').ok_or("it needs an `=`")?;
    Ok((name.trim().into(), value.into()))
}

fn positive(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(value @ 1e-3..=1e9) => Ok(value),
        _ => Err("expected a number from 0.001 to 1e9".into()),
    }
}

fn tolerance(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(value @ 0.0..=f64::MAX) => Ok(value),
        _ => Err("expected a number that is not negative".into()),
    }
}

fn camera_place(text: &str) -> Result<CameraPlace, String> {
    let (field, value) = pair::<String>(text)?;
    let mut place = CameraPlace::default();
    place.set(&field, &Value::parse(&value))?;
    Ok(place)
}

fn seconds(text: &str) -> Result<Duration, String> {
    positive(text).map(Duration::from_secs_f64)
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let size = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    size.ok_or_else(|| "expected a width and a height above zero, such as 1280x720".into())
}
