//! An OpenAI-compatible chat endpoint, with its replies kept for replay.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, thread};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use ureq::http::{Response, StatusCode, Uri};

use super::endpoint;
use crate::jvm::KEY_VARIABLE;
use crate::{Cancel, Error, IoContext, Result};

/// Not every endpoint knows these.
const OPTIONAL_FIELDS: [&str; 3] = ["seed", "max_completion_tokens", "max_tokens"];
/// Code takes more tokens than prose does.
const BYTES_A_TOKEN: usize = 3;
const MAX_REPLY_BYTES: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(100);
const MOST_RETRIES: u32 = 3;
/// The pause after a server's error that names no time to wait. It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(500);

/// The model's answer, or why it gave none.
pub type Reply = Result<String, String>;

/// A response of any status, or the failure of the connection.
type Exchange = Result<Response<String>, ureq::Error>;

/// The client does not derive `Debug`, because it holds the key.
pub struct Client {
    url: Uri,
    model: Option<String>,
    key: Option<String>,
    cache: PathBuf,
    /// Those of `OPTIONAL_FIELDS` that the endpoint has refused, each from some value up. A limit may only be too high.
    refused: Mutex<HashMap<&'static str, u64>>,
    spent: Mutex<Spent>,
}

/// One request for a reply.
pub struct Question<'a> {
    /// The user's and the model's, by turns.
    pub messages: &'a [String],
    /// Questions with the same identity and seed share a stored reply, although their figures differ from run to run.
    pub identity: &'a str,
    pub seed: u64,
    pub most_tokens: Option<u64>,
}

/// What the endpoint has been asked. A stored reply costs nothing.
#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Spent {
    pub requests: usize,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    /// The endpoint left out some of its counts, which were then taken from the lengths of the texts.
    pub is_estimated: bool,
}

pub fn tokens_in(messages: &[String]) -> u64 {
    messages.iter().map(|message| message.len().div_ceil(BYTES_A_TOKEN) as u64).sum()
}

impl Client {
    /// `url` is the API's base, such as `http://localhost:8080/v1`.
    pub fn new(url: &str, model: Option<String>, key: Option<String>, cache: PathBuf) -> Result<Client> {
        let key = key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
        Ok(Client {
            url: endpoint::address(url)?,
            model,
            key,
            cache,
            refused: Mutex::default(),
            spent: Mutex::default(),
        })
    }

    pub fn spent(&self) -> Spent {
        *self.spent.lock().expect("no holder panics")
    }

