//! Each kind of game with its referee and its `MatchLists`, on the embedded chain.

use alloy_primitives::{Address, U256};
use turngrid_bindings::{
    Artifact, Auditor, Clocks, Draughts, Goofspiel, Holdem, MatchLists, TurnGrid, sol_types::SolValue,
};
use turngrid_client::{
    chain::{Chain, Embedded, create2},
    deployment::{self, Difference, RefereeBuild, Untrusted, auditor_of, match_lists_of},
    keys,
};
use turngrid_tests::{Gomoku, StateRolling};

static KINDS: [(&Artifact, &str); 6] = [
    (&TurnGrid::ARTIFACT, "TurnGrid"),
    (&Draughts::ARTIFACT, "Referee"),
    (&Goofspiel::ARTIFACT, "Dealer"),
    (&Gomoku::ARTIFACT, "StateReferee"),
    (&StateRolling::ARTIFACT, "StateDealer"),
    (&Holdem::ARTIFACT, "AuditedDealer"),
];

fn deploy(chain: &Embedded, game: &'static Artifact, clocks: Clocks) -> Address {
    deployment::deploy(chain, &keys::development(), game, clocks).unwrap().address
}

fn deploy_shared_contracts(chain: &Embedded, game: &Artifact) {
    for shared in game.shared_contracts() {
        create2::deploy(chain, &keys::development(), shared.creation_code).unwrap();
    }
}

/// Sends only what the game's constructor needs, so that the constructor creates its own lists if it can.
fn deploy_alone(chain: &Embedded, game: &Artifact) -> Address {
    let init_code = game.init_code(Clocks::default());
    if game.is_rules {
        create2::deploy(chain, &keys::development(), game.creation_code).unwrap();
    }
    deploy_shared_contracts(chain, game);
    create2::deploy(chain, &keys::development(), &init_code).unwrap();
    create2::address_of(&init_code)
}

fn difference(chain: &Embedded, address: Address, game: &'static Artifact) -> Option<Difference> {
    deployment::verify(chain, address, game, Clocks::default()).unwrap()
}

fn lists_of(chain: &Embedded, game: Address) -> Address {
    match_lists_of(chain, game).unwrap().unwrap()
}

#[test]
fn each_kind_gets_its_referee_and_a_second_game_shares_the_lists() {
    for (game, referee) in KINDS {
        let chain = Embedded::new();
        let first = deploy(&chain, game, Clocks::default());
        let second = deploy(&chain, game, Clocks { turn: 60, offer: 60 });
        assert_eq!(lists_of(&chain, first), lists_of(&chain, second), "{}", game.name);
        if game.is_rules {
            let examined = deployment::examine(&chain, first).unwrap().unwrap();
            assert_eq!(examined.referee_name, referee);
            assert_eq!(examined.release, env!("CARGO_PKG_VERSION"));
        }
    }
}

#[test]
fn forged_lists_fail_whether_they_are_shared_or_the_game_s_own() {
    for (game, _) in KINDS {
        for is_shared in [true, false] {
            let chain = Embedded::new();
            let address = if is_shared { deploy(&chain, game, Clocks::default()) } else { deploy_alone(&chain, game) };
            assert_eq!(difference(&chain, address, game), None);

            let lists = lists_of(&chain, address);
            let forged = [&chain.code(lists).unwrap()[..], &[0]].concat();
            chain.evm().set_code(lists, forged.into());
            assert_eq!(difference(&chain, address, game), Some(Difference::MatchLists), "{}", game.name);
            if game.is_rules {
                assert_eq!(deployment::examine(&chain, address).unwrap().unwrap_err(), Untrusted::MatchLists);
            }
        }
    }
}

#[test]
fn a_game_that_points_at_other_lists_fails_although_the_shared_ones_are_genuine() {
    let chain = Embedded::new();
    let game = &Gomoku::ARTIFACT;
    let address = deploy(&chain, game, Clocks::default());
    let genuine: U256 = lists_of(&chain, address).into_word().into();
    let slot = (0..100).map(U256::from).find(|slot| chain.storage(address, *slot).unwrap() == genuine).unwrap();
    chain.evm().set_storage(address, slot, game.rules_address().unwrap().into_word().into());
    assert_eq!(difference(&chain, address, game), Some(Difference::MatchLists));
    assert_eq!(deployment::examine(&chain, address).unwrap().unwrap_err(), Untrusted::MatchLists);
}

#[test]
fn rules_under_another_kind_of_referee_cannot_be_deployed_or_else_fail() {
    let key = keys::development();
    let mut deployed = 0;
    for (game, _) in &KINDS[1..] {
        let chain = Embedded::new();
        create2::deploy(&chain, &key, game.creation_code).unwrap();
        deploy_shared_contracts(&chain, &Holdem::ARTIFACT);
        for referee in RefereeBuild::released().filter(|referee| !referee.suits(game)) {
            let init_code = referee.init_code(game.rules_address().unwrap(), Clocks::default());
            if create2::deploy(&chain, &key, &init_code).is_ok() {
                deployed += 1;
                let address = create2::address_of(&init_code);
                assert_eq!(difference(&chain, address, game), Some(Difference::NoDealer));
                assert_eq!(deployment::examine(&chain, address).unwrap().unwrap_err(), Untrusted::NoDealer);
            }
        }
    }
    // Only `Referee` takes rules of another kind, in each of its three releases.
    assert_eq!(deployed, 3);
}

#[test]
fn a_state_referee_whose_rules_declare_dice_fails() {
    let chain = Embedded::new();
    let address = deploy(&chain, &Gomoku::ARTIFACT, Clocks::default());
    chain.evm().set_code(Gomoku::ARTIFACT.rules_address().unwrap(), StateRolling::ARTIFACT.runtime_code.into());
    assert!(difference(&chain, address, &StateRolling::ARTIFACT).is_some());
    assert_eq!(deployment::examine(&chain, address).unwrap().unwrap_err(), Untrusted::UnknownReferee);
}

#[test]
fn a_genuine_dealer_that_was_given_another_auditor_fails() {
    let chain = Embedded::new();
    let game = &Holdem::ARTIFACT;
    let genuine = deploy(&chain, game, Clocks::default());
    assert_eq!(auditor_of(&chain, genuine).unwrap(), Some(Auditor::ARTIFACT.shared_address()));

    let forged = Address::repeat_byte(0xf0);
    chain.evm().set_code(forged, [Auditor::ARTIFACT.runtime_code, &[0]].concat().into());
    let clocks = Clocks::default();
    let lists = MatchLists::ARTIFACT.shared_address();
    let arguments = (game.rules_address().unwrap(), clocks.turn, clocks.offer, forged, lists).abi_encode_params();
    let init_code = [game.front().creation_code, &arguments].concat();
    create2::deploy(&chain, &keys::development(), &init_code).unwrap();
    let address = create2::address_of(&init_code);
    assert_eq!(difference(&chain, address, game), Some(Difference::Auditor));
    assert_eq!(deployment::examine(&chain, address).unwrap().unwrap_err(), Untrusted::Auditor);
}
