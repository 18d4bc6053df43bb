//! The client, against a server that follows a script.

use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::{Client, Question};
use crate::Cancel;
use crate::testing::{read_request, respond};

/// The rest of a status line with any headers, and a body.
type Scripted = (&'static str, Json);

fn says(content: impl Into<Json>) -> Scripted {
    ("200 OK", json!({ "choices": [{ "message": { "content": content.into() }, "finish_reason": "stop" }] }))
}

/// Asks once for each seed. Gives the answers or failures, and the seed in each request that the server got.
fn ask(key: &str, cache: &tempfile::TempDir, seeds: &[u64], script: Vec<Scripted>) -> (Vec<String>, Vec<Option<u64>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    // Ports are reused, and each server must have an address of its own.
    let url = format!("http://{}/{}", listener.local_addr().unwrap(), rand::random::<u64>());
    let serve = move |(head, body): Scripted| {
        let stream = listener.accept().unwrap().0;
        let request = read_request(&stream);
        respond(&stream, head, &body);
        request["seed"].as_u64()
    };
    let server = thread::spawn(move || script.into_iter().map(serve).collect());
    let client = Client::new(&url, None, Some(key.into()), cache.path().into()).unwrap();
    let ask = |&seed: &u64| {
        let question = Question { messages: &["prompt".into()], identity: "prompt", seed, most_tokens: None };
        client.ask(&question, Duration::from_secs(60), &Cancel::default()).unwrap()
    };
    (
        seeds.iter().map(ask).map(|answer| answer.unwrap_or_else(|why| format!("! {why}"))).collect(),
        server.join().unwrap(),
    )
}

#[test]
fn a_refused_seed_is_left_out_and_a_busy_server_is_asked_again() {
    let script = vec![
        ("422 No", json!({ "detail": [{ "type": "extra_forbidden", "loc": ["body", "seed"] }] })),
        ("429 Slow\r\nRetry-After: 0", json!({})),
        ("503 Busy\r\nRetry-After: Thu, 01 Jan 2015 00:00:00 GMT", json!({})),
        says("one"),
        ("429 Slow\r\nRetry-After: 3600", json!({ "error": { "message": "Come back later" } })),
        ("401 No", json!({ "error": { "message": "sk-123 is\nwrong" } })),
    ];
    let (answers, seeds) = ask("sk-123", &tempfile::tempdir().unwrap(), &[1, 2, 3], script);
    let limited = "! the endpoint's rate limit was reached (Come back later)";
    assert_eq!(
        answers,
        ["one", limited, "! the endpoint answers with status 401 ([key] is wrong); check GIN_MODEL_KEY"]
    );
    assert_eq!(seeds, [Some(1), None, None, None, None, None]);
}

#[test]
fn only_whole_answers_are_kept_and_only_for_their_endpoint() {
    let cache = tempfile::tempdir().unwrap();
    let cut = ("200 OK", json!({ "choices": [{ "message": { "content": "int f" }, "finish_reason": "length" }] }));
    let script = vec![cut, says(Json::Null), says("<think>a draft"), says("<think>a draft</think>return EMPTY;")];
    let (answers, _) = ask("EMPTY", &cache, &[1; 5], script);
    assert!(answers[0].contains("cut off"), "{answers:?}");
    assert_eq!(answers[1..], ["! the reply is empty", "! the reply is empty", "return EMPTY;", "return EMPTY;"]);

    let parts = json!([{ "type": "thinking", "thinking": [] }, { "type": "text", "text": "key sk-123" }]);
    let (answers, _) = ask("sk-123", &cache, &[1, 2], vec![says(parts), says("a draft\n</think>\nthe answer")]);
    assert_eq!(answers, ["key [key]", "the answer"]);
}
