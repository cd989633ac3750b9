//! Compiled contracts, and the code that deploys them.

use std::{ops::Deref, sync::OnceLock};

use alloy_json_abi::JsonAbi;
use alloy_primitives::{Address, B256, Bytes, address, hex};
use alloy_sol_types::SolValue;
use serde_json::Value;
use turngrid_evm::Evm;

use crate::{
    ARTIFACTS, AuditedDealer, Auditor, Dealer, MatchLists, Referee, StateDealer, StateReferee,
    StateRules::{featuresCall, featuresReturn},
};

/// The standard CREATE2 factory: Nick Johnson's deterministic deployment proxy, which anvil and most chains have.
pub const CREATE2_FACTORY: Address = address!("0x4e59b44847b379578588920cA78FbF26c0B4956C");
/// The salt of every deployment.
pub const CREATE2_SALT: B256 = B256::ZERO;

/// The shared contracts whose addresses are the last two arguments of `AuditedDealer`'s constructor.
pub static AUDITED_DEALER_NEEDS: [&Artifact; 2] = [&Auditor::ARTIFACT, &MatchLists::ARTIFACT];

/// An ABI that is parsed on first use.
#[derive(Debug)]
pub struct LazyAbi {
    json: &'static str,
    parsed: OnceLock<JsonAbi>,
}

impl LazyAbi {
    /// `json` must be a valid ABI.
    pub const fn new(json: &'static str) -> Self {
        Self { json, parsed: OnceLock::new() }
    }
}

impl Deref for LazyAbi {
    type Target = JsonAbi;

    fn deref(&self) -> &JsonAbi {
        self.parsed.get_or_init(|| serde_json::from_str(self.json).expect("the build wrote a valid ABI"))
    }
}

/// A compiled contract.
///
/// # Examples
///
/// ```
/// let chess = turngrid_bindings::find("chess").expect("chess is built in");
/// assert!(chess.abi.function("applyMove").is_some());
///
/// // The artifact holds only the rules. Players call the referee in front of them.
/// assert_eq!(chess.front().name, "Referee");
/// ```
#[derive(Clone, Debug)]
pub struct Artifact {
    /// Its Solidity name.
    pub name: &'static str,
    /// Its file, relative to foundry.toml.
    pub source: &'static str,
    /// The source or the forge artifact that it was read from at run time. A contract of the build has none.
    pub file: Option<&'static str>,
    /// Whether it can be played: it inherits `TurnGame`, `Rules` or `StateRules`.
    pub is_game: bool,
    /// Whether it inherits `Rules` or `StateRules`. The ABI and the code here are then those of the rules, and a
    /// separate referee runs the matches.
    pub is_rules: bool,
    /// Its whole ABI, with the inherited functions.
    pub abi: &'static LazyAbi,
    /// The code that deploys it, less the constructor's arguments.
    pub creation_code: &'static [u8],
    /// The ABI-encoded arguments of an app's constructor. See [`Self::with_constructor_args`].
    pub constructor_args: &'static [u8],
    /// The deployed code, with immutables left as zeros.
    pub runtime_code: &'static [u8],
    /// The compiler's long version.
    pub compiler: &'static str,
    /// The standard JSON input that reproduces it, which explorers take.
    pub standard_json: &'static str,
    /// solc's source map of the runtime code, or nothing if it is not known.
    pub source_map: &'static str,
    /// The file for each source id in that map, named as in `standard_json`, or nothing where it is not known.
    pub source_files: &'static [&'static str],
}

/// A game's constructor arguments, in seconds.
///
/// # Examples
///
/// ```
/// use turngrid_bindings::{Clocks, TurnGrid};
///
/// // The clocks are part of the init code, so other clocks give the game another CREATE2 address.
/// let blitz = Clocks { turn: 60, ..Clocks::default() };
/// assert_ne!(TurnGrid::ARTIFACT.init_code(blitz), TurnGrid::ARTIFACT.init_code(Clocks::default()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clocks {
    /// The time allowed for a move.
    pub turn: u64,
    /// The time until an offer expires.
    pub offer: u64,
}

impl Default for Clocks {
    fn default() -> Self {
        Self { turn: 12 * 3600, offer: 48 * 3600 }
    }
}

