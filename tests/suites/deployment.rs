//! What deploying costs, through the CREATE2 factory, at today's prices and at Amsterdam's.

use alloy_primitives::{Address, B256, hex};
use expect_test::expect_file;
use turngrid_bindings::{Artifact, CREATE2_FACTORY, CREATE2_SALT, Clocks, IAppMeta::appInfoCall, ITurnGame::*, games};
use turngrid_evm::{Evm, Hardfork, Tx};

const FACTORY_CODE: [u8; 69] = hex!(
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
    "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
);
const PLAYERS: [Address; 2] = [Address::repeat_byte(0xa1), Address::repeat_byte(0xb0)];

/// A chain with the game, its address, and the gas of its own transaction. No transaction had more than `cap`.
fn deploy(game: &Artifact, hardfork: Hardfork, cap: u64) -> (Evm, Address, u64) {
    let mut evm = Evm::new();
    evm.set_hardfork(hardfork);
    evm.set_gas_limit(cap);
    evm.set_code(CREATE2_FACTORY, FACTORY_CODE.into());
    let mut create = |init_code: &[u8]| {
        let sent = evm.transact(Tx::call(PLAYERS[0], CREATE2_FACTORY, [&CREATE2_SALT[..], init_code].concat()));
        sent.unwrap_or_else(|error| panic!("deploying {} on {hardfork:?} {error}", game.name))
    };
    if game.is_rules {
        create(game.creation_code);
    }
    let receipt = create(&game.init_code(Clocks::default()));
    (evm, Address::from_slice(&receipt.output), receipt.gas_used)
}

#[test]
fn each_game_deploys_within_7_million_gas_and_on_amsterdam_within_50() {
    let mut report = format!("{:<16}{:>12}{:>12}\n", "gas to deploy", "Cancun", "Amsterdam");
    for game in games() {
        let (cancun, amsterdam) =
            (deploy(game, Hardfork::Cancun, 7_000_000).2, deploy(game, Hardfork::Amsterdam, 50_000_000).2);
        report += &format!("{:<16}{cancun:>12}{amsterdam:>12}\n", game.name);
    }
    expect_file!["../../snapshots/deployment.txt"].assert_eq(&report);
}

#[test]
fn each_game_is_played_to_its_end_on_amsterdam() {
    for game in games() {
        let (mut evm, address, gas) = deploy(game, Hardfork::Amsterdam, 50_000_000);
        assert!(gas > 1530 * evm.account(address).code.len() as u64, "code is not at Amsterdam's price");
        let manifest: serde_json::Value = serde_json::from_str(&evm.read(address, &appInfoCall).unwrap()).unwrap();
        assert_eq!(manifest["contract"], address.to_string());

        let id = evm.send(PLAYERS[0], address, &createMatchCall).unwrap().returned::<createMatchCall>().unwrap();
        evm.send(PLAYERS[1], address, &joinMatchCall { id }).unwrap();
        while let [view] = &evm.read(address, &getMatchesForCall { account: PLAYERS[0] }).unwrap()[..] {
            let (r#move, turn, board) = (view.legalMoves[0], view.totalTurns, view.board);
            evm.send(view.currentTurn, address, &submitMoveAtCall { id, r#move, turn, board, tag: B256::ZERO })
                .unwrap();
        }
        let ended = evm.read(address, &getMatchCall { id }).unwrap();
        assert!(matches!(ended.reason, Reason::Win | Reason::Draw), "{ended:?}");

        let note = evm.send(PLAYERS[0], address, &publishNoteCall { text: "n".repeat(1024) }).unwrap();
        let note = note.returned::<publishNoteCall>().unwrap();
        evm.send(PLAYERS[0], address, &concludeAndRematchCall::from((id, note, note, note))).unwrap();
    }
}

#[test]
fn calling_a_piece_of_the_manifest_does_nothing() {
    let (mut evm, address, _) = deploy(&turngrid_bindings::TurnGrid::ARTIFACT, Hardfork::Cancun, 7_000_000);
    let pieces: Vec<_> = evm.contracts().into_iter().filter(|it| ![address, CREATE2_FACTORY].contains(it)).collect();
    assert!(!pieces.is_empty());
    for piece in pieces {
        assert_eq!(evm.simulate(Tx::call(PLAYERS[0], piece, [])).unwrap().gas_used, 21_000);
    }
}
