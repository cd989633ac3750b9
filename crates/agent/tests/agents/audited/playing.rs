//! Honest players take every step by themselves, to the end of the closing audit.

use std::sync::{Arc, Mutex};

use serde_json::json;
use turngrid_agent::{Error as AgentError, HouseBots, strategy::Decision};
use turngrid_bindings::{Battleship, Clocks, Holdem};
use turngrid_client::{
    Error, Note, Write,
    chain::{self, Chain},
    memory::Rivalry,
    observation::Past,
};
use turngrid_domain::{Reason, Seat, WaitingFor};
use turngrid_tests::{FailingShow, Gauntlet, WholeDeck};

use super::*;

/// The turns in which both fleets are placed.
const PLACEMENTS: u16 = 10;

/// Gives one answer to every request for a move.
struct Deciding(fn(&Turn) -> Decision);

impl Strategy for Deciding {
    fn choose(&mut self, _: &mut Context, _: &Turn) -> Result<Choice> {
        Err(AgentError::NoMove)
    }

    fn decide(&mut self, _: &mut Context, turn: &Turn) -> Result<Decision> {
        Ok(self.0(turn))
    }
}

const BROKEN: Deciding = Deciding(|_| Decision::Moves(Vec::new()));
const OFFERS_DRAW: Deciding = Deciding(|turn| Decision::OfferDraw(turn.legal_moves[0].into()));

fn with_fleets_placed() -> Club {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |state| state.total_turns >= PLACEMENTS);
    club
}

#[test]
fn a_hand_of_holdem_that_is_checked_down_takes_these_ticks() {
    let club = started(&Holdem::ARTIFACT);
    let ticks = |count| (0..count).map(|_| tick(&club)).collect::<Vec<_>>();
    assert_eq!(ticks(3), ["commit", "commit reveal", "reveal"]);
    assert_eq!(ticks(3), ["deal", "deal move", "move deal"]);
    assert_eq!(ticks(8), ["deal", "move", "move", "deal"].repeat(2));
    assert_eq!(ticks(4), ["deal", "move", "move show_hand", "show_hand deal"]);
}

#[test]
fn after_every_transaction_the_logs_give_what_the_contract_holds() {
    for game in [&Gauntlet::ARTIFACT, &WholeDeck::ARTIFACT, &FailingShow::ARTIFACT] {
        let club = started(game);
        let onlooker = Game::open(club.chain.inner.clone(), club.game.address, None).unwrap();
        let phases = Arc::new(Mutex::new(Vec::new()));
        let seen = phases.clone();
        club.chain.after_sending(move |_| {
            let mut rules = onlooker.rules().unwrap();
            let (played, line) = onlooker.replayed_match(&mut rules, 1).unwrap();
            assert_eq!(played, onlooker.past_match(1).unwrap());
            assert_eq!(line, played.replay(&mut rules).unwrap());

            let now = onlooker.chain.head().unwrap().now;
            let logged = played.state(1, line.end(), &mut rules, Clocks::default(), now).unwrap();
            assert_eq!(logged, onlooker.read_match(1).unwrap());
            let deal = played.deal_state(&mut rules, line.end()).unwrap();
            assert_eq!(deal.to_abi(), onlooker.read(dealOfCall { id: U256::ONE }).unwrap());
            seen.lock().unwrap().push(deal.phase());
            onlooker.chain.pass_time(7);
        });
        play_to_the_end(&club);
        assert!(phases.lock().unwrap().contains(&Phase::Show), "{}", game.name);
        assert_eq!(club.game.history(None, &mut |_, _| {}).unwrap().matches[&1], club.game.past_match(1).unwrap());
    }
}

#[test]
fn a_new_process_with_nothing_on_disk_has_the_hand_that_the_audit_then_reveals() {
    let club = started(&Gauntlet::ARTIFACT);
    // Each player's last hand in each of the two rounds.
    let mut recovered = [[None, None], [None, None]];
    while state(&club).status == Status::Active {
        let round = club.game.past_match(1).unwrap().shown_rounds().len();
        for member in [A, B] {
            recovered[round][member - A] = view_of(&club.restarted_with_empty_disk(), member).hand;
        }
        kinds(&tick_with(&club.restarted_with_empty_disk(), member_due(&club), Lowest));
    }
    let played = club.game.past_match(1).unwrap();
    assert_eq!((played.winner, played.reason), (Some(address(A)), Reason::Win));
    let revealed = [played.shown_rounds()[0].hands(12), played.closing_hands(12).unwrap()];
    assert!(revealed.as_flattened().iter().all(|hand| !hand.cards.is_empty() && !hand.hidden.is_empty()));
    assert_eq!(recovered, revealed.map(|hands| hands.map(Some)));
}

#[test]
fn either_player_continues_a_long_audit_and_nobody_runs_out_of_time_in_it() {
    for finisher in [A, B] {
        let club = started(&WholeDeck::ARTIFACT);
        tick_until(&club, |_| phase(&club) == Phase::Show);
        let hang_up = chain::Error::Unreachable { server: "the node".into(), cause: "it hung up".into() };
        club.chain.fail_once("audit(", hang_up);
        while state(&club).waiting_for != WaitingFor::Audit {
            tick_with(&club.game, member_due(&club), Lowest);
        }
        club.chain.pass_time(10 * Clocks::default().turn);

        let done = kinds(&tick_with(&club.restarted_with_empty_disk(), finisher, Lowest));
        assert!(done.starts_with("audit audit") && done.ends_with("audit conclude"), "{done}");
        assert_eq!((state(&club).winner, state(&club).reason), (Some(address(A)), Reason::Win));
    }
}

