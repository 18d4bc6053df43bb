//! Which test's program may run. All tests start at once, so that one that waits for Maven leaves no core idle.

use std::cell::Cell;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Maven 3.8 does not guard its local repository against a second process.
static REPOSITORY: Mutex<()> = Mutex::new(());
static DEMAND: Mutex<Demand> = Mutex::new(Demand { mavens: 0, others: 0 });
static FREED: Condvar = Condvar::new();

thread_local!(static HAS_TURN: Cell<bool> = const { Cell::new(false) });

struct Demand {
    /// One runs, and the rest wait for it.
    mavens: usize,
    others: usize,
}

/// Ends when dropped.
pub struct Turn {
    repository: Option<MutexGuard<'static, ()>>,
}

impl Turn {
    pub fn at_repository() -> Turn {
        assert!(!HAS_TURN.replace(true), "Maven cannot run beside another program of its test");
        DEMAND.lock().unwrap().mavens += 1;
        Turn { repository: Some(REPOSITORY.lock().unwrap_or_else(PoisonError::into_inner)) }
    }

    /// A test needs only one, however many programs it runs side by side.
    pub fn at_core() -> Option<Turn> {
        if HAS_TURN.replace(true) {
            return None;
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let is_full = |demand: &mut Demand| demand.others + demand.mavens.min(1) >= cores;
        FREED.wait_while(DEMAND.lock().unwrap(), is_full).unwrap().others += 1;
        Some(Turn { repository: None })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        HAS_TURN.set(false);
        let mut demand = DEMAND.lock().unwrap();
        match self.repository {
            Some(_) => demand.mavens -= 1,
            None => demand.others -= 1,
        }
        FREED.notify_all();
    }
}
