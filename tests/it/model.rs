//! Suggestions from a scripted stand-in for a language model.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use serde_json::json;
use walkdir::WalkDir;

use crate::harness::Project;

const KEY: &str = "sk-only-for-this-test";
const SOURCE: &str = "package p;

public class Counts {
    public static int digits(int number) {
        return new java.math.BigDecimal(number).abs().toPlainString().length();
    }
}
";
const TEST: &str = "package p;
import static org.junit.jupiter.api.Assertions.assertEquals;
class CountsTest {
    @org.junit.jupiter.api.Test void counts() {
        for (int number = 0; number < 5000; number += 7) assertEquals((\"\" + number).length(), Counts.digits(number));
    }
}";
const WRONG_FOR_NEGATIVES: &str =
    "int digits(int number) {\n    return number < 10 ? 1 : number < 100 ? 2 : number < 1000 ? 3 : 4;\n}";
const RIGHT: &str = "int digits(int number) {
    return count(number / 10);
}

private static int count(int rest) {
    return rest == 0 ? 1 : 1 + count(rest / 10);
}";

/// Answers so many requests, each by its text, and gives them back.
fn serve(count: usize, reply: fn(&str) -> (u16, String)) -> (String, JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let answer = move |_| {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let head: Vec<String> =
            stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut request = head.join("\n");
        stream.by_ref().take(length.unwrap()).read_to_string(&mut request).unwrap();
        let (status, text) = reply(&request);
        let body = json!({ "choices": [{ "message": { "content": text } }] }).to_string();
        write!(
            stream.get_mut(),
            "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        request
    };
    (url, thread::spawn(move || (0..count).map(answer).collect()))
}

#[test]
fn suggestions_are_mended_pass_the_same_checks_and_are_replayed() {
    let mut project = Project::empty();
    project.write("pom.xml", Project::copy_of("examples/blog").read("pom.xml"));
    project.write("src/main/java/p/Counts.java", SOURCE);
    project.write("src/test/java/p/CountsTest.java", TEST);
    project.environment.push(("GIN_MODEL_KEY", KEY));
    let (url, server) = serve(5, |request| match request {
        _ if request.contains("differs: on Counts.digits(") => (200, format!("Here:\n```java\n{RIGHT}\n```")),
        _ if request.contains("\"seed\":1") => (200, WRONG_FOR_NEGATIVES.into()),
        _ if request.contains("\"seed\":2") => (200, format!("Your key is {KEY}")),
        _ => (429, String::new()),
    });
    let arguments = ["--methods=p.Counts.digits", "--edits=REWRITE", "--seed=1", "--model-rounds=2", "--model-url"];
    let improve = || project.gin(&[&["improve", "--release=11", "--workload=none"], &arguments[..], &[&url]].concat());

    let ended = improve();
    ended.succeeds().says("rate limit").says("holds no such method").says("test gap").says("in 3 requests");
    let is_informed =
        |request: &String| [KEY, "toPlainString", "argument 1: Integer"].iter().all(|it| request.contains(it));
    assert!(server.join().unwrap().iter().all(is_informed));
    assert!(project.read("target/gin/improve/all.patch").contains("+    private static int count("), "{}", ended.log);
    let files = WalkDir::new(&project.root).into_iter().flatten().filter_map(|entry| std::fs::read(entry.path()).ok());
    assert!(!files.chain([ended.log.into_bytes()]).any(|bytes| String::from_utf8_lossy(&bytes).contains(KEY)));

    // The server is gone now.
    improve().succeeds().says("1 patch accepted").says("in 0 requests");
}

#[test]
fn a_key_in_the_address_is_refused_without_being_shown() {
    let ended = Project::copy_of("examples/blog").gin(&[
        "improve",
        "--release=11",
        "--model-url",
        "http://me:secret@127.0.0.1:1/v1",
    ]);
    assert!(!ended.exits_with(2).says("GIN_MODEL_KEY").log.contains("secret"));
}
