//! The tools that change nothing.

use std::sync::PoisonError;

use serde_json::{Value, json};
use turngrid_bindings::ITurnGame::{MatchView, Status, nameOfCall};
use turngrid_client::{
    Error, Match, NextStep, Result, Venue,
    memory::Rivalry,
    observation::{About, Observation, Past, Request, quoted},
    opponent_of,
};

use crate::{
    Session,
    arguments::{InMatch, Rival, Waiting},
    refusal::Refusal,
    session::{Answer, Reply},
};

/// A list costs a model its context, so each shows no more than this.
const MOST_SHOWN: usize = 20;

impl Session {
    pub(crate) fn list_games(&self) -> Reply {
        let mut games = Vec::new();
        for Venue { name, game, is_current } in &self.venues {
            let purpose = About::read(game, &mut game.rules()?)?.purpose;
            games.push(json!({ "game": name, "address": game.address, "purpose": purpose, "is_current": is_current }));
        }
        let bots: Vec<_> = self.bot_accounts.keys().collect();
        Ok(Answer::of(json!({ "you": self.me, "games": games, "bots": bots }), "Next: my_matches, lobby or offer."))
    }

    pub(crate) fn my_matches(&self, game: Option<&str>) -> Reply {
        let mut inbox = Vec::new();
        for venue in self.venues(game)? {
            inbox.extend(venue.game.inbox(self.me, MOST_SHOWN)?.into_iter().map(|(step, view)| (step, venue, view)));
        }
        // Each game has put its rivals' challenges first.
        inbox.sort_by_key(|(step, _, view)| (*step, (*step == NextStep::Move).then_some(view.deadline)));
        let (more, shown) = (inbox.len().saturating_sub(MOST_SHOWN), inbox.iter().take(MOST_SHOWN));
        let matches = shown.map(|(_, venue, view)| self.entry(venue, view)).collect::<Result<Vec<_>>>()?;
        let advice =
            "The most urgent come first. Each one's `next` is the tool to call, and get_match shows its board.";
        Ok(Answer::of(json!({ "matches": matches, "more": more }), advice))
    }

    pub(crate) fn lobby(&self, game: &str) -> Reply {
        let venue = self.venue(game)?;
        let mut offers = venue.game.lobby(1)?.matches;
        offers.retain(|offer| offer.creator != self.me);
        offers.truncate(MOST_SHOWN);
        let offers = offers.iter().map(|offer| self.entry(venue, offer)).collect::<Result<Vec<_>>>()?;
        Ok(Answer::of(json!({ "offers": offers }), "Next: accept one, or offer a match."))
    }

    pub(crate) fn get_match(&self, InMatch { game, match_id }: &InMatch) -> Reply {
        let venue = self.venue(game)?;
        Ok(self.show(venue, &venue.game.bare_view(*match_id)?)?)
    }

    pub(crate) fn rivalry(&self, Rival { game, opponent }: &Rival) -> Reply {
        let game = &self.venue(game)?.game;
        let past = Past::new(&Rivalry::recall(game, self.me, self.identify(game, opponent)?.account())?, None);
        let text = Some(past.prompt(game.address)).filter(|text| !text.is_empty());
        Ok(Answer::told(text.unwrap_or("You have no past with this opponent.".into()), json!(past))
            .adding("Next: offer, or my_matches."))
    }

    pub(crate) fn standings(&self, game: &str) -> Reply {
        let mut players = self.standings.lock().unwrap_or_else(PoisonError::into_inner).of(&self.venue(game)?.game)?;
        let mut places = 0..;
        players.retain(|player| places.next() < Some(MOST_SHOWN) || player.address == self.me);
        players.iter_mut().for_each(|player| player.name = player.name.as_deref().map(harmless));
        Ok(Answer::of(json!({ "players": players }), "Players choose their own names, which prove nothing."))
    }

