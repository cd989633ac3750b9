//! Rolls, sealed moves and hands, played honestly and by cheats.

use alloy_primitives::{Address, B256, U256, aliases::U192};
use alloy_sol_types::{SolCall, SolInterface};
use expect_test::expect_file;
use turngrid_bindings::{
    Backgammon, Clocks, Dealer, Goofspiel,
    IDealer::{IDealerErrors as Cheat, *},
    ITurnGame::{ITurnGameErrors as Refusal, *},
    dealing::{self, HashChain, Purpose},
    interface_ids::DEALER,
};
use turngrid_evm::Tx;
use turngrid_harness::{Table, manifest, zero_value};
use turngrid_tests::{EndlessRolls, Medley, RollAfterFirstShow, Rolling, Sealing, Showing};

use crate::{NO_HASH, started};

#[track_caller]
fn caught<C: SolCall>(table: &mut Table, from: Address, call: C) -> Cheat {
    table.try_send(from, call).expect_err("the cheat went through").decoded().expect("an error of the dealer's")
}

fn phase(table: &mut Table, id: U256) -> (Phase, bool) {
    let deal = table.read(dealOfCall { id });
    (deal.phase, deal.isSecond)
}

/// The step that is due, with the first legal move if it takes one.
fn next_call(table: &mut Table, id: U256) -> (Address, Vec<u8>) {
    table.due_step(id).unwrap_or_else(|| {
        let r#move = table.view(id).legalMoves[0];
        table.choice(id, r#move)
    })
}

/// Runs a check at every moment of a match that has every kind of step, and undoes the check's changes each time.
fn at_every_moment(mut look: impl FnMut(&mut Table, [Address; 2], U256)) {
    let (mut table, [alice, bob], id) = started(&Medley::ARTIFACT);
    while table.view(id).status == Status::Active {
        let moment = table.bookmark();
        let due = table.view(id).currentTurn;
        look(&mut table, if due == alice { [alice, bob] } else { [bob, alice] }, id);
        table.return_to(moment);
        let (from, call) = next_call(&mut table, id);
        table.send_data(from, call.into()).unwrap();
    }
}

#[test]
fn whoever_has_just_acted_goes_first_so_a_turn_takes_one_visit() {
    let (mut table, [alice, _], id) = started(&Rolling::ARTIFACT);
    let mut steps = Vec::new();
    while table.view(id).totalTurns < 5 {
        let (from, call) = next_call(&mut table, id);
        steps.push(format!("{}:{:?}", if from == alice { "A" } else { "B" }, phase(&mut table, id).0));
        table.send_data(from, call.into()).unwrap();
    }
    let expected = "A:Commit B:Commit B:Reveal A:Reveal B:Move B:Reveal A:Reveal A:Reveal B:Reveal A:Move";
    assert_eq!(steps.join(" "), expected);
}

#[test]
fn a_roll_before_the_first_turn_is_not_taken_for_the_opening() {
    let (mut table, _, id) = started(&RollAfterFirstShow::ARTIFACT);
    for due in [Phase::Commit, Phase::Reveal, Phase::Show, Phase::Reveal] {
        for is_second in [false, true] {
            assert_eq!(phase(&mut table, id), (due, is_second));
            let (from, call) = next_call(&mut table, id);
            table.send_data(from, call.into()).unwrap();
        }
    }
    assert_eq!((phase(&mut table, id).0, table.view(id).totalTurns), (Phase::Move, 1));
}

#[test]
fn a_test_can_fix_rolls_sealed_moves_and_hands() {
    let (mut table, [_, bob], id) = started(&Medley::ARTIFACT);
    let scores = |table: &mut Table| [32usize, 16].map(|shift| (table.view(id).board >> shift).wrapping_to::<u16>());
    table.play(id, [1, 2, 5, 4, 1, 2, 3, 0]);
    // That ended in a show, of hands that nobody fixed.
    let before = scores(&mut table);
    let rolled = table.evm.logs().iter().map(|it| &it.log);
    let rolled: Vec<_> = rolled.filter_map(|log| <Rolled as alloy_sol_types::SolEvent>::decode_log(log).ok()).collect();
    assert_eq!(rolled.iter().map(|event| event.r#move).collect::<Vec<_>>(), [5, 4, 3, 0]);

    table.fix_hands(id, ["5", "1"]);
    table.play(id, [0, 0, 0, 0, 0, 0]);
    assert_eq!(scores(&mut table), [before[0] + 5, before[1] + 1]);
    assert_eq!((phase(&mut table, id).0, table.view(id).currentTurn), (Phase::Seal, bob));
}

#[test]
fn the_sealer_is_shown_its_own_moves_and_nobody_any_while_a_link_is_due() {
    at_every_moment(|table, [due, _], id| {
        let expected: &[u8] = match phase(table, id).0 {
            Phase::Move | Phase::Seal => &[0, 1, 2],
            Phase::Answer => &[0, 1],
            _ => &[],
        };
        let view = table.view(id);
        assert_eq!((&view.legalMoves[..], view.reason, view.winner), (expected, Reason::None, Address::ZERO));
        assert_eq!(table.read(getActiveMatchesForCall { account: due }), [view]);
        assert_eq!(table.read(matchReflectionsCall { id, player: due }).victoryReason, 0);
    });
}

#[test]
fn withholding_any_step_loses_on_time() {
    at_every_moment(|table, [due, other], id| {
        let (_, call) = next_call(table, id);
        table.wait(Clocks::default().turn);
        assert!(matches!(table.refusal(other, claimTimeoutCall { id }), Refusal::DeadlineNotPassed(_)));
        table.wait(1);
        let late = table.send_data(due, call.into()).unwrap_err();
        assert!(matches!(late.decoded(), Some(Refusal::DeadlinePassed(_))), "{late}");
        table.send(other, claimTimeoutCall { id });
        let view = table.view(id);
        assert_eq!((view.winner, view.reason, phase(table, id)), (other, Reason::Timeout, (Phase::Move, false)));
    });
}

#[test]
fn only_the_step_that_is_due_passes_and_only_from_its_player() {
    at_every_moment(|table, [due, other], id| {
        let view = table.view(id);
        let now = phase(table, id).0;
        let turn = view.totalTurns;
        let board = view.board;
        let link = U192::ZERO;
        let calls = [
            (Phase::Move, playMoveCall { id, r#move: 0 }.abi_encode()),
            (Phase::Move, submitMoveCall { id, r#move: 0, turn, tag: NO_HASH }.abi_encode()),
            (Phase::Move, submitMoveAtCall { id, r#move: 0, turn, board, tag: NO_HASH }.abi_encode()),
            (Phase::Commit, commitCall { id, rollHead: link, handHead: link }.abi_encode()),
            (Phase::Reveal, revealCall { id, link }.abi_encode()),
            (Phase::Seal, sealCall { id, turn, board, sealedMove: 0 }.abi_encode()),
            (Phase::Answer, answerSealCall { id, r#move: 0, turn, board, link }.abi_encode()),
            (Phase::Open, openCall { id, r#move: 0, link }.abi_encode()),
            (Phase::Show, showHandCall { id, link }.abi_encode()),
        ];
        for (_, call) in calls.into_iter().filter(|(phase, _)| *phase != now) {
            let refused = table.send_data(due, call.into()).unwrap_err();
            assert_eq!(refused.decoded(), Some(Cheat::WrongPhase(WrongPhase { id, phase: now })));
        }
        let (_, call) = next_call(table, id);
        let refused = table.send_data(other, call.into()).unwrap_err();
        assert_eq!(refused.decoded(), Some(Refusal::NotYourTurn(NotYourTurn { id, currentTurn: due })));
    });
}

#[test]
fn a_false_spent_skipped_or_borrowed_link_is_refused() {
    at_every_moment(|table, [due, _], id| {
        let deal = table.read(dealOfCall { id });
        if matches!(deal.phase, Phase::Move | Phase::Commit | Phase::Seal) {
            return;
        }
        let view = table.view(id);
        let [mine, theirs] = if due == view.playerA { [Seat::A, Seat::B] } else { [Seat::B, Seat::A] };
        let (purpose, wrong_purpose, held) = match deal.phase {
            Phase::Show => (Purpose::Hands, Purpose::Rolls, deal.handLinks),
            _ => (Purpose::Rolls, Purpose::Hands, deal.rollLinks),
        };
        let true_link = table.next_link(id, mine, purpose);
        let moment = table.bookmark();
        let (_, honest) = next_call(table, id);
        table.send_data(due, honest.clone().into()).unwrap();
        let skipped = table.next_link(id, mine, purpose);
        table.return_to(moment);

        let others = [table.next_link(id, theirs, purpose), table.next_link(id, mine, wrong_purpose)];
        for link in [true_link ^ U192::ONE, held[0], held[1], skipped, others[0], others[1]] {
            // The link is each call's last argument.
            let call = [&honest[..honest.len() - 32], &B256::from(U256::from(link))[..]].concat();
            let refused = table.send_data(due, call.into()).unwrap_err();
            assert_eq!(refused.decoded(), Some(Cheat::WrongLink(WrongLink { id, link })));
        }
    });
}

#[test]
fn a_copied_commitment_cannot_be_revealed_in_either_seat_or_in_another_match() {
    let (mut table, [alice, bob], first) = started(&Rolling::ARTIFACT);
    table.deal_step(first);
    let head = table.read(dealOfCall { id: first }).rollLinks[0];
    let link = table.next_link(first, Seat::A, Purpose::Rolls);
    table.send(bob, commitCall { id: first, rollHead: head, handHead: head });
    assert!(matches!(caught(&mut table, bob, revealCall { id: first, link }), Cheat::WrongLink(_)));

    let id = table.start(bob, alice);
    table.send(bob, commitCall { id, rollHead: head, handHead: head });
    table.deal_step(id);
    table.deal_step(id);
    assert!(matches!(caught(&mut table, bob, revealCall { id, link }), Cheat::WrongLink(_)));
}

#[test]
fn a_seal_opens_as_no_other_move_and_an_illegal_one_loses_on_time() {
    for sealed in [2, 7] {
        let (mut table, [alice, bob], id) = started(&Sealing::ARTIFACT);
        table.choose(id, sealed);
        table.choose(id, 1);
        let link = table.next_link(id, Seat::B, Purpose::Rolls);
        assert_eq!(dealing::unseal(link, table.read(dealOfCall { id }).seal), Some(sealed));
        for r#move in (0..=u8::MAX).filter(|other| *other != sealed) {
            assert_eq!(
                caught(&mut table, bob, openCall { id, r#move, link }),
                Cheat::WrongSeal(WrongSeal { id, r#move })
            );
        }
        if sealed == 2 {
            table.send(bob, openCall { id, r#move: sealed, link });
        } else {
            assert_eq!(table.refusal(bob, openCall { id, r#move: sealed, link }), Refusal::InvalidMove(InvalidMove));
            table.wait(Clocks::default().turn + 1);
            table.send(alice, claimTimeoutCall { id });
            assert_eq!(table.view(id).winner, alice);
        }
    }
}

#[test]
fn a_seal_and_its_answer_land_only_on_their_position() {
    let (mut table, [alice, bob], id) = started(&Sealing::ARTIFACT);
    table.deal(id);
    let board = U192::ONE;
    let link = table.next_link(id, Seat::A, Purpose::Rolls);
    assert!(matches!(table.refusal(bob, sealCall { id, turn: 0, board, sealedMove: 0 }), Refusal::WrongBoard(_)));
    table.choose(id, 0);
    let answer = answerSealCall { id, r#move: 0, turn: 0, board, link };
    assert!(matches!(table.refusal(alice, answer), Refusal::WrongBoard(_)));
}

#[test]
fn nobody_who_has_seen_a_secret_can_take_or_offer_a_draw() {
    let mut guarded_moments = 0;
    at_every_moment(|table, [due, other], id| {
        let turn = table.view(id).totalTurns;
        if !matches!(phase(table, id).0, Phase::Move | Phase::Seal) {
            guarded_moments += 1;
            for player in [due, other] {
                assert!(matches!(caught(table, player, offerDrawCall { id, turn }), Cheat::WrongPhase(_)));
            }
            return;
        }
        table.send(due, offerDrawCall { id, turn });
        let offered = table.bookmark();
        table.send(other, offerDrawCall { id, turn });
        assert_eq!(table.view(id).reason, Reason::Draw);

        // The offer outlasts its maker's move only if no secret comes next.
        table.return_to(offered);
        let (_, call) = next_call(table, id);
        table.send_data(due, call.into()).unwrap();
        let stands = matches!(phase(table, id).0, Phase::Move | Phase::Seal);
        table.deal(id);
        assert_eq!(table.read(drawOfferedByCall { id }), if stands { due } else { Address::ZERO });
    });
    assert!(guarded_moments > 10, "{guarded_moments}");
}

#[test]
fn one_pair_of_chains_lasts_to_the_limit_of_turns_which_is_a_draw() {
    let (mut table, _, id) = started(&EndlessRolls::ARTIFACT);
    let chains = [Seat::A, Seat::B].map(|seat| HashChain::new(U192::from(seat as u8), id, seat));
    let players = [table.view(id).playerA, table.view(id).playerB];
    let mut held = chains.each_ref().map(HashChain::head);
    for seat in 0..2 {
        table.send(players[seat], commitCall { id, rollHead: held[seat], handHead: U192::ZERO });
    }
    for seat in [1, 0, 0, 1].into_iter().cycle().take(2 * usize::from(dealing::TURN_LIMIT)) {
        held[seat] = chains[seat].after(held[seat]).unwrap();
        table.send(players[seat], revealCall { id, link: held[seat] });
    }
    let view = table.view(id);
    assert_eq!((view.totalTurns, view.reason), (dealing::TURN_LIMIT, Reason::Draw));
}

#[test]
fn the_dealer_names_its_interface_describes_itself_and_takes_no_ether() {
    assert_eq!(IDealerCalls::selectors().fold(0, |id, it| id ^ u32::from_be_bytes(it)), u32::from_be_bytes(DEALER.0));
    assert!(Table::new(&Medley::ARTIFACT).read(supportsInterfaceCall { interfaceId: DEALER }));
    for game in [&Rolling::ARTIFACT, &Sealing::ARTIFACT, &Showing::ARTIFACT] {
        assert_eq!(game.front().name, Dealer::ARTIFACT.name);
        manifest::check(game).unwrap();
        zero_value::check(game).unwrap();
    }
    at_every_moment(|table, [due, _], id| {
        let (_, call) = next_call(table, id);
        table.evm.set_balance(due, U256::ONE);
        assert!(table.evm.simulate(Tx { value: U256::ONE, ..Tx::call(due, table.address, call) }).is_err());
    });
}

#[test]
fn dealing_costs_what_is_committed() {
    use Phase::*;
    let mut report = String::new();
    let rounds = [
        ("the opening", &Sealing::ARTIFACT, &[Commit, Commit, Reveal, Reveal][..], None),
        ("a move", &Showing::ARTIFACT, &[Move], None),
        ("a roll", &Rolling::ARTIFACT, &[Reveal, Reveal], Some(90_000)),
        ("a sealed round", &Sealing::ARTIFACT, &[Seal, Answer, Open], Some(133_000)),
        ("a show", &Showing::ARTIFACT, &[Show, Show], None),
        ("Backgammon, a roll", &Backgammon::ARTIFACT, &[Reveal, Reveal], None),
        ("Goofspiel, a sealed round and the next prize", &Goofspiel::ARTIFACT, &[Seal, Answer, Open], None),
    ];
    for (what, game, phases, limit) in rounds {
        let (mut table, _, id) = started(game);
        let steps = (0..9).map(|_| {
            table.wait(60);
            let now = phase(&mut table, id).0;
            let (from, call) = next_call(&mut table, id);
            (now, table.send_data(from, call.into()).unwrap().gas_used)
        });
        let steps: Vec<_> = steps.collect();
        let after_opening = if phases[0] == Commit { &steps[..] } else { &steps[4..] };
        let round = after_opening.windows(phases.len()).find(|steps| steps.iter().map(|step| &step.0).eq(phases));
        let gas: Vec<_> = round.unwrap().iter().map(|step| step.1).collect();
        let total: u64 = gas.iter().sum();
        report += &format!("{what:<46}{total:>8}  {gas:?}\n");
        assert!(limit.is_none_or(|limit| total <= limit), "{report}");
    }
    expect_file!["../../snapshots/dealing.txt"].assert_eq(&report);
}