#[test]
fn a_fleet_is_one_transaction_and_no_strategy_is_asked_for_the_answer_to_a_shot() {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |state| state.total_turns > 0);
    let block = club.chain.head().unwrap().block.number;
    assert_eq!(tick(&club), ["move"; 5].join(" "));
    assert_eq!(club.chain.head().unwrap().block.number, block + 1);

    // Both fleets begin in the corner at which A fires.
    assert_eq!(tick(&club), "move");
    let report = tick_with(&club.game, B, BROKEN);
    let answers: Vec<_> = report.actions.iter().map(|action| &*action.played.as_ref().unwrap().move_name).collect();
    assert_eq!((answers, report.errors.len()), (vec!["hit"], 1));

    let fleets = [A, B].map(|member| view_of(&club.game, member).hand.unwrap());
    assert_eq!(play_to_the_end(&club).reason, Reason::Win);
    assert_eq!(club.game.past_match(1).unwrap().closing_hands(0), Some(fleets));
}

#[test]
fn the_fallback_bot_makes_only_moves_that_pass_the_audit() {
    let club = started(&Gauntlet::ARTIFACT);
    while state(&club).status == Status::Active {
        club.chain.pass_time(Clocks::default().turn * 4 / 5);
        tick_with(&club.game, member_due(&club), BROKEN);
    }
    assert_eq!((state(&club).winner, state(&club).reason), (Some(address(A)), Reason::Win));
}

#[test]
fn a_resigner_reveals_its_hand_in_the_same_tick_and_cannot_resign_again() {
    let club = with_fleets_placed();
    assert_eq!(kinds(&tick_with(&club.game, A, Deciding(|_| Decision::Resign))), "resign show_hand");
    for member in [A, B] {
        assert!(matches!(club.game.write(&key(member), &Write::Resign { id: 1 }), Err(Error::AlreadyEnding(1))));
    }
    assert_eq!(tick(&club), "show_hand conclude");
    assert_eq!((state(&club).winner, state(&club).reason), (Some(address(B)), Reason::Resignation));
}

#[test]
fn a_forced_move_does_not_decline_a_draw_and_an_agreed_draw_is_audited() {
    let club = with_fleets_placed();
    assert_eq!(kinds(&tick_with(&club.game, A, OFFERS_DRAW)), "draw move");
    assert_eq!(kinds(&tick_with(&club.game, B, Deciding(|_| Decision::AcceptDraw))), "draw show_hand");
    assert_eq!(tick(&club), "show_hand conclude");
    assert_eq!((state(&club).winner, state(&club).reason), (None, Reason::Draw));
}

#[test]
fn a_player_who_will_not_deal_or_reveal_its_hand_loses_on_time() {
    for stalled in [Phase::Deal, Phase::Show] {
        let club = started(&Holdem::ARTIFACT);
        tick_until(&club, |_| phase(&club) == stalled);
        let waiting = opponent_of(member_due(&club));
        club.chain.pass_time(Clocks::default().turn + 1);
        assert_eq!(kinds(&tick_with(&club.game, waiting, Lowest)), "claim_timeout conclude");
        assert_eq!((state(&club).winner, state(&club).reason), (Some(address(waiting)), Reason::Timeout));
    }
}

#[test]
fn every_house_bot_plays_hidden_moves_and_cards_to_the_end() {
    for bot in HouseBots::derive(&key(9)).iter() {
        let club = Club::new().beside(&Gauntlet::ARTIFACT);
        club.attempt(A, Write::Offer { opponent: bot.address(), opening: Note::Silent }).unwrap();
        for _ in 0..MOST_TICKS {
            bot.respond(&club.game, 1).unwrap();
            if state(&club).status == Status::Settled {
                break;
            }
            kinds(&tick_with(&club.game, A, Lowest));
        }
        let ended = state(&club);
        assert_eq!((ended.reason, ended.concluded[Seat::B as usize]), (Reason::Win, true), "{}", bot.name);
    }
}

#[test]
fn the_memory_of_a_match_has_the_rivals_cards_beside_its_bets() {
    let club = started(&Holdem::ARTIFACT);
    tick_until(&club, |state| state.total_turns >= 4);
    let mut rules = club.game.rules().unwrap();
    let held = view_of(&club.game, B).hand.unwrap();
    let cards = rules.hand_name(&state(&club).position, Seat::B, &held).unwrap();
    tick_until(&club, |_| !club.game.past_match(1).unwrap().shown_rounds().is_empty());
    club.game.write(&key(A), &Write::Resign { id: 1 }).unwrap();
    play_to_the_end(&club);

    let rivalry = Rivalry::recall(&club.restarted_with_empty_disk(), address(A), address(B)).unwrap();
    let remembered = json!(Past::new(&rivalry, None))["memory"]["matches"][0].take();
    assert_eq!(remembered["shows"][0]["opponents"], cards, "{remembered:#}");
    let history = remembered["history"].as_array().unwrap();
    assert!(cards.split(' ').all(|card| history[..4].contains(&json!(card))), "{remembered:#}");
    assert_eq!(history[4..6], ["call", "check"]);
}
