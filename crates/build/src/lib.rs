//! Compiles a Foundry-style project from `build.rs` and generates its alloy bindings.
//!
//! ```no_run
//! // build.rs, beside foundry.toml
//! turngrid_build::build();
//! ```
//!
//! The crate then takes the bindings in with `include!(concat!(env!("OUT_DIR"), "/contracts.rs"))`, and must depend
//! on `turngrid-bindings`. Solidity sources can import `turngrid/…` and `@openzeppelin/contracts/…` with no set-up.

#[cfg(feature = "compile")]
mod codegen;
#[cfg(feature = "compile")]
mod compiler;
#[cfg(feature = "compile")]
mod config;
#[cfg(feature = "compile")]
mod contract;
mod error;
#[cfg(feature = "compile")]
mod forge_artifact;
#[cfg(feature = "compile")]
mod project;
#[cfg(feature = "compile")]
mod sources;
pub mod tools;

#[cfg(feature = "compile")]
pub use contract::{Contract, Kind};
pub use error::Error;
#[cfg(feature = "compile")]
pub use project::{Output, Project, build, build_folder, build_sealed};
