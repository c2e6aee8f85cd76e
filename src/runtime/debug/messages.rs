//! Turns the records of a failed dispatch into a [`Finding`].

use super::replay::{Explanation, Outcome};
use crate::diagnostic::{Finding, FindingKind, Problems, moment};
use crate::model::{Pass, PassKind, ResourceId};
use crate::plan::{CheckedDispatch, use_of_binding};
use crate::runtime::Simulation;
use crate::shader::debug::memory::Record;
use crate::shader::debug::{Access, Check, Comparison, Frame, Instrumented, Rule, Site, Target, ValueType};
use crate::source::Span;
use crate::syntax::pipeline::Stage;

/// A finding that is being put together.
pub(super) struct Draft<'a> {
    pub simulation: &'a Simulation,
    pub dispatch: &'a CheckedDispatch,
    pub pass: &'a Pass,
    pub instrumented: &'a Instrumented,
    /// The main place comes first.
    pub labels: Vec<(Span, String)>,
    pub help: Vec<String>,
    pub thread: Option<[u32; 3]>,
    pub other_thread: Option<[u32; 3]>,
    pub resource: Option<ResourceId>,
    pub cell: Option<[u32; 3]>,
    pub index: Vec<i64>,
    pub size: Vec<u32>,
    pub values: Vec<String>,
}

/// The kind of a finding, and what the pass does, as the end of a sentence about it.
pub(super) type Verdict = (FindingKind, String);

impl Simulation {
    /// `None` if the records make no sense.
    pub(super) fn describe_finding(
        &self,
        stage: Stage,
        dispatch: &CheckedDispatch,
        outcome: &Outcome,
        explanation: Option<&Explanation>,
    ) -> Option<Finding> {
        let pass = &self.model().passes[dispatch.pass];
        let mut draft = Draft {
            simulation: self,
            dispatch,
            pass,
            instrumented: self.recorder.instrumented(dispatch.pass)?,
            labels: Vec::new(),
            help: Vec::new(),
            thread: None,
            other_thread: None,
            resource: None,
            cell: None,
            index: Vec::new(),
            size: Vec::new(),
            values: Vec::new(),
        };
        let (kind, deed) = match dispatch.searched_region {
            Some(region) => draft.unwritten(region, outcome.header)?,
            None => draft.failed_check(outcome.first_finding()?, explanation)?,
        };

        let mut problems = Problems::default();
        let (main, label) = draft.labels.first()?;
        let when = moment(stage.name(), self.env.tick);
        let problem = problems.error(*main, format!("in {when}, pass \"{}\" {deed}", pass.name)).here(label);
        for (span, label) in &draft.labels[1..] {
            problem.also(*span, label);
        }
        for help in draft.help {
            problem.help(help);
        }
        if let Some(rule) = rule_of(kind) {
            problem.help(format!("if this is on purpose, put `@diagnostic(off, {})` before it", rule.name()));
        }
        Some(Finding {
            kind,
            tick: self.env.tick,
            stage: stage.name().into(),
            pass: pass.name.clone(),
            thread: draft.thread,
            other_thread: draft.other_thread,
            resource: draft.resource.map(|id| self.model().resources[id].name.clone()),
            cell: draft.cell,
            index: draft.index,
            size: draft.size,
            values: draft.values,
            diagnostic: problems.render(&self.pipeline.loader().sources).pop()?,
        })
    }
}

/// The rule that allows a finding at its own place.
fn rule_of(kind: FindingKind) -> Option<Rule> {
    match kind {
        FindingKind::Bounds => Some(Rule::Bounds),
        FindingKind::Nan => Some(Rule::NotFinite),
        FindingKind::Division => Some(Rule::Division),
        FindingKind::Race => Some(Rule::Race),
        FindingKind::Overwrites | FindingKind::Reach | FindingKind::Assert => None,
    }
}

pub(super) fn verb(access: Access) -> &'static str {
    match access {
        Access::Read => "reads",
        Access::Write => "writes",
    }
}

/// Such as `(3, 4)`, or for one number only that.
pub(super) fn tuple<T: ToString>(numbers: &[T]) -> String {
    let list = numbers.iter().map(T::to_string).collect::<Vec<_>>().join(", ");
    if numbers.len() == 1 { list } else { format!("({list})") }
}

pub(super) fn extent(sides: &[u32]) -> String {
    sides.iter().map(u32::to_string).collect::<Vec<_>>().join("×")
}

fn as_index(word: u32, is_signed: bool) -> i64 {
    if is_signed { word.cast_signed().into() } else { word.into() }
}

