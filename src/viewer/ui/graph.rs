//! A stage's passes as a graph of what depends on what, with their GPU times.

use std::ops::RangeInclusive;

use egui::epaint::CubicBezierShape;
use egui::{Align2, Color32, FontId, Rect, Sense, Stroke, StrokeKind, Ui, pos2, vec2};
use petgraph::algo::tred;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::passes::StageView;
use super::state::State;
use super::theme;
use crate::graph::{Dag, Version};
use crate::model::Step;

const NODE_HEIGHT: f32 = 34.0;
const ROW_HEIGHT: f32 = 50.0;
const COLUMN_WIDTH: RangeInclusive<f32> = 96.0..=190.0;
const NODE_GAP: f32 = 6.0;

#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
}

/// The edges that no longer path implies.
fn essential_edges(dag: &Dag) -> Vec<Edge> {
    let mut simple = DiGraph::<(), ()>::new();
    let order: Vec<_> = dag.node_indices().map(|_| simple.add_node(())).collect();
    for edge in dag.edge_references() {
        simple.update_edge(edge.source(), edge.target(), ());
    }
    let (sorted, _) = tred::dag_to_toposorted_adjacency_list::<_, u32>(&simple, &order);
    let (reduced, _) = tred::dag_transitive_reduction_closure(&sorted);
    reduced.edge_references().map(|edge| Edge { from: edge.source() as usize, to: edge.target() as usize }).collect()
}

/// Each node goes one row below the lowest that it depends on, and near their middle. One that depends on none goes
/// just above the first that needs it, so that its edge passes behind no other node.
fn rows(nodes: usize, edges: &[Edge]) -> Vec<Vec<usize>> {
    let parents = |node: usize| edges.iter().filter(move |edge| edge.to == node).map(|edge| edge.from);
    let mut depth = vec![0; nodes];
    for node in 0..nodes {
        depth[node] = parents(node).map(|parent| depth[parent] + 1).max().unwrap_or(0);
    }
    let mut rows = Vec::<Vec<usize>>::new();
    for node in 0..nodes {
        if parents(node).next().is_none() {
            let children = edges.iter().filter(|edge| edge.from == node);
            depth[node] = children.map(|edge| depth[edge.to] - 1).min().unwrap_or(0);
        }
        rows.resize(rows.len().max(depth[node] + 1), Vec::new());
        rows[depth[node]].push(node);
    }
    // For each node, how many columns it is from the middle of its row.
    let mut offset = vec![0.0; nodes];
    for row in &mut rows {
        let parents_middle =
            |node: usize| parents(node).map(|parent| offset[parent]).sum::<f32>() / parents(node).count().max(1) as f32;
        row.sort_by(|&a, &b| parents_middle(a).total_cmp(&parents_middle(b)));
        for (column, &node) in row.iter().enumerate() {
            offset[node] = column as f32 - (row.len() - 1) as f32 / 2.0;
        }
    }
    rows
}

pub fn show(ui: &mut Ui, view: &StageView, state: &mut State) {
    let dag = view.run.pipeline.dag(view.stage);
    let edges = essential_edges(dag);
    let rows = rows(dag.node_count(), &edges);
    let Some(columns) = rows.iter().map(Vec::len).max() else { return };
    let pitch = (ui.available_width() / columns as f32).clamp(*COLUMN_WIDTH.start(), *COLUMN_WIDTH.end());
    let width = ui.available_width().max(pitch * columns as f32);
    let (_, area) = ui.allocate_space(vec2(width, ROW_HEIGHT * (rows.len() - 1) as f32 + NODE_HEIGHT));
    let mut rects = vec![Rect::NOTHING; dag.node_count()];
    for (depth, row) in rows.iter().enumerate() {
        for (column, &node) in row.iter().enumerate() {
            let left = area.center().x + pitch * (column as f32 - row.len() as f32 / 2.0) + NODE_GAP / 2.0;
            let top = area.top() + ROW_HEIGHT * depth as f32;
            rects[node] = Rect::from_min_size(pos2(left, top), vec2(pitch - NODE_GAP, NODE_HEIGHT));
        }
    }
    let stroke = Stroke::new(1.3, Color32::from_gray(120));
    for edge in edges {
        let from = rects[edge.from].center_bottom();
        let to = rects[edge.to].center_top();
        let bend = vec2(0.0, (to.y - from.y) * 0.6);
        let points = [from, from + bend, to - bend, to];
        ui.painter().add(CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke));
        ui.painter().circle_filled(to, 2.5, stroke.color);
    }
    for (index, rect) in rects.into_iter().enumerate() {
        show_node(ui, view, NodeIndex::new(index), rect, state);
    }
}

fn show_node(ui: &Ui, view: &StageView, index: NodeIndex, rect: Rect, state: &mut State) {
    let pipeline = &view.run.pipeline;
    let model = pipeline.model();
    let node = &pipeline.dag(view.stage)[index];
    let name = model.step_name(node.step);
    let response = ui.interact(rect, ui.scope_id().with(index.index()), Sense::click());
    let is_in_loop = model.parent(node.step).is_some() || matches!(node.step, Step::Loop(_));
    let fill = if is_in_loop { theme::LOOP } else { theme::PASS };
    let painter = ui.painter_at(rect);
    painter.rect(rect, 5, fill, ui.style().interact(&response).bg_stroke, StrokeKind::Inside);
    view.paint_time_bar(&painter, rect, name);
    view.switch(ui, response.id.with("switch"), rect.min + vec2(9.0, 10.0), name, state);

    let kind = match node.step {
        Step::Pass(id) => model.passes[id].kind.name(),
        Step::Loop(_) => "Loop",
    };
    let color = view.text_color(name);
    painter.text(rect.min + vec2(17.0, 2.0), Align2::LEFT_TOP, name, FontId::proportional(12.5), color);
    let detail = view.detail(name, kind);
    painter.text(
        rect.min + vec2(17.0, 17.0),
        Align2::LEFT_TOP,
        detail,
        FontId::monospace(10.0),
        color.gamma_multiply(0.7),
    );

    let names = |versions: &[Version]| {
        versions.iter().map(|version| &*model.resources[version.resource].name).collect::<Vec<_>>().join(", ")
    };
    let response = response.on_hover_ui(|ui| {
        ui.label(format!("{name}\nreads: {}\nwrites: {}", names(&node.reads), names(&node.writes)));
    });
    if response.clicked() {
        state.go_to_span(&pipeline.loader().sources, model.step_span(node.step));
    }
}
