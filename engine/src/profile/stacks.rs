//! Costs by the chain of project methods that led to them.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::iter::Sum;
use std::mem::take;
use std::ops::AddAssign;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// What the JDK and libraries cost is charged to the project method that called them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Cost {
    /// Calls are exact. Those of a lambda do not count as calls of the method that holds it.
    pub calls: u64,
    /// The basic blocks of project code that ran. The count is exact, and the same on every machine.
    pub blocks: u64,
    /// The operations on data, in project code and in what it called. The count is the same on every machine with the
    /// same JDK.
    pub work: u64,
    /// The bytes allocated, with the JIT's removal of allocations turned off. They are exact for a stack's first 200
    /// calls in a test. Beyond those, a repeatable estimate decides how much is the method's and how much its caller's.
    pub bytes: u64,
    /// The sampled processor time, less that of the counters.
    pub nanos: u64,
    /// The variance of the estimate in `bytes`, in KiB squared.
    #[serde(skip)]
    pub variance: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Cost) {
        self.calls = self.calls.saturating_add(other.calls);
        self.blocks = self.blocks.saturating_add(other.blocks);
        self.work = self.work.saturating_add(other.work);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.nanos = self.nanos.saturating_add(other.nanos);
        self.variance = self.variance.saturating_add(other.variance);
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        let mut sum = Cost::default();
        costs.for_each(|cost| sum += cost);
        sum
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MethodCost {
    pub own: Cost,
    /// This includes the project methods that it called. Recursion counts once.
    pub total: Cost,
}

/// A frame names running code as the source does, so that javac's numbering does not show.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// A name such as `pkg.Outer$Inner.name(int,List<T>)`, which is a key of [`super::ClassCode::methods`].
    pub method: Arc<str>,
    /// Code nested in the method is labelled `lambda`, or with the name of an unnamed local class's method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inner: Option<Arc<str>>,
}

/// Splits a method's full name into the binary name of its class and its own simple name.
pub fn split_name(method: &str) -> (&str, &str) {
    let name = method.split('(').next().unwrap_or_default();
    name.rsplit_once('.').unwrap_or((name, ""))
}

pub fn class_of(method: &str) -> &str {
    split_name(method).0
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.method)?;
        self.inner.iter().try_for_each(|inner| write!(f, "/{inner}"))
    }
}

/// A tree of calls. Recursion is folded, so that each stack still has all the methods that were on it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stacks {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Node {
    /// The depth is 0 where a test, or code that is not the project's, made the call.
    pub depth: usize,
    pub frame: Frame,
    pub own: Cost,
}

/// A node as workers send it and profiles store it: its depth, the number of its frame, and its calls, blocks, work,
/// bytes, nanoseconds and variance.
pub(super) type Row = [u64; 8];

impl Node {
    pub(super) fn from_row([depth, _, calls, blocks, work, bytes, nanos, variance]: Row, frame: &Frame) -> Node {
        Node { depth: depth as usize, frame: frame.clone(), own: Cost { calls, blocks, work, bytes, nanos, variance } }
    }
}

impl Stacks {
    /// Builds the tree from nodes in depth-first order. Siblings are sorted, and equal stacks are added up.
    pub fn new(nodes: impl IntoIterator<Item = Node>) -> Stacks {
        let mut costs = vec![Cost::default()];
        let mut callees = vec![BTreeMap::<Frame, usize>::new()];
        let mut path = vec![0];
        for Node { depth, frame, own } in nodes {
            path.truncate(depth.saturating_add(1));
            let caller = path[path.len() - 1];
            let position = *callees[caller].entry(frame).or_insert(costs.len());
            if position == costs.len() {
                costs.push(Cost::default());
                callees.push(BTreeMap::new());
            }
            costs[position] += own;
            path.push(position);
        }
        let mut nodes = Vec::with_capacity(costs.len());
        let mut pending = vec![take(&mut callees[0]).into_iter()];
        while let Some(siblings) = pending.last_mut() {
            if let Some((frame, position)) = siblings.next() {
                nodes.push(Node { depth: pending.len() - 1, frame, own: costs[position] });
                pending.push(take(&mut callees[position]).into_iter());
            } else {
                pending.pop();
            }
        }
        Stacks { nodes }
    }

    /// Each node is followed by all that it called. Siblings are in the order of their frames.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Names the method of each node, so a method may come more than once.
    pub fn methods(&self) -> impl Iterator<Item = &Arc<str>> {
        self.nodes.iter().map(|node| &node.frame.method)
    }

    pub fn total(&self) -> Cost {
        self.nodes.iter().map(|node| node.own).sum()
    }

    /// Gives the cost of each node together with all that it called.
    pub fn totals(&self) -> Vec<Cost> {
        let mut below: Vec<Cost> = Vec::new();
        let mut totals = vec![Cost::default(); self.nodes.len()];
        for (node, total) in self.nodes.iter().zip(&mut totals).rev() {
            below.resize(node.depth + 2, Cost::default());
            *total = take(&mut below[node.depth + 1]);
            *total += node.own;
            below[node.depth] += *total;
        }
        totals
    }

    /// Adds the costs up by method. Lambdas count as part of the method that holds them.
    pub fn by_method(&self) -> BTreeMap<Arc<str>, MethodCost> {
        let mut methods = BTreeMap::<Arc<str>, MethodCost>::new();
        let mut path: Vec<&str> = Vec::new();
        let mut on_path = HashMap::<&str, usize>::new();
        for (node, total) in self.nodes.iter().zip(self.totals()) {
            for left in path.drain(node.depth..) {
                on_path.entry(left).and_modify(|count| *count -= 1);
            }
            let cost = methods.entry(node.frame.method.clone()).or_default();
            cost.own += Cost { calls: if node.frame.inner.is_some() { 0 } else { node.own.calls }, ..node.own };
            let count = on_path.entry(&node.frame.method).or_default();
            if *count == 0 {
                cost.total += total;
            }
            *count += 1;
            path.push(&node.frame.method);
        }
        methods
    }

    /// Writes a line for each stack that has any of a measure, in the format that flame graph tools read.
    pub fn collapsed(&self, measure: impl Fn(&Cost) -> u64) -> String {
        let mut path = Vec::new();
        let mut text = String::new();
        for node in &self.nodes {
            path.truncate(node.depth);
            path.push(node.frame.to_string().replace([';', '\n', '\r'], "_"));
            if measure(&node.own) > 0 {
                text += &format!("{} {}\n", path.join(";"), measure(&node.own));
            }
        }
        text
    }
}

impl<'a> Sum<&'a Stacks> for Stacks {
    fn sum<I: Iterator<Item = &'a Stacks>>(all: I) -> Stacks {
        Stacks::new(all.flat_map(|stacks| &stacks.nodes).cloned())
    }
}
