//! Each stage's graph, with GPU times and a switch for each pass.

use egui::epaint::CubicBezierShape;
use egui::{Align2, CollapsingHeader, Color32, FontId, ProgressBar, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};
use petgraph::algo::tred;
use petgraph::graph::NodeIndex;
use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::theme;
use crate::graph::{Dag, Version};
use crate::model::Step;
use crate::syntax::pipeline::Stage;
use crate::syntax::script::Event;
use crate::viewer::link::{Request, Run, Status};

const NODE_HEIGHT: f32 = 34.0;
const ROW_HEIGHT: f32 = 50.0;
const NODE_WIDTH: std::ops::RangeInclusive<f32> = 96.0..=190.0;
const FRAMES_PER_SECOND: f64 = 60.0;

pub fn show(ui: &mut Ui, status: &Status, run: &Run, requests: &mut Vec<Request>) {
    let model = run.pipeline.model();
    let time = |stage: Stage| {
        run.pipeline.dag(stage).node_weights().filter_map(|node| status.times.get(&node.step)).sum::<f64>().abs()
    };
    let ticks = (model.rate / FRAMES_PER_SECOND).max(1.0);
    let frame = ticks * time(Stage::Tick) + time(Stage::Frame);
    model.ui.budget_ms.inspect(|&budget| meter(ui, "Ticks", ticks * time(Stage::Tick), budget));
    meter(ui, "Frame", frame, 1e3 / FRAMES_PER_SECOND);
    ui.weak(if status.times.is_empty() { "No GPU times yet." } else { "GPU time. Click a pass to switch it off." });
    for stage in
        [Stage::Tick, Stage::Frame, Stage::Input, Stage::Init].into_iter().filter(|&it| !model.stage(it).is_empty())
    {
        let header = CollapsingHeader::new(theme::heading(stage.name()))
            .default_open(matches!(stage, Stage::Tick | Stage::Frame));
        header.show_unindented(ui, |ui| {
            let chart = Chart { dag: run.pipeline.dag(stage), stage, status, run, total: time(stage) };
            egui::ScrollArea::horizontal().id_salt(stage.name()).show(ui, |ui| chart.show(ui, requests));
        });
    }
}

fn meter(ui: &mut Ui, what: &str, time: f64, budget: f64) {
    let color = if time > budget { theme::BAD } else { theme::GOOD };
    ui.add(
        ProgressBar::new((time / budget) as f32)
            .corner_radius(3)
            .fill(color.gamma_multiply(0.45))
            .text(format!("{what}: {time:.2} of {budget:.1} ms")),
    );
}

/// The edges that no longer path implies.
fn essential_edges(dag: &Dag) -> Vec<[usize; 2]> {
    let mut simple = petgraph::graph::DiGraph::<(), ()>::new();
    let order: Vec<_> = dag.node_indices().map(|_| simple.add_node(())).collect();
    dag.edge_references().for_each(|edge| _ = simple.update_edge(edge.source(), edge.target(), ()));
    let (sorted, _) = tred::dag_to_toposorted_adjacency_list::<_, u32>(&simple, &order);
    let (reduced, _) = tred::dag_transitive_reduction_closure(&sorted);
    reduced.edge_references().map(|edge| [edge.source() as usize, edge.target() as usize]).collect()
}

/// Each node goes one row below the lowest that it depends on, and near their middle. One that depends on none goes
/// just above the first that needs it, so that its edge passes behind no other node.
fn rows(nodes: usize, edges: &[[usize; 2]]) -> Vec<Vec<usize>> {
    let parents = |node: usize| edges.iter().filter(move |edge| edge[1] == node).map(|edge| edge[0]);
    let (mut rows, mut depth, mut across) = (Vec::<Vec<usize>>::new(), vec![0; nodes], vec![0.0; nodes]);
    for node in 0..nodes {
        depth[node] = parents(node).map(|parent| depth[parent] + 1).max().unwrap_or(0);
    }
    for node in 0..nodes {
        if parents(node).next().is_none() {
            let children = edges.iter().filter(|edge| edge[0] == node);
            depth[node] = children.map(|edge| depth[edge[1]] - 1).min().unwrap_or(0);
        }
        rows.resize(rows.len().max(depth[node] + 1), Vec::new());
        rows[depth[node]].push(node);
    }
    for row in &mut rows {
        let pull =
            |node: usize| parents(node).map(|parent| across[parent]).sum::<f32>() / parents(node).count().max(1) as f32;
        row.sort_by(|&a, &b| pull(a).total_cmp(&pull(b)));
        row.iter().enumerate().for_each(|(column, &node)| across[node] = column as f32 - (row.len() - 1) as f32 / 2.0);
    }
    rows
}

