//! Takes the counters' own time out of what was sampled. A small method would otherwise seem ten times its size.

use super::Node;

/// The counters execute about this much work for one call.
const WORK_PER_CALL: f64 = 30.0;
/// The counters take at most this long for a call. Any more time went to something that is not counted as work, such as
/// native code.
const MOST_NANOS_PER_CALL: f64 = 15.0;

/// Shares each node's time between its own work and that of the counters. Those of a call run partly in the caller and
/// partly in the callee, as the JIT has arranged them. `nodes` are in depth-first order.
pub fn deduct(mut nodes: Vec<Node>) -> Vec<Node> {
    let mut calls: Vec<u64> = nodes.iter().map(|node| node.own.calls).collect();
    let mut callers: Vec<usize> = Vec::new();
    for (position, node) in nodes.iter().enumerate() {
        callers.truncate(node.depth);
        if let Some(&caller) = callers.last() {
            calls[caller] += node.own.calls;
        }
        callers.push(position);
    }
    for (Node { own, .. }, calls) in nodes.iter_mut().zip(calls) {
        let ours = calls as f64 * WORK_PER_CALL;
        let share = ours / (ours + own.work as f64).max(1.0);
        own.nanos -= (own.nanos as f64 * share).min(calls as f64 * MOST_NANOS_PER_CALL) as u64;
    }
    nodes
}

#[test]
fn only_methods_that_call_much_for_their_work_lose_time() {
    let node = |(depth, calls, work)| Node {
        depth,
        frame: super::Frame { method: "m".into(), inner: None },
        own: super::Cost { calls, work, nanos: 10_000, ..Default::default() },
    };
    let (caller, tiny, looping, native) = ((0, 0, 10_000), (1, 1000, 0), (0, 1, 30_000), (0, 2, 0));
    let nodes = deduct([caller, tiny, looping, native].map(node).into());
    assert_eq!(nodes.iter().map(|node| node.own.nanos).collect::<Vec<_>>(), [2500, 0, 9991, 9970]);
}
