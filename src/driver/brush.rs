//! The tools that a pipeline's `brush` gives. Each becomes ordinary inputs, so it is recorded and replayed like them.

use super::Driver;
use super::history::Change;
use super::shapes::{Point, Region, box_path, subdivided};
use crate::error::{Error, Result};
use crate::layout::Scalar;
use crate::model::{Brush, Model, ValueType};
use crate::syntax::script::Event;
use crate::syntax::value::Value;

const LEFT_BUTTON: u32 = 1;
/// A size key changes the radius by this factor.
const RESIZE_FACTOR: f64 = 1.25;
/// A radius that may be any fraction is never taken below the world's height over this.
const FINEST_DIVISION: f64 = 1024.0;

/// Something to do with the brush.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BrushAction {
    Line([Point; 2]),
    /// With two opposite corners.
    Box([Point; 2]),
    Fill(Point),
    /// Takes the row that is there to paint with.
    Pick(Point),
    Grow,
    Shrink,
}

/// The radius, and the values that it may take.
struct Radius {
    name: String,
    value: f64,
    least: f64,
    most: f64,
    /// Whether it counts the cells round the middle one, so that 0 paints one cell.
    is_whole: bool,
}

impl Radius {
    fn set_to(&self, value: f64) -> Event {
        Event::Set([(self.name.clone(), value.clamp(self.least, self.most).into())].into())
    }

    fn scaled(&self, factor: f64) -> f64 {
        match self.value * factor {
            scaled if self.is_whole && factor > 1.0 => scaled.floor().max(self.value + 1.0),
            scaled if self.is_whole => scaled.ceil().min(self.value - 1.0),
            scaled => scaled.max(self.most / FINEST_DIVISION),
        }
    }

    /// The smallest that leaves no gap between strokes that are `spacing` apart.
    fn covering(&self, spacing: f64) -> f64 {
        let radius = if self.is_whole { ((spacing - 1.0) / 2.0).ceil().max(0.0) } else { spacing / 2.0_f64.sqrt() };
        radius.clamp(self.least, self.most)
    }
}

/// What the brush's `grid` holds, stretched over the world.
struct Survey {
    values: Vec<i64>,
    size: [usize; 2],
    cell_size: [f64; 2],
}

impl Survey {
    fn index_at(&self, point: Point) -> Result<usize> {
        let [x, y] = [0, 1].map(|axis| (point[axis] / self.cell_size[axis]).floor());
        let [width, height] = self.size.map(|side| side as f64);
        if !(0.0..width).contains(&x) || !(0.0..height).contains(&y) {
            return Err(Error::Input("that place is outside the world".into()));
        }
        Ok((y * width + x) as usize)
    }

    fn middle_of(&self, cell: [usize; 2]) -> Point {
        [0, 1].map(|axis| (cell[axis] as f64 + 0.5) * self.cell_size[axis])
    }
}

fn brush_of(model: &Model) -> Result<&Brush> {
    model.ui.brush.as_ref().ok_or_else(|| Error::Input("this pipeline has no `brush`".into()))
}

impl Driver {
    pub(crate) async fn use_brush(&mut self, action: BrushAction) -> Result<()> {
        let radius = self.radius()?;
        match action {
            BrushAction::Line(ends) => self.paint(&[ends.to_vec()], &radius, radius.value).await,
            BrushAction::Box(corners) => {
                let fine = radius.covering(if radius.is_whole { 1.0 } else { self.world()[1] / FINEST_DIVISION });
                let spacing = if radius.is_whole { fine.max(1.0) } else { fine };
                self.paint(&[box_path(corners, fine, spacing)], &radius, fine).await
            }
            BrushAction::Fill(point) => self.fill(point, &radius).await,
            BrushAction::Pick(point) => self.pick(point).await,
            BrushAction::Grow => self.user_input(radius.set_to(radius.scaled(RESIZE_FACTOR))).await,
            BrushAction::Shrink => self.user_input(radius.set_to(radius.scaled(1.0 / RESIZE_FACTOR))).await,
        }
    }

    fn world(&self) -> [f64; 2] {
        self.simulation.model().ui.world(self.simulation.env())
    }