struct Chart<'a> {
    dag: &'a Dag,
    stage: Stage,
    status: &'a Status,
    run: &'a Run,
    total: f64,
}

impl Chart<'_> {
    fn show(&self, ui: &mut Ui, requests: &mut Vec<Request>) {
        let edges = essential_edges(self.dag);
        let rows = rows(self.dag.node_count(), &edges);
        let columns = rows.iter().map(Vec::len).max().unwrap_or(1) as f32;
        let pitch = (ui.available_width() / columns).clamp(*NODE_WIDTH.start(), *NODE_WIDTH.end());
        let (_, area) = ui.allocate_space(vec2(
            ui.available_width().max(pitch * columns),
            ROW_HEIGHT * (rows.len() - 1) as f32 + NODE_HEIGHT,
        ));
        let mut rects = vec![Rect::NOTHING; self.dag.node_count()];
        for (depth, row) in rows.iter().enumerate() {
            for (column, &node) in row.iter().enumerate() {
                let left = area.center().x + pitch * (column as f32 - row.len() as f32 / 2.0) + 3.0;
                rects[node] = Rect::from_min_size(
                    pos2(left, area.top() + ROW_HEIGHT * depth as f32),
                    vec2(pitch - 6.0, NODE_HEIGHT),
                );
            }
        }
        let stroke = Stroke::new(1.3, Color32::from_gray(120));
        for [from, to] in edges.iter().map(|&[from, to]| [rects[from].center_bottom(), rects[to].center_top()]) {
            let bend = vec2(0.0, (to.y - from.y) * 0.6);
            ui.painter().add(CubicBezierShape::from_points_stroke(
                [from, from + bend, to - bend, to],
                false,
                Color32::TRANSPARENT,
                stroke,
            ));
            ui.painter().circle_filled(to, 2.5, stroke.color);
        }
        rects.iter().enumerate().for_each(|(index, &rect)| self.node(ui, NodeIndex::new(index), rect, requests));
    }

    fn node(&self, ui: &Ui, index: NodeIndex, rect: Rect, requests: &mut Vec<Request>) {
        let (node, model) = (&self.dag[index], self.run.pipeline.model());
        let (name, time) = (model.step_name(node.step), self.status.times.get(&node.step));
        let on = self.stage == Stage::Init || !self.run.disabled.iter().any(|off| off == name);
        let response = ui.interact(rect, ui.scope_id().with(index.index()), Sense::click());
        let in_loop = model.parent(node.step).is_some() || matches!(node.step, Step::Loop(_));
        let fill = if in_loop { Color32::from_rgb(0x25, 0x33, 0x4a) } else { Color32::from_rgb(0x2a, 0x2e, 0x37) };
        let (painter, text) = (ui.painter_at(rect), Color32::from_gray(if on { 235 } else { 110 }));
        painter.rect(rect, 5, fill, ui.style().interact(&response).bg_stroke, StrokeKind::Inside);
        let share = time.map_or(0.0, |time| (time / self.total) as f32);
        painter.rect_filled(
            Rect::from_min_size(rect.left_bottom() - vec2(0.0, 3.0), vec2(rect.width() * share, 3.0)),
            1,
            theme::ACCENT,
        );
        painter.circle_filled(rect.min + vec2(9.0, 10.0), 3.5, if on { theme::GOOD } else { Color32::from_gray(80) });
        painter.text(rect.min + vec2(17.0, 2.0), Align2::LEFT_TOP, name, FontId::proportional(12.5), text);
        let milliseconds = time.map(|time| format!("{time:.3} ms"));
        let detail = match (node.step, self.status.loops.get(name)) {
            _ if !on => "off".into(),
            (Step::Loop(_), Some(it)) if it.hit_max > 0 => format!("{} rounds; {}× at max", it.rounds, it.hit_max),
            (Step::Loop(_), Some(it)) => format!("{} rounds", it.rounds),
            (Step::Loop(_), None) => "Loop".into(),
            (Step::Pass(id), _) => milliseconds.unwrap_or(model.passes[id].kind.name().into()),
        };
        painter.text(
            rect.min + vec2(17.0, 17.0),
            Align2::LEFT_TOP,
            detail,
            FontId::monospace(10.0),
            text.gamma_multiply(0.7),
        );

        let names = |versions: &[Version]| {
            versions.iter().map(|it| &*model.resources[it.resource].name).collect::<Vec<_>>().join(", ")
        };
        let response = response.on_hover_ui(|ui| {
            _ = ui.label(format!("{name}\nreads: {}\nwrites: {}", names(&node.reads), names(&node.writes)))
        });
        if response.clicked() && self.stage != Stage::Init {
            requests.push(Request::Input(Event::Enable { pass: name.into(), on: !on }));
        }
    }
}
