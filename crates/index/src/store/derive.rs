//! The tables that are derived from the logs.

use alloy_primitives::{Address, B256};
use rusqlite::params;
use turngrid_bindings::ITurnGame::Status;
use turngrid_rules::RulesRunner;

use super::{Reader, Result, address, logs::Placed, matches::position_to_blob, signed};
use crate::history::{History, LogSubject, PastMatch, Profile};

/// What a match adds to its pair's totals.
struct Counted {
    pair: [Address; 2],
    status: u8,
    winner: Option<Address>,
    is_rated: bool,
}

impl Reader<'_> {
    /// Makes the rows of a subject what its logs now say.
    pub(super) fn derive(&self, subject: LogSubject, rules: &mut RulesRunner) -> Result<()> {
        match subject {
            LogSubject::Match(id) => self.derive_match(id, &self.logs_about(subject)?, rules),
            LogSubject::Player(player) => self.put_profile(player, &self.logged_profile(player)?),
            LogSubject::Note(hash) => self.fetch_again(hash),
        }
    }

    fn derive_match(&self, id: u64, logs: &[Placed], rules: &mut RulesRunner) -> Result<()> {
        let mut history = History::default();
        let mut last_change = None;
        let mut concluded_at = [0; 2];
        for (place, log) in logs {
            let concluded = history.matches.get(&id).map_or([false; 2], |game| game.concluded);
            concluded_at = [0, 1].map(|side| if concluded[side] { concluded_at[side] } else { *place });
            history.apply(log);
            let status = history.matches.get(&id).map(|game| game.status);
            if status != last_change.map(|(status, _)| status) {
                last_change = status.map(|status| (status, *place));
            }
        }
        self.remove_match(id)?;
        let Some((game, (_, place))) = history.matches.remove(&id).zip(last_change) else { return Ok(()) };
        let line = self.replay(id, &game, rules).ok().filter(|_| game.is_consistent());
        let id = signed(id);

        let counted =
            Counted { pair: game.pair(), status: game.status as u8, winner: game.winner, is_rated: game.is_rated() };
        self.run(
            "INSERT INTO matches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)",
            params![
                self.game.row,
                id,
                counted.pair[0].as_slice(),
                counted.pair[1].as_slice(),
                counted.status,
                counted.winner.as_ref().map(|winner| winner.as_slice()),
                counted.is_rated,
                game.deadline(self.game.clocks).map(signed),
                signed(logs[0].0),
                signed(place),
                game.line(),
                line.map(|line| position_to_blob(line.end())).unwrap_or_default(),
            ],
        )?;
        self.run("INSERT INTO unchecked VALUES (?1, ?2)", params![self.game.row, id])?;
        self.count(&counted, 1)?;
        self.want_notes_of(&game)?;
        self.add_hypotheses(id, &game, concluded_at)
    }

    /// Takes a match out of every table.
    fn remove_match(&self, id: u64) -> Result<()> {
        let game = self.game.row;
        let id = signed(id);
        let sql = "DELETE FROM matches WHERE game = ?1 AND id = ?2 RETURNING low, high, status, winner, rated";
        let mut removed = self.all(sql, params![game, id], |row| {
            let (pair, winner) = ([address(row, 0)?, address(row, 1)?], row.get::<_, Option<_>>(3)?.map(Address::new));
            Ok(Counted { pair, status: row.get(2)?, winner, is_rated: row.get(4)? })
        })?;
        let Some(counted) = removed.pop() else { return Ok(()) };

        self.run("DELETE FROM unchecked WHERE game = ?1 AND id = ?2", params![game, id])?;
        self.count(&counted, -1)?;
        for [player, rival] in both_ways(counted.pair) {
            let player = player.as_slice();
            let rival = rival.as_slice();
            let sql = "DELETE FROM hypotheses WHERE game = ?1 AND player = ?2 AND rival = ?3 AND id = ?4";
            self.run(sql, params![game, player, rival, id])?;
            let sql = "DELETE FROM pairs WHERE game = ?1 AND player = ?2 AND rival = ?3 AND met = 0";
            self.run(sql, params![game, player, rival])?;
        }
        Ok(())
    }

    /// Adds a match to its pair's totals `times` times.
    fn count(&self, counted: &Counted, times: i64) -> Result<()> {
        let is_settled = counted.status == Status::Settled as u8;
        if !is_settled && counted.status != Status::Active as u8 {
            return Ok(());
        }
        for [player, rival] in both_ways(counted.pair) {
            let [won, lost, drawn] = [Some(player), Some(rival), None]
                .map(|winner| times * i64::from(is_settled && counted.winner == winner));
            self.run(
                "INSERT INTO pairs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?5 * ?8, ?6 * ?8, ?7 * ?8) ON CONFLICT DO UPDATE SET
                    met = met + ?4, wins = wins + ?5, losses = losses + ?6, draws = draws + ?7,
                    rated_wins = rated_wins + ?5 * ?8, rated_losses = rated_losses + ?6 * ?8,
                    rated_draws = rated_draws + ?7 * ?8",
                params![self.game.row, player.as_slice(), rival.as_slice(), times, won, lost, drawn, counted.is_rated],
            )?;
        }
        Ok(())
    }

    /// `concluded_at` has the place of A's reflection, and of B's.
    fn add_hypotheses(&self, id: i64, game: &PastMatch, concluded_at: [u64; 2]) -> Result<()> {
        for ([player, rival], place) in both_ways(game.players).into_iter().zip(concluded_at) {
            let hash = game.said_by(player).hypothesis;
            if !hash.is_zero() {
                let rank = if self.game.edition.keeps_latest_hypothesis() { signed(place) } else { id };
                let values = params![self.game.row, player.as_slice(), rival.as_slice(), id, hash.as_slice(), rank];
                self.run("INSERT OR REPLACE INTO hypotheses VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values)?;
            }
        }
        Ok(())
    }

    /// What a player's logs say of it.
    pub(super) fn logged_profile(&self, player: Address) -> Result<Profile> {
        let logs = self.logs_about(LogSubject::Player(player))?;
        let mut history = History::of_logs(logs.iter().map(|(_, log)| log));
        Ok(history.profiles.remove(&player).unwrap_or_default())
    }

    pub(super) fn put_profile(&self, player: Address, profile: &Profile) -> Result<()> {
        if *profile == Profile::default() {
            return self.run(
                "DELETE FROM profiles WHERE game = ?1 AND player = ?2",
                params![self.game.row, player.as_slice()],
            );
        }
        let lower_name = profile.name.as_deref().map(str::to_lowercase);
        let values = params![self.game.row, player.as_slice(), profile.name, lower_name, profile.doctrine.as_slice()];
        self.run("INSERT OR REPLACE INTO profiles VALUES (?1, ?2, ?3, ?4, ?5)", values)?;
        self.want_note(profile.doctrine)
    }

    /// Has the notes that a match refers to fetched, whether or not a log says that they were published.
    pub(super) fn want_notes_of(&self, game: &PastMatch) -> Result<()> {
        let said = game.players.map(|player| game.said_by(player));
        let hashes = said.iter().flat_map(|said| [said.opening, said.retrospective, said.hypothesis]);
        hashes.chain(game.tags.iter().map(|(_, tag)| *tag)).try_for_each(|hash| self.want_note(hash))
    }

    pub(super) fn want_note(&self, hash: B256) -> Result<()> {
        if hash.is_zero() {
            return Ok(());
        }
        self.run("INSERT OR IGNORE INTO notes VALUES (?1, ?2, NULL)", params![self.game.row, hash.as_slice()])
    }

    /// A text that is known stays, since a hash has no other.
    pub(super) fn fetch_again(&self, hash: B256) -> Result<()> {
        let sql = "INSERT INTO notes VALUES (?1, ?2, NULL) ON CONFLICT DO UPDATE SET text = NULL WHERE text = ''";
        self.run(sql, params![self.game.row, hash.as_slice()])
    }
}

fn both_ways([a, b]: [Address; 2]) -> [[Address; 2]; 2] {
    [[a, b], [b, a]]
}
