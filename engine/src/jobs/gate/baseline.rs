//! Reads a stored profile, and checks that the working tree can be compared with it.

use std::path::Path;

use itertools::Itertools;

use super::changes::Changes;
use crate::profile::{Inventory, Profile};
use crate::{Error, Result};

/// If there are at least this many classes and all of their declarations differ, it is the compiler that changed.
const CLASSES_TO_TELL: usize = 4;

pub fn read(path: &Path) -> Result<Profile> {
    if !path.exists() {
        return Err(Error::Input(format!(
            "the baseline {} does not exist. Run the profile job on the target branch and keep its result.json, or use \
             `base`, which needs nothing stored.",
            path.display()
        )));
    }
    Profile::read(path)
}

/// Refuses a baseline that cannot be compared with. For any other, it returns remarks on what may skew the counts.
pub fn check(old: &Inventory, new: &Inventory, changes: &Changes, name: &str) -> Result<Vec<String>> {
    let pairs = changes.modules.iter().zip(&new.modules).filter_map(|(at, new)| Some((&old.modules[(*at)?], new)));
    let pairs = pairs.collect_vec();
    if !pairs.iter().any(|(old, new)| new.main.keys().any(|class| old.main.contains_key(class))) {
        return Err(Error::Input(format!(
            "{name} has none of this build's modules and classes. Name a profile of this project, made by \
             the same build tool."
        )));
    }
    let mut remarks = Vec::new();
    for (old, new) in pairs.iter().map(|(old, new)| (&old.jdk, &new.jdk)).filter(|(old, new)| old != new).unique() {
        let difference = format!("{name} is from a different JDK, {old}, and the tests now run on {new}");
        if release(old) != release(new) {
            return Err(Error::Input(format!(
                "{difference}. Work and allocation inside the JDK differ between releases: make the baseline again \
                 on this JDK, or use `base`."
            )));
        }
        remarks.push(format!("Note that {difference}. Updates of one release seldom change the counts."));
    }
    let sets = pairs.iter().flat_map(|(old, new)| [(&old.main, &new.main), (&old.tests, &new.tests)]);
    let same_digests =
        sets.flat_map(|(old, new)| new.iter().filter_map(|(name, class)| Some(old.get(name)?.digest == class.digest)));
    let is_same = same_digests.collect_vec();
    if is_same.len() >= CLASSES_TO_TELL && !is_same.contains(&true) {
        remarks.push(format!(
            "Every class differs from {name}, which seems to be compiled for another release of Java. \
             That alone can change the counts: make the baseline again."
        ));
    }
    Ok(remarks)
}

/// Takes `17` from `OpenJDK 64-Bit Server VM 17.0.9`. For Java 8 it gives `1`.
fn release(jdk: &str) -> Option<&str> {
    jdk.rsplit(' ').next()?.split(|c: char| !c.is_ascii_digit()).next()
}
