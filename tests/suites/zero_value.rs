//! No contract takes ether, and each of the three checks can fail.

use alloy_sol_types::SolCall;
use turngrid_bindings::{ARTIFACTS, MuseCallAccount, MuseCallFactory};
use turngrid_harness::{
    Fault,
    zero_value::{self, Probe},
};
use turngrid_tests::{Medley, Piggybank, TakesTips, TurnGridRules};

use crate::{A_WINS, call_accounts::Relay, turn_grid};

#[test]
fn no_contract_takes_value() -> Result<(), Fault> {
    for contract in ARTIFACTS {
        match contract.name {
            "Auditor" | "MatchLists" | "MuseCallAccount" | "MuseCallFactory" | "Reads" => {
                zero_value::check_abi(contract)?
            }
            // These are checked as the front of a `Rules` contract.
            "Referee" => zero_value::check(&TurnGridRules::ARTIFACT)?,
            "Dealer" => zero_value::check(&Medley::ARTIFACT)?,
            "StateReferee" => zero_value::check(&turngrid_tests::StateMoving::ARTIFACT)?,
            "StateDealer" => zero_value::check(&turngrid_tests::StateRolling::ARTIFACT)?,
            "AuditedDealer" => zero_value::check(&turngrid_tests::StateMedley::ARTIFACT)?,
            _ => zero_value::check(contract)?,
        }
    }
    Ok(())
}

/// These two have valid calls only with a signature, which no search can guess.
#[test]
fn call_accounts_take_no_value() -> Result<(), Fault> {
    let mut relay = Relay::new();
    let first = relay.signed(0);
    relay.send(&first)?;
    let call = relay.signed(1);
    let direct = MuseCallAccount::executeCall::new((
        call.target,
        call.data.clone(),
        call.nonce,
        call.expiry,
        call.signature.clone(),
    ));

    let deployments = [(&MuseCallFactory::ARTIFACT, relay.factory), (&MuseCallAccount::ARTIFACT, relay.account)];
    for (contract, address) in deployments {
        let mut probe = Probe::new(contract, address);
        probe.search(&mut relay.table.evm, [call.owner; 2], &[call.abi_encode().into(), direct.abi_encode().into()])?;
        probe.finish(&mut relay.table.evm)?;
    }
    Ok(())
}

#[test]
fn each_check_catches_a_payable_game() {
    let game = &TakesTips::ARTIFACT;
    assert_eq!(zero_value::check_abi(game).unwrap_err().to_string(), "tip(address) is payable");
    assert_eq!(zero_value::check_calls(game).unwrap_err().to_string(), "tip(address) accepts value");
    assert!(zero_value::check_opcodes(game).unwrap_err().to_string().contains("CALL"));
}

#[test]
fn a_receive_function_is_caught() {
    let app = &Piggybank::ARTIFACT;
    assert_eq!(zero_value::check_abi(app).unwrap_err().to_string(), "there is a receive or fallback function");
    assert_eq!(zero_value::check_calls(app).unwrap_err().to_string(), "calldata 0x accepts value");
}

#[test]
fn ether_forced_into_a_game_changes_nothing() {
    let play_with = |balance| {
        let (mut table, [alice, bob, _]) = turn_grid();
        table.evm.set_balance(table.address, balance);
        let id = table.start(alice, bob);
        table.play(id, A_WINS);
        assert_eq!(table.evm.account(table.address).balance, balance);
        (table.view(id), table.evm.logs().to_vec())
    };
    assert_eq!(play_with(alloy_primitives::U256::from(7)), play_with(alloy_primitives::U256::ZERO));
}
