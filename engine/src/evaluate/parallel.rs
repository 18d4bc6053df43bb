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
    let mut outputs = Vec::with_capacity(items.len());
    thread::scope(|scope| -> Result<()> {
        let threads: Vec<_> = lanes.iter_mut().take(items.len()).map(|lane| scope.spawn(|| drain(lane))).collect();
        let joined: Vec<_> = threads.into_iter().map(|thread| thread.join()).collect();
        joined.into_iter().try_for_each(|done| {
            outputs.extend(done.unwrap_or_else(|cause| panic::resume_unwind(cause))?);
            Ok(())
        })
    })?;
    outputs.sort_by_key(|&(index, _)| index);
    Ok(outputs.into_iter().map(|(_, output)| output).collect())
}
