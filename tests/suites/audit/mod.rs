//! `AuditedDealer` and `Auditor`: long audits, their gas, and the endings that skip them.

mod cards_only;
mod cheats;
mod duel;

use alloy_primitives::Address;
use alloy_sol_types::{SolCall, SolError};
use turngrid_bindings::{
    Clocks, Holdem,
    IAppMeta::appInfoCall,
    IAuditedDealer::{AlreadyEnding, InvalidCard, auditCall, dealCardsCall, hideMovesCall},
    IDealer::WrongPhase,
    ITurnGame::{DeadlineNotPassed, getMatchCall, offerDrawCall, playMoveCall, rivalriesCall, rivalriesOfCall},
    dealing::TURN_LIMIT,
    limits::AUDIT_GAS_LIMIT,
};
use turngrid_domain::{
    Phase, Reason, Seat, WaitingFor,
    dealing::{DeckMessage, Message},
};
use turngrid_evm::{Error, Receipt};
use turngrid_tests::{EndlessRound, FailingShow, Gauntlet, RollAfterShow, UndeclaredSealAfterShow, WholeDeck};

use self::duel::{Duel, ID};

const STRANGER: Address = Address::repeat_byte(0x51);

#[track_caller]
fn assert_reverts_with<E: SolError>(result: Result<Receipt, Error>) {
    assert!(matches!(&result, Err(Error::Reverted(data)) if data.starts_with(&E::SELECTOR)), "{result:?}");
}

/// Sends the second hand link, and then lets a stranger finish the audit. Returns the gas of each call.
fn finish_audit(duel: &mut Duel) -> Vec<u64> {
    let mut gas = vec![duel.step()];
    while !duel.is_over() && duel.deal().phase() == Phase::Audit {
        gas.push(duel.send_data(STRANGER, auditCall { id: ID }.abi_encode()).unwrap().gas_used);
    }
    gas
}

#[test]
fn a_deck_of_64_is_dealt_whole_and_audited_in_calls_that_anyone_may_send() {
    let mut duel = Duel::new(&WholeDeck::ARTIFACT, 1);
    duel.play_until(Phase::Show, true);
    let [a, b] = [Seat::A, Seat::B].map(|seat| duel.hand(seat).unwrap());
    let mut cards = Vec::from_iter(a.cards.iter().chain(&b.cards).copied().chain(duel.log.round().table()));
    cards.sort_unstable();
    assert_eq!(cards, Vec::from_iter(0..64));

    let gas = finish_audit(&mut duel);
    assert!(gas.len() > 2 && gas.iter().all(|gas| *gas < AUDIT_GAS_LIMIT), "{gas:?}");
    assert_eq!(duel.result(), (Some(Seat::A), Reason::Win));
    assert_eq!(Vec::from_iter(duel.log.shown_rounds().iter().map(|round| round.hands(64))), [[a, b]]);
}

#[test]
fn a_round_that_lasts_until_the_turn_limit_is_audited_before_it_is_drawn() {
    let mut duel = Duel::new(&EndlessRound::ARTIFACT, 1);
    duel.play_until(Phase::Show, true);
    assert_eq!(duel.state().total_turns, TURN_LIMIT);

    let gas = finish_audit(&mut duel);
    assert!(gas.len() > 2 && gas.iter().all(|gas| *gas < AUDIT_GAS_LIMIT), "{gas:?}");
    assert_eq!(duel.result(), (None, Reason::Draw));
}

#[test]
fn a_fault_is_found_after_the_audit_has_paused() {
    let mut duel = Duel::new(&WholeDeck::ARTIFACT, 1);
    duel.play_until(Phase::Deal, true);
    duel.step();
    duel.play_until(Phase::Deal, true);
    let Some(Message::Deck(honest)) = duel.honest_message() else { panic!("A must answer") };
    let mut bytes = honest.bytes.to_vec();
    *bytes.last_mut().unwrap() ^= 1;
    duel.send(Message::Deck(DeckMessage { bytes: bytes.into(), ..honest })).unwrap();

    duel.play_until(Phase::Show, true);
    assert!(finish_audit(&mut duel).len() > 1);
    assert_eq!(duel.result(), (Some(Seat::B), Reason::Cheating));
}

#[test]
fn no_clock_runs_and_no_draw_is_offered_during_an_audit() {
    let mut duel = Duel::new(&WholeDeck::ARTIFACT, 1);
    assert_reverts_with::<WrongPhase>(duel.send_data(STRANGER, auditCall { id: ID }.abi_encode()));
    duel.play_until(Phase::Audit, false);
    assert_reverts_with::<DeadlineNotPassed>(duel.claim_after_the_deadline());

    let state = duel.state();
    assert_eq!((state.waiting_for, state.deadline), (WaitingFor::Audit, None));
    let offer = offerDrawCall { id: ID, turn: state.total_turns };
    assert_reverts_with::<WrongPhase>(duel.send_data(state.player_a, offer.abi_encode()));

    // The resignation waits for the audit that is under way.
    duel.resign(Seat::A).unwrap();
    assert_eq!(duel.deal().phase(), Phase::Audit);
    assert_eq!(duel.play_out(), (Some(Seat::B), Reason::Resignation));
}

