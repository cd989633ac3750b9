//! The parts of `turngrid devnet`: anvil, its saved chain and its clock, the bots, and the proxy on the RPC port.

mod anvil;
pub mod apps;
mod bots;
mod clock;
mod folder;
pub mod rpc_guard;

pub use anvil::LocalChain;
pub use bots::Bots;
