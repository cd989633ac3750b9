//! Plays a season's matches in parallel, and saves each match as it ends.

use std::{num::NonZeroUsize, sync::Arc, thread};

use parking_lot::Mutex;
use turngrid_agent::strategy::{Spend, SpendingLimit};

use crate::{
    Error, Event, Export, Exported, Options, Result, Seed,
    answers::AnswerStore,
    finished::{FinishedMatch, FinishedMatches},
    folder::Folder,
    funding::Funder,
    queue::Queue,
    runner::MatchRunner,
    supervisor::Supervisor,
    tournament::Tournament,
};

/// A match with a model mostly waits for its server, so more such matches can run than there are cores.
const JOBS_WITH_MODELS: usize = 4;

/// What a run starts from.
pub struct RunState<'a> {
    pub answers: Arc<dyn AnswerStore>,
    pub spending: SpendingLimit,
    /// The matches that earlier runs finished.
    pub finished: FinishedMatches,
    pub folder: Option<&'a Folder>,
}

/// The result of a run.
pub struct RunOutcome {
    pub played: FinishedMatches,
    pub spent: Spend,
    pub jobs: usize,
    pub stopped_by: Option<Error>,
    /// The seed that repeats the season, once that seed is no longer secret.
    pub seed: Option<Seed>,
}

/// Plays every unfinished match. A run that stops early is an error only if no match at all has finished.
pub fn play_all(
    tournament: &Tournament,
    state: RunState,
    options: &Options,
    listener: &(dyn Fn(Event) + Sync),
) -> Result<RunOutcome> {
    let RunState { answers, spending, finished, folder } = state;
    // On a node, a pair can have only one challenge waiting, and a return match is a rematch of the first.
    let is_in_order = |scheduled| {
        !tournament.chain_mode.is_private() || tournament.players_in(scheduled).iter().any(|player| player.has_memory())
    };
    let due = tournament.unfinished(&finished).map(|(index, scheduled)| (index, scheduled, is_in_order(scheduled)));
    let queue = Queue::new(due, options.halt.clone());
    if let Some(export) = &options.export {
        export.begin(&in_order(&finished))?;
    }
    listener(Event::Begun {
        finished: finished.matches.len() as u64,
        matches: tournament.scheduled_matches.len() as u64,
    });

    let jobs = count_jobs(tournament, options);
    let finished = Mutex::new(finished);
    let spending = Arc::new(spending);
    let runner = MatchRunner {
        tournament,
        options,
        played: &finished,
        started: folder.and_then(|folder| folder.started.as_ref()),
        answers: answers.clone(),
        spending: spending.clone(),
        funder: Funder::new(tournament.chain_mode, jobs),
        supervisor: Supervisor { options, queue: &queue, listener },
    };
    runner.funder.register_names(tournament.games, &tournament.competitors)?;
    let keep = |index: usize, one: FinishedMatch| {
        if let Err(cause) = save(index, &one.exported, &*answers, folder, options) {
            queue.halt(cause);
        }
        finished.lock().add(index, &tournament.scheduled_matches[index], one);
        listener(Event::Finished);
    };
    thread::scope(|scope| {
        for _ in 0..jobs {
            scope.spawn(|| {
                while let Some(index) = queue.next() {
                    queue.finish(index, runner.play(index, |one| keep(index, one)));
                }
            });
        }
    });
    // A season that will be resumed still needs its players' funds.
    let has_stopped_early = queue.has_stopped();
    if !has_stopped_early || folder.is_none() {
        for competitor in &tournament.competitors {
            if let Err(error) = runner.funder.return_unspent(&tournament.games[0], competitor) {
                runner.supervisor.warn(competitor, format!("its unspent funds were not returned: {error}"));
            }
        }
    }
    drop(runner);

    let finished = finished.into_inner();
    let stopped_by = match queue.into_cause_of_stop() {
        Some(cause) if finished.matches.is_empty() => return Err(cause),
        Some(cause) => Some(cause),
        None => sort_files(&finished, folder, options).err(),
    };
    let can_be_resumed = stopped_by.is_some() && folder.is_some();
    let seed = tournament.seeds.original().filter(|_| !can_be_resumed || tournament.seeds.secret.is_none());
    Ok(RunOutcome { played: finished, spent: spending.spent(), jobs, stopped_by, seed })
}

fn count_jobs(tournament: &Tournament, options: &Options) -> usize {
    let only_bots = tournament.competitors.iter().all(|competitor| competitor.player.is_built_in());
    let default = if !only_bots {
        JOBS_WITH_MODELS
    } else if tournament.chain_mode.is_private() {
        thread::available_parallelism().map_or(1, NonZeroUsize::get)
    } else {
        1
    };
    options.jobs.unwrap_or(default).max(1)
}

fn save(
    index: usize,
    exported: &Exported,
    answers: &dyn AnswerStore,
    folder: Option<&Folder>,
    options: &Options,
) -> Result<()> {
    if let Some(folder) = folder {
        folder.matches.add(exported)?;
    }
    answers.finish(index as u64 + 1)?;
    if let Some(export) = &options.export {
        export.add(exported)?;
    }
    Ok(())
}

/// Rewrites the files in the order of the schedule, since matches were added in the order in which they ended.
fn sort_files(finished: &FinishedMatches, folder: Option<&Folder>, options: &Options) -> Result<()> {
    let matches = in_order(finished);
    if let Some(folder) = folder {
        folder.matches.replace(&matches)?;
    }
    if let Some(export) = options.export.as_ref().and_then(Export::lines) {
        export.replace(&matches)?;
    }
    Ok(())
}

fn in_order(finished: &FinishedMatches) -> Vec<&Exported> {
    finished.matches.values().map(|one| &one.exported).collect()
}
