//! Puts passgraph's workbench on a canvas, and hands it to the scripts in `site/`.

#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::rc::Rc;

use eframe::{WebOptions, WebRunner, egui};
use js_sys::{Function, Promise, Uint8Array};
use passgraph::Gpu;
use passgraph::page::{self, Changes, Page, PageSession};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlCanvasElement;

/// A device that is lost this many times with no good frame between is given up.
const MOST_LOSSES_IN_A_ROW: u32 = 3;

/// The names of the built-in pipelines.
#[wasm_bindgen]
pub fn builtins() -> Vec<String> {
    page::builtins()
}

/// A pipeline's files.
#[wasm_bindgen]
pub struct Project(page::Project);

#[wasm_bindgen]
impl Project {
    pub fn builtin(name: &str) -> Result<Self, JsError> {
        Ok(Self(page::Project::builtin(name)?))
    }

    #[wasm_bindgen(js_name = fromArchive)]
    pub fn from_archive(bytes: &[u8]) -> Result<Self, JsError> {
        Ok(Self(page::Project::from_archive(bytes)?))
    }

    #[wasm_bindgen(js_name = fromFiles)]
    pub fn from_files(paths: Vec<String>, contents: Vec<Uint8Array>) -> Result<Self, JsError> {
        let files = paths.into_iter().zip(contents).map(|(path, bytes)| (path.into(), bytes.to_vec().into()));
        Ok(Self(page::Project::from_files(files.collect())?))
    }

    pub fn name(&self) -> String {
        self.0.name().into()
    }

    /// As a zip file.
    pub fn archive(&self) -> Result<Vec<u8>, JsError> {
        Ok(self.0.archive(&Changes::default())?)
    }
}

struct App(Rc<RefCell<Page>>);

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        if let Some(render_state) = frame.wgpu_render_state() {
            self.0.borrow_mut().show(ui, render_state);
        }
    }
}

#[wasm_bindgen]
pub struct Workbench {
    page: Rc<RefCell<Page>>,
    is_embedded: bool,
    /// Until it runs.
    session: RefCell<Option<PageSession>>,
}

#[wasm_bindgen]
impl Workbench {
    /// Opens a device. `download` is called with the name and the bytes of each file to save.
    pub async fn create(is_embedded: bool, download: Function) -> Result<Self, JsError> {
        let download = move |name: &str, bytes: &[u8]| {
            _ = download.call2(&JsValue::NULL, &name.into(), &Uint8Array::from(bytes));
        };
        let (page, session) = Page::new(Gpu::new_async().await?, is_embedded, download);
        Ok(Self { page: Rc::new(RefCell::new(page)), is_embedded, session: RefCell::new(Some(session)) })
    }

    /// Draws on the canvas, and runs a frame of the simulation whenever the promise from `next_frame` is fulfilled.
    /// It ends only if no device can be had.
    pub async fn run(&self, canvas: HtmlCanvasElement, next_frame: Function) -> Result<(), JsValue> {
        let mut session = self.session.take().ok_or("it is running already")?;
        let runner = WebRunner::new();
        self.draw_on(&runner, &canvas).await?;
        let mut losses = 0;
        loop {
            JsFuture::from(Promise::from(next_frame.call0(&JsValue::NULL)?)).await?;
            let Err(error) = session.frame().await else {
                losses = 0;
                continue;
            };
            runner.destroy();
            losses += 1;
            if losses > MOST_LOSSES_IN_A_ROW {
                return Err(JsError::from(error).into());
            }
            let gpu = Gpu::new_async().await.map_err(JsError::from)?;
            // If this device is lost too, the next frame says so.
            _ = session.move_to(gpu, &error).await;
            self.draw_on(&runner, &canvas).await?;
        }
    }

    async fn draw_on(&self, runner: &WebRunner, canvas: &HtmlCanvasElement) -> Result<(), JsValue> {
        let mut options = WebOptions { dithering: false, ..WebOptions::default() };
        options.wgpu_options.wgpu_setup = self.page.borrow().wgpu_setup().ok_or("there is no device")?;
        let page = self.page.clone();
        let create: eframe::AppCreator = Box::new(move |creation| {
            let render_state = creation.wgpu_render_state.as_ref().ok_or("there is no device")?;
            page.borrow_mut().attach(&creation.egui_ctx, render_state);
            Ok(Box::new(App(page)))
        });
        // eframe takes the keyboard as it starts, even from a page that embeds this one. What is inert cannot have it.
        let holder = canvas.parent_element().ok_or("the canvas is not in the page")?;
        holder.toggle_attribute_with_force("inert", self.is_embedded)?;
        let started = runner.start(canvas.clone(), options, create).await;
        holder.remove_attribute("inert")?;
        started
    }

    /// `changes` is what [`Self::changes`] has given. `preset` wins over the one there.
    pub fn open(&self, project: &Project, changes: Option<String>, preset: Option<String>) -> Result<(), JsError> {
        let changes = changes.as_deref().map(Changes::from_json).transpose()?.unwrap_or_default();
        Ok(self.page.borrow_mut().open(project.0.clone(), changes, preset.as_deref())?)
    }

    /// The edits and the values of the open project, as JSON.
    pub fn changes(&self) -> String {
        self.page.borrow_mut().changes().to_json()
    }

    /// The open project with its edits, as a zip file.
    pub fn archive(&self) -> Result<Vec<u8>, JsError> {
        Ok(self.page.borrow_mut().archive()?)
    }

    #[wasm_bindgen(js_name = loadSnapshot)]
    pub fn load_snapshot(&self, name: &str, bytes: &[u8]) -> Result<(), JsError> {
        Ok(self.page.borrow_mut().load_snapshot(name, bytes)?)
    }

    #[wasm_bindgen(js_name = playScript)]
    pub fn play_script(&self, bytes: &[u8]) -> Result<(), JsError> {
        Ok(self.page.borrow_mut().play_script(bytes)?)
    }

    pub fn notice(&self, message: &str) {
        self.page.borrow().notice(message);
    }

    /// How the run stands, as JSON.
    pub fn status(&self) -> String {
        self.page.borrow().status()
    }
}
