use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// Asks one run to stop. It belongs to the run, never to the process, which may be a build daemon.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    is_asked: Arc<AtomicBool>,
    parent: Option<Box<Cancel>>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.is_asked.store(true, Ordering::Relaxed);
    }

    /// Lets a server go on to its next request.
    pub(crate) fn reset(&self) {
        self.is_asked.store(false, Ordering::Relaxed);
    }

    /// Fails with [`Error::Cancelled`] once the run has been asked to stop.
    pub fn check(&self) -> Result<()> {
        self.parent.iter().try_for_each(|parent| parent.check())?;
        if self.is_asked.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Gives one for a part of the run, which stops with the run and can also stop alone.
    pub(crate) fn child(&self) -> Cancel {
        Cancel { is_asked: Arc::default(), parent: Some(Box::new(self.clone())) }
    }
}

#[test]
fn a_child_stops_with_its_parent_and_not_the_other_way_round() {
    let parent = Cancel::default();
    let (one, other) = (parent.child(), parent.child());
    one.cancel();
    assert!(one.check().is_err() && other.check().is_ok() && parent.check().is_ok());
    parent.cancel();
    assert!(other.check().is_err());
}
