//! The strategy that passes each decision to an engine or a model.

use std::{sync::Arc, time::Duration};

use turngrid_client::observation::{About, MatchDetails, Observation, Past, Request};
use turngrid_domain::{Match, Turn};
use turngrid_rules::{RulesRunner, SeatTurn};

use super::{
    Choice, Context, Decision, Failure, Reflection, Strategy, answer,
    request::{Exchange, ExternalPlayer, PlayerRequest, Reply, TimeBudget},
};
use crate::{Error, Result};

/// How often one request is sent while its answers are unusable or, in an arena, missing.
pub const ATTEMPTS: usize = 3;

#[derive(Clone)]
pub struct ExternalStrategy {
    pub player: Arc<dyn ExternalPlayer>,
    pub time_limit: Duration,
    /// If this is false, every opponent is shown as a new one, and no notes are requested.
    pub remembers: bool,
}

impl ExternalStrategy {
    /// Asks until `read` accepts the answer. Each new request says why the previous answer was refused.
    fn ask<T>(
        &self,
        context: &mut Context,
        request: Request,
        state: Option<&Match>,
        read: impl Fn(&str, &Observation, &mut RulesRunner) -> Result<T, String>,
    ) -> Result<T> {
        let time = TimeBudget::starting_now(context.budget, self.time_limit);
        let observation = Observation { request, ..self.observe(context, state)? };
        let seat = context.seat;
        let legal_moves = observation.position.as_ref().map_or(&[][..], |shown| &shown.legal_moves);
        let may_move_again = state.is_some_and(|state| {
            let mut turn = SeatTurn::new(context.rules, &state.position, seat);
            legal_moves.iter().any(|chosen| turn.goes_on_after(&[*chosen]) == Ok(true))
        });
        let mut player_request = PlayerRequest { observation, time, may_move_again, takes_notes: self.remembers };
        let mut bad_answers = 0;
        while bad_answers < ATTEMPTS {
            player_request.observation.think_time_s = Some(time.for_answer().as_secs());
            let reply = match context.season.clone() {
                Some(season) => season.answers.answer(
                    &player_request,
                    &*self.player,
                    season.number,
                    &season.player,
                    &mut context.accounting(),
                ),
                None => player_request.send(&*self.player, &mut context.accounting(), &mut Exchange::default()),
            };
            let answer = match reply? {
                Reply::Text(text) => read(&text, &player_request.observation, context.rules),
                Reply::Redacted(text) => match read(&text, &player_request.observation, context.rules) {
                    Err(_) => continue,
                    answer => answer,
                },
                Reply::Unusable(why) => Err(why.into()),
            };
            match answer {
                Ok(answer) => return Ok(answer),
                Err(why) => player_request.observation.previous_error = Some(why),
            }
            bad_answers += 1;
            context.effort.bad_answers += 1;
        }
        Err(Failure::BadAnswers(player_request.observation.previous_error.unwrap_or_default()).into())
    }

    fn ask_for_texts<const N: usize>(
        &self,
        context: &mut Context,
        state: Option<&Match>,
        fields: [&str; N],
    ) -> Result<[Option<String>; N]> {
        if !self.remembers {
            return Ok([const { None }; N]);
        }
        let request = if state.is_some() { Request::Reflection } else { Request::Opening };
        self.ask(context, request, state, |text, _, _| answer::texts(text, fields, self.player.is_program()))
    }

    fn observe(&self, context: &mut Context, state: Option<&Match>) -> Result<Observation> {
        let &mut Context { game, me, opponent, seat, .. } = context;
        let about = About::read(game, context.rules)?;
        let mut seen = match state {
            Some(state) => {
                let progress = match &context.planned {
                    Some(planned) => planned.details(game, context.rules, context.hand.clone())?,
                    None => MatchDetails::read(game, context.rules, state, context.hand.clone())?,
                };
                Observation::of_match(about, game.address, context.rules, state, me, progress)?
            }
            None => Observation::opening(about, game.address, context.rules, me, opponent, seat),
        };
        let present = state.map(|state| Match { id: context.id_of(state), ..state.clone() });
        if let Some((shown, present)) = seen.position.as_mut().zip(present.as_ref()) {
            shown.match_id = present.id;
            shown.random_moves = context.season.as_ref().map_or(0, |season| season.random_moves);
        }
        let rivalry = self.remembers.then(|| context.recall()).transpose()?;
        let past = rivalry.map(|rivalry| Past::new(&rivalry, present.as_ref().map(|state| (game.address, state))));
        Ok(Observation { past: Some(past.unwrap_or_default()), ..seen })
    }
}

impl Strategy for ExternalStrategy {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        match self.decide(context, turn)? {
            Decision::Move(choice) | Decision::OfferDraw(choice) => Ok(choice),
            Decision::Moves(choices) => choices.into_iter().next().ok_or(Error::NoMove),
            Decision::AcceptDraw | Decision::Resign => Err(Error::Strategy("it would rather end the match".into())),
        }
    }

    fn decide(&mut self, context: &mut Context, turn: &Turn) -> Result<Decision> {
        let seat = context.seat;
        let hand = context.hand.clone();
        let knows_numbers = self.player.is_program();
        self.ask(context, Request::Move, Some(&turn.state), |text, observation, rules| {
            let state = observation.position.as_ref().expect("a match was observed");
            let choices = &mut SeatTurn::new(rules, &turn.state.position, seat).holding(hand.as_ref());
            answer::decision(text, &mut answer::AnswerContext { state, knows_numbers, choices })
        })
    }

    fn fork(&self) -> Option<Box<dyn Strategy + Send>> {
        Some(Box::new(self.clone()))
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        let [opening] = self.ask_for_texts(context, None, ["opening"])?;
        Ok(opening)
    }

    fn reflect(&mut self, context: &mut Context, state: &Match) -> Result<Reflection> {
        let [retrospective, hypothesis] = self.ask_for_texts(context, Some(state), ["retrospective", "hypothesis"])?;
        Ok(Reflection { retrospective, hypothesis })
    }
}
