//! What each of a game's latest revisions changed, so that whoever waits on one match sleeps through the others.

use std::collections::{BTreeSet, VecDeque};

use turngrid_client::history::{PastMatch, Subject};

const REVISIONS_KEPT: usize = 1024;

#[derive(Default)]
pub(super) struct News {
    /// Oldest first. `None` is anything at all.
    changes: VecDeque<(u64, Option<BTreeSet<Subject>>)>,
    /// The latest revision that has been dropped.
    forgotten: u64,
}

impl News {
    pub fn add(&mut self, revision: u64, subjects: Option<BTreeSet<Subject>>) {
        self.changes.push_back((revision, subjects));
        if self.changes.len() > REVISIONS_KEPT {
            self.forgotten = self.changes.pop_front().map_or(0, |(revision, _)| revision);
        }
    }

    pub fn touches(&self, subjects: &BTreeSet<Subject>, since: u64) -> bool {
        let mut later = self.changes.iter().rev().take_while(|(revision, _)| *revision > since);
        since < self.forgotten || later.any(|(_, changed)| changed.as_ref().is_none_or(|it| !it.is_disjoint(subjects)))
    }
}

/// All that a match's page shows.
pub(super) fn subjects_of(id: u64, played: Option<&PastMatch>) -> BTreeSet<Subject> {
    let mut subjects = BTreeSet::from([Subject::Match(id)]);
    if let Some(played) = played {
        let said =
            played.players.map(|player| played.said_by(player)).map(|it| [it.opening, it.retrospective, it.hypothesis]);
        subjects.extend(said.into_iter().flatten().chain(played.tags.iter().map(|(_, tag)| *tag)).map(Subject::Note));
        subjects.extend(played.players.map(Subject::Player).into_iter().chain(played.rematch_id.map(Subject::Match)));
    }
    subjects
}
