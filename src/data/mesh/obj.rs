//! Wavefront OBJ. The crates that read it do not say which line is wrong, and allocate without limit.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::{Mesh, Vertex};
use crate::layout::srgb_to_linear;
use crate::limits;

/// What one corner of a face names, as indices into the lists of the [`Reader`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    position: usize,
    uv: Option<usize>,
    normal: Option<usize>,
}

#[derive(Default)]
struct Reader {
    positions: Vec<Vec3>,
    /// One for each position.
    colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// The vertex that each corner has become.
    known: HashMap<Corner, u32>,
    mesh: Mesh,
}

pub fn read(text: &str) -> Result<Mesh, String> {
    let mut reader = Reader::default();
    let mut statement = String::new();
    for (index, line) in text.lines().enumerate() {
        statement += line.split('#').next().unwrap_or_default().trim_end();
        // A backslash joins a line to the next.
        if statement.ends_with('\\') {
            statement.pop();
            statement.push(' ');
            continue;
        }
        reader.statement(&statement).map_err(|cause| format!("on line {}, {cause}", index + 1))?;
        statement.clear();
    }
    Ok(reader.mesh)
}

impl Reader {
    fn statement(&mut self, statement: &str) -> Result<(), String> {
        let mut words = statement.split_whitespace();
        match words.next() {
            Some("v") => {
                let numbers = numbers(words, 3)?;
                self.positions.push(Vec3::from_slice(&numbers));
                let levels = numbers.get(3..6).map_or(Vec3::ONE, Vec3::from_slice);
                self.colors.push(levels.map(|level| srgb_to_linear(level.into()) as f32).extend(1.0));
            }
            Some("vt") => {
                let numbers = numbers(words, 1)?;
                // OBJ counts from the bottom of a picture.
                self.uvs.push(Vec2::new(numbers[0], 1.0 - numbers.get(1).unwrap_or(&0.0)));
            }
            Some("vn") => self.normals.push(Vec3::from_slice(&numbers(words, 3)?)),
            Some("f") => self.face(words)?,
            // Groups, materials, lines and curves say nothing of the triangles.
            _ => {}
        }
        if self.positions.len().max(self.uvs.len()).max(self.normals.len()) > limits::MESH_ELEMENTS {
            return self.mesh.check_room(usize::MAX, 0);
        }
        Ok(())
    }

    /// A polygon becomes a fan of triangles.
    fn face<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let mut corners = Vec::new();
        for word in words {
            self.mesh.check_room(1, corners.len().saturating_sub(1))?;
            corners.push(self.vertex(word)?);
        }
        if corners.len() < 3 {
            return Err("a face needs at least three corners".into());
        }
        self.mesh.triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]]));
        Ok(())
    }

    /// `word` is `position`, `position/uv`, `position//normal` or `position/uv/normal`.
    fn vertex(&mut self, word: &str) -> Result<u32, String> {
        let mut parts = word.split('/');
        let position = index(parts.next().unwrap_or_default(), "v", self.positions.len())?;
        let mut optional =
            |kind, count| parts.next().filter(|part| !part.is_empty()).map(|part| index(part, kind, count));
        let uv = optional("vt", self.uvs.len()).transpose()?;
        let normal = optional("vn", self.normals.len()).transpose()?;
        let add = || {
            self.mesh.vertices.push(Vertex {
                position: self.positions[position],
                normal: normal.map_or(Vec3::ZERO, |index| self.normals[index]),
                uv: uv.map_or(Vec2::ZERO, |index| self.uvs[index]),
                color: self.colors[position],
            });
            self.mesh.vertices.len() as u32 - 1
        };
        Ok(*self.known.entry(Corner { position, uv, normal }).or_insert_with(add))
    }
}

fn numbers<'a>(words: impl Iterator<Item = &'a str>, least: usize) -> Result<Vec<f32>, String> {
    let number = |word: &str| {
        let parsed = word.parse::<f32>().ok().filter(|number| number.is_finite());
        parsed.ok_or_else(|| format!("`{word:.40}` is not a finite number"))
    };
    let numbers: Vec<_> = words.take(6).map(number).collect::<Result<_, _>>()?;
    if numbers.len() < least {
        return Err(format!("expected {least} numbers, found {}", numbers.len()));
    }
    Ok(numbers)
}

/// Files count from 1, or back from the latest of the `count` lines of this `kind`.
fn index(word: &str, kind: &str, count: usize) -> Result<usize, String> {
    let written: isize = word.parse().map_err(|_| format!("`{word:.40}` is not an index"))?;
    let index = if written < 0 { count.checked_add_signed(written) } else { (written as usize).checked_sub(1) };
    index
        .filter(|&index| index < count)
        .ok_or_else(|| format!("a face names `{kind}` {written}, but {count} come before it"))
}
