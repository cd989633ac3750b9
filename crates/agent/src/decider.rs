//! Asks a strategy for its decisions, and turns them into writes.

use std::time::Duration;

use alloy_primitives::Address;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_client::{GuardedWrite, Write};
use turngrid_domain::Match;
use turngrid_rules::RulesRunner;

use crate::{
    ActionKind, Result, Subject,
    strategy::{Context, Effort, Reflection, Strategy},
    submitter::{PlannedWrite, Submitter},
};

pub(crate) struct Decider {
    pub strategy: Box<dyn Strategy>,
    /// Loaded when first needed, since that can cost an idle tick a request.
    rules: Option<RulesRunner>,
}

/// A way into a match.
#[derive(Clone, Copy)]
pub(crate) enum MatchEntry<'a> {
    /// Offer a match to an account, or to anyone if the address is zero.
    Offer(Address),
    /// Accept an offer.
    Accept(&'a Match),
    /// Ask for a settled match's rematch.
    Rematch(&'a Match),
}

impl MatchEntry<'_> {
    pub fn opponent(self, me: Address) -> Address {
        match self {
            Self::Offer(opponent) => opponent,
            Self::Accept(offer) => offer.creator,
            Self::Rematch(settled) => settled.opponent_of(me),
        }
    }

    pub fn subject(self, submitter: &Submitter) -> Subject {
        match self {
            Self::Offer(opponent) => submitter.subject(opponent),
            Self::Accept(state) | Self::Rematch(state) => submitter.subject_of(state),
        }
    }
}

impl Decider {
    pub fn new(strategy: Box<dyn Strategy>) -> Self {
        Self { strategy, rules: None }
    }

    pub fn rules(&mut self, submitter: &Submitter) -> Result<&mut RulesRunner> {
        load(&mut self.rules, submitter)
    }

    /// The write that offers or accepts a match, with the strategy's opening.
    pub fn entry(&mut self, submitter: &Submitter, entry: MatchEntry, budget: Duration) -> Result<PlannedWrite> {
        let opponent = entry.opponent(submitter.address);
        let subject = entry.subject(submitter);
        let seat = match entry {
            MatchEntry::Offer(_) => Seat::A,
            MatchEntry::Accept(offer) => offer.seat_of(submitter.address),
            MatchEntry::Rematch(settled) => settled.seat_of(opponent),
        };
        let opening = self.consult(submitter, opponent, seat, budget, |strategy, context| strategy.opening(context))?;
        let opening = submitter.note(&subject, opening)?;
        let id = subject.match_id.unwrap_or_default();
        let (kind, write) = match entry {
            MatchEntry::Offer(_) => (ActionKind::Offer, Write::Offer { opponent, opening }),
            MatchEntry::Accept(offer) if offer.player_b.is_none() => (ActionKind::Join, Write::Accept { id, opening }),
            MatchEntry::Accept(_) => (ActionKind::Accept, Write::Accept { id, opening }),
            MatchEntry::Rematch(_) => (ActionKind::Rematch, Write::Rematch { id, opening }),
        };
        let state = if let MatchEntry::Accept(offer) = entry { Some(offer.clone()) } else { None };
        Ok(PlannedWrite::new(GuardedWrite { write, state }, kind, subject))
    }

    /// The write that concludes a settled match, with the strategy's reflection.
    pub fn reflection(&mut self, submitter: &Submitter, state: &Match, budget: Duration) -> Result<PlannedWrite> {
        let id = state.id;
        let me = submitter.address;
        let subject = submitter.subject_of(state);
        // No strategy is asked about a position that the rules cannot draw.
        self.rules(submitter)?.cells(&state.position)?;
        let Reflection { retrospective, hypothesis } =
            self.consult(submitter, state.opponent_of(me), state.seat_of(me), budget, |strategy, context| {
                strategy.reflect(context, state)
            })?;
        let retrospective = submitter.note(&subject, retrospective)?;
        let hypothesis = submitter.note(&subject, hypothesis)?;
        Ok(submitter.plan_write(
            ActionKind::Conclude,
            state,
            Write::Conclude { id, retrospective, hypothesis, rematch: None },
        ))
    }

    /// Gives the strategy its context for one decision, and reports its effort and its warnings.
    pub fn consult<T>(
        &mut self,
        submitter: &Submitter,
        opponent: Address,
        seat: Seat,
        budget: Duration,
        ask: impl FnOnce(&mut dyn Strategy, &mut Context) -> Result<T>,
    ) -> Result<T> {
        let game = submitter.game;
        let me = submitter.address;
        let rules = load(&mut self.rules, submitter)?;
        let effort = &mut Effort::default();
        let warnings = &mut Vec::new();
        let mut context = Context {
            game,
            rules,
            me,
            opponent,
            seat,
            hand: None,
            line: None,
            planned: None,
            secret: submitter.strategy_secret,
            time_left: Duration::MAX,
            budget,
            effort,
            warnings,
            season: None,
        };
        let answer = ask(&mut *self.strategy, &mut context);
        submitter.journal.count(*effort);
        warnings.drain(..).for_each(|message| submitter.warn(submitter.subject(opponent), message));
        answer
    }
}

fn load<'r>(rules: &'r mut Option<RulesRunner>, submitter: &Submitter) -> Result<&'r mut RulesRunner> {
    Ok(match rules {
        Some(rules) => rules,
        None => rules.insert(submitter.game.rules()?),
    })
}
