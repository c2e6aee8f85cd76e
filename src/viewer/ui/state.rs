//! What all the panels share, and the ways in which one asks something of another.

use std::time::Duration;

use egui::{Button, Ui};

use super::brush::ChosenTool;
use crate::model::{Model, UniformId};
use crate::platform::Instant;
use crate::source::{FilePath, Sources, Span};
use crate::syntax::node::Node;
use crate::syntax::script::Event;
use crate::viewer::protocol::{Request, ViewSettings};
use crate::workspace::{Grouping, Workspace};
use crate::{Result, Value};

/// How often the open files are compared with the stored ones.
const REFRESH_INTERVAL: Duration = Duration::from_millis(500);

/// What the right-hand panel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Editor,
    Passes,
    Tables,
    Inspector,
    Plots,
}

impl Tool {
    pub const ALL: [Self; 5] = [Self::Editor, Self::Passes, Self::Tables, Self::Inspector, Self::Plots];

    pub fn name(self) -> &'static str {
        match self {
            Self::Editor => "Editor",
            Self::Passes => "Passes",
            Self::Tables => "Tables",
            Self::Inspector => "Inspector",
            Self::Plots => "Plots",
        }
    }
}

/// Something for the editor to do when it is next shown.
pub enum EditorCommand {
    /// The line and the column count from 1.
    GoTo {
        path: FilePath,
        line: usize,
        column: usize,
    },
    Focus,
    PickFile,
    Find,
}

/// Something to do with the pipeline as a whole, which may need a dialog.
#[derive(Clone, Copy, PartialEq)]
pub enum FileCommand {
    Open,
    Save,
    SaveCopy,
    Close,
}

/// Where the workbench is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    /// In a window of its own, with files to open and save.
    Desktop,
    /// In a page, which opens pipelines and keeps their edits by itself.
    Page,
    /// The picture alone, within someone's page.
    Embedded,
}

pub struct State {
    pub setting: Setting,
    pub workspace: Workspace,
    pub view: ViewSettings,
    /// These two are sent at the end of the frame.
    pub requests: Vec<Request>,
    pub notices: Vec<String>,
    pub editor_command: Option<EditorCommand>,
    pub file_command: Option<FileCommand>,
    pub tool: Option<Tool>,
    pub brush_tool: ChosenTool,
    /// The pointer's place in the world, while it is over the picture.
    pub pointer: Option<[f64; 2]>,
    /// The file that a form or a drag has changed, if nothing has been painted since. Undoing then means that file.
    pub last_form_edit: Option<FilePath>,
    pub shows_help: bool,
    /// `None` until the user has chosen.
    hides_controls: Option<bool>,
    /// Whether there is room for only one panel.
    pub is_narrow: bool,
    /// Whether there is none beside the picture.
    pub is_tiny: bool,
    pub is_closed: bool,
    /// When the workspace's text is next to be loaded.
    apply_at: Option<Instant>,
    next_refresh: Instant,
}

impl State {
    pub fn new(workspace: Workspace) -> Self {
        Self {
            setting: Setting::Desktop,
            workspace,
            view: ViewSettings::default(),
            requests: Vec::new(),
            notices: Vec::new(),
            editor_command: None,
            file_command: None,
            tool: None,
            brush_tool: ChosenTool::default(),
            pointer: None,
            last_form_edit: None,
            shows_help: false,
            hides_controls: None,
            is_narrow: false,
            is_tiny: false,
            is_closed: false,
            apply_at: None,
            next_refresh: Instant::now(),
        }
    }

    pub fn replace_workspace(&mut self, workspace: Workspace, keeps_camera: bool) {
        self.workspace = workspace;
        self.last_form_edit = None;
        self.view.plots.clear();
        if !keeps_camera {
            self.view.camera = Default::default();
        }
    }

    pub fn toggle(&mut self, tool: Tool) {
        self.tool = if self.tool == Some(tool) { None } else { Some(tool) };
        if self.tool == Some(Tool::Editor) {
            self.editor_command = Some(EditorCommand::Focus);
        }
    }

    pub fn shows_controls(&self) -> bool {
        !(self.hides_controls.unwrap_or(self.is_tiny) || (self.is_narrow && self.tool.is_some()))
    }

