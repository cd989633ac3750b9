use alloy_primitives::Address;
use serde_json::Value;
use turngrid_bindings::{Artifact, Clocks, IAppMeta::appInfoCall};
use turngrid_evm::Evm;

use super::{
    Difference, RefereeBuild,
    auditor::has_forged_auditor,
    construct::{Site, construct, is_text},
    difference::compare_code,
    match_lists::{MatchLists, match_lists_of},
    released::{LAST_RELEASE, released_build},
};
use crate::{
    Edition, Result,
    chain::{Chain, create2, unless_reverted},
    game_code::GameCode,
};

/// Compares the chain with what this build's constructor produces at `address`, immutables included. For a `Rules`
/// contract, `address` is its referee, which may be any release's, and both are compared. Impure rules are an error.
pub fn verify(
    chain: &dyn Chain,
    address: Address,
    contract: &'static Artifact,
    clocks: Clocks,
) -> Result<Option<Difference>> {
    let Some(difference) = verify_with_any_referee(chain, address, contract, clocks)? else { return Ok(None) };
    let Some(released) = released_build(contract) else { return Ok(Some(difference)) };
    Ok(Some(match verify_with_any_referee(chain, address, &released, clocks)? {
        None => Difference::Released(LAST_RELEASE),
        Some(clock @ Difference::Argument { .. }) => clock,
        Some(_) => difference,
    }))
}

fn verify_with_any_referee(
    chain: &dyn Chain,
    address: Address,
    contract: &Artifact,
    clocks: Clocks,
) -> Result<Option<Difference>> {
    let found = RefereeBuild::released_at(chain, address)?;
    let referee = found.clone().filter(|it| it.suits(contract)).unwrap_or_else(|| RefereeBuild::current(contract));
    Ok(match (verify_with_referee(chain, address, contract, clocks, &referee)?, found) {
        (Some(Difference::Referee(_)), Some(found)) if referee.is_dealer && !found.is_dealer => {
            Some(Difference::NoDealer)
        }
        (Some(Difference::Referee(_)), Some(found)) if found.name != referee.name => {
            Some(Difference::WrongReferee { found: found.name, needed: referee.name })
        }
        (difference, _) => difference,
    })
}

/// [`verify`], where a `Rules` contract must have one referee.
pub fn verify_with_referee(
    chain: &dyn Chain,
    address: Address,
    contract: &Artifact,
    clocks: Clocks,
    referee: &RefereeBuild,
) -> Result<Option<Difference>> {
    let found = GameCode { address, code: chain.code(address)? };
    let site =
        Site { chain_id: chain.chain_id()?, address, rules: found.separate_rules(), referee, shared_lists: None };
    let mut built = construct(site, contract, clocks)?;
    if found.code.is_empty() {
        return Ok(Some(Difference::NoCode));
    }
    if referee.is_audited() && has_forged_auditor(chain, address)? {
        return Ok(Some(Difference::Auditor));
    }
    let lists = MatchLists::of(&mut built, address);
    let lists_on_chain = match_lists_of(chain, address)?;
    // Without its own copy of the lists, an author's constructor creates any further contracts at other addresses.
    if let Some((own_copy, used)) = lists.as_ref().zip(lists_on_chain).filter(|_| !contract.is_rules)
        && own_copy.init_code_within(contract.creation_code).is_some_and(|code| create2::address_of(&code) == used)
    {
        let shared = MatchLists { address: used, code: own_copy.code.clone() };
        built = construct(Site { shared_lists: Some(&shared), ..site }, contract, clocks)?;
    }
    let Some(difference) = first_difference(chain, &mut built, site)? else {
        if stores_another_manifest(chain, &mut built, address)? {
            return Ok(Some(Difference::Manifest));
        }
        return Ok(has_forged_lists(chain, &mut built, address)?.then_some(Difference::MatchLists));
    };
    if let Some(known) = recognise(chain, site, &found, contract, clocks)? {
        return Ok(Some(known));
    }
    if !found.is_game() {
        return Ok(Some(difference));
    }
    let name_in = |manifest: String| Some(serde_json::from_str::<Value>(&manifest).ok()?["name"].as_str()?.to_owned());
    let expected = built.read(address, &appInfoCall).ok().and_then(name_in);
    if let Some(name) = name_in(chain.view(address, &appInfoCall)?).filter(|name| Some(name) != expected.as_ref()) {
        return Ok(Some(Difference::OtherGame(name)));
    }
    // An author's rules are compared whichever release's referee they have, and so are any rules that match.
    let are_compared = contract.file.is_some() || !matches!(difference, Difference::Rules(_));
    let has_own_rules = contract.is_rules && are_compared && site.rules.is_some();
    let edition = Edition::of(&found.code);
    let lacks_lists = lists.is_some() && lists_on_chain.is_none();
    let is_earlier = (edition < Edition::of(&built.account(address).code) || lacks_lists) && !has_own_rules;
    Ok(Some(match difference {
        _ if is_earlier => Difference::EarlierRelease(match edition {
            Some(Edition::First) => "0.1.0",
            Some(Edition::Second) => "0.2.0",
            _ => "0.3.0",
        }),
        Difference::Rules(_) => difference,
        _ if contract.is_rules && site.rules.is_some() => Difference::Referee(difference.into()),
        _ => difference,
    }))
}

