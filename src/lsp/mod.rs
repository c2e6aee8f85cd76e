//! The language server, which speaks the Language Server Protocol on stdin and stdout.
//!
//! One thread reads the messages, keeps the open documents and answers requests. It never builds a pipeline: the
//! [`Checker`]'s thread does that after each change, publishes the diagnostics, and leaves an index for requests to use.

mod checker;
mod diagnostics;
mod discovery;
mod documents;
mod positions;
mod requests;
mod transport;
mod uris;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use checker::{Cause, Checker};
use documents::Documents;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, Uri, WorkspaceFolder,
};
use requests::Requests;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Serves until the client says `exit` or closes the stream. Says whether it had asked for `shutdown` first.
pub fn serve() -> io::Result<bool> {
    let mut server =
        Server { state: State::New, documents: Documents::default(), folders: Vec::new(), checker: Checker::start()? };
    let mut input = io::stdin().lock();
    while let Some(message) = transport::receive(&mut input)? {
        match message {
            Ok(Message::Request(request)) => transport::send(server.respond(request))?,
            Ok(Message::Notification(notification)) if notification.method == "exit" => break,
            Ok(Message::Notification(notification)) => server.take(notification),
            // The server asks nothing, so no response is awaited.
            Ok(Message::Response(_)) => {}
            Err(cause) => transport::refuse(&cause)?,
        }
    }
    Ok(server.state == State::ShutDown)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    New,
    Running,
    ShutDown,
}

struct Server {
    state: State,
    documents: Documents,
    /// The editor's workspace folders.
    folders: Vec<PathBuf>,
    checker: Checker,
}

/// Why a request has no result.
struct Refusal {
    code: ErrorCode,
    message: String,
}

impl Refusal {
    fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// The little that is used of `initialize`, so that nothing else in it can be in the way.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Initialize {
    root_uri: Option<Uri>,
    workspace_folders: Option<Vec<WorkspaceFolder>>,
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T, Refusal> {
    serde_json::from_value(params).map_err(|cause| Refusal::new(ErrorCode::InvalidParams, cause.to_string()))
}

impl Server {
    fn respond(&mut self, request: Request) -> Response {
        let Request { id, method, params } = request;
        // A fault in one answer must not take the diagnostics and all later answers with it.
        let outcome = catch_unwind(AssertUnwindSafe(|| self.answer(&method, params))).unwrap_or_else(|_| {
            Err(Refusal::new(ErrorCode::InternalError, format!("an internal error stopped `{method}`")))
        });
        match outcome {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal { code, message }) => Response::new_err(id, code as i32, message),
        }
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let indexes = self.checker.indexes();
        let requests = Requests::new(&self.documents, &indexes);
        Ok(match (self.state, method) {
            (State::New, "initialize") => self.initialize(parse(params)?),
            (State::New, _) => {
                return Err(Refusal::new(ErrorCode::ServerNotInitialized, "`initialize` must come first"));
            }
            (State::ShutDown, _) => {
                return Err(Refusal::new(ErrorCode::InvalidRequest, "the server has been shut down"));
            }
            (_, "initialize") => return Err(Refusal::new(ErrorCode::InvalidRequest, "it is initialized already")),
            (_, "shutdown") => {
                self.state = State::ShutDown;
                Value::Null
            }
            (_, "textDocument/completion") => json!(requests.completion(&parse(params)?)),
            (_, "textDocument/hover") => json!(requests.hover(&parse(params)?)),
            (_, "textDocument/definition") => json!(requests.definition(&parse(params)?)),
            (_, "textDocument/references") => json!(requests.references(&parse(params)?)),
            _ => return Err(Refusal::new(ErrorCode::MethodNotFound, format!("there is no method `{method}`"))),
        })
    }

    fn initialize(&mut self, params: Initialize) -> Value {
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        self.folders = folders.chain(params.root_uri).filter_map(|uri| uris::disk_path(&uri)).collect();
        self.folders.dedup();
        self.state = State::Running;
        json!({
            "serverInfo": {"name": "passgraph", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                // 1 asks for the whole text with each change.
                "textDocumentSync": {"openClose": true, "change": 1, "save": true},
                "completionProvider": {"triggerCharacters": [".", "\"", "'", "/", "@"]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn take(&mut self, notification: Notification) {
        if self.state != State::Running {
            return;
        }
        match self.apply(&notification.method, notification.params) {
            Ok(Some(cause)) => self.checker.check(self.documents.clone(), self.folders.clone(), cause),
            Ok(None) => {}
            Err(refusal) => transport::log(&format!("`{}` was ignored: {}", notification.method, refusal.message)),
        }
    }

    /// Returns why the files must be checked again, if they must.
    fn apply(&mut self, method: &str, params: Value) -> Result<Option<Cause>, Refusal> {
        let invalid = |message| Refusal::new(ErrorCode::InvalidParams, message);
        match method {
            "textDocument/didChange" => {
                self.documents.change(parse::<DidChangeTextDocumentParams>(params)?).map_err(invalid)?;
                return Ok(Some(Cause::Edit));
            }
            "textDocument/didOpen" => {
                self.documents.open(parse::<DidOpenTextDocumentParams>(params)?.text_document).map_err(invalid)?;
            }
            "textDocument/didClose" => {
                self.documents.close(&parse::<DidCloseTextDocumentParams>(params)?.text_document.uri);
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = parse::<DidChangeWorkspaceFoldersParams>(params)?.event;
                let removed: Vec<_> = event.removed.iter().filter_map(|folder| uris::disk_path(&folder.uri)).collect();
                self.folders.retain(|folder| !removed.contains(folder));
                self.folders.extend(event.added.iter().filter_map(|folder| uris::disk_path(&folder.uri)));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(None),
        }
        Ok(Some(Cause::Files))
    }
}
