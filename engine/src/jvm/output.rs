//! Keeps the end of what a child process prints.

use std::io::{self, Read};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const KEPT_BYTES: usize = 2000;

pub struct OutputTail {
    kept: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl OutputTail {
    /// Takes over both output streams of a command that has not started yet.
    pub fn of(command: &mut Command) -> io::Result<OutputTail> {
        let (mut output, writer) = io::pipe()?;
        command.stdout(writer.try_clone()?).stderr(writer);
        let kept = Arc::<Mutex<Vec<u8>>>::default();
        let shared = kept.clone();
        let reader = thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = output.read(&mut chunk) {
                let mut tail = shared.lock().expect("no panic holds it");
                tail.extend_from_slice(&chunk[..length]);
                let excess = tail.len().saturating_sub(KEPT_BYTES);
                tail.drain(..excess);
            }
        });
        Ok(OutputTail { kept, reader })
    }

    /// Waits only briefly for the end of the output, since a process that left its group could hold the pipe for ever.
    pub fn text(&self) -> String {
        wait_briefly(|| self.reader.is_finished().then_some(()));
        String::from_utf8_lossy(&self.kept.lock().expect("no panic holds it")).into_owned()
    }
}

pub fn wait_briefly<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    (0..2000).find_map(|_| {
        poll().or_else(|| {
            thread::sleep(Duration::from_millis(1));
            None
        })
    })
}
