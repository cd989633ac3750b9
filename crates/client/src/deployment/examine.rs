//! What can be known of a game without the source of its rules.

use alloy_primitives::{Address, B256, keccak256};
use turngrid_bindings::{Clocks, DealtRules::stepOfCall, Rules::initialBoardCall, StateRules::initialStateCall};

use super::{
    Difference, RefereeBuild,
    auditor::has_forged_auditor,
    verify,
    verify::{has_forged_lists, stores_another_manifest},
};
use crate::{
    Result,
    chain::{Chain, create2},
    game_code::GameCode,
};

/// A game with a genuine referee and pure rules.
#[derive(Clone, Debug)]
pub struct Examined {
    /// The version of TurnGrid whose referee it has.
    pub release: &'static str,
    /// `Referee`, `Dealer`, `StateReferee`, `StateDealer` or `AuditedDealer`.
    pub referee_name: &'static str,
    /// Whether that is a dealer, for dice, sealed moves and hidden hands.
    pub is_dealer: bool,
    /// Its `Rules` contract.
    pub rules: Address,
    /// The keccak256 of that contract's code.
    pub rules_code_hash: B256,
    /// Its clocks.
    pub clocks: Clocks,
    /// Whether its address proves that the genuine constructor made it. Another could have left the same code, and
    /// matches or records that nobody played.
    pub is_constructor_proved: bool,
}

/// Why nothing is promised of a contract.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Untrusted {
    /// The address has no code.
    #[error("there is no code at this address")]
    NoCode,
    /// It does not answer as a game does.
    #[error("the contract is not a TurnGame")]
    NotAGame,
    /// It is its own referee.
    #[error("its rules are compiled in, so it has no referee to recognise: only its source can say what it does")]
    CompiledIn,
    /// It is its own referee, and a game of this build.
    #[error("its rules are compiled in, and its code is that of {0}: pass `--game {0}` instead")]
    BuiltIn(&'static str),
    /// No release deploys its referee.
    #[error("its referee is not one that a release of TurnGrid deploys: only its source can say what it does")]
    UnknownReferee,
    /// Dealt rules have the referee of games that deal nothing.
    #[error("its rules need a Dealer, and its referee would let players choose their own rolls")]
    NoDealer,
    /// Rules with a state have the referee of packed rules.
    #[error("its rules keep a state, and its referee is one for packed positions")]
    WrongReferee,
    /// The referee's code is genuine, and the contract that answers its lists is not.
    #[error("its referee has genuine code, but matchLists() is not a genuine MatchLists, so its lists may be false")]
    MatchLists,
    /// The contract that decides its audits is not genuine.
    #[error("auditor() is not a genuine Auditor, so it could deal any card and give the match to either player")]
    Auditor,
    /// Its rules could give two different answers to the same call.
    #[error(transparent)]
    Impure(turngrid_evm::Impure),
    /// The referee's code is genuine, and what it says of itself is not.
    #[error("its referee has genuine code, but appInfo() differs, so another constructor deployed it")]
    Manifest,
}

/// Asks whether the contract at an address is a released referee, with pure rules.
pub fn examine(chain: &dyn Chain, address: Address) -> Result<Result<Examined, Untrusted>> {
    let found = GameCode { address, code: chain.code(address)? };
    let Some(clocks) = found.clocks().filter(|_| found.is_game()) else {
        return Ok(Err(if found.code.is_empty() { Untrusted::NoCode } else { Untrusted::NotAGame }));
    };
    let Some(rules) = found.separate_rules() else {
        for game in turngrid_bindings::games().filter(|game| !game.is_rules) {
            if verify(chain, address, game, clocks)
                .is_ok_and(|found| matches!(found, None | Some(Difference::Released(_))))
            {
                return Ok(Err(Untrusted::BuiltIn(game.name)));
            }
        }
        return Ok(Err(Untrusted::CompiledIn));
    };
    let rules_code = chain.code(rules)?;
    if let Err(impure) = turngrid_evm::check_pure(&rules_code) {
        return Ok(Err(Untrusted::Impure(impure)));
    }
    if has_forged_auditor(chain, address)? {
        return Ok(Err(Untrusted::Auditor));
    }
    let Some(referee) = RefereeBuild::released_at(chain, address)? else { return Ok(Err(Untrusted::UnknownReferee)) };
    let mut built = referee.construct(chain.chain_id()?, address, (rules, rules_code.clone()), clocks)?;
    if stores_another_manifest(chain, &mut built, address)? {
        return Ok(Err(Untrusted::Manifest));
    }
    if has_forged_lists(chain, &mut built, address)? {
        return Ok(Err(Untrusted::MatchLists));
    }
    // The constructors of the referees for `StateRules` refuse rules of another kind themselves.
    if !referee.has_state() {
        if built.read(rules, &initialStateCall).is_ok() {
            return Ok(Err(Untrusted::WrongReferee));
        }
        let board = built.read(rules, &initialBoardCall)?;
        if !referee.is_dealer && built.read(rules, &stepOfCall { board }).is_ok() {
            return Ok(Err(Untrusted::NoDealer));
        }
    }
    Ok(Ok(Examined {
        release: referee.release,
        referee_name: referee.name,
        is_dealer: referee.is_dealer,
        rules,
        rules_code_hash: keccak256(rules_code),
        clocks,
        is_constructor_proved: create2::address_of(&referee.init_code(rules, clocks)) == address,
    }))
}
