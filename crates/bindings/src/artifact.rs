use std::sync::LazyLock;

use alloy_json_abi::JsonAbi;
use alloy_primitives::Bytes;
use alloy_sol_types::SolValue;
use serde_json::Value;

use crate::ARTIFACTS;

/// An ABI that is parsed on first use.
pub type LazyAbi = LazyLock<JsonAbi>;

/// A compiled contract.
#[derive(Debug)]
pub struct Artifact {
    /// Its Solidity name.
    pub name: &'static str,
    /// Its file, relative to foundry.toml.
    pub source: &'static str,
    /// Whether it inherits `TurnGame`.
    pub is_game: bool,
    /// Its whole ABI.
    pub abi: &'static LazyAbi,
    /// The code that deploys it, less the constructor's arguments.
    pub creation_code: &'static [u8],
    /// The deployed code, with immutables left as zeros.
    pub runtime_code: &'static [u8],
    /// The compiler's long version.
    pub compiler: &'static str,
    /// The standard JSON input that reproduces it, which explorers take.
    pub standard_json: &'static str,
}

/// A game's constructor arguments, in seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clocks {
    /// The time allowed for a move.
    pub turn: u64,
    /// The time for which an offer stands.
    pub offer: u64,
}

impl Default for Clocks {
    fn default() -> Self {
        Self { turn: 12 * 3600, offer: 48 * 3600 }
    }
}

impl Artifact {
    /// The code that deploys the contract. Only a game takes the clocks.
    pub fn init_code(&self, clocks: Clocks) -> Bytes {
        let arguments = if self.is_game { (clocks.turn, clocks.offer).abi_encode_params() } else { Vec::new() };
        [self.creation_code, &arguments].concat().into()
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

/// The games of this build, by name.
pub fn games() -> impl Iterator<Item = &'static Artifact> {
    ARTIFACTS.iter().copied().filter(|artifact| artifact.is_game)
}

/// The contract of this build with a name, in any letter case.
pub fn find(name: &str) -> Option<&'static Artifact> {
    ARTIFACTS.iter().copied().find(|artifact| artifact.name.eq_ignore_ascii_case(name))
}

#[doc(hidden)]
pub fn parse_abi(json: &str) -> JsonAbi {
    serde_json::from_str(json).expect("the build wrote a valid ABI")
}