impl Artifact {
    /// Returns a copy of an app whose [`Self::init_code`] ends with these ABI-encoded arguments. Artifacts are static, so
    /// the copy is never freed.
    pub fn with_constructor_args(&self, encoded: &[u8]) -> &'static Self {
        Box::leak(Box::new(Self { constructor_args: encoded.to_vec().leak(), ..self.clone() }))
    }

    /// Whether it has dice, sealed moves or hidden hands: it inherits `DealtRules`, or `StateRules` with `features`.
    pub fn is_dealt(&self) -> bool {
        if !self.has_state() {
            return self.is_rules && self.abi.function("resolveStep").is_some();
        }
        self.features().is_some_and(|declared| declared.rolls || declared.sealedMoves || declared.hands)
    }

    /// Whether it inherits `StateRules` and declares hands, so that its referee is an `AuditedDealer`.
    pub fn is_audited(&self) -> bool {
        self.has_state() && self.features().is_some_and(|declared| declared.hands)
    }

    /// The contracts without state that must be deployed, each at its [CREATE2 address](Self::shared_address), before
    /// [`Self::init_code`] can run. Only an `AuditedDealer` needs any.
    pub fn shared_contracts(&self) -> &'static [&'static Artifact] {
        if self.is_audited() { &AUDITED_DEALER_NEEDS } else { &[] }
    }

    /// Where the CREATE2 factory deploys a contract whose constructor has no arguments, on any chain.
    pub fn shared_address(&self) -> Address {
        CREATE2_FACTORY.create2_from_code(CREATE2_SALT, self.creation_code)
    }

    /// Rules whose `features` fail can have no referee, and each referee's constructor says why.
    fn features(&self) -> Option<featuresReturn> {
        let mut evm = Evm::new();
        let place = Address::repeat_byte(0x9a);
        evm.deploy_at(place, self.creation_code.into()).ok()?;
        evm.read(place, &featuresCall).ok()
    }

    /// Whether it inherits `StateRules`: its position is a state of any shape.
    pub fn has_state(&self) -> bool {
        self.is_rules && self.abi.function("initialState").is_some()
    }

    /// The contract that users call: the referee or the dealer for a `Rules` contract, and otherwise this one.
    pub fn front(&self) -> &Self {
        if !self.is_rules {
            return self;
        }
        match (self.has_state(), self.is_dealt()) {
            (false, false) => &Referee::ARTIFACT,
            (false, true) => &Dealer::ARTIFACT,
            (true, false) => &StateReferee::ARTIFACT,
            (true, true) if self.is_audited() => &AuditedDealer::ARTIFACT,
            (true, true) => &StateDealer::ARTIFACT,
        }
    }

    /// Where a `Rules` contract is deployed, on any chain.
    pub fn rules_address(&self) -> Option<Address> {
        self.is_rules.then(|| self.shared_address())
    }

    /// The code that deploys [`Self::front`]. Only a game takes the clocks, and a referee needs its rules to be at
    /// [`Self::rules_address`] first.
    pub fn init_code(&self, clocks: Clocks) -> Bytes {
        if let Some(rules) = self.rules_address() {
            return self.init_code_for(rules, clocks);
        }
        let arguments =
            if self.is_game { (clocks.turn, clocks.offer).abi_encode_params() } else { self.constructor_args.to_vec() };
        [self.creation_code, &arguments].concat().into()
    }

    /// The code that deploys the referee or the dealer of this `Rules` contract, when that is at `rules`.
    pub fn init_code_for(&self, rules: Address, clocks: Clocks) -> Bytes {
        [self.front().creation_code, &referee_arguments(rules, clocks, self.shared_contracts())].concat().into()
    }

    /// The compiler settings that decide the bytecode.
    pub fn settings(&self) -> Value {
        let mut input: Value = serde_json::from_str(self.standard_json).expect("the build wrote valid JSON");
        let mut settings = input["settings"].take();
        if let Some(fields) = settings.as_object_mut() {
            fields.shift_remove("outputSelection");
        }
        settings
    }
}

/// The encoded arguments of a referee's constructor. `shared` are its [shared contracts](Artifact::shared_contracts).
pub fn referee_arguments(rules: Address, clocks: Clocks, shared: &[&Artifact]) -> Vec<u8> {
    let mut arguments = (rules, clocks.turn, clocks.offer).abi_encode_params();
    arguments.extend(shared.iter().flat_map(|contract| contract.shared_address().abi_encode()));
    arguments
}

/// The code that deploys a referee for the `Rules` contract at an address.
pub fn referee_init_code(rules: Address, clocks: Clocks) -> Bytes {
    [Referee::ARTIFACT.creation_code, &referee_arguments(rules, clocks, &[])].concat().into()
}

/// Returns the init code for one chunk of a manifest, which is stored as contract code, as SSTORE2 does. `piece` is the
/// chunk's runtime code. Once the CREATE2 factory has deployed a chunk, every constructor reuses it instead of
/// deploying its own copy.
pub fn text_init_code(piece: &[u8]) -> Bytes {
    [&hex!("600b380380600b5f395ff3"), piece].concat().into()
}

/// The games of this build, by name.
pub fn games() -> impl Iterator<Item = &'static Artifact> {
    ARTIFACTS.iter().copied().filter(|artifact| artifact.is_game)
}

/// The contract of this build with a name, in any letter case.
pub fn find(name: &str) -> Option<&'static Artifact> {
    ARTIFACTS.iter().copied().find(|artifact| artifact.name.eq_ignore_ascii_case(name))
}
