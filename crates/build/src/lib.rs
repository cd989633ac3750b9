//! Compiles a Foundry project from a cargo build script, and generates [alloy](https://alloy.rs) bindings for its contracts.
//!
//! The crate installs pinned versions of solc and forge on first use, so it needs only Node.js. Solidity sources can
//! import `turngrid/…` and `@openzeppelin/contracts/…` without remappings.
//!
//! # Generate bindings in `build.rs`
//!
//! Put a `foundry.toml` beside `Cargo.toml`, and the contracts in the folder that its `src` names.
//!
//! ```toml
//! [profile.default]
//! src = "contracts"
//! solc = "0.8.28"
//! evm_version = "cancun"
//! optimizer = true
//! ```
//!
//! Add `turngrid-build` to the crate's `[build-dependencies]`, and `turngrid-bindings` to its `[dependencies]`. Then call
//! [`build`] from the `main` function of `build.rs`:
//!
//! ```no_run
//! turngrid_build::build();
//! ```
//!
//! In `src/lib.rs`, `include!(concat!(env!("OUT_DIR"), "/contracts.rs"));` adds one module for each contract. For a
//! contract called `Nim`, the module `Nim` has:
//!
//! | Item | Content |
//! | --- | --- |
//! | `Nim::ARTIFACT` | The bytecode, which `turngrid-harness` deploys and tests |
//! | `Nim::ABI` | The JSON ABI |
//! | `Nim::resignCall`, `Nim::MovePlayed` and so on | A type for each function, event and error, documented by its NatSpec |
//!
//! solc's output is cached in `OUT_DIR`, by the hash of its input. To share the cache between `cargo test`, `cargo clippy`
//! and other builds, set `TURNGRID_SOLC_CACHE` to the absolute path of a folder.
//!
//! # Compile at run time
//!
//! A program can also compile a [`Project`] while it runs, as the `turngrid` command does.
//!
//! ```
//! use turngrid_build::{Kind, Project};
//!
//! let folder = tempfile::tempdir()?;
//! let source = folder.path().join("Counter.sol");
//! std::fs::write(&source, "pragma solidity ^0.8.20; contract Counter { uint256 public count; }")?;
//!
//! let cache = folder.path().join("cache");
//! let output = Project::of_file(&source, cache)?.compile()?;
//!
//! let counter = &output.contracts["Counter"];
//! assert_eq!(counter.kind, Kind::App);
//! assert!(counter.abi.function("count").is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(feature = "compile")]
mod ast;
#[cfg(feature = "compile")]
mod build_script;
#[cfg(feature = "compile")]
mod codegen;
#[cfg(feature = "compile")]
mod compile;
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
mod natspec;
#[cfg(feature = "compile")]
mod project;
#[cfg(feature = "compile")]
mod sources;
pub mod tools;

#[cfg(feature = "compile")]
pub use build_script::{build, build_folder, build_sealed, build_sealed_with_profile};
#[cfg(feature = "compile")]
pub use compile::Output;
#[cfg(feature = "compile")]
pub use contract::{Contract, Kind};
pub use error::Error;
#[cfg(feature = "compile")]
pub use project::Project;
