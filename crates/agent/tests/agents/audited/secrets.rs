//! No card or hidden move gets out early: not to the chain, a strategy, a report or the JSON of a match.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use turngrid_agent::strategy::Failure;
use turngrid_bindings::{Battleship, Clocks, Holdem};
use turngrid_client::{DealOutcome, Error, MatchJson, Note, Write, chain::Chain, dealing::UnsafeStep};
use turngrid_domain::{Reason, Seat};
use turngrid_tests::Gauntlet;

use super::*;

fn public_json(club: &Club) -> Value {
    let mut rules = club.game.rules().unwrap();
    let (_, line) = club.game.replayed_match(&mut rules, 1).unwrap();
    json!(MatchJson::named(&state(club), Some(&line), &mut rules).unwrap())
}

fn null_moves(written: &Value) -> usize {
    written["moves"].as_array().unwrap().iter().filter(|chosen| chosen.is_null()).count()
}

#[test]
fn no_step_reaches_the_node_until_the_opponents_step_is_safe() {
    let club = started(&Gauntlet::ARTIFACT);
    tick_until(&club, |_| phase(&club) != Phase::Commit);
    let mut waited_in = Vec::new();
    while state(&club).status == Status::Active {
        let member = member_due(&club);
        while state(&club).due_player() == Some(address(member)) {
            club.make_safe();
            tick(&club);
        }
        if state(&club).status != Status::Active {
            break;
        }
        let refused = club.chain.refuse("");
        let report = tick_with(&club.game, opponent_of(member), Lowest);
        assert!(report.warnings[0].message.contains("until the opponent's last step is safely mined"), "{report:#?}");
        let seen = view_of(&club.game, opponent_of(member));
        if let Some(&chosen) = seen.legal_moves(&mut club.game.rules().unwrap()).unwrap().first() {
            let write = Write::Move { id: 1, chosen, turn: seen.state.total_turns, tag: Note::text("A tag.").unwrap() };
            assert!(matches!(club.game.write(&key(opponent_of(member)), &write), Err(Error::NotYetSafe(1))));
        }
        assert!(refused.lock().unwrap().is_empty());
        club.chain.before_sending(|_| Ok(()));
        waited_in.push(phase(&club));
    }
    for wanted in [Phase::Hide, Phase::Deal, Phase::Move, Phase::Reveal, Phase::Answer, Phase::Open, Phase::Show] {
        assert!(waited_in.contains(&wanted), "no wait in {wanted:?}, only in {waited_in:?}");
    }
    assert_eq!(state(&club).reason, Reason::Win);
}

#[test]
fn the_flop_waits_for_the_players_own_check_and_a_closing_hand_for_its_own_resignation() {
    let waits_for_own_step = |club: &Club| {
        let outcome = club.game.deal(&key(B), &state(club), &mut |_, _| {}).unwrap();
        matches!(outcome, DealOutcome::NotYetSafe(wait) if wait.step == UnsafeStep::OwnMove)
    };
    let club = started(&Holdem::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 5);
    club.make_safe();
    assert_eq!(tick(&club), "move");
    assert!(waits_for_own_step(&club));

    club.make_safe();
    club.game.write(&key(B), &Write::Resign { id: 1 }).unwrap();
    assert!(waits_for_own_step(&club));
    club.make_safe();
    assert_eq!(tick(&club), "show_hand");
}

#[test]
fn an_answer_is_sent_in_the_last_quarter_of_the_clock_although_the_shot_is_not_safe() {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 10);
    club.make_safe();
    tick(&club);
    club.chain.pass_time(Clocks::default().turn * 3 / 4 - 1);
    assert_eq!(tick(&club), "");
    club.chain.pass_time(2);
    assert_eq!(tick(&club), "move");
}

#[test]
fn a_secret_is_null_in_json_until_its_show_or_the_closing_audit() {
    let club = started(&Gauntlet::ARTIFACT);
    let mut counts = Vec::new();
    while state(&club).status == Status::Active {
        let written = public_json(&club);
        assert!(written.get("closing_hands").is_none());
        counts.push((written["shows"].as_array().unwrap().len(), null_moves(&written)));
        tick(&club);
    }
    // The first round has four hidden moves and five face-down cards, and the second has two of each.
    let most_in_round = |round| counts.iter().filter(|(shows, _)| *shows == round).map(|(_, nulls)| *nulls).max();
    assert_eq!([0, 1].map(most_in_round), [Some(9), Some(4)]);
    let written = public_json(&club);
    assert!(null_moves(&written) == 0 && written["closing_show"].is_array(), "{written:#}");
}

#[test]
fn a_timeout_leaves_the_last_round_hidden() {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 10);
    club.chain.pass_time(Clocks::default().turn + 1);
    club.game.write(&key(B), &Write::Claim { id: 1 }).unwrap();
    assert_eq!(null_moves(&public_json(&club)), 10);
}

/// Checks that it is shown its own secrets, and the opponent's only from earlier rounds.
struct Curious(Arc<Mutex<usize>>);

impl Strategy for Curious {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        let line = context.line.as_ref().unwrap();
        for secret in line.secrets() {
            let may_be_seen = secret.seat == context.seat || secret.turn < line.round_start();
            assert_eq!(secret.is_known, may_be_seen);
            assert!(may_be_seen || line.moves()[secret.turn] == 0);
            *self.0.lock().unwrap() += usize::from(!may_be_seen);
        }
        let hand = context.hand.clone().unwrap();
        assert_eq!(line.hand(context.seat, hand.random), Some(hand));
        Lowest.choose(context, turn)
    }
}

#[test]
fn a_strategy_sees_its_own_secrets_and_the_opponents_only_after_a_show() {
    let club = started(&Gauntlet::ARTIFACT);
    let kept_from_it = Arc::new(Mutex::new(0));
    while state(&club).status == Status::Active {
        kinds(&tick_with(&club.game, member_due(&club), Curious(kept_from_it.clone())));
    }
    assert!(*kept_from_it.lock().unwrap() > 10);
}

/// Tags each move with its hand, and then fails as an engine does whose answer quotes the hand.
struct Talkative;

impl Strategy for Talkative {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        let hand = context.hand.clone().unwrap();
        let fleet = context.rules.hand_name(&turn.state.position, Seat::A, &hand).unwrap_or_default();
        if hand.hidden.len() == 3 {
            return Err(Failure::BadAnswers(format!("\"my fleet is {fleet}\" is no legal move")).into());
        }
        Ok(Choice { chosen: turn.legal_moves[0], tag: Some(format!("My fleet is {fleet}.")) })
    }
}

#[test]
fn neither_a_report_nor_a_tag_has_a_hidden_move() {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |_| phase(&club) == Phase::Reveal);
    let report = json!(tick_with(&club.game, A, Talkative));
    let moves = &report["actions"].as_array().unwrap()[1..];
    assert_eq!(moves.len(), 3);
    assert!(moves.iter().all(|action| action["move"].is_null() && action["move_name"] == "hidden"), "{report:#}");
    assert!(report["errors"][0]["message"].as_str().unwrap().contains("no usable answer"), "{report:#}");
    assert!(!report.to_string().contains("fleet"), "{report:#}");
    assert_eq!(club.game.past_match(1).unwrap().tags, []);
}