    /// Asks the model. Only whole answers are cached, so a failure is tried again in the next run.
    pub fn ask(&self, question: &Question, timeout: Duration, cancel: &Cancel) -> Result<Reply> {
        let &Question { messages, identity, seed, most_tokens } = question;
        let turns = ["user", "assistant"].iter().cycle().zip(messages);
        let turns = turns.map(|(role, content)| json!({ "role": role, "content": content })).collect_vec();
        let mut request = json!({ "messages": turns, "seed": seed % (1 << 31) });
        if let Some(model) = &self.model {
            request["model"] = json!(model);
        }
        // Endpoints know the one name or the other.
        for (field, most) in OPTIONAL_FIELDS[1..].iter().cartesian_product(most_tokens) {
            request[field] = json!(most);
        }
        let name = URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{} {:?} {seed} {identity}", self.url, self.model)));
        let cached = self.cache.join(name).with_extension("json");
        if let Some(reply) = fs::read(&cached).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(Ok(reply));
        }
        let answer = match self.post_with_retries(request, timeout, cancel)? {
            Ok(response) if response.status().is_success() => {
                let completion = serde_json::from_str(response.body()).unwrap_or_default();
                self.count(messages, &completion);
                answer_in(&completion)
            }
            Ok(response) => Err(self.failure_message(&response)),
            Err(cause) => {
                // The model may have written all that it was allowed to.
                if matches!(cause, ureq::Error::Timeout(_) | ureq::Error::BodyExceedsLimit(_)) {
                    self.count(messages, &json!({ "usage": { "completion_tokens": most_tokens } }));
                }
                Err(self.redacted(&cause.to_string()))
            }
        };
        let is_secret = self.key.as_ref().is_some_and(|key| !could_be_code(key) && !messages[0].contains(key));
        let answer = answer.map(|text| if is_secret { self.redacted(&text) } else { text });
        if let Ok(reply) = &answer {
            fs::create_dir_all(&self.cache)
                .and_then(|()| fs::write(&cached, json!(reply).to_string()))
                .cannot("write", &cached)?;
        }
        Ok(answer)
    }

    fn count(&self, messages: &[String], completion: &Json) {
        let [prompt, reply] = ["prompt_tokens", "completion_tokens"].map(|field| completion["usage"][field].as_u64());
        let mut spent = self.spent.lock().expect("no holder panics");
        let reply_tokens = || tokens_in(&[completion["choices"][0]["message"].to_string()]);
        spent.requests += 1;
        spent.prompt_tokens = spent.prompt_tokens.saturating_add(prompt.unwrap_or_else(|| tokens_in(messages)));
        spent.completion_tokens = spent.completion_tokens.saturating_add(reply.unwrap_or_else(reply_tokens));
        spent.is_estimated |= prompt.is_none() || reply.is_none();
    }

    /// Sends a request, retries as far as the time allows, and gives the last response.
    fn post_with_retries(&self, mut request: Json, timeout: Duration, cancel: &Cancel) -> Result<Exchange> {
        let (started, mut retries) = (Instant::now(), 0);
        let left = || timeout.saturating_sub(started.elapsed());
        loop {
            let refused = || self.refused.lock().expect("no holder panics");
            let is_taken =
                |field: &String, value: &mut Json| refused().get(&**field).is_none_or(|&it| value.as_u64() < Some(it));
            request.as_object_mut().expect("it is an object").retain(is_taken);
            let exchange = self.post(request.to_string(), left(), cancel)?;
            let Ok(response) = &exchange else { return Ok(exchange) };
            let is_malformed = matches!(response.status(), StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY);
            // A refusal names the field at fault first, and may go on to recommend the other.
            let named = OPTIONAL_FIELDS.into_iter().filter(|field| is_malformed && request.get(field).is_some());
            if let Some((_, field)) = named.filter_map(|field| Some((response.body().find(field)?, field))).min() {
                refused().insert(field, request[field].as_u64().filter(|_| field != "seed").unwrap_or(0));
                continue;
            }
            let pause = pause_after(response, retries).filter(|pause| retries < MOST_RETRIES && *pause < left());
            let Some(pause) = pause else { return Ok(exchange) };
            let paused = Instant::now();
            while paused.elapsed() < pause {
                cancel.check()?;
                thread::sleep(POLL);
            }
            retries += 1;
        }
    }

    /// Posts from a thread of its own, which ends at the time-out, so that a cancelled run need not wait for it.
    fn post(&self, body: String, timeout: Duration, cancel: &Cancel) -> Result<Exchange> {
        let (url, key, (sender, receiver)) = (self.url.clone(), self.key.clone(), mpsc::channel());
        let post = move || {
            let mut request = endpoint::agent(&url, timeout).post(&url).content_type("application/json");
            if let Some(key) = key {
                request = request.header("Authorization", format!("Bearer {key}"));
            }
            let (head, mut body) = request.send(body)?.into_parts();
            body.with_config().limit(MAX_REPLY_BYTES).read_to_string().map(|text| Response::from_parts(head, text))
        };
        thread::spawn(move || sender.send(post()).is_ok());
        loop {
            cancel.check()?;
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => return answer.map_err(|_| Error::Fault("the model's client stopped".into())),
            }
        }
    }

    /// Says why a request failed, quoting the endpoint's own words.
    fn failure_message(&self, response: &Response<String>) -> String {
        let json = serde_json::from_str::<Json>(response.body()).unwrap_or_default();
        let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
        let words = places.iter().find_map(|place| json.pointer(place)?.as_str()).unwrap_or(response.body());
        let words = self.redacted(words).replace(char::is_control, " ").split_whitespace().join(" ");
        let words = if words.is_empty() { words } else { format!(" ({words:.300})") };
        match response.status().as_u16() {
            429 => format!("the endpoint's rate limit was reached{words}"),
            status @ (401 | 403) => format!("the endpoint answers with status {status}{words}; check {KEY_VARIABLE}"),
            status => format!("the endpoint answers with status {status}{words}"),
        }
    }

    /// Blanks the key in a text, since a server may echo it back.
    fn redacted(&self, text: &str) -> String {
        self.key.as_ref().map_or(text.to_owned(), |key| text.replace(key, "[key]"))
    }
}

/// Local servers take a word such as `EMPTY` for a key, and blanking that would spoil the model's code.
fn could_be_code(key: &str) -> bool {
    key.len() < 16
        && (key.chars().all(|c| c.is_ascii_alphabetic() || c == '_') || key.chars().all(|c| c.is_ascii_digit()))
}

/// How long to wait before asking again. There is no pause where asking again would not help, as with a spent quota.
fn pause_after(response: &Response<String>, retries: u32) -> Option<Duration> {
    let named = response.headers().get("retry-after").and_then(|value| {
        let text = value.to_str().ok()?;
        match text.trim().parse() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default()),
        }
    });
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => named,
        status => status.is_server_error().then(|| named.unwrap_or(FIRST_PAUSE * (1 << retries))),
    }
}

/// The text of a chat completion, without the model's thoughts.
fn answer_in(completion: &Json) -> Reply {
    let choice = &completion["choices"][0];
    if choice["finish_reason"] == "length" {
        return Err("the reply was cut off at the endpoint's limit of tokens".into());
    }
    let text = match &choice["message"].as_object().ok_or("the answer is not a chat completion")?.get("content") {
        Some(Json::Array(parts)) => parts.iter().filter_map(|part| part["text"].as_str()).join(""),
        content => content.and_then(Json::as_str).unwrap_or_default().to_owned(),
    };
    // Some servers put the opening tag in the prompt, so a reply may have only the closing one.
    let answer = match text.trim_start().starts_with("<think>") {
        true => text.split_once("</think>").map_or("", |(_, answer)| answer),
        false => text.split_once("</think>\n").map_or(&*text, |(_, answer)| answer),
    };
    if answer.trim().is_empty() { Err("the reply is empty".into()) } else { Ok(answer.to_owned()) }
}
