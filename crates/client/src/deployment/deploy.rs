use std::collections::BTreeSet;

use alloy_primitives::{Address, Bytes};
use serde::Serialize;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_evm::Evm;

use super::{
    RefereeBuild, app,
    construct::{Site, construct, is_text},
    match_lists::MatchLists,
    released_addresses, verify_with_referee,
};
use crate::{
    Error, Key, Result,
    chain::{Chain, create2},
    game_code::GameCode,
};

/// The bytes from which a piece of text is worth a transaction of its own.
const LARGE_TEXT: usize = 1024;
/// How the chunk of the manifest begins that is the same in every game.
const COMMON_TEXT: &[u8] = b"\0,\"match_guide\"";

/// What a run found, or did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It is not on the chain.
    Missing,
    /// It was there already.
    Present,
    /// This run deployed it.
    Deployed,
}

/// A contract's place on a chain.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Deployed {
    /// Its address or, for a `Rules` contract, its referee's.
    pub address: Address,
    /// The address of a `Rules` contract itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Address>,
    /// Whether it is there.
    pub state: State,
    /// The block in which this run deployed it.
    #[serde(skip)]
    pub block: Option<u64>,
}

impl Deployed {
    /// What is at an address already, whoever put it there, and its clocks if it is a game.
    pub fn found(chain: &dyn Chain, address: Address) -> Result<(Self, Option<Clocks>)> {
        let code = GameCode { address, code: chain.contract_code(address)? };
        Ok((Self { address, rules: code.separate_rules(), state: State::Present, block: None }, code.clocks()))
    }
}

/// Where a contract of this build lands on any chain, whoever deploys it.
pub fn address_of(contract: &Artifact, clocks: Clocks) -> Address {
    create2::address_of(&contract.init_code(clocks))
}

/// Where this release deploys a contract, and then where earlier ones did.
pub fn usual_addresses(contract: &Artifact, clocks: Clocks) -> Vec<Address> {
    let mut addresses = match contract.rules_address() {
        Some(rules) => RefereeBuild::released()
            .filter(|it| it.suits(contract))
            .map(|it| create2::address_of(&it.init_code(rules, clocks)))
            .collect(),
        None => vec![address_of(contract, clocks)],
    };
    addresses.extend(released_addresses(contract.name).filter(|_| contract.file.is_none()));
    addresses.dedup();
    addresses
}

/// Asks the chain whether a contract is deployed. It sends nothing, and fails for one that must not be deployed: it is
/// too large, its rules are impure, or its constructor reverts.
pub fn plan(chain: &dyn Chain, contract: &Artifact, clocks: Clocks) -> Result<Deployed> {
    let address = address_of(contract, clocks);
    contract.check_size()?;
    rehearse(chain.chain_id()?, contract, clocks)?;
    let state = if chain.code(address)?.is_empty() { State::Missing } else { State::Present };
    Ok(Deployed { address, rules: contract.rules_address(), state, block: None })
}

/// The init code of what is deployed before a game's own, in order: its rules, and the parts that games share.
pub fn prerequisites(chain_id: u64, contract: &Artifact, clocks: Clocks) -> Result<Vec<Bytes>> {
    let mut steps = Vec::from_iter(contract.is_rules.then(|| contract.creation_code.into()));
    steps.extend(contract.shared_contracts().iter().map(|shared| shared.creation_code.into()));
    let mut built = rehearse(chain_id, contract, clocks)?;
    let lists = MatchLists::of(&mut built, address_of(contract, clocks));
    steps.extend(lists.and_then(|lists| lists.init_code_within(contract.front().creation_code)));
    // A constructor reuses the chunks of its manifest that it finds. A dealer's code nearly fills a transaction, so its
    // long chunks go first even if no other game can share them.
    let is_dealt = contract.is_dealt();
    let goes_first =
        |code: &Bytes| code.starts_with(COMMON_TEXT) || (is_dealt && is_text(code) && code.len() >= LARGE_TEXT);
    let made = built.contracts().into_iter().map(|address| built.account(address).code);
    let chunks: BTreeSet<_> = made.filter(goes_first).collect();
    steps.extend(chunks.iter().map(|chunk| turngrid_bindings::text_init_code(chunk)));
    Ok(steps)
}

fn rehearse(chain_id: u64, contract: &Artifact, clocks: Clocks) -> Result<Evm> {
    let address = address_of(contract, clocks);
    let referee = &RefereeBuild::current(contract);
    construct(Site { chain_id, address, rules: None, referee, shared_lists: None }, contract, clocks)
}

/// Sends whatever is missing for a game to be on the chain, and then checks its code. An app goes to [`app::deploy`].
pub fn deploy(chain: &dyn Chain, key: &Key, contract: &'static Artifact, clocks: Clocks) -> Result<Deployed> {
    if !contract.is_game {
        return app::deploy(chain, key, contract);
    }
    let planned = plan(chain, contract, clocks)?;
    if planned.state == State::Missing {
        for init_code in prerequisites(chain.chain_id()?, contract, clocks)? {
            create2::deploy(chain, key, &init_code)?;
        }
    }
    let mined = create2::deploy(chain, key, &contract.init_code(clocks))?;
    let state = if mined.is_some() { State::Deployed } else { State::Present };
    let deployed = Deployed { state, block: mined.map(|mined| mined.block), ..planned };
    match verify_with_referee(chain, deployed.address, contract, clocks, &RefereeBuild::current(contract))? {
        None => Ok(deployed),
        Some(difference) => {
            Err(Error::WrongCode { name: contract.name.to_owned(), address: deployed.address, difference })
        }
    }
}
