//! The server outlives whatever an editor gets wrong.

use serde_json::json;

use super::*;

#[test]
fn it_starts_and_ends_as_the_protocol_says() {
    let project = dish_in("");
    let mut client = Client::spawn(&project.path(""));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32002);
    let initialized = client.request("initialize", json!({"capabilities": {}}));
    assert_eq!(initialized["result"]["capabilities"]["hoverProvider"], true);
    assert_eq!(client.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert_eq!(client.exit(), Some(0));
    assert_eq!(Client::start(&project.path("")).exit(), Some(1));
}

#[test]
fn bad_messages_are_refused_and_it_goes_on() {
    let (_project, mut client) = opened(&[SHORT]);
    let is_refusal = |message: &Value| message["error"]["code"] == -32700;
    for body in [&b"{\"jsonrpc\": "[..], b"", b"[1]", b"\xff\xfe", b"{}"] {
        client.send(body);
        client.receive(is_refusal);
    }
    client.write(b"Content-Length: many\r\n\r\n{}");
    client.receive(is_refusal);
    assert_eq!(client.request("no/such", Value::Null)["error"]["code"], -32601);
    assert_eq!(client.request("textDocument/hover", json!({"position": -1}))["error"]["code"], -32602);

    let untitled = json!({"uri": "untitled:1", "languageId": "wgsl", "version": 1, "text": ""});
    let closed = json!({"uri": client.uri(PLAIN), "version": 1});
    for (method, params) in [
        ("textDocument/didOpen", json!(7)),
        ("textDocument/didOpen", json!({"textDocument": untitled})),
        ("textDocument/didChange", json!({"textDocument": closed, "contentChanges": []})),
    ] {
        client.notify(method, params);
        assert!(client.receive(|message| message["method"] == "window/logMessage").to_string().contains(method));
    }
    assert!(client.ask_at("hover", "no/such.wgsl", json!({"line": 0, "character": 0})).is_null());
    assert!(client.ask_at("hover", SHORT, json!({"line": 4_000_000_000_u32, "character": 9})).is_null());
    for (file, text) in [("notes.txt", "(("), ("other.ron", "Scene(version: 3"), ("gone/empty.wgsl", "")] {
        client.set_text(file, text);
        client.diagnostics(file, 0);
    }
    assert!(client.ask("hover", SHORT, "params.|feed").to_string().contains("How fast it is fed"));
}

#[test]
fn a_change_may_be_given_as_a_range() {
    let (_project, mut client) = opened(&[SHORT]);
    let text = client.text(SHORT);
    let range = json!({"start": position(&text, "params.|feed"), "end": position(&text, "params.feed|")});
    let document = json!({"uri": client.uri(SHORT), "version": 99});
    let changes = json!([{"range": range, "text": "fede"}]);
    client.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    assert!(client.diagnostics(SHORT, 1)[0]["message"].as_str().unwrap().contains("`fede`"));
}

/// An editor asks after every key. The client fails on an internal error.
#[test]
fn every_request_is_answered_in_text_that_is_cut_anywhere() {
    let (_project, mut client) = opened(&[MAIN, SHORT, PLAIN, ROWS]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut answers = 0;
    for file in [MAIN, SHORT, PLAIN, ROWS] {
        let sound = client.text(file);
        for cut in (0..sound.len()).step_by(crate::support::quick_or_long(11, 1)) {
            let typed = ["", "é", "\"", "(", "]", ".", "🐜'", "r#\"", "/*", "<", ":"][random.usize(..11)];
            let resumed = if random.bool() { sound.len() } else { sound.len().min(cut + random.usize(..20)) };
            let before = format!("{}{typed}", &sound[..cut]);
            client.set_text(file, &format!("{before}{}", &sound[resumed..]));
            for method in ["completion", "hover", "definition", "references"] {
                let result = client.ask(method, file, &format!("{before}|"));
                answers += usize::from(result["items"][0].is_object() || result["contents"].is_object());
            }
        }
        client.set_text(file, &sound);
        client.settle(file);
        assert_eq!(client.latest_diagnostics(file), Vec::<Value>::new());
    }
    assert!(answers > 50, "{answers}");
}
