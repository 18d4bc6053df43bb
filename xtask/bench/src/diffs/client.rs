//! Speaks as much of the Model Context Protocol as it takes to have diffs judged.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde_json::{Value, json};

pub struct Client {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    requests: u64,
}

impl Client {
    pub fn start(command: &mut Command) -> Result<Client> {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(server.stdout.take().expect("it is piped")).lines();
        let mut client = Client { server, replies, requests: 0 };
        let about = json!({ "name": "gin-bench", "version": env!("CARGO_PKG_VERSION") });
        client
            .ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": about }))?;
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(client)
    }

    /// Waits for as long as the answer takes.
    pub fn judge(&mut self, diff: &str) -> Result<Value> {
        let mut answer = self.ask("tools/call", json!({ "name": "judge", "arguments": { "diff": diff } }))?;
        while let Some(job) = answer["structuredContent"]["job"].as_str() {
            answer = self.ask("tools/call", json!({ "name": "wait", "arguments": { "job": job } }))?;
        }
        Ok(answer)
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        self.send(json!({ "jsonrpc": "2.0", "id": self.requests, "method": method, "params": params }))?;
        loop {
            let mut reply: Value = serde_json::from_str(&self.replies.next().context("the server has ended")??)?;
            if reply["id"] == self.requests {
                return Ok(reply["result"].take());
            }
        }
    }

    fn send(&mut self, message: Value) -> Result<()> {
        Ok(writeln!(self.server.stdin.as_mut().expect("it is piped"), "{message}")?)
    }
}

/// Waiting closes the server's input, which ends it.
impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}