/// Whether the chain's contract says other things of itself than the one that was built.
pub(super) fn stores_another_manifest(chain: &dyn Chain, built: &mut Evm, address: Address) -> Result<bool> {
    let Ok(manifest) = built.read(address, &appInfoCall) else { return Ok(false) };
    Ok(unless_reverted(chain.view(address, &appInfoCall))? != Some(manifest))
}

/// Whether the chain's game forwards its lists to other code than the one that was built.
pub(super) fn has_forged_lists(chain: &dyn Chain, built: &mut Evm, address: Address) -> Result<bool> {
    match MatchLists::of(built, address) {
        Some(lists) => Ok(!lists.is_used_by(chain, address)?),
        None => Ok(false),
    }
}

/// The rules come first, since a referee's code holds their first position.
fn first_difference(chain: &dyn Chain, built: &mut Evm, site: Site<'_>) -> Result<Option<Difference>> {
    let mut made = built.contracts();
    // A manifest's text may lie elsewhere on the chain, and is compared through `appInfo()`.
    made.retain(|address| !is_text(&built.account(*address).code));
    // So may the lists, which are compared through `matchLists()`.
    let lists = MatchLists::of(built, site.address).map(|lists| lists.address);
    made.retain(|address| Some(*address) != lists);
    made.sort_by_key(|address| (Some(*address) != site.rules, *address != site.address));
    for address in made {
        let found = chain.code(address)?;
        let expected = built.account(address).code;
        if found != expected {
            let difference = compare_code(address, &found, &expected);
            return Ok(Some(if Some(address) == site.rules {
                Difference::Rules(difference.into())
            } else {
                difference
            }));
        }
    }
    Ok(None)
}

/// Names code that this build does produce, from another contract or other arguments.
fn recognise(
    chain: &dyn Chain,
    site: Site<'_>,
    found: &GameCode,
    wanted: &Artifact,
    expected: Clocks,
) -> Result<Option<Difference>> {
    let clocks = found.clocks().unwrap_or(expected);
    let rules_code = site.rules.map(|rules| chain.code(rules)).transpose()?;
    let produces = |contract: &Artifact| {
        construct(site, contract, clocks).is_ok_and(|built| {
            built.account(site.address).code == found.code && site.rules.map(|at| built.account(at).code) == rules_code
        })
    };
    if !produces(wanted) {
        let other = turngrid_bindings::ARTIFACTS.iter().find(|contract| produces(contract));
        return Ok(other.map(|other| Difference::OtherContract(other.name)));
    }
    let arguments = [("turnTimeout", clocks.turn, expected.turn), ("offerTimeout", clocks.offer, expected.offer)];
    let differing = arguments.into_iter().find(|(_, found, expected)| found != expected);
    Ok(differing.map(|(name, found, expected)| Difference::Argument { name, found, expected }))
}