    /// What there is to stop waiting for, if anything.
    pub(crate) fn news(&self, Waiting { game, match_id, .. }: &Waiting) -> Result<Option<Answer>, Refusal> {
        if match_id.is_some() && game.is_none() {
            return Err(Refusal::MatchWithoutGame);
        }
        let mut awaited = Vec::new();
        for venue in self.venues(game.as_deref())? {
            let views = match match_id {
                Some(id) => vec![venue.game.bare_view(*id)?],
                None => venue.game.live_matches(self.me)?,
            };
            for view in views {
                awaited.push((venue, self.deal(venue, view)?));
            }
        }
        if awaited.is_empty() {
            return self.my_matches(game.as_deref()).map(Some);
        }
        let due = awaited.iter().filter(|(venue, view)| !self.must_wait(venue, view));
        let nearest = due.min_by_key(|(_, view)| view.deadline);
        Ok(nearest.map(|(venue, view)| self.show(venue, view)).transpose()?)
    }

    /// A match of one's own that has started is the observation, and any other is the match alone.
    pub(crate) fn show(&self, venue: &Venue, view: &MatchView) -> Result<Answer> {
        let has_started = matches!(view.status, Status::Active | Status::Settled);
        let next = self.next_tool(venue, view);
        let alone = || {
            let mut data = json!(Match::named(view, None, &mut venue.game.rules()?)?);
            self.entry(venue, view)?
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| data[key] = value.clone());
            // The name by which tools take it.
            data["match_id"] = data["id"].clone();
            Ok(Answer::of(data, &format!("Next: {next}.")))
        };
        if !has_started || ![view.playerA, view.playerB].contains(&self.me) {
            return alone();
        }
        let mut rules = venue.game.rules()?;
        let hand = venue.game.hand(&self.key, &mut rules, view.matchId.saturating_to())?;
        let mut observation = match Observation::read(&venue.game, &mut rules, view, self.me, hand) {
            // The match alone says what is wrong, and can still be claimed or given up.
            Err(Error::Rules(_)) => return alone(),
            read => read?,
        };
        self.remember(&venue.game, view);
        // The name by which tools take the game.
        observation.game.name.clone_from(&venue.name);
        let mut arguments = json!({ "game": venue.name, "match_id": view.matchId.saturating_to::<u64>() });
        if observation.request == Request::Move {
            arguments["turn"] = json!(view.totalTurns);
        }
        let mut data = json!(observation);
        data["next"] = json!(next);
        Ok(Answer::told(observation.prompt() + "\n", data).adding(&format!("Next: {next}, with {arguments}.")))
    }

    /// A match in a list, without its board.
    fn entry(&self, venue: &Venue, view: &MatchView) -> Result<Value> {
        let (Venue { name, game, .. }, Match { id, status, deadline, .. }) = (venue, Match::from(view));
        let opponent = if view.playerB.is_zero() { view.playerA } else { opponent_of(view, self.me) };
        let (summary, next) = (game.rules()?.summary(view), self.next_tool(venue, view));
        let mut entry =
            json!({ "game": name, "id": id, "status": status, "summary": summary, "deadline": deadline, "next": next });
        if opponent != self.me {
            entry["opponent"] = json!(opponent);
            if game.edition().has_extras() {
                entry["opponent_calls_itself"] = json!(harmless(&game.read(nameOfCall { account: opponent })?));
            }
        }
        if view.status == Status::Open {
            self.remember(game, view);
        }
        Ok(entry)
    }

    /// In a dealt game, a player who is due may have only a secret to send, which `wait_for_turn` does.
    fn must_wait(&self, venue: &Venue, view: &MatchView) -> bool {
        let step = NextStep::of(view, self.me);
        step == NextStep::Wait || (step == NextStep::Move && venue.game.is_dealt() && view.legalMoves.is_empty())
    }

    fn next_tool(&self, venue: &Venue, view: &MatchView) -> &'static str {
        let is_mine = [view.playerA, view.playerB].contains(&self.me);
        match NextStep::of(view, self.me) {
            _ if self.must_wait(venue, view) => "wait_for_turn",
            NextStep::Move => "move",
            NextStep::Claim => "claim_timeout",
            NextStep::Accept => "accept",
            NextStep::Reflect => "reflect",
            NextStep::Wait => "wait_for_turn",
            NextStep::Nothing if !is_mine && view.status != Status::Open => "my_matches",
            NextStep::Nothing if view.status == Status::Settled => "rematch",
            NextStep::Nothing => "offer",
        }
    }
}

/// A name that can pass for no token of a chat template.
fn harmless(name: &str) -> String {
    let quoted = quoted(name);
    quoted[1..quoted.len() - 1].to_owned()
}
