//! Has engines apply one refactoring, and compiles and compares what they make of it.

use std::collections::{HashMap, HashSet};
use std::sync::{LazyLock, Mutex};

use itertools::{Itertools, chain};
use regex::Regex;

use super::engines::{Engine, Reply};
use super::program::{Base, Case, Texts};
use crate::Result;
use crate::behaviour::{Behaviour, Change, Checker};
use crate::edit::Variant;
use crate::evaluate::{Baseline, Diagnostic, TestClass, top_level, write_classes};
use crate::judge::{Differences, Proof};
use crate::jvm::Bytes;
use crate::run::Run;

/// The share of a whole comparison's effort that one of a small program gets, and one of the project's code.
const EFFORT_ON_SEEDS: f64 = 0.02;
const EFFORT_ON_PROJECT: f64 = 0.1;
const MOST_TEST_CLASSES: usize = 4;
/// A JVM keeps something of each program that it has compared.
const COMPARISONS_IN_A_JVM: usize = 400;
const SERIAL_VERSION: &str = "serialVersionUID";
const READING_STACK: [&str; 3] = ["getStackTrace", "StackWalker", "getEnclosingMethod"];
/// A frame of a stack trace, the JVM's account of a null, or a name that the compiler gave.
static TELLS_OF_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\.java:\d|<local\d|because \\?"|because the return|\w\$(\d|\$Lambda)"#).expect("it is valid")
});

/// What all examiners of one base share.
pub struct Bench<'a> {
    pub run: &'a Run<'a>,
    pub engines: &'a [Engine],
    pub base: &'a Base<'a>,
    pub baseline: &'a Baseline,
    /// The calls that tests make into each file.
    pub scripts: Mutex<HashMap<String, Option<Bytes>>>,
}

pub struct Examiner<'a> {
    pub bench: &'a Bench<'a>,
    checker: Checker<'a>,
    comparisons: usize,
}

pub struct Outcome {
    pub engine: usize,
    /// The files that the engine has changed.
    pub after: Texts,
    pub effect: Effect,
}

pub enum Effect {
    Unchanged,
    /// The files did not compile before the change either, so it tells nothing.
    Unjudged,
    Refused(String),
    Crashed(String),
    DoesNotCompile(Diagnostic),
    Behaves(Behaviour),
}