impl Draft<'_> {
    fn failed_check(&mut self, record: &Record, explanation: Option<&Explanation>) -> Option<Verdict> {
        let site = self.instrumented.site(record)?;
        let (&first, rest) = record.payload.split_first_chunk::<4>()?;
        let second = *rest.first_chunk::<4>()?;
        self.thread = Some(record.thread);
        if let Check::Race { region, .. } = *site.check {
            return self.race(region, record, explanation);
        }
        self.mark(&site, format!("in {}", self.thread_name(record)));
        match site.check {
            Check::Index { target, access, is_signed } => {
                Some(self.index_out_of_range(target, *access, as_index(first[0], *is_signed), second[0]))
            }
            Check::Texel { target, access, is_signed, axes } => {
                let at = first.map(|word| as_index(word, *is_signed));
                Some(self.texel_out_of_range(target, *access, at, second, *axes as usize))
            }
            Check::NotFinite { target, ty, has_element } => {
                let place = has_element.then_some([second[0], second[1], second[2]]);
                let verdict = self.not_finite(target, ty.show(&first), place, record);
                self.add_origin(record, &site, explanation);
                Some(verdict)
            }
            Check::Division { left, right } => {
                self.values = vec![left.show(&first), right.show(&second)];
                self.help.push("WGSL gives the dividend for `/`, and zero for `%`".into());
                Some((FindingKind::Division, format!("divides the integer {} by {}", self.values[0], self.values[1])))
            }
            Check::Stale { region } => self.stale_read(*region, first[0]),
            Check::Reach { binding } => self.beyond_reach(*binding, first, second),
            Check::Assert { condition, comparison } => {
                let mut deed = format!("fails `assert({condition})`");
                if let Some(Comparison { operator, operands }) = comparison {
                    self.values = vec![operands.show(&first), operands.show(&second)];
                    deed += &format!(", with {} {operator} {}", self.values[0], self.values[1]);
                }
                Some((FindingKind::Assert, deed))
            }
            Check::Race { .. } | Check::Print { .. } | Check::Operation { .. } | Check::Shared => None,
        }
    }

    pub fn thread_name(&self, record: &Record) -> String {
        let [x, y, z] = record.thread;
        match self.pass.kind {
            PassKind::Render(..) if record.is_fragment => format!("pixel ({x}, {y})"),
            PassKind::Render(..) => format!("vertex {x} of instance {y}"),
            _ => format!("thread ({x}, {y}, {z})"),
        }
    }

    fn is_users(&self, frame: &Frame) -> bool {
        let sources = &self.simulation.pipeline.loader().sources;
        !frame.is_generated && !sources.file(frame.span.file).path.is_library()
    }

    /// Labels the innermost place of a site that the user wrote, and then the calls that led there.
    pub fn mark(&mut self, site: &Site, label: String) {
        let main = site.frames.iter().position(|frame| self.is_users(frame)).unwrap_or(0);
        self.labels.push((site.frames[main].span, label));
        for (depth, frame) in site.frames.iter().enumerate() {
            let is_new = self.labels.iter().all(|(span, _)| *span != frame.span);
            if is_new && !frame.is_generated {
                self.labels.push((frame.span, if depth < main { "in here" } else { "called from here" }.into()));
            }
        }
    }

    /// The name of what a check is about. If that is a resource, it is noted, and its size is returned.
    pub fn name_of(&mut self, target: &Target) -> (String, Option<[u32; 3]>) {
        let (use_index, path) = match (target, &self.pass.kind) {
            (Target::Named(name), _) => return (name.clone(), None),
            (Target::Bound { binding, path }, _) => (use_of_binding(self.pass, *binding), path.as_str()),
            (Target::Attachment(location), PassKind::Render(_, draw)) => {
                (draw.targets.get(*location as usize).copied(), "")
            }
            (Target::Attachment(_), _) => (None, ""),
        };
        match (use_index, target, self.pass.kind.program()) {
            (Some(index), ..) => {
                let (name, grid) = self.note_resource(index);
                (name + path, Some(grid))
            }
            (None, Target::Bound { binding, .. }, Some(program)) => {
                (format!("{}{path}", program.bindings[*binding as usize].name), None)
            }
            _ => ("its output".into(), None),
        }
    }

    /// Notes that the finding is about the resource of a use. Returns its name, and the size of the part that is used.
    pub fn note_resource(&mut self, use_index: usize) -> (String, [u32; 3]) {
        let (id, grid) = self.simulation.used_grid(self.dispatch, use_index);
        self.resource = Some(id);
        (self.simulation.model().resources[id].name.clone(), grid)
    }

    /// Notes the cell of an element, counted row by row. Returns words that give it, if the grid has rows.
    pub fn note_element(&mut self, element: u32, [width, height, depth]: [u32; 3]) -> String {
        let cell = [element % width, element / width % height, (element / width / height).min(depth - 1)];
        self.cell = Some(cell);
        match (height, depth) {
            (1, 1) => String::new(),
            (_, 1) => format!(", the cell {}", tuple(&cell[..2])),
            _ => format!(", the cell {}", tuple(&cell)),
        }
    }

    fn index_out_of_range(&mut self, target: &Target, access: Access, index: i64, length: u32) -> Verdict {
        let (name, grid) = self.name_of(target);
        self.index = vec![index];
        self.size = vec![length];
        if let Some(grid) = grid
            && !name.contains('[')
        {
            self.note_element(index.clamp(0, i64::from(length.max(1)) - 1) as u32, grid);
        }
        if index > i64::from(i32::MAX) {
            let negative = index - (1 << 32);
            self.help.push(format!("the index is unsigned, and may be {negative} that has wrapped round"));
        } else if self.thread.is_some_and(|thread| i64::from(thread[0]) == index) && grid.is_some() {
            self.help.push("threads come in whole workgroups, so some may lie past the end and must return".into());
        }
        let elements = if length == 1 { "element" } else { "elements" };
        (FindingKind::Bounds, format!("{} index {index} of `{name}`, which has {length} {elements}", verb(access)))
    }

    fn texel_out_of_range(
        &mut self,
        target: &Target,
        access: Access,
        at: [i64; 4],
        size: [u32; 4],
        axes: usize,
    ) -> Verdict {
        let (name, grid) = self.name_of(target);
        let verb = verb(access);
        let mip = at[3];
        if !(0..size[3].into()).contains(&mip) {
            self.index = vec![mip];
            self.size = vec![size[3]];
            return (FindingKind::Bounds, format!("{verb} mip {mip} of `{name}`, which has {}", size[3]));
        }
        self.index = at[..axes].to_vec();
        self.size = size[..axes].to_vec();
        if grid.is_some() {
            self.cell = Some([0, 1, 2].map(|axis| at[axis].clamp(0, i64::from(size[axis].max(1)) - 1) as u32));
        }
        let whole = if mip == 0 { format!("`{name}`") } else { format!("mip {mip} of `{name}`") };
        (
            FindingKind::Bounds,
            format!("{verb} texel {} of {whole}, which is {}", tuple(&self.index), extent(&self.size)),
        )
    }

    /// `place` is the texel, or the element and two zeros.
    fn not_finite(&mut self, target: &Target, value: String, place: Option<[u32; 3]>, record: &Record) -> Verdict {
        let (name, grid) = self.name_of(target);
        let is_texture = self.resource.is_some_and(|id| self.simulation.model().resources[id].texture.is_some());
        let destination = match (place, grid) {
            (_, Some([.., depth])) if is_texture => {
                let texel = place.unwrap_or(record.thread);
                self.cell = Some(texel);
                self.index = texel[..if depth > 1 { 3 } else { 2 }].iter().map(|&word| word.into()).collect();
                format!("stores {value} in texel {} of `{name}`", tuple(&self.index))
            }
            (Some([element, ..]), Some(grid)) => {
                self.index = vec![element.into()];
                let name = name.replacen("[…]", &format!("[{element}]"), 1);
                format!("stores {value} in `{name}`{}", self.note_element(element, grid))
            }
            (_, Some(_)) => format!("stores {value} in `{name}`"),
            (_, None) => format!("returns {value} as `{name}`"),
        };
        if !value.contains("NaN") && !value.contains("inf") {
            self.help.push("a 16-bit float holds at most 65504, so it becomes an infinity".into());
        }
        self.values.push(value);
        (FindingKind::Nan, destination)
    }

    /// Marks the operation that made the value, if the second run came to the same finding.
    fn add_origin(&mut self, record: &Record, store: &Site, explanation: Option<&Explanation>) -> Option<()> {
        let explanation = explanation?;
        let origin = explanation.origin_of(record)?;
        let site = explanation.instrumented.site(origin)?;
        let Check::Operation { operands, result, .. } = site.check else { return None };
        let show = |(ty, words): (&ValueType, &[u32])| ty.show(words);
        let inputs: Vec<_> = operands.iter().zip(origin.payload.chunks(4)).map(show).collect();
        let result = result.show(origin.payload.get(8..12)?);
        let mut label = match inputs.is_empty() {
            true => format!("it was already {result} when it was read here"),
            false => format!("this gave {result}, from {}", inputs.join(" and ")),
        };
        if origin.thread != record.thread {
            label += &format!(", in {}", self.thread_name(origin));
        }
        self.values.extend(inputs);
        let frame = site.frames.iter().find(|frame| self.is_users(frame)).unwrap_or(&site.frames[0]);
        self.labels.retain(|(span, label)| *span != frame.span || label.starts_with("in "));
        // A `Map` stores what its function returns, so the user has written no store to point at.
        let position = if store.frames.iter().any(|frame| self.is_users(frame)) { self.labels.len() } else { 0 };
        self.labels.insert(position, (frame.span, label));
        Some(())
    }

    fn beyond_reach(&mut self, binding: u32, at: [u32; 4], apart: [u32; 4]) -> Option<Verdict> {
        let (name, [_, height, depth]) = self.note_resource(use_of_binding(self.pass, binding)?);
        let axes = if depth > 1 { 3 } else { 1 + usize::from(height > 1) };
        let distance = apart.into_iter().max()?;
        let reach = self.instrumented.reach?;
        self.cell = Some([at[0], at[1], at[2]]);
        self.index = at[..axes].iter().map(|&word| word.into()).collect();
        self.labels.push((self.pass.span, format!("it promises `reach: {reach}`")));
        self.help.push(format!("give the pass a `reach` of at least {distance}, or none"));
        let own = tuple(&self.thread?[..axes]);
        let deed = format!("reads `{name}` at {}, which is {distance} from its own element {own}", tuple(&self.index));
        Some((FindingKind::Reach, deed))
    }
}
