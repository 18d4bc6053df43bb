//! A profile as `result.json` holds it, for the gate to read in any later release. `docs/profile.md` has the format.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::stacks::Row;
use super::{ClassCost, Frame, Inventory, Node, Profile, Query, Stacks, TestCost};
use crate::evaluate::Test;
use crate::jvm::Bytes;
use crate::{Error, IoContext, Result};

const FORMAT: u32 = 2;
/// This is raised whenever the same code would give other counts.
const COUNTING: u32 = 1;
/// This limits the file, and also all its classes when they are unpacked.
const MOST_MEBIBYTES: u64 = 1024;

#[derive(Serialize, Deserialize)]
pub struct Stored {
    format: u32,
    counting: u32,
    inventory: Inventory,
    frames: Vec<Frame>,
    classes: Vec<StoredClass>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredClass {
    module: usize,
    name: String,
    wall_nanos: u64,
    /// [`Costs`] as gzipped JSON, which packs well because the tests of a class have much the same stacks.
    costs: Bytes,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Costs {
    tests: Vec<StoredTest>,
    set_aside: Vec<(Test, String)>,
    #[serde(default)]
    uncounted: BTreeSet<Arc<str>>,
    #[serde(default)]
    was_cold: bool,
    set_up: Vec<Row>,
    initialisation: Vec<Row>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct StoredTest {
    test: Test,
    wall_nanos: u64,
    stacks: Vec<Row>,
    /// These are positions among the frames.
    initialised: Vec<usize>,
    queries: Option<Vec<Query>>,
    #[serde(default)]
    library_work: u64,
}

impl Profile {
    pub fn stored(&self) -> Stored {
        let mut numbers = FrameNumbers::default();
        let classes = self.classes.iter().map(|class| numbers.store(class)).collect();
        let frames = numbers.0.into_iter().sorted_by_key(|&(_, number)| number).map(|(frame, _)| frame).collect();
        Stored { format: FORMAT, counting: COUNTING, inventory: self.inventory.clone(), frames, classes }
    }

    /// Reads the `result.json` of a profile job, or the folder that holds it.
    pub fn read(path: &Path) -> Result<Profile> {
        let path = &if path.is_dir() { path.join("result.json") } else { path.to_owned() };
        let refuse = |why: String| {
            Error::Input(format!(
                "the profile {} {why}. Run the profile job, and name the result.json that it writes.",
                path.display()
            ))
        };
        if !path.exists() {
            return Err(refuse("does not exist".into()));
        }
        let limit = MOST_MEBIBYTES << 20;
        let file = File::open(path).cannot("read", path)?;
        let mut bytes = Vec::new();
        if file.metadata().cannot("read", path)?.len() > limit
            || file.take(limit + 1).read_to_end(&mut bytes).cannot("read", path)? as u64 > limit
        {
            return Err(refuse(too_large()));
        }
        parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(refuse)
    }
}

fn too_large() -> String {
    format!("is larger than {MOST_MEBIBYTES} MiB; `tests` would narrow it")
}

fn parse(text: &str) -> Result<Profile, String> {
    #[derive(Deserialize)]
    struct Document<P> {
        job: Option<String>,
        profile: Option<P>,
    }
    #[derive(Deserialize)]
    struct Versions {
        format: u32,
        counting: Option<u32>,
    }
    let document: Document<Versions> =
        serde_json::from_str(text).map_err(|cause| format!("is not the JSON of a profile ({cause})"))?;
    match (document.profile, document.job) {
        (Some(Versions { format: 1..=FORMAT, counting: Some(COUNTING) }), _) => {}
        (Some(_), _) => return Err("comes from a release of gin that stores or counts differently".into()),
        (None, Some(job)) if job != "profile" => return Err(format!("is the result of the {job:.30} job")),
        (None, _) => return Err("holds no measurements".into()),
    }
    let document: Document<Stored> = serde_json::from_str(text).map_err(damaged)?;
    let Stored { inventory, frames, classes, .. } = document.profile.expect("its versions were read");
    let mut room = MOST_MEBIBYTES << 20;
    let restore = |class: StoredClass| {
        let mut json = Vec::new();
        let size = GzDecoder::new(&*class.costs.0).take(room + 1).read_to_end(&mut json).map_err(damaged)?;
        room = room.checked_sub(size as u64).ok_or_else(too_large)?;
        let restored = class.restore(serde_json::from_slice(&json).map_err(damaged)?, &frames);
        let restored = restored.filter(|class| class.module < inventory.modules.len());
        restored.ok_or_else(|| damaged("it refers to a method or module that it lacks"))
    };
    let classes = classes.into_iter().map(restore).try_collect()?;
    Ok(Profile { inventory, classes })
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("is damaged ({cause})")
}

impl StoredClass {
    fn restore(self, costs: Costs, frames: &[Frame]) -> Option<ClassCost> {
        let node = |row: Row| Some(Node::from_row(row, frames.get(row[1] as usize)?));
        let stacks = |rows: Vec<Row>| rows.into_iter().map(node).collect::<Option<Vec<_>>>().map(Stacks::new);
        let test = |stored: StoredTest| {
            let initialised = stored.initialised.iter().map(|&frame| Some(frames.get(frame)?.method.clone()));
            Some(TestCost {
                initialised: initialised.collect::<Option<_>>()?,
                test: Test { module: self.module, ..stored.test },
                stacks: stacks(stored.stacks)?,
                queries: stored.queries,
                library_work: stored.library_work,
                wall_nanos: stored.wall_nanos,
            })
        };
        Some(ClassCost {
            tests: costs.tests.into_iter().map(test).collect::<Option<_>>()?,
            set_aside: costs.set_aside,

            uncounted: costs.uncounted,
            was_cold: costs.was_cold,
            set_up: stacks(costs.set_up)?,
            initialisation: stacks(costs.initialisation)?,
            module: self.module,
            name: self.name,
            wall_nanos: self.wall_nanos,
            ..ClassCost::default()
        })
    }
}

/// Gives each frame a number when it is first seen.
#[derive(Default)]
struct FrameNumbers(HashMap<Frame, usize>);

impl FrameNumbers {
    fn store(&mut self, class: &ClassCost) -> StoredClass {
        let costs = Costs {
            tests: class.tests.iter().map(|test| self.test(test)).collect(),
            set_aside: class.set_aside.clone(),
            uncounted: class.uncounted.clone(),
            was_cold: class.was_cold,
            set_up: self.rows(&class.set_up),
            initialisation: self.rows(&class.initialisation),
        };
        let mut packed = Vec::new();
        let json = serde_json::to_vec(&costs).expect("it has only lists, numbers and text");
        GzEncoder::new(&json[..], Compression::default()).read_to_end(&mut packed).expect("it works in memory");
        StoredClass {
            module: class.module,
            name: class.name.clone(),
            wall_nanos: class.wall_nanos,
            costs: Bytes(packed.into()),
        }
    }

    fn test(&mut self, cost: &TestCost) -> StoredTest {
        let frames = cost.initialised.iter().map(|method| Frame { method: method.clone(), inner: None });
        StoredTest {
            initialised: frames.map(|frame| self.of(&frame)).collect(),
            test: cost.test.clone(),
            wall_nanos: cost.wall_nanos,
            stacks: self.rows(&cost.stacks),
            queries: cost.queries.clone(),
            library_work: cost.library_work,
        }
    }

    fn rows(&mut self, stacks: &Stacks) -> Vec<Row> {
        let row = |Node { depth, frame, own }: &Node| {
            [*depth as u64, self.of(frame) as u64, own.calls, own.blocks, own.work, own.bytes, own.nanos, own.variance]
        };
        stacks.nodes().iter().map(row).collect()
    }

    fn of(&mut self, frame: &Frame) -> usize {
        let next = self.0.len();
        *self.0.entry(frame.clone()).or_insert(next)
    }
}
