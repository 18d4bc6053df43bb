//! The one loop with a language model: several versions at once, the job's word on each, and then repairs and
//! refinements. A version gets no credit: it is judged like any other patch.

use std::collections::HashSet;
use std::time::{Duration, Instant};
use std::{env, iter};

use itertools::Itertools;

use crate::budget::Budget;
use crate::edit::{Edit, FileChange, Patch};
use crate::evaluate::{Target, parallel};
use crate::jvm::KEY_VARIABLE;
use crate::model::{self, Client, Question, Spent, tokens_in};
use crate::rules::Refusals;
use crate::run::Run;
use crate::source::syntax::{self, descendants};
use crate::units::{count, counted};
use crate::{Progress, Result};

/// Asking stops here, to leave time for confirming.
const SHARE_FOR_ASKING: f64 = 0.6;
/// For a run that counts evaluations, and so has no end in time.
const LONGEST_WAIT: Duration = Duration::from_secs(1800);
/// No request is made whose reply would have to be shorter.
const LEAST_REPLY_TOKENS: u64 = 256;
const MOST_AT_ONCE: usize = 8;

pub struct Model<'a> {
    run: &'a Run<'a>,
    client: Client,
}

/// What is wanted of one method.
pub struct Task<'t> {
    pub target: &'t Target,
    /// The request, in whole sentences.
    pub goal: &'static str,
    pub diagnosis: String,
    /// A version that holds is sent back to be bettered. Otherwise the first round that has one is the last.
    pub is_refined: bool,
    pub time: Time,
}

/// How long the asking may go on.
#[derive(Clone, Copy)]
pub struct Time {
    /// No round begins later.
    end: Instant,
    /// For one reply. Local and reasoning models may think for many minutes.
    patience: Duration,
}

/// A model's version of a file.
#[derive(Clone)]
pub struct Suggestion(pub FileChange);

/// The job's word on a version. Each text is a clause for the model.
pub enum Feedback {
    /// The lowest cost is the best.
    Holds {
        cost: f64,
        words: String,
    },
    Fails(String),
}

/// The first prompt, and then the reply and the feedback that a further request follows up.
#[derive(Clone)]
struct Conversation {
    messages: Vec<String>,
    identity: String,
}

impl Time {
    pub fn within(budget: &Budget) -> Time {
        let left = budget.left().saturating_sub(budget.total().mul_f64(1.0 - SHARE_FOR_ASKING));
        Time { end: Instant::now() + left, patience: (budget.left() / 2).min(LONGEST_WAIT) }
    }

    pub fn is_over(self) -> bool {
        Instant::now() >= self.end
    }
}

impl Suggestion {
    /// An edit for each run of changed lines, so that patches of the lines between still apply.
    pub fn patch(&self) -> Patch {
        let FileChange { file, splices } = &self.0;
        Patch {
            edits: splices.iter().map(|it| Edit::replace(Refusals::MODEL, file, it.range.clone(), &it.text)).collect(),
        }
    }

    /// The same, as one edit that cannot be split.
    pub fn edit(&self) -> Edit {
        let FileChange { file, splices } = &self.0;
        let range = splices.first().map_or(0, |it| it.range.start)..splices.last().map_or(0, |it| it.range.end);
        Edit::replace(Refusals::MODEL, file, range.clone(), self.0.spliced(range))
    }
}