impl<'a> Examiner<'a> {
    pub fn new(bench: &'a Bench<'a>, slot: usize) -> Examiner<'a> {
        Examiner { bench, checker: Checker::new(bench.base.workspace, slot), comparisons: 0 }
    }

    /// A result for which `is_new` does not hold counts as no change, and so costs nothing.
    pub fn examine(
        &mut self,
        case: &Case,
        engines: &[usize],
        is_new: impl Fn(usize, &Texts) -> bool,
    ) -> Result<Vec<Outcome>> {
        let Bench { run, base, .. } = self.bench;
        let texts = base.texts_of(&case.program);
        let outcomes = engines.iter().map(|&engine| {
            let (after, effect) = match self.bench.engines[engine].refactor(run, base, case)? {
                Reply::Refused(why) => (Texts::new(), Effect::Refused(why)),
                Reply::Crashed(how) => (Texts::new(), Effect::Crashed(how)),
                Reply::Done(mut after) => {
                    after.retain(|file, text| texts.get(file) != Some(&&*text));
                    let is_due = !after.is_empty() && is_new(engine, &after);
                    let effect = if is_due { self.judge(case, &after)? } else { Effect::Unchanged };
                    (after, effect)
                }
            };
            Ok(Outcome { engine, after, effect })
        });
        outcomes.collect()
    }

    fn judge(&mut self, case: &Case, changed: &Texts) -> Result<Effect> {
        let (base, texts) = (self.bench.base, self.bench.base.texts_of(&case.program));
        let files = base.originals(&case.program, changed);
        let mut change = match self.compile(&files, changed)? {
            Ok(change) => change,
            Err(effect) => return Ok(effect),
        };
        let differences = base.is_project().then(|| Differences::of(base.workspace, &change.before, &change.after));
        let Differences { methods, declarations, .. } = differences.transpose()?.unwrap_or_default();
        if !declarations.is_empty() {
            let all = texts.iter().map(|(&file, &text)| (file.clone(), text.clone())).collect();
            let Change { before, after, .. } = match self.compile(&all, changed)? {
                Ok(whole) => whole,
                Err(effect) => return Ok(effect),
            };
            let differing = chain(&before, &after).filter(|(name, _)| before.get(*name) != after.get(*name));
            let tops: HashSet<&str> = differing.map(|(name, _)| top_level(name)).collect();
            for (own, whole) in [(&mut change.before, &before), (&mut change.after, &after)] {
                let more = whole.iter().filter(|(name, _)| tops.contains(top_level(name)));
                own.extend(more.map(|(name, bytes)| (name.clone(), bytes.clone())));
            }
        }
        let needs_tests = !declarations.is_empty() || !methods.is_empty();
        let scripts = if needs_tests { self.scripts(&case.program.file, &change)? } else { None };
        let mentions = |texts: &Texts, word: &str| texts.values().map(|text| text.matches(word).count()).sum::<usize>();
        let after = &chain(files.clone(), changed.clone()).collect();
        let why = match self.compare(&change, scripts.as_ref())? {
            Behaviour::Differs(difference)
                if TELLS_OF_CODE.is_match(&format!("{} {}", difference.original, difference.variant))
                    || READING_STACK.iter().any(|word| mentions(&files, word) > 0) =>
            {
                "the program shows its own lines or names, which any refactoring changes".into()
            }
            Behaviour::Same { .. } if !declarations.is_empty() => {
                format!("{}, which tests, other modules, reflection or serialisation may notice", declarations[0])
            }
            Behaviour::Same { .. } if mentions(&files, SERIAL_VERSION) != mentions(after, SERIAL_VERSION) => {
                "it changes a serial version, so objects that were stored may no longer be read".into()
            }
            behaviour => return Ok(Effect::Behaves(behaviour)),
        };
        Ok(Effect::Behaves(Behaviour::Unchecked { why }))
    }

    /// Gives the classes of some files before and after the change, or else what that comes to.
    fn compile(&self, files: &Texts, changed: &Texts) -> Result<Result<Change, Effect>> {
        // A program that has been varied or cut may itself break the files around it.
        let Ok(before) = self.bench.base.compile(files)? else { return Ok(Err(Effect::Unjudged)) };
        Ok(match self.bench.base.compile(&chain(files.clone(), changed.clone()).collect())? {
            Ok(after) => Ok(Change::new(&Variant::default(), &before, &after, Proof::None, false)),
            Err(mut problems) => Err(Effect::DoesNotCompile(problems.swap_remove(0))),
        })
    }

    fn compare(&mut self, change: &Change, scripts: Option<&Bytes>) -> Result<Behaviour> {
        let Bench { run, base, .. } = self.bench;
        self.comparisons += 1;
        if self.comparisons.is_multiple_of(COMPARISONS_IN_A_JVM) {
            self.checker.rest();
        }
        let own = (!base.is_project()).then(|| base.workspace.new_folder("program-")).transpose()?;
        own.iter().try_for_each(|folder| write_classes(&change.before, folder.path()))?;
        let place = (base.module, own.as_ref().map(|it| it.path()));
        let effort = if base.is_project() { EFFORT_ON_PROJECT } else { EFFORT_ON_SEEDS };
        self.checker.check_briefly(place, change, scripts.map_or(&[], std::slice::from_ref), effort, run.options.seed)
    }

    fn scripts(&mut self, file: &str, change: &Change) -> Result<Option<Bytes>> {
        let Bench { base, baseline, scripts, .. } = self.bench;
        if let Some(known) = scripts.lock().expect("no holder panics").get(file) {
            return Ok(known.clone());
        }
        let class = file.trim_end_matches(".java").replace('/', ".");
        let own = change.before.keys().filter(|it| top_level(it) == class).cloned().collect_vec();
        let tests = baseline.loading(&own).into_iter().map(|test| (test.module, test.class)).unique();
        let nearest = tests.sorted_by_key(|(_, name)| !name.starts_with(&class)).take(MOST_TEST_CLASSES);
        let classes =
            nearest.map(|(module, name)| TestClass { module, name, methods: Default::default() }).collect_vec();
        let recorded = self.checker.record_scripts(base.module, change, &classes)?;
        if recorded.is_some() {
            // Tests have run in this JVM.
            self.checker.rest();
        }
        scripts.lock().expect("no holder panics").insert(file.into(), recorded.clone());
        Ok(recorded)
    }
}
