//! The strokes of a round brush that make up a line, a box or a filled region.

use std::ops::Range;

/// A place in the camera's world.
pub type Point = [f64; 2];

/// No line is cut into more pieces than this, however small the step.
const MOST_PIECES: f64 = 4096.0;

/// A path through the same `points`, with more between them, so that no two in a row are over `step` apart.
pub fn subdivided(points: &[Point], step: f64) -> Vec<Point> {
    let mut path: Vec<Point> = points.iter().take(1).copied().collect();
    for (from, to) in points.iter().zip(points.iter().skip(1)).filter(|(from, to)| from != to) {
        let length = (to[0] - from[0]).hypot(to[1] - from[1]);
        let pieces = (length / step).ceil().clamp(1.0, MOST_PIECES) as u32;
        for piece in 1..pieces {
            let share = f64::from(piece) / f64::from(pieces);
            path.push([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share));
        }
        path.push(*to);
    }
    path
}

/// A path to and fro across the box with these opposite corners. It keeps `inset` from the sides, and its rows are at
/// most `spacing` apart.
pub fn box_path(corners: [Point; 2], inset: f64, spacing: f64) -> Vec<Point> {
    let span = |axis: usize| {
        let middle = corners[0][axis].midpoint(corners[1][axis]);
        let half = ((corners[0][axis] - corners[1][axis]).abs() / 2.0 - inset).max(0.0);
        [middle - half, middle + half]
    };
    let mut ends = span(0);
    let [top, bottom] = span(1);
    let gaps = ((bottom - top) / spacing).ceil() as u32;
    let mut path = Vec::new();
    for row in 0..=gaps {
        let y = top + (bottom - top) * f64::from(row) / f64::from(gaps.max(1));
        path.extend(ends.map(|x| [x, y]));
        ends.reverse();
    }
    path
}

/// Some of the cells of a grid.
pub struct Region {
    width: usize,
    /// Row by row.
    contains: Vec<bool>,
}

/// Neighbouring cells of one row.
#[derive(Debug, PartialEq)]
pub struct Run {
    pub row: usize,
    pub columns: Range<usize>,
}

impl Region {
    /// The cells that have the value of the one at the index `start`, and are joined to it by their sides.
    pub fn flooded(values: &[i64], width: usize, start: usize) -> Self {
        let mut region = Self { width, contains: vec![false; values.len()] };
        region.contains[start] = true;
        let mut frontier = vec![start];
        while let Some(cell) = frontier.pop() {
            for neighbour in region.neighbours(cell) {
                if !region.contains[neighbour] && values[neighbour] == values[start] {
                    region.contains[neighbour] = true;
                    frontier.push(neighbour);
                }
            }
        }
        region
    }

    fn neighbours(&self, cell: usize) -> impl Iterator<Item = usize> + use<> {
        let column = cell % self.width;
        let left = (column > 0).then(|| cell - 1);
        let right = (column + 1 < self.width).then_some(cell + 1);
        let above = cell.checked_sub(self.width);
        let below = Some(cell + self.width).filter(|&below| below < self.contains.len());
        [left, right, above, below].into_iter().flatten()
    }

    /// Without the cells that touch one outside it. The edges of the grid take nothing away.
    pub fn eroded(&self) -> Self {
        let is_inner = |cell: usize| self.contains[cell] && self.neighbours(cell).all(|other| self.contains[other]);
        Self { width: self.width, contains: (0..self.contains.len()).map(is_inner).collect() }
    }

    pub fn runs(&self) -> Vec<Run> {
        let mut runs = Vec::new();
        for (row, cells) in self.contains.chunks(self.width).enumerate() {
            let mut column = 0;
            for same in cells.chunk_by(|a, b| a == b) {
                if same[0] {
                    runs.push(Run { row, columns: column..column + same.len() });
                }
                column += same.len();
            }
        }
        runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_cut_into_equal_pieces() {
        let line = [[0.0, 0.0], [6.0, 8.0]];
        assert_eq!(subdivided(&line, 6.0), [[0.0, 0.0], [3.0, 4.0], [6.0, 8.0]]);
        assert_eq!(subdivided(&line, f64::INFINITY), line);
        assert_eq!(subdivided(&[[1.0, 1.0]; 2], 1.0), [[1.0, 1.0]]);
    }

    #[test]
    fn a_box_is_crossed_to_and_fro_inside_its_inset() {
        let path = box_path([[10.0, 4.0], [0.0, 0.0]], 1.0, 1.0);
        assert_eq!(path, [[1.0, 1.0], [9.0, 1.0], [9.0, 2.0], [1.0, 2.0], [1.0, 3.0], [9.0, 3.0]]);
        assert_eq!(box_path([[0.0, 0.0], [1.0, 1.0]], 2.0, 2.0), [[0.5, 0.5]; 2]);
    }

    #[test]
    fn a_flood_turns_corners_but_passes_no_diagonal_and_no_edge() {
        let values = ["..#.", "#.#.", "..#.", ".#.."].concat().bytes().map(i64::from).collect::<Vec<_>>();
        let run = |row, columns| Run { row, columns };
        let region = Region::flooded(&values, 4, 0);
        assert_eq!(region.runs(), [run(0, 0..2), run(1, 1..2), run(2, 0..2), run(3, 0..1)]);
        let open = Region::flooded(&[0, 0, 0, 1, 0, 0, 0, 0], 4, 0);
        assert_eq!(open.eroded().runs(), [run(0, 0..2), run(1, 0..3)]);
    }
}
