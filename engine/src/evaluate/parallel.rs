//! Shares work among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use crate::Result;

/// Shares items among lanes, one thread each, and gives the results in the items' order. An error stops all lanes.
pub fn map<L: Send, I: Sync, O: Send>(
    lanes: &mut [L],
    items: &[I],
    work: impl Fn(&mut L, &I) -> Result<O> + Sync,
) -> Result<Vec<O>> {
    let next = AtomicUsize::new(0);
    let drain = |lane: &mut L| -> Result<Vec<(usize, O)>> {
        let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let done = claimed.map_while(|index| Some(work(lane, items.get(index)?).map(|output| (index, output))));
        done.collect::<Result<_>>().inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
    };
    let joined: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = lanes.iter_mut().take(items.len()).map(|lane| scope.spawn(|| drain(lane))).collect();
        threads.into_iter().map(|thread| thread.join()).collect()
    });
    let mut outputs = Vec::new();
    for done in joined {
        outputs.extend(done.unwrap_or_else(|cause| panic::resume_unwind(cause))?);
    }
    outputs.sort_by_key(|&(index, _)| index);
    Ok(outputs.into_iter().map(|(_, output)| output).collect())
}
