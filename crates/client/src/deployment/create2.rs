//! The standard CREATE2 factory: Nick Johnson's deterministic deployment proxy, which anvil and most chains have.

use alloy_primitives::{Address, B256, Bytes, address, hex};
use turngrid_bindings::{Artifact, Clocks};

use crate::chain::Call;

pub const FACTORY: Address = address!("0x4e59b44847b379578588920cA78FbF26c0B4956C");
pub const FACTORY_SIGNER: Address = address!("0x3fab184622dc19b6109349b94811493bf2a45362");
pub const FACTORY_GAS_PRICE: u64 = 100_000_000_000;
pub const FACTORY_COST: u64 = 100_000 * FACTORY_GAS_PRICE;
/// The published transaction that deploys the factory.
pub const FACTORY_TX: [u8; 167] = hex!(
    "f8a58085174876e800830186a08080b853604580600e600039806000f350fe"
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
    "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
    "1ba02222222222222222222222222222222222222222222222222222222222222222"
    "a02222222222222222222222222222222222222222222222222222222222222222"
);

const SALT: B256 = B256::ZERO;

/// The runtime code within [`FACTORY_TX`].
pub fn factory_code() -> Bytes {
    Bytes::copy_from_slice(&FACTORY_TX[31..100])
}

/// Where a contract of this build lands on any chain, whoever deploys it.
pub fn address_of(contract: &Artifact, clocks: Clocks) -> Address {
    FACTORY.create2_from_code(SALT, contract.init_code(clocks))
}

pub fn deployment_call(contract: &Artifact, clocks: Clocks) -> Call {
    Call { to: FACTORY, data: [SALT.as_slice(), &contract.init_code(clocks)].concat().into(), ..Call::default() }
}