impl<'a> Model<'a> {
    /// There is none unless the user names an endpoint.
    pub fn of(run: &'a Run) -> Result<Option<Model<'a>>> {
        let Some(url) = &run.options.model_url else { return Ok(None) };
        let described = run.project.modules.iter().find_map(|it| it.test_run.environment.get(KEY_VARIABLE).cloned());
        let (key, cache) =
            (described.or_else(|| env::var(KEY_VARIABLE).ok()), run.output.folder().join(".gin/replies"));
        Ok(Some(Model { run, client: Client::new(url, run.options.model.clone(), key, cache)? }))
    }

    /// Gives the best version that holds, with its cost. `judge` gets each distinct version once.
    pub fn converse(
        &self,
        task: &Task,
        mut judge: impl FnMut(&Suggestion) -> Result<Feedback>,
    ) -> Result<Option<(Suggestion, f64)>> {
        let (Task { target, time, .. }, options) = (task, &self.run.options);
        let first = Conversation {
            messages: vec![model::prompt(task.goal, &task.diagnosis, &target.file, &target.method)],
            identity: format!("{} {target} {}", task.goal, target.file.text()),
        };
        let (width, mut seen) = (options.suggestions.get(), HashSet::from([tokens(target.file.text())]));
        let (mut open, mut best) = (vec![first.clone(); width], None::<(Suggestion, f64)>);
        // Later rounds leave half of the time to other methods.
        let last_round = Instant::now() + time.end.saturating_duration_since(Instant::now()) / 2;
        for round in 0..options.model_rounds.get() {
            if open.is_empty() || round > 0 && Instant::now() > last_round || super::deletes_files(target) {
                break;
            }
            let (mut repairs, mut refinement) = (Vec::new(), None);
            for reply in self.ask(task, &open, round * width)? {
                let version = model::text_from(&reply, &target.file, &target.method);
                if version.as_ref().is_ok_and(|text| !seen.insert(tokens(text))) {
                    continue;
                }
                let suggestion = version.map(|text| Suggestion(FileChange::to(&target.file, &text)));
                let feedback = match &suggestion {
                    Ok(suggestion) => judge(suggestion)?,
                    Err(why) => {
                        self.run.host.warn(&format!("No suggestion for {target}: {why}."));
                        Feedback::Fails(why.clone())
                    }
                };
                match feedback {
                    Feedback::Holds { cost, words } if best.as_ref().is_none_or(|(_, lowest)| cost < *lowest) => {
                        best = suggestion.ok().map(|suggestion| (suggestion, cost));
                        refinement =
                            Some(first.followed_by(reply, format!("That holds: {words}. Now do better still.")));
                    }
                    Feedback::Holds { .. } => {}
                    Feedback::Fails(why) => {
                        repairs.push(first.followed_by(
                            reply,
                            format!("That will not do: {why:.2000}. Mend it, or try another way."),
                        ));
                    }
                }
            }
            let refinements = refinement.into_iter().flat_map(iter::repeat);
            open = refinements.clone().take(1).chain(repairs).chain(refinements).take(width).collect();
            open.retain(|_| task.is_refined || best.is_none());
        }
        Ok(best)
    }

    /// Gives the code in the reply to one prompt, unless the model gives none or the limit on tokens forbids asking.
    pub fn code_for(&self, prompt: String, seed: u64, patience: Duration) -> Result<Option<String>> {
        let messages = &[prompt];
        let most_tokens = self.tokens_left().map(|left| left.saturating_sub(tokens_in(messages)));
        if most_tokens.is_some_and(|it| it < LEAST_REPLY_TOKENS) {
            return Ok(None);
        }
        let question = Question { messages, identity: &messages[0], seed, most_tokens };
        let reply = self.client.ask(&question, patience.min(LONGEST_WAIT), self.run.cancel)?;
        let reply = reply.inspect_err(|why| self.run.host.warn(&format!("The model gave no program: {why}.")));
        Ok(reply.ok().and_then(|reply| model::code_blocks(&reply).pop().map(str::to_owned)))
    }

    /// Says what the model has cost, on the console and in `result.json`.
    pub fn account(&self) {
        let Spent { requests, prompt_tokens, completion_tokens, is_estimated } = self.client.spent();
        let [prompts, replies] = [prompt_tokens, completion_tokens].map(|tokens| count(tokens as f64));
        let (requests, about) = (counted(requests, "request"), if is_estimated { "about " } else { "" });
        self.run.host.info(&format!("The model took {about}{prompts} tokens and gave {replies}, in {requests}."));
        self.run.output.add_to_result("model", &self.client.spent());
    }

    /// Whether neither the time nor the limit on tokens forbids a request. If one does, this says so.
    pub fn may_ask(&self, target: &Target, time: Time) -> bool {
        if time.is_over() {
            self.run.host.warn(&format!("The budget leaves no time to ask the model about {target} or later methods."));
        }
        !time.is_over() && self.tokens_left() != Some(0)
    }

    fn tokens_left(&self) -> Option<u64> {
        let Spent { prompt_tokens, completion_tokens, .. } = self.client.spent();
        Some(
            (self.run.options.model_tokens?.get() as u64)
                .saturating_sub(prompt_tokens)
                .saturating_sub(completion_tokens),
        )
    }

    /// Asks at once as many as the limit on tokens allows, and shares what is left among their replies.
    fn ask(&self, Task { target, time, .. }: &Task, wanted: &[Conversation], number: usize) -> Result<Vec<String>> {
        let Run { options, host, cancel, .. } = self.run;
        let reply_tokens = |asked: &[Conversation]| {
            let prompts = asked.iter().map(|it| tokens_in(&it.messages)).sum();
            Some(self.tokens_left()?.saturating_sub(prompts) / asked.len() as u64)
        };
        let fits = |count: &usize| reply_tokens(&wanted[..*count]).is_none_or(|each| each >= LEAST_REPLY_TOKENS);
        let asked = &wanted[..(1..=wanted.len()).take_while(fits).count()];
        if asked.len() < wanted.len() {
            host.warn(&format!("`modelTokens` allows {} of {} requests about {target}.", asked.len(), wanted.len()));
        }
        let Some(most_tokens) = asked.first().map(|_| reply_tokens(asked)) else { return Ok(Vec::new()) };
        host.progress(&Progress {
            phase: "asking the model",
            subject: Some(target.to_string()),
            ..Progress::default()
        });
        let numbered = asked.iter().zip(number as u64..).collect_vec();
        let replies = parallel::map(&mut vec![(); asked.len().min(MOST_AT_ONCE)], &numbered, |(), &(it, number)| {
            let (messages, seed) = (&it.messages, options.seed.wrapping_add(number));
            self.client.ask(&Question { messages, identity: &it.identity, seed, most_tokens }, time.patience, cancel)
        })?;
        let (replies, failures): (Vec<_>, Vec<String>) = replies.into_iter().partition_result();
        failures.iter().unique().for_each(|why| host.warn(&format!("No suggestion for {target}: {why}.")));
        Ok(replies)
    }
}

impl Conversation {
    fn followed_by(&self, reply: String, feedback: String) -> Conversation {
        let feedback =
            format!("{feedback} Reply with all of your change to the original file, in the same form as before.");
        let identity = format!("{} {reply}", self.identity);
        Conversation { messages: vec![self.messages[0].clone(), reply, feedback], identity }
    }
}

/// Versions that differ only in their layout are duplicates.
fn tokens(text: &str) -> String {
    let tree = syntax::parse(text);
    descendants(tree.root_node()).filter(|node| node.child_count() == 0).map(|node| &text[node.byte_range()]).join(" ")
}
