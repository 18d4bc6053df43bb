//! Has engines apply one refactoring, and compiles and compares what they make of it.

use std::collections::HashMap;
use std::sync::Mutex;

use itertools::{Itertools, chain};

use super::engines::{Engine, Reply};
use super::program::{Base, Case, Texts};
use crate::Result;
use crate::behaviour::{Behaviour, Change, Checker};
use crate::edit::Variant;
use crate::evaluate::{Baseline, Diagnostic, TestClass, top_level, write_classes};
use crate::judge::Differences;
use crate::jvm::Bytes;
use crate::run::Run;

/// The share of a whole comparison's effort that one of a small program gets, and one of the project's code.
const EFFORT_ON_SEEDS: f64 = 0.02;
const EFFORT_ON_PROJECT: f64 = 0.1;
const MOST_TEST_CLASSES: usize = 4;
/// A JVM keeps something of each program that it has compared.
const COMPARISONS_IN_A_JVM: usize = 400;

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
        let originals = changed.keys().filter_map(|file| Some((file.clone(), (*texts.get(file)?).clone())));
        let mut files: Texts = chain(case.program.texts.clone(), originals).collect();
        let mut has_users = !base.is_project();
        loop {
            // A program that has been varied or cut may itself break the files around it.
            let Ok(before) = base.compile(&files)? else { return Ok(Effect::Unchanged) };
            let after = match base.compile(&chain(files.clone(), changed.clone()).collect())? {
                Ok(after) => after,
                Err(mut problems) => return Ok(Effect::DoesNotCompile(problems.swap_remove(0))),
            };
            let differences =
                base.is_project().then(|| Differences::of(base.workspace, &before, &after)).transpose()?;
            let is_redeclared = differences.as_ref().is_some_and(|it| !it.declarations.is_empty());
            if is_redeclared && !has_users {
                files.extend(base.users_of(&files));
                has_users = true;
                continue;
            }
            let needs_tests = is_redeclared || differences.is_some_and(|it| !it.methods.is_empty());
            let change = Change::new(&Variant::default(), &before, &after, false, false);
            let scripts = if needs_tests { self.scripts(&case.program.file, &change)? } else { None };
            return self.compare(&change, scripts.as_ref()).map(Effect::Behaves);
        }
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
        let (behaviour, facts) = self.checker.check_briefly(place, change, scripts, effort, run.options.seed)?;
        Ok(match facts.api_changes.iter().find(|it| behaviour.is_same() && !it.starts_with("adds")) {
            Some(clause) => Behaviour::Unchecked { why: format!("the edit {clause}, which other code may use") },
            None => behaviour,
        })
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
