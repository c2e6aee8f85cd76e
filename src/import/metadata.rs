//! The JSON that the site keeps beside a program: its name, sliders and pictures.

use serde::Deserialize;

use crate::source::{FilePath, Sources, is_identifier};
use crate::{Error, Result};

const SITE: &str = "https://compute.toys";
/// What a channel holds if the program gives it no picture.
const BLANK: &str = "/textures/blank.png";

#[derive(Default)]
pub struct Metadata {
    pub title: String,
    pub author: Option<String>,
    pub sliders: Vec<Slider>,
    /// By channel.
    pub pictures: [Option<Picture>; 2],
    /// Whether the four layers hold 32-bit floats, and not 16-bit ones.
    pub has_wide_layers: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Slider {
    pub name: String,
    pub value: f64,
    min_range: Option<f64>,
    max_range: Option<f64>,
}

#[derive(PartialEq)]
pub struct Picture {
    /// Where the site gets it.
    pub address: String,
    /// From the pipeline's folder.
    pub path: String,
}

#[derive(Deserialize)]
struct Record {
    name: Option<String>,
    profile: Option<Profile>,
    body: Body,
}

#[derive(Deserialize)]
struct Profile {
    username: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Body {
    language: Option<String>,
    uniforms: Vec<Slider>,
    textures: Vec<Channel>,
    float32_enabled: bool,
}

#[derive(Deserialize)]
struct Channel {
    img: String,
}

impl Metadata {
    /// A program with no JSON has no sliders and no pictures.
    pub fn read(sources: &mut Sources, program: &FilePath) -> Result<Self> {
        let path = FilePath::new(program.root, program.path.with_extension("json"));
        let stem = program.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if !sources.exists(&path) {
            return Ok(Self { title: stem, ..Self::default() });
        }
        let refusal = |cause: String| Error::Input(format!("cannot read `{path}`: {cause}"));
        let file = sources.text(&path).map_err(refusal)?;
        let record: Record =
            serde_json::from_str(&sources.file(file).text).map_err(|error| refusal(error.to_string()))?;
        if let Some(language) = record.body.language.filter(|language| language != "wgsl") {
            return Err(refusal(format!("the program is written in {language:?}, and only WGSL can be imported")));
        }
        if let Some(slider) = record.body.uniforms.iter().find(|slider| !is_identifier(&slider.name)) {
            return Err(refusal(format!("{:?} cannot be the name of a slider", slider.name)));
        }
        let mut pictures = [0, 1].map(|channel| Picture::of(&record.body.textures.get(channel)?.img));
        if let [Some(first), Some(second)] = &mut pictures
            && first.path == second.path
            && first.address != second.address
        {
            second.path = second.path.replacen('/', "/second_", 1);
        }
        Ok(Self {
            title: record.name.unwrap_or(stem),
            author: record.profile.and_then(|profile| profile.username),
            sliders: record.body.uniforms,
            pictures,
            has_wide_layers: record.body.float32_enabled,
        })
    }
}

impl Slider {
    /// The site lets a value lie outside its slider, so the range is widened to hold it.
    pub fn range(&self) -> [f64; 2] {
        let ends = [self.min_range.unwrap_or(0.0), self.max_range.unwrap_or(1.0), self.value];
        let low = ends.into_iter().fold(f64::INFINITY, f64::min);
        let high = ends.into_iter().fold(f64::NEG_INFINITY, f64::max);
        [low, if high > low { high } else { low + 1.0 }]
    }
}

impl Picture {
    fn of(address: &str) -> Option<Self> {
        if address == BLANK || address.is_empty() {
            return None;
        }
        let last_part = address.split(['?', '#']).next()?.rsplit('/').next()?;
        let name = last_part.replace(|letter: char| !letter.is_ascii_alphanumeric() && !".-".contains(letter), "_");
        let name = name.trim_start_matches('.');
        let site = if address.starts_with('/') { SITE } else { "" };
        Some(Self {
            address: format!("{site}{address}"),
            path: format!("textures/{}", if name.is_empty() { "picture" } else { name }),
        })
    }
}
