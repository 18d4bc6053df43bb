//! Methods as a language model would write them. They get no credit: each is judged like any other patch.

use std::env;

use itertools::Itertools;

use crate::budget::Budget;
use crate::edit::Edit;
use crate::evaluate::Target;
use crate::jvm::KEY_VARIABLE;
use crate::model::{self, Client};
use crate::run::Run;
use crate::{Progress, Result};

/// Asking stops here, to leave time for judging.
const SHARE_FOR_ASKING: f64 = 0.6;

pub struct Model<'a> {
    run: &'a Run<'a>,
    client: Client,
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

    /// Distinct versions of a method that are meant to have a quality, such as "faster".
    pub fn suggest(&self, target: &Target, quality: &str, budget: &Budget) -> Result<Vec<Edit>> {
        let (Run { options, host, cancel, .. }, Target { file, method, .. }) = (self.run, target);
        let (prompt, mut edits) = (model::prompt(quality, file, method), Vec::new());
        for attempt in (0..options.suggestions.get() as u64).filter(|_| !super::deletes_files(target)) {
            if budget.fraction_spent() > SHARE_FOR_ASKING {
                host.warn(&format!("The budget leaves no time to ask the model for more versions of {target}."));
                break;
            }
            host.progress(&Progress {
                phase: "asking the model",
                subject: Some(target.to_string()),
                ..Progress::default()
            });
            let reply =
                self.client.ask(&prompt, options.seed.wrapping_add(attempt), model::patience(budget.left()), cancel)?;
            match reply
                .and_then(|it| model::edit_from(&it, file, method).ok_or("the reply holds no such method".into()))
            {
                Ok(edit) => edits.push(edit),
                Err(why) => host.warn(&format!("No suggestion for {target}: {why}.")),
            }
        }
        Ok(edits.into_iter().unique().collect())
    }
}
