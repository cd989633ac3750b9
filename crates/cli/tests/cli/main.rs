//! The binary as its users run it, against real anvils on free ports.
//!
//! A test that takes about two seconds or more is marked `#[ignore = "slow"]`, to keep `cargo test` quick. CI runs those too.

mod agents;
mod arena;
mod deploy;
mod devnet;
mod devnet_apps;
mod engines;
mod gateway;
mod hidden_play;
mod inspect;
mod keys;
mod logs;
mod mcp;
mod meeting;
mod memory;
mod memory_games;
mod models;
mod nodes;
mod operators;
mod own_game;
mod pages;
mod partial_writes;
mod people;
mod playing;
mod relay;
mod safe_blocks;
mod seasons;
mod sending;
mod state_games;
#[allow(dead_code, reason = "the `soak` target uses the rest")]
mod support;
mod templates;
mod turns;
mod upgrading;
mod verify;
