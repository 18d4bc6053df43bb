//! The one place where the engine starts a process.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

use super::confinement;
use super::platform::Keeper;

/// It holds the key of the user's model, which no process of ours may see.
pub const KEY_VARIABLE: &str = "GIN_MODEL_KEY";

/// What becomes of descendants that have left their process group, as servers do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Daemons {
    Kill,
    /// Those of the user's own tools, such as Gradle's, may be serving another build by now.
    Spare,
}

/// A process and all that it starts. None gets the model's key, and all end when this is dropped or the engine dies.
pub struct Family {
    pub head: Child,
    keeper: Option<Keeper>,
}

impl Family {
    /// Takes the command, since it holds the child's ends of any pipes. With `confined_to`, the kernel is asked to
    /// refuse writes outside that folder.
    pub fn start(mut command: Command, daemons: Daemons, confined_to: Option<&Path>) -> io::Result<Family> {
        command.env_remove(KEY_VARIABLE);
        let mut keeper = Keeper::new(&mut command, daemons)?;
        let head = match confined_to {
            Some(folder) => confinement::spawn(&mut command, folder)?,
            None => command.spawn()?,
        };
        let kept = keeper.keep(&head);
        let family = Family { head, keeper: Some(keeper) };
        kept.map(|()| family)
    }

    pub fn kill(&mut self) {
        if let Some(keeper) = self.keeper.take() {
            keeper.kill(&mut self.head);
            let _ = self.head.wait();
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}