    fn radius(&self) -> Result<Radius> {
        let model = self.simulation.model();
        let id = brush_of(model)?.radius;
        let uniform = &model.uniforms[id];
        let [least, most] = uniform.variable.range.unwrap_or([0.0, f64::MAX]);
        let value = self.simulation.env().uniforms[id][0];
        Ok(Radius { name: uniform.name.clone(), value, least, most, is_whole: uniform.variable.ty == ValueType::U32 })
    }

    async fn survey(&mut self) -> Result<Survey> {
        let grid = brush_of(self.simulation.model())?.grid;
        let grid = grid.ok_or_else(|| Error::Input("this pipeline's `brush` has no `grid` to look at".into()))?;
        let contents = self.simulation.contents(grid.resource, 0).await?;
        let size = [contents.grid[0], contents.grid[1]];
        let mut values = Vec::with_capacity(size[0] * size[1]);
        for element in contents.bytes.chunks_exact(contents.layout.size(1)) {
            values.push(grid.bits.number(Scalar::U32.read(&element[grid.offset..]) as u32));
        }
        let world = self.world();
        Ok(Survey { values, size, cell_size: [0, 1].map(|axis| world[axis] / size[axis] as f64) })
    }

    async fn pick(&mut self, point: Point) -> Result<()> {
        let survey = self.survey().await?;
        let id = usize::try_from(survey.values[survey.index_at(point)?]).ok();
        let model = self.simulation.model();
        let brush = brush_of(model)?;
        let row = brush.table(model).zip(id).and_then(|(table, id)| table.rows.get(id));
        let row = row.ok_or_else(|| Error::Input("there is nothing there to pick".into()))?;
        self.user_input(Event::Set(brush.picking(Value::from(row.name.as_str()), model))).await
    }

    async fn fill(&mut self, point: Point, radius: &Radius) -> Result<()> {
        let survey = self.survey().await?;
        let mut region = Region::flooded(&survey.values, survey.size[0], survey.index_at(point)?);
        let spacing = survey.cell_size[0].max(survey.cell_size[1]);
        let fine = radius.covering(spacing);
        // Where even the finest brush is wider than a cell, it keeps that far from the region's edge.
        for _ in 0..(fine / spacing).round() as u32 {
            region = region.eroded();
        }
        let mut paths = Vec::new();
        for run in region.runs() {
            let ends = [run.columns.start, run.columns.end - 1];
            paths.push(ends.map(|column| survey.middle_of([column, run.row])).to_vec());
        }
        if paths.is_empty() {
            return Err(Error::Input("that region is narrower than the finest brush".into()));
        }
        self.paint(&paths, radius, fine).await
    }

    /// Strokes each path with a brush of this `size`, as one step of the history. The radius and the pointer are left
    /// as they were.
    async fn paint(&mut self, paths: &[Vec<Point>], radius: &Radius, size: f64) -> Result<()> {
        self.begin_new_future().await?;
        let before = self.moment(Change::Stroke).await?;
        self.history.push(before);
        let pointer = self.simulation.env().input.pointer;
        self.simulation.apply(radius.set_to(size)).await?;
        let outcome = self.stroke(paths).await;
        self.simulation.apply(radius.set_to(radius.value)).await?;
        outcome.and(self.simulation.pointer_async(pointer, 0).await)
    }

    async fn stroke(&mut self, paths: &[Vec<Point>]) -> Result<()> {
        let step = brush_of(self.simulation.model())?.step.as_ref().map(|step| step.value(self.simulation.env()));
        let step = step.filter(|&step| step > 0.0).unwrap_or(f64::INFINITY);
        for path in paths {
            let samples: Vec<_> = subdivided(path, step).iter().map(|point| point.map(|at| at as f32)).collect();
            let (Some(&first), Some(&last)) = (samples.first(), samples.last()) else { continue };
            self.simulation.pointer_async(first, 0).await?;
            for sample in samples {
                self.simulation.pointer_async(sample, LEFT_BUTTON).await?;
            }
            self.simulation.pointer_async(last, 0).await?;
        }
        Ok(())
    }
}
