//! A Messages API on loopback that plays a scripted model, and keeps what it is sent.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

/// A subagent whose prompt holds this plays the second script.
pub const SUBAGENT: &str = "subagent-task";

pub struct MockApi {
    server: Arc<tiny_http::Server>,
    requests: Arc<Mutex<Vec<Value>>>,
}

impl MockApi {
    /// Each script is the tool calls that the model makes, one a turn, before it says "done".
    pub fn start(scripts: [Vec<Value>; 2]) -> MockApi {
        let api =
            MockApi { server: Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap()), requests: Arc::default() };
        let (server, requests) = (api.server.clone(), api.requests.clone());
        std::thread::spawn(move || {
            let mut scripts = scripts.map(Vec::into_iter);
            for (serial, mut request) in server.incoming_requests().enumerate() {
                let body = serde_json::from_reader::<_, Value>(request.as_reader());
                let Some(body) = body.ok().filter(|_| request.url().split('?').next() == Some("/v1/messages")) else {
                    let _ = request.respond(tiny_http::Response::empty(404));
                    continue;
                };
                let opening = body["messages"][0].to_string();
                // The client also makes requests of its own, which offer no tools or only warm up.
                let is_turn =
                    body["tools"].as_array().is_some_and(|tools| !tools.is_empty()) && !opening.contains("Warmup");
                let call = is_turn.then(|| scripts[usize::from(opening.contains(SUBAGENT))].next()).flatten();
                let (kind, reply) = reply(&body, serial, call);
                requests.lock().unwrap().extend(is_turn.then_some(body));
                let header = tiny_http::Header::from_bytes("Content-Type", kind).unwrap();
                let _ = request.respond(tiny_http::Response::from_string(reply).with_header(header));
            }
        });
        api
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for MockApi {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn reply(request: &Value, serial: usize, call: Option<Value>) -> (&'static str, String) {
    let (block, delta, reason) = match &call {
        Some(call) => (
            json!({ "type": "tool_use", "id": format!("toolu_{serial}"), "name": call["tool_name"], "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": call["tool_input"].to_string() }),
            "tool_use",
        ),
        None => (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": "done" }), "end_turn"),
    };
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let mut message = json!({ "id": format!("msg_{serial}"), "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage });
    if request["stream"] != true {
        (message["content"], message["stop_reason"]) = (json!([{ "type": "text", "text": "done" }]), "end_turn".into());
        return ("application/json", message.to_string());
    }
    let events = [
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    (
        "text/event-stream",
        events.iter().map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap())).collect(),
    )
}
