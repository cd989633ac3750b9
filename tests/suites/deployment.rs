//! What deploying costs, through the CREATE2 factory, at today's prices and at those of the Amsterdam hard fork.

use alloy_primitives::{Address, B256, Bytes, hex};
use expect_test::expect_file;
use turngrid_bindings::{
    Artifact, CREATE2_FACTORY, CREATE2_SALT, Clocks, GAS_CAP, IAppMeta::appInfoCall, ITurnGame::*, games,
    text_init_code,
};
use turngrid_evm::{Evm, Hardfork, Receipt, Tx};
use turngrid_harness::Table;
use turngrid_tests::{Gomoku, StateRolling};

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
    let init_code = game.init_code(Clocks::default());
    if game.is_rules {
        create(&mut evm, game.creation_code);
    }
    for shared in game.shared_contracts() {
        create(&mut evm, shared.creation_code);
    }
    let parts = shared_parts(&mut evm, game, &init_code);
    evm.set_gas_limit(cap);
    for part in parts {
        create(&mut evm, &part);
    }
    let receipt = create(&mut evm, &init_code);
    (evm, Address::from_slice(&receipt.output), receipt.gas_used)
}

/// The init code of what goes on the chain before a game: its `MatchLists`, the text that every manifest has, and a
/// dealer's other long texts.
fn shared_parts(evm: &mut Evm, game: &Artifact, init_code: &[u8]) -> Vec<Bytes> {
    let before = evm.snapshot();
    let known = evm.contracts();
    evm.set_gas_limit(100_000_000);
    let address = Address::from_slice(&create(evm, init_code).output);
    let made = evm.contracts().into_iter().filter(|it| !known.contains(it)).map(|it| evm.account(it).code);
    let is_guide = |code: &Bytes| code[1..].starts_with(br#","match_guide""#);
    let texts = made.filter(|code| code[0] == 0 && (is_guide(code) || (game.is_dealt() && code.len() >= 1024)));
    let mut parts: Vec<_> = texts.map(|text| text_init_code(&text)).collect();

    if !game.is_audited() {
        // The game's init code contains that of `MatchLists`: a short constructor, and then the runtime code.
        let lists = evm.read(address, &matchListsCall).unwrap();
        let runtime = evm.account(lists).code;
        let start = init_code.windows(runtime.len()).position(|window| window == &runtime[..]).unwrap();
        let constructor = init_code[..start].windows(5).rposition(|window| window == &runtime[..5]).unwrap();
        parts.push(init_code[constructor..start + runtime.len()].to_vec().into());
    }
    evm.restore(before);
    parts
}

fn create(evm: &mut Evm, init_code: &[u8]) -> Receipt {
    evm.transact(Tx::call(PLAYERS[0], CREATE2_FACTORY, [&CREATE2_SALT[..], init_code].concat())).unwrap()
}

#[test]
fn each_game_deploys_within_its_gas_limit() {
    let mut report = format!("{:<16}{:>12}{:>12}\n", "gas to deploy", "Cancun", "Amsterdam");
    let mut over_the_limit = Vec::new();
    for game in games().chain([&Gomoku::ARTIFACT, &StateRolling::ARTIFACT]) {
        let cancun = deploy(game, Hardfork::Cancun, GAS_CAP).2;
        let limit = if game.is_audited() { 7_500_000 } else { 6_900_000 };
        over_the_limit.extend((cancun > limit).then_some(game.name));
        let amsterdam = deploy(game, Hardfork::Amsterdam, 50_000_000).2;
        report += &format!("{:<16}{cancun:>12}{amsterdam:>12}\n", game.name);
    }
    expect_file!["../../snapshots/deployment.txt"].assert_eq(&report);
    assert!(over_the_limit.is_empty(), "{over_the_limit:?} in\n{report}");
}

#[test]
fn each_game_is_played_to_its_end_on_amsterdam() {
    for game in games().filter(|game| !game.is_dealt()) {
        let (mut evm, address, gas) = deploy(game, Hardfork::Amsterdam, 50_000_000);
        assert!(
            gas > 1530 * evm.account(address).code.len() as u64,
            "code is not priced as in the Amsterdam hard fork"
        );
        let manifest: serde_json::Value = serde_json::from_str(&evm.read(address, &appInfoCall).unwrap()).unwrap();
        assert_eq!(manifest["contract"], address.to_string());

        let id = evm.send(PLAYERS[0], address, &createMatchCall).unwrap().returned::<createMatchCall>().unwrap();
        evm.send(PLAYERS[1], address, &joinMatchCall { id }).unwrap();
        while let [view] = &evm.read(address, &getMatchesForCall { account: PLAYERS[0] }).unwrap()[..] {
            let r#move = view.legalMoves[0];
            let turn = view.totalTurns;
            let board = view.board;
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
fn each_dealt_game_is_played_to_its_end_on_amsterdam() {
    for game in games().filter(|game| game.is_dealt()) {
        let mut table = Table::new(game);
        (table.evm, table.address, _) = deploy(game, Hardfork::Amsterdam, 50_000_000);
        let manifest: serde_json::Value = serde_json::from_str(&table.read(appInfoCall)).unwrap();
        assert!(manifest["dealing"]["seal"].is_string());
        let id = table.start(PLAYERS[0], PLAYERS[1]);
        table.deal(id);
        while let Some(r#move) = table.allowed_moves(id).pop() {
            table.choose(id, r#move);
            table.deal(id);
        }
        assert!(matches!(table.view(id).reason, Reason::Win | Reason::Draw));
    }
}

#[test]
fn calling_a_piece_of_the_manifest_does_nothing() {
    let (mut evm, address, _) = deploy(&turngrid_bindings::TurnGrid::ARTIFACT, Hardfork::Cancun, GAS_CAP);
    let lists = evm.read(address, &matchListsCall).unwrap();
    let pieces: Vec<_> =
        evm.contracts().into_iter().filter(|it| ![address, lists, CREATE2_FACTORY].contains(it)).collect();
    assert!(!pieces.is_empty());
    for piece in pieces {
        assert_eq!(evm.simulate(Tx::call(PLAYERS[0], piece, [])).unwrap().gas_used, 21_000);
    }
}
