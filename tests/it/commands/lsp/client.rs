//! An editor's side of the protocol. The benchmark uses it too.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

/// Only ever reached when something is broken.
const PATIENCE: Duration = Duration::from_secs(180);

/// Files are named by their paths from its folder.
pub struct Client {
    child: Child,
    input: ChildStdin,
    messages: Receiver<Value>,
    folder: PathBuf,
    /// Counts requests and versions.
    last_number: i64,
    /// The text and the version of each open file.
    open: HashMap<String, (String, i64)>,
    /// The latest `publishDiagnostics` for each URI.
    published: HashMap<String, Value>,
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        if output.read_line(&mut header).ok()? == 0 {
            return None;
        }
    }
    let length = header.trim().strip_prefix("Content-Length: ").expect("only messages on stdout").parse().unwrap();
    let mut body = Vec::new();
    output.take(length).read_to_end(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The position of the `|` in `marked`, which without that is a part of `text`.
#[track_caller]
pub fn position(text: &str, marked: &str) -> Value {
    let found = text.find(&marked.replace('|', "")).unwrap_or_else(|| panic!("there is no `{marked}` in:\n{text}"));
    let before = &text[..found + marked.find('|').unwrap()];
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({"line": before.matches('\n').count(), "character": column})
}

impl Client {
    /// A server that has not been initialized.
    pub fn spawn(folder: &Path) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_passgraph"));
        command.arg("lsp").env("XDG_CACHE_HOME", folder.join(".cache"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while let Some(message) = read_message(&mut output) {
                _ = sender.send(message);
            }
        });
        let input = child.stdin.take().unwrap();
        let folder = folder.into();
        Self { child, input, messages, folder, last_number: 0, open: HashMap::new(), published: HashMap::new() }
    }

    /// With no workspace folder.
    pub fn start(folder: &Path) -> Self {
        let mut client = Self::spawn(folder);
        client.request("initialize", json!({"rootUri": null, "capabilities": {}}));
        client.notify("initialized", json!({}));
        client
    }

    pub fn uri(&self, file: &str) -> String {
        let path = self.folder.join(file);
        let escape = |byte: u8| match byte {
            b' ' | b'#' | b'%' | 128.. => format!("%{byte:02X}"),
            _ => char::from(byte).into(),
        };
        format!("file://{}", path.to_str().unwrap().bytes().map(escape).collect::<String>())
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &[u8]) {
        self.write(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    /// The next message for which `is_wanted` holds.
    #[track_caller]
    pub fn receive(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
                panic!("the server fell silent, having published {:#?}", self.published)
            };
            assert!(!message.to_string().contains("an internal error"), "{message}");
            if message["method"] == "textDocument/publishDiagnostics" {
                self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// The whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_number += 1;
        let id = self.last_number;
        self.send(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().as_bytes());
        self.receive(|message| message["id"] == id)
    }

    /// As the editor has it, or else the disk.
    pub fn text(&self, file: &str) -> String {
        match self.open.get(file) {
            Some((text, _)) => text.clone(),
            None => std::fs::read_to_string(self.folder.join(file)).unwrap().trim_start_matches('\u{feff}').into(),
        }
    }

    /// Opens a file or changes it, and does not wait.
    pub fn set_text(&mut self, file: &str, text: &str) {
        self.last_number += 1;
        let version = self.last_number;
        let mut document = json!({"uri": self.uri(file), "version": version});
        if self.open.insert(file.into(), (text.into(), version)).is_some() {
            self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"text": text}]}),
            );
        } else {
            document["languageId"] = file.rsplit('.').next().into();
            document["text"] = text.into();
            self.notify("textDocument/didOpen", json!({"textDocument": document}));
        }
    }

    /// Waits until the present text of an open file has been checked.
    #[track_caller]
    pub fn settle(&mut self, file: &str) {
        let version = self.open[file].1;
        self.wait_for(file, |published| published["version"] == version);
    }

    #[track_caller]
    pub fn open(&mut self, file: &str) {
        self.set_text(file, &self.text(file));
        self.settle(file);
    }

    pub fn close(&mut self, file: &str) {
        self.open.remove(file);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(file)}}));
    }

    /// Changes the unsaved text, and waits until it has been checked.
    #[track_caller]
    pub fn edit(&mut self, file: &str, from: &str, to: &str) {
        let text = self.text(file);
        assert!(text.contains(from), "{file} has no `{from}`");
        self.set_text(file, &text.replacen(from, to, 1));
        self.settle(file);
    }

    #[track_caller]
    fn wait_for(&mut self, file: &str, holds: impl Fn(&Value) -> bool) {
        while !self.published.get(&self.uri(file)).is_some_and(&holds) {
            self.receive(|_| true);
        }
    }

    /// Waits until a file has so many diagnostics, and returns them.
    #[track_caller]
    pub fn diagnostics(&mut self, file: &str, count: usize) -> Vec<Value> {
        self.wait_for(file, |published| published["diagnostics"].as_array().unwrap().len() == count);
        self.latest_diagnostics(file)
    }

    pub fn latest_diagnostics(&self, file: &str) -> Vec<Value> {
        self.published[&self.uri(file)]["diagnostics"].as_array().unwrap().clone()
    }

    /// The result of a request about the [`position`] of `marked`.
    #[track_caller]
    pub fn ask(&mut self, method: &str, file: &str, marked: &str) -> Value {
        self.ask_at(method, file, position(&self.text(file), marked))
    }

    #[track_caller]
    pub fn ask_at(&mut self, method: &str, file: &str, position: Value) -> Value {
        let mut params = json!({"textDocument": {"uri": self.uri(file)}, "position": position});
        if method == "references" {
            params["context"] = json!({"includeDeclaration": false});
        }
        let mut response = self.request(&format!("textDocument/{method}"), params);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    /// Says `exit`, and returns the exit code.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.child.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