#[test]
fn a_call_with_too_little_gas_decides_nothing() {
    for has_cheated in [false, true] {
        let mut duel = Duel::new(&Gauntlet::ARTIFACT, 2);
        duel.play_until(Phase::Move, false);
        if has_cheated {
            let forbidden = duel.allowed_and_forbidden_moves().1[0];
            duel.send(Message::Move(forbidden)).unwrap();
        }
        duel.resign(Seat::B).unwrap();
        duel.step();
        let expected =
            if has_cheated { (Some(Seat::B), Reason::Cheating) } else { (Some(Seat::A), Reason::Resignation) };

        let state = duel.state();
        let calldata = duel.honest_message().unwrap().to_abi(&state).1;
        let mut gas_limit = 25_000;
        loop {
            duel.table.evm.set_gas_limit(gas_limit);
            if duel.table.send_data(state.player_a, calldata.clone()).is_ok() {
                break;
            }
            gas_limit += 500;
        }
        assert_eq!(duel.result(), expected, "with {gas_limit} gas");
    }
}

#[test]
fn a_resignation_cannot_stall_a_match() {
    let mut duel = Duel::new(&Gauntlet::ARTIFACT, 1);
    duel.play_until(Phase::Move, false);
    let before = duel.moment();

    duel.table.wait(Clocks::default().turn + 1);
    duel.resign(Seat::A).unwrap();
    assert_eq!(duel.result(), (Some(Seat::B), Reason::Timeout));

    duel.return_to(&before);
    duel.resign(Seat::B).unwrap();
    assert_eq!((duel.due_seat(), duel.deal().phase()), (Seat::B, Phase::Show));
    assert_reverts_with::<AlreadyEnding>(duel.resign(Seat::A));
    duel.resign(Seat::B).unwrap();
    assert_eq!(duel.result(), (Some(Seat::A), Reason::Resignation));
}

#[test]
fn a_match_with_nothing_to_audit_is_settled_at_once() {
    let mut duel = Duel::new(&Gauntlet::ARTIFACT, 1);
    duel.play_until(Phase::Hide, false);
    duel.resign(Seat::A).unwrap();
    assert_eq!(duel.result(), (Some(Seat::B), Reason::Resignation));
}

#[test]
fn rules_that_fail_in_an_audit_draw_the_match() {
    assert_eq!(Duel::new(&FailingShow::ARTIFACT, 1).play_out(), (None, Reason::Draw));
}

#[test]
fn a_show_may_lead_to_a_declared_step_and_draws_the_match_if_it_leads_to_another() {
    assert_eq!(Duel::new(&RollAfterShow::ARTIFACT, 1).play_out(), (Some(Seat::A), Reason::Win));
    assert_eq!(Duel::new(&UndeclaredSealAfterShow::ARTIFACT, 1).play_out(), (None, Reason::Draw));
}

#[test]
fn an_index_or_a_card_from_an_earlier_message_is_refused() {
    let mut duel = Duel::new(&Holdem::ARTIFACT, 1);
    // B's indexes for the flop and A's cards for it, and then each seat's byte for the turn.
    let mut flop: Vec<u8> = Vec::new();
    let mut refused = 0;
    while refused < 2 {
        let message = match duel.honest_message().unwrap() {
            Message::Move(_) => Message::Move(duel.allowed_and_forbidden_moves().0[0]),
            Message::Deck(honest) if honest.places.len() == 3 => {
                flop.push(honest.bytes[0]);
                Message::Deck(honest)
            }
            Message::Deck(honest) if honest.places.len() == 1 => {
                let repeated = DeckMessage { places: honest.places.clone(), bytes: [flop[refused]].into() };
                assert_reverts_with::<InvalidCard>(duel.send(Message::Deck(repeated)));
                refused += 1;
                Message::Deck(honest)
            }
            other => other,
        };
        duel.send(message).unwrap();
    }
}

#[test]
fn the_manifest_explains_the_audit_and_lists_its_writes() {
    let manifest = Duel::new(&Gauntlet::ARTIFACT, 1).table.read(appInfoCall);
    let fields: serde_json::Value = serde_json::from_str(&manifest).unwrap();
    for topic in ["guide", "rules", "key", "hide", "shuffle", "deal", "curve", "messages"] {
        assert!(fields["auditing"][topic].is_string(), "{topic}");
    }
    for signature in [hideMovesCall::SIGNATURE, dealCardsCall::SIGNATURE, auditCall::SIGNATURE] {
        assert!(manifest.contains(signature), "{signature}");
    }
}

#[test]
fn hidden_moves_travel_together_and_never_through_a_call_that_moves() {
    let mut duel = Duel::new(&Gauntlet::ARTIFACT, 1);
    duel.play_until(Phase::Hide, false);
    let open_move = playMoveCall { id: ID, r#move: 0 }.abi_encode();
    assert_reverts_with::<WrongPhase>(duel.send_data(duel.player(Seat::A), open_move));

    // The third hidden move is B's.
    let deal = duel.deal();
    let [three, two] =
        [&[3, 1, 2][..], &[3, 1]].map(|moves| duel.secrets(Seat::A).hide_message(&deal, moves).ok().unwrap());
    assert!(duel.send(three).is_err());
    duel.send(two).unwrap();
    assert_eq!(duel.hand(Seat::A).unwrap().hidden, [3, 1]);
    assert_eq!(duel.play_out(), (Some(Seat::A), Reason::Win));
}

#[test]
fn the_views_that_the_auditor_answers_are_the_games() {
    let mut duel = Duel::new(&Gauntlet::ARTIFACT, 1);
    duel.play_until(Phase::Hide, false);
    let view = duel.table.read(getMatchCall { id: ID });
    assert_eq!((view.cells, view.legalMoves), (vec![0; 4], vec![0, 1, 2, 3]));

    duel.play_out();
    let [a, b] = [Seat::A, Seat::B].map(|seat| duel.player(seat));
    let records = duel.table.read(rivalriesOfCall { account: a, opponents: vec![b, STRANGER] });
    assert_eq!(records[0], duel.table.read(rivalriesCall { a, b }));
    assert_eq!([records[0].wins, records[1].encounters], [1, 0]);
}
