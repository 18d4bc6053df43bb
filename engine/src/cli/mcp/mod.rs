//! `gin mcp`: the Model Context Protocol on standard input and output.

mod queue;
mod tools;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rmcp::ServiceExt;

use super::console::Console;
use super::passing::PassingRun;
use crate::{Error, Result};
use queue::Queue;
use tools::Server;

/// Serves until the client hangs up. Nothing is built or run before the first call.
pub fn serve(run: &PassingRun, console: &Console, patience: Duration) -> Result<()> {
    let broken = |cause: &dyn ToString| Error::Input(format!("cannot serve the client: {}", cause.to_string()));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(|it| broken(&it))?;
    let queue = Arc::new(Queue::default());
    thread::scope(|scope| {
        scope.spawn(|| queue.work(run, console));
        let served = runtime.block_on(async {
            let server = Server::new(queue.clone(), patience);
            let running = server.serve(rmcp::transport::stdio()).await.map_err(|cause| broken(&cause))?;
            running.waiting().await.map(drop).map_err(|cause| broken(&cause))
        });
        queue.close();
        // One of its threads may still wait for input.
        runtime.shutdown_background();
        served
    })
}
