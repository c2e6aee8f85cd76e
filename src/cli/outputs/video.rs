//! Videos: GIF with no other program, and MP4 or WebM through ffmpeg.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use crate::data::{Replacement, extension};
use crate::error::{Error, Result};

const GIF_FRAMES_PER_SECOND: f64 = 25.0;
const FFMPEG_FRAMES_PER_SECOND: f64 = 60.0;
/// From 1, which finds the best palette, to 30, which is quickest.
const GIF_QUANTISER_SPEED: i32 = 20;

pub struct Video {
    pub ticks_per_frame: u64,
    /// The tick of the last frame.
    pub last_tick: Option<u64>,
    /// Whether a frame could not be added. It then never replaces an earlier file.
    is_broken: bool,
    path: PathBuf,
    encoder: Encoder,
    file: Replacement,
}

enum Encoder {
    Gif(Gif),
    Ffmpeg(Ffmpeg),
}

impl Video {
    pub fn check(path: &Path, size: [u32; 2]) -> Result<()> {
        let has_ffmpeg = || Command::new("ffmpeg").arg("-version").output().is_ok();
        let name = path.display();
        match &*extension(path) {
            "mp4" | "webm" if !has_ffmpeg() => {
                Err(Error::Input(format!("`{name}` needs ffmpeg on the PATH; a .gif does not")))
            }
            "gif" if size.iter().any(|&side| side > u16::MAX.into()) => {
                Err(Error::Input(format!("`{name}` cannot have a side over {}", u16::MAX)))
            }
            "gif" | "mp4" | "webm" => Ok(()),
            _ => Err(Error::Input(format!("`{name}` must end in .gif, .mp4 or .webm"))),
        }
    }

    /// It plays in the simulation's own time, of `rate` ticks a second. With `every`, it is a time-lapse.
    pub fn start(path: &Path, size: [u32; 2], rate: f64, every: Option<u64>) -> Result<Self> {
        let container = extension(path);
        let usual = if container == "gif" { GIF_FRAMES_PER_SECOND } else { FFMPEG_FRAMES_PER_SECOND };
        let ticks_per_frame = every.unwrap_or(((rate / usual).round() as u64).max(1));
        let frames_per_second = if every.is_some() { usual } else { rate / ticks_per_frame as f64 };

        let file = Replacement::of(path).map_err(Error::io(path))?;
        let encoder = if container == "gif" {
            Gif::start(&file, size, frames_per_second).map(Encoder::Gif)
        } else {
            Ffmpeg::start(&file, size, frames_per_second, &container).map(Encoder::Ffmpeg)
        };
        let encoder = encoder.map_err(Error::io(path))?;
        Ok(Self { ticks_per_frame, last_tick: None, is_broken: false, path: path.into(), encoder, file })
    }

    /// `pixels` are sRGB RGBA.
    pub fn add(&mut self, tick: u64, pixels: Vec<u8>) -> Result<()> {
        self.last_tick = Some(tick);
        let added = match &mut self.encoder {
            Encoder::Gif(gif) => gif.add(pixels),
            Encoder::Ffmpeg(ffmpeg) => ffmpeg.add(&pixels),
        };
        self.is_broken |= added.is_err();
        added.map_err(Error::io(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        let encoded = match self.encoder {
            _ if self.is_broken => Err(io::Error::other("it lacks frames, so it was not written")),
            Encoder::Gif(gif) => gif.encoder.into_inner().map(drop).map_err(io::Error::other),
            Encoder::Ffmpeg(mut ffmpeg) => ffmpeg.finish(),
        };
        encoded.and_then(|()| self.file.commit()).map_err(Error::io(&self.path))
    }
}

struct Gif {
    encoder: gif::Encoder<File>,
    size: [u16; 2],
    frames_per_second: f64,
    frames: u64,
}

impl Gif {
    fn start(file: &Replacement, size: [u32; 2], frames_per_second: f64) -> io::Result<Self> {
        let size = size.map(|side| side as u16);
        let mut encoder = gif::Encoder::new(file.open()?, size[0], size[1], &[]).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, size, frames_per_second, frames: 0 })
    }

    fn add(&mut self, mut pixels: Vec<u8>) -> io::Result<()> {
        // Delays are whole hundredths of a second. Rounding each frame's end keeps the errors from adding up.
        let end_of = |frames: u64| (100.0 * frames as f64 / self.frames_per_second).round();
        let mut frame = gif::Frame::from_rgba_speed(self.size[0], self.size[1], &mut pixels, GIF_QUANTISER_SPEED);
        frame.delay = (end_of(self.frames + 1) - end_of(self.frames)) as u16;
        self.frames += 1;
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }
}

struct Ffmpeg {
    child: Child,
    /// Collects its standard error, to which it prints only errors.
    errors: Option<JoinHandle<io::Result<String>>>,
}

impl Ffmpeg {
    fn start(file: &Replacement, size: [u32; 2], frames_per_second: f64, container: &str) -> io::Result<Self> {
        // Most players need even sides, and take BT.709 for granted. The tags tell the others.
        let filters = "pad=ceil(iw/2)*2:ceil(ih/2)*2,\
            scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,format=yuv420p,\
            setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
        // Without `file:`, a path could be read as an option or a URL.
        let mut target = OsString::from("file:");
        target.push(file.path());

        let mut command = Command::new("ffmpeg");
        command.args(["-loglevel", "error", "-y", "-probesize", "32", "-f", "rawvideo", "-pix_fmt", "rgba"]);
        command.args(["-s", &format!("{}x{}", size[0], size[1]), "-r", &frames_per_second.to_string(), "-i", "-"]);
        command.args(["-vf", filters, "-f", container]).arg(target);
        shield_from_ctrl_c(&mut command);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
        let errors = child.stderr.take().map(|stderr| std::thread::spawn(|| io::read_to_string(stderr)));
        Ok(Self { child, errors })
    }

    fn add(&mut self, pixels: &[u8]) -> io::Result<()> {
        let written = match &mut self.child.stdin {
            Some(input) => input.write_all(pixels),
            None => Err(io::ErrorKind::BrokenPipe.into()),
        };
        // If it has stopped reading, it has said why.
        written.or_else(|error| self.finish().and(Err(error)))
    }

    /// When the disk fills as the file is closed, ffmpeg prints an error and still exits with 0.
    fn finish(&mut self) -> io::Result<()> {
        let status = self.child.wait()?;
        let errors = self.errors.take().and_then(|reader| reader.join().ok()).transpose()?.unwrap_or_default();
        match errors.lines().find(|line| !line.trim().is_empty()) {
            Some(line) => Err(io::Error::other(format!("ffmpeg failed: {line}"))),
            None if !status.success() => Err(io::Error::other(format!("ffmpeg failed: {status}"))),
            None => Ok(()),
        }
    }
}

/// A video that is given up must not be written after its file has been removed.
impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Puts a child in a process group of its own, so that it lives to take the last frame.
fn shield_from_ctrl_c(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(command, CREATE_NEW_PROCESS_GROUP);
    }
}
