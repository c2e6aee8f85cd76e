//! Videos: GIF with no other program, and MP4 or WebM through ffmpeg.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use image::codecs::gif::{GifEncoder, Repeat};

use crate::data::{Replacement, extension};
use crate::error::{Error, Result};

pub struct Video {
    /// The ticks between frames that make it play at about the pipeline's own rate.
    pub natural_every: u64,
    path: PathBuf,
    size: [u32; 2],
    encoder: Encoder,
    file: Replacement,
}

enum Encoder {
    Gif(Box<GifEncoder<std::fs::File>>),
    Ffmpeg(Child),
}

/// A GIF's delays are whole hundredths of a second.
const GIF_FRAMES_PER_SECOND: u32 = 25;
const FFMPEG_FRAMES_PER_SECOND: u32 = 60;

impl Video {
    pub fn check(path: &Path) -> Result<()> {
        let has_ffmpeg = || Command::new("ffmpeg").arg("-version").output().is_ok();
        match &*extension(path) {
            "mp4" | "webm" if !has_ffmpeg() => {
                Err(Error::Input(format!("`{}` needs ffmpeg on the PATH; a .gif does not", path.display())))
            }
            "gif" | "mp4" | "webm" => Ok(()),
            _ => Err(Error::Input(format!("`{}` must end in .gif, .mp4 or .webm", path.display()))),
        }
    }

    pub fn start(path: &Path, size: [u32; 2], rate: f64) -> Result<Self> {
        let start = || {
            let (file, kind) = (Replacement::of(path)?, extension(path));
            let (encoder, frames) = if kind == "gif" {
                let mut gif = GifEncoder::new_with_speed(file.open()?, 20);
                gif.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
                (Encoder::Gif(Box::new(gif)), GIF_FRAMES_PER_SECOND)
            } else {
                let input =
                    format!("-f rawvideo -pix_fmt rgba -s {}x{} -r {FFMPEG_FRAMES_PER_SECOND} -i -", size[0], size[1]);
                // Most players need even sides.
                let output = format!("-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -f {kind}");
                let mut command = Command::new("ffmpeg");
                command
                    .args(["-loglevel", "error", "-y"])
                    .args(input.split(' '))
                    .args(output.split(' '))
                    .arg(file.path());
                // In a group of its own, Ctrl-C does not reach it before the last frame does.
                #[cfg(unix)]
                std::os::unix::process::CommandExt::process_group(&mut command, 0);
                (
                    Encoder::Ffmpeg(command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?),
                    FFMPEG_FRAMES_PER_SECOND,
                )
            };
            Ok(Self {
                natural_every: ((rate / f64::from(frames)).round() as u64).max(1),
                path: path.into(),
                size,
                encoder,
                file,
            })
        };
        start().map_err(Error::io(path))
    }

    pub fn add(&mut self, pixels: Vec<u8>) -> Result<()> {
        match &mut self.encoder {
            Encoder::Ffmpeg(child) => child.stdin.as_mut().map_or(Ok(()), |input| input.write_all(&pixels)),
            Encoder::Gif(gif) => {
                let picture = image::RgbaImage::from_raw(self.size[0], self.size[1], pixels)
                    .expect("a screenshot has the size asked for");
                let delay = image::Delay::from_numer_denom_ms(1000, GIF_FRAMES_PER_SECOND);
                gif.encode_frame(image::Frame::from_parts(picture, 0, 0, delay)).map_err(io::Error::other)
            }
        }
        .map_err(Error::io(&self.path))
    }

    pub fn finish(self) -> Result<()> {
        let encoded = match self.encoder {
            Encoder::Gif(gif) => {
                // Dropping it writes the file's last byte.
                drop(gif);
                Ok(())
            }
            Encoder::Ffmpeg(mut child) => child
                .wait()
                .and_then(|status| if status.success() { Ok(()) } else { Err(io::Error::other("ffmpeg failed")) }),
        };
        encoded.and_then(|()| self.file.commit()).map_err(Error::io(&self.path))
    }
}
