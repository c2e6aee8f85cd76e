//! Messages on stdin and stdout.
//!
//! They are read here and not by `lsp_server`, whose reader ends at the first bad message and trusts any length.

use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message, Notification};
use serde_json::json;

use crate::limits;

const LENGTH_HEADER: &str = "content-length:";
/// A longer header line is read in pieces.
const HEADER_BYTES: u64 = 64 << 10;
/// Room for the largest file, with escapes.
const MESSAGE_BYTES: u64 = 4 * limits::TEXT_BYTES as u64;

/// The next message, or what is wrong with it. `None` at the end of the stream.
pub fn receive(input: &mut impl BufRead) -> io::Result<Option<Result<Message, String>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(HEADER_BYTES).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if line.trim().is_empty() {
            break;
        }
        // The body of a message that had no length runs into the header of the next.
        if let Some((_, value)) = line.rsplit_once(LENGTH_HEADER) {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length else { return Ok(Some(Err("the message has no valid Content-Length".into()))) };
    let mut body = input.by_ref().take(length);
    if length > MESSAGE_BYTES {
        io::copy(&mut body, &mut io::sink())?;
        return Ok(Some(Err(format!("the message is over the limit of {} MiB", MESSAGE_BYTES >> 20))));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes)?;
    Ok(Some(serde_json::from_slice(&bytes).map_err(|cause| format!("the message is not JSON-RPC: {cause}"))))
}

/// Any thread may send.
pub fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// If the client has gone, the thread that reads will find that out.
pub fn notify(method: &str, params: impl serde::Serialize) {
    _ = send(Notification::new(method.into(), params));
}

/// Adds a warning to the editor's log.
pub fn log(message: &str) {
    notify("window/logMessage", json!({"type": 2, "message": message}));
}

/// Answers a message that could not be read. The answer's id is null, which a `Message` cannot hold.
pub fn refuse(cause: &str) -> io::Result<()> {
    let error = json!({"code": ErrorCode::ParseError as i32, "message": cause});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}
