//! The referees that are genuine: this release's, those of earlier ones, and other builds of their sources.

use alloy_primitives::{Address, Bytes, keccak256};
use serde_json::Value;
use turngrid_bindings::{
    AUDITED_DEALER_NEEDS, Artifact, AuditedDealer, Clocks, Dealer, Referee, StateDealer, StateReferee,
    referee_arguments,
};
use turngrid_evm::Evm;

use crate::{Result, chain::Chain, game_code::GameCode};

const THIS_RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The release, the name and the creation code of each earlier referee, latest first. Version 0.1.0 had no referee.
const EARLIER_CODE: [(&str, &str, &[u8]); 3] = [
    ("0.3.0", "Referee", include_bytes!("referees/Referee-0.3.0.bin")),
    ("0.3.0", "Dealer", include_bytes!("referees/Dealer-0.3.0.bin")),
    ("0.2.0", "Referee", include_bytes!("referees/Referee-0.2.0.bin")),
];

/// The sources of each release's referees, latest first. Each line starts with the keccak256 of one file's text.
/// A reworded comment changes that hash, so a release is listed here even when its bytecode is still current.
const RELEASED_SOURCES: [(&str, &str); 2] = [
    ("0.3.0", include_str!("referees/Referee-0.3.0.sources")),
    ("0.2.0", include_str!("referees/Referee-0.2.0.sources")),
];

/// One build of one of a release's referees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RefereeBuild {
    /// The version of TurnGrid whose source was built.
    pub release: &'static str,
    /// `Referee`, `Dealer`, `StateReferee`, `StateDealer` or `AuditedDealer`.
    pub name: &'static str,
    /// Whether this is a referee for dice, sealed moves and hidden hands.
    pub is_dealer: bool,
    creation_code: Bytes,
}

impl RefereeBuild {
    /// The referee that this build deploys for a `Rules` contract.
    pub fn current(rules: &Artifact) -> Self {
        Self::of_this_release(rules.front())
    }

    /// The referees that the releases deploy, latest first.
    pub fn released() -> impl Iterator<Item = Self> {
        let current = [
            &Referee::ARTIFACT,
            &Dealer::ARTIFACT,
            &StateReferee::ARTIFACT,
            &StateDealer::ARTIFACT,
            &AuditedDealer::ARTIFACT,
        ];
        let earlier = EARLIER_CODE.map(|(release, name, code)| Self::new(release, name, code.into()));
        current.map(Self::of_this_release).into_iter().chain(earlier)
    }

    /// The referee that solc compiled from `standard_json`, if all the sources in that input belong to one release.
    pub fn compiled(rules: &Artifact, standard_json: &str, creation_code: Bytes) -> Option<Self> {
        let used = source_hashes(standard_json);
        let current = source_hashes(rules.front().standard_json).concat();
        let mut releases = [(THIS_RELEASE, current.as_str())].into_iter().chain(RELEASED_SOURCES);
        let (release, _) = releases.find(|(_, own)| !used.is_empty() && used.iter().all(|hash| own.contains(hash)))?;
        Some(Self::new(release, rules.front().name, creation_code))
    }

    fn of_this_release(referee: &Artifact) -> Self {
        Self::new(THIS_RELEASE, referee.name, referee.creation_code.into())
    }

    fn new(release: &'static str, name: &'static str, creation_code: Bytes) -> Self {
        Self { release, name, is_dealer: name.ends_with("Dealer"), creation_code }
    }

    /// Whether this is a referee for `StateRules`.
    pub fn has_state(&self) -> bool {
        self.name.starts_with("State") || self.is_audited()
    }

    /// Whether this is the referee for hidden moves and cards.
    pub fn is_audited(&self) -> bool {
        self.name == AuditedDealer::ARTIFACT.name
    }

    /// The contracts without state that the constructor must find on the chain.
    pub fn shared_contracts(&self) -> &'static [&'static Artifact] {
        if self.is_audited() { &AUDITED_DEALER_NEEDS } else { &[] }
    }

    /// Whether this is the kind of referee that `rules` need.
    pub fn suits(&self, rules: &Artifact) -> bool {
        self.name == rules.front().name
    }

    /// The released referee whose code is at an address.
    pub fn released_at(chain: &dyn Chain, address: Address) -> Result<Option<Self>> {
        Self::among(Self::released(), chain, address)
    }

    /// The first of `builds` that gives the code at `address`, when constructed with that game's rules and clocks.
    pub fn among(builds: impl IntoIterator<Item = Self>, chain: &dyn Chain, address: Address) -> Result<Option<Self>> {
        let found = GameCode { address, code: chain.code(address)? };
        let Some((rules, clocks)) = found.separate_rules().zip(found.clocks()) else { return Ok(None) };
        let rules_code = chain.code(rules)?;
        let chain_id = chain.chain_id()?;
        Ok(builds.into_iter().find(|build| {
            let built = build.construct(chain_id, address, (rules, rules_code.clone()), clocks);
            built.is_ok_and(|built| built.account(address).code == found.code)
        }))
    }

    /// The code that deploys this referee for the `Rules` contract at an address.
    pub fn init_code(&self, rules: Address, clocks: Clocks) -> Bytes {
        [&self.creation_code[..], &self.arguments(rules, clocks)].concat().into()
    }

    /// The constructor's arguments, encoded.
    pub fn arguments(&self, rules: Address, clocks: Clocks) -> Vec<u8> {
        referee_arguments(rules, clocks, self.shared_contracts())
    }

    /// Puts the shared contracts on a private EVM, where the constructor expects them.
    pub(super) fn prepare(&self, evm: &mut Evm) {
        for shared in self.shared_contracts() {
            evm.set_code(shared.shared_address(), shared.runtime_code.into());
        }
    }

    /// Runs the constructor on a private EVM, beside the rules' runtime code.
    pub(super) fn construct(
        &self,
        chain_id: u64,
        address: Address,
        (rules, rules_code): (Address, Bytes),
        clocks: Clocks,
    ) -> Result<Evm> {
        let mut evm = Evm::with_chain_id(chain_id);
        evm.set_code(rules, rules_code);
        self.prepare(&mut evm);
        evm.deploy_at(address, self.init_code(rules, clocks))?;
        Ok(evm)
    }
}

fn source_hashes(standard_json: &str) -> Vec<String> {
    let input: Value = serde_json::from_str(standard_json).unwrap_or_default();
    let sources = input["sources"].as_object().into_iter().flatten();
    sources.map(|(_, source)| keccak256(source["content"].as_str().unwrap_or_default()).to_string()).collect()
}
