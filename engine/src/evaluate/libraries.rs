//! Where the tests' time goes, by library.

use std::cmp::Reverse;
use std::fmt;
use std::iter::Sum;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::units;

const NAMED: usize = 4;
/// A smaller share rests on a sample or two.
const LEAST_SHARE: f64 = 0.01;

/// The time of the threads that run the tests, the costliest library first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Libraries(pub Vec<Library>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Library {
    /// A jar's name without its version, `the project` or `the tests`.
    pub name: String,
    /// This includes the JDK's code that it calls.
    pub nanos: u64,
    pub waiting_nanos: u64,
}

impl Libraries {
    pub fn nanos(&self) -> u64 {
        self.0.iter().map(|it| it.nanos).sum()
    }

    fn shares(&self, part: fn(&Library) -> u64) -> String {
        let largest = self.0.iter().sorted_by_key(|it| Reverse(part(it))).take(NAMED);
        let shares = largest.map(|it| (&it.name, part(it) as f64 / self.nanos() as f64));
        shares.filter(|it| it.1 >= LEAST_SHARE).map(|(name, it)| format!("{name} {}", units::share(it))).join(", ")
    }
}

impl<'a> Sum<&'a Libraries> for Libraries {
    fn sum<I: Iterator<Item = &'a Libraries>>(parts: I) -> Libraries {
        let by_name = parts.flat_map(|part| &part.0).into_group_map_by(|it| &it.name).into_iter();
        let sums = by_name.map(|(name, all)| Library {
            name: name.clone(),
            nanos: all.iter().map(|it| it.nanos).sum(),
            waiting_nanos: all.iter().map(|it| it.waiting_nanos).sum(),
        });
        Libraries(sums.sorted_by_key(|it| (Reverse(it.nanos), it.name.clone())).collect())
    }
}

/// It reads as one or two sentences.
impl fmt::Display for Libraries {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "The tests' time is in: {}.", self.shares(|it| it.nanos))?;
        match self.shares(|it| it.waiting_nanos) {
            none if none.is_empty() => Ok(()),
            shares => {
                let all = self.0.iter().map(|it| it.waiting_nanos).sum::<u64>() as f64 / self.nanos() as f64;
                write!(f, " Waiting takes {} of it: {shares}.", units::share(all))
            }
        }
    }
}
