//! One of the parts into which a run is split for a cluster.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest, Sha256};

const MOST_SHARDS: usize = 100_000;

/// One of the equal parts of a run, written `2/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shard {
    /// Shards are numbered from 1.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    pub const WHOLE: Shard = Shard { number: 1, count: 1 };

    /// Whether the item at a position, from 0, is this shard's.
    pub fn holds(self, position: usize) -> bool {
        position % self.count == self.number - 1
    }

    /// Whether a name is this shard's. This serves items that have no order on which all shards agree.
    pub fn holds_name(self, name: &str) -> bool {
        let digest = Sha256::digest(name);
        self.holds(u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]]) as usize)
    }

    pub fn folder(self) -> String {
        format!("shard-{}-of-{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Shard, String> {
        text.split_once('/')
            .and_then(|(i, n)| Some(Shard { number: i.trim().parse().ok()?, count: n.trim().parse().ok()? }))
            .filter(|it| (1..=it.count).contains(&it.number) && it.count <= MOST_SHARDS)
            .ok_or_else(|| format!("give I/N, such as `2/8`, where I is from 1 to N, and N at most {MOST_SHARDS}."))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}
