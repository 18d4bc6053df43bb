//! An OpenAI-compatible chat endpoint, with its replies kept for replay.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use ureq::Agent;
use ureq::http::Uri;
use ureq::tls::TlsConfig;

use crate::{Cancel, Error, IoContext, Result};

pub const KEY_VARIABLE: &str = "GIN_MODEL_KEY";
const MAX_REPLY_BYTES: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(100);

/// Not `Debug`: it holds the key.
#[derive(Clone)]
pub struct Client {
    url: Uri,
    model: Option<String>,
    key: Option<String>,
    cache: PathBuf,
}

impl Client {
    /// `url` is the API's base, such as `http://localhost:8080/v1`.
    pub fn new(url: &str, model: Option<String>, key: Option<String>, cache: PathBuf) -> Result<Client> {
        if url.contains('@') || url.to_lowercase().contains("key=") {
            return Err(Error::Input(format!(
                "`modelUrl` holds credentials, which results would store. Put the key in {KEY_VARIABLE}."
            )));
        }
        let full = if url.contains("/chat/completions") {
            url.to_owned()
        } else {
            format!("{}/chat/completions", url.trim_end_matches('/'))
        };
        let url =
            full.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https"))).ok_or_else(
                || {
                    Error::Input(format!(
                        "`modelUrl` cannot be `{url}`. Give the API's base, such as http://localhost:8080/v1."
                    ))
                },
            )?;
        Ok(Client { url, model, key: key.map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()), cache })
    }

    /// The reply's text, or why there is none. Only replies are cached, so a failure is tried again in the next run.
    pub fn ask(&self, prompt: &str, seed: u64, timeout: Duration, cancel: &Cancel) -> Result<Result<String, String>> {
        let mut request = json!({ "messages": [{ "role": "user", "content": prompt }], "seed": seed % (1 << 31) });
        if let Some(model) = &self.model {
            request["model"] = json!(model);
        }
        let request = request.to_string();
        let cached = self.cache.join(URL_SAFE_NO_PAD.encode(Sha256::digest(&request))).with_extension("json");
        if let Some(reply) = fs::read(&cached).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(Ok(reply));
        }
        // On a thread of its own, which the time-out ends, so that a cancelled run need not wait.
        let (client, (sender, receiver)) = (self.clone(), mpsc::channel());
        thread::spawn(move || sender.send(client.post(request, timeout)));
        let answer = loop {
            cancel.check()?;
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                answer => break answer.map_err(|_| Error::Fault("the model's client stopped".into()))?,
            }
        };
        // A server may echo the key back.
        let redact = |text: String| self.key.as_ref().map_or(text.clone(), |key| text.replace(key, "[key]"));
        let answer = answer.map(redact).map_err(redact);
        if let Ok(reply) = &answer {
            fs::create_dir_all(&self.cache)
                .and_then(|()| fs::write(&cached, json!(reply).to_string()))
                .cannot("write", &cached)?;
        }
        Ok(answer)
    }

    fn post(&self, body: String, timeout: Duration) -> Result<String, String> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds minutes sooner")]
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
        // Source goes to the named endpoint and nowhere else.
        let agent: Agent = Agent::config_builder()
            .tls_config(tls.build())
            .timeout_global(Some(timeout))
            .max_redirects(0)
            .build()
            .into();
        let mut request = agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let text = request
            .send(body)
            .and_then(|mut response| response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_string())
            .map_err(|cause| match cause {
                ureq::Error::StatusCode(401 | 403) => format!("{cause}; check {KEY_VARIABLE}"),
                ureq::Error::StatusCode(429) => "the endpoint's rate limit was reached".to_owned(),
                _ => cause.to_string(),
            })?;
        let reply = serde_json::from_str::<Json>(&text).unwrap_or_default();
        let content = reply["choices"][0]["message"]["content"].as_str();
        content.map(str::to_owned).ok_or_else(|| "the answer is not a chat completion".to_owned())
    }
}