    pub fn toggle_controls(&mut self) {
        let hides = self.shows_controls();
        self.hides_controls = Some(hides);
        if self.is_narrow && !hides {
            self.tool = None;
        }
    }

    pub fn set_uniform(&mut self, name: &str, value: Value) {
        self.requests.push(Request::Input(Event::Set([(name.into(), value)].into())));
    }

    /// Sets a `Row` uniform. If it is the brush's, the left button paints with it from now on.
    pub fn pick_row(&mut self, model: &Model, uniform: UniformId, row: Value) {
        match model.ui.brush.as_ref().filter(|brush| brush.row == Some(uniform)) {
            Some(brush) => {
                self.brush_tool.leave_eyedropper();
                self.requests.push(Request::Input(Event::Set(brush.picking(row, model))));
            }
            None => self.set_uniform(&model.uniforms[uniform].name, row),
        }
    }

    /// The file that undo and redo apply to, while the panel that changed it is open.
    pub fn undone_file(&self) -> Option<FilePath> {
        self.last_form_edit.clone().filter(|_| matches!(self.tool, Some(Tool::Passes | Tool::Tables)))
    }

    /// Shows an error as a notice.
    pub fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|error| self.notices.push(error.to_string())).ok()
    }

    pub fn open_editor(&mut self, command: EditorCommand) {
        self.tool = Some(Tool::Editor);
        self.editor_command = Some(command);
    }

    /// Opens the editor at a byte of `text`, which is the file's.
    pub fn go_to_offset(&mut self, path: &FilePath, text: &str, offset: usize) {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
        self.open_editor(EditorCommand::GoTo { path: path.clone(), line, column });
    }

    pub fn go_to_span(&mut self, sources: &Sources, span: Span) {
        let file = sources.file(span.file);
        self.go_to_offset(&file.path, &file.text, span.start);
    }

    /// `file` is its name as messages have it.
    pub fn go_to_line(&mut self, sources: &Sources, file: &str, line: usize, column: usize) {
        if let Some(source) = sources.texts().iter().find(|source| source.path.to_string() == file) {
            self.open_editor(EditorCommand::GoTo { path: source.path.clone(), line, column });
        }
    }

    /// Changes a RON file, and has it loaded at once. Says whether that could be done.
    pub fn edit_ron(
        &mut self,
        path: &FilePath,
        grouping: Grouping,
        change: impl FnOnce(&str, &Node) -> Option<String>,
    ) -> bool {
        let outcome = self.workspace.edit_ron(path, grouping, change);
        self.last_form_edit = Some(path.clone());
        self.apply_after(Duration::ZERO);
        self.report(outcome).is_some()
    }

    /// Buttons that step through a file's history, for a panel that changes it.
    pub fn undo_buttons(&mut self, ui: &mut Ui, path: &FilePath) {
        let Ok(document) = self.workspace.open(path) else { return };
        let undo = ui.add_enabled(document.can_undo(), Button::new("Undo edit")).on_hover_text(format!("In {path}"));
        let redo = ui.add_enabled(document.can_redo(), Button::new("Redo edit"));
        if undo.clicked() {
            document.undo();
        } else if redo.clicked() {
            document.redo();
        } else {
            return;
        }
        self.apply_after(Duration::ZERO);
    }

    /// Has the workspace's text loaded once `delay` has passed, unless this is called again first.
    pub fn apply_after(&mut self, delay: Duration) {
        self.apply_at = Some(Instant::now() + delay);
    }

    /// Takes in changes from outside, and passes on those made here.
    pub fn sync_files(&mut self, ui: &Ui) {
        let now = Instant::now();
        if now >= self.next_refresh {
            self.next_refresh = now + REFRESH_INTERVAL;
            if self.workspace.refresh() {
                self.apply_after(Duration::ZERO);
                ui.request_repaint();
            }
        }
        if self.workspace.documents().next().is_some() {
            ui.request_repaint_after(REFRESH_INTERVAL);
        }
        if self.apply_at.take_if(|due| *due <= Instant::now()).is_some() && self.workspace.apply() {
            self.requests.push(Request::FilesChanged);
        }
        if let Some(due) = self.apply_at {
            ui.request_repaint_after(due.saturating_duration_since(now));
        }
    }
}
