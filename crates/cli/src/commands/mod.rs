//! One module for each command.

pub mod arena;
pub mod compare;
pub mod deploy;
pub mod devnet;
pub mod inspect;
pub mod key;
pub mod lobby;
pub mod matches;
pub mod mcp;
pub mod metrics;
pub mod new;
pub mod perft;
pub mod play;
pub mod publish;
pub mod report;
pub mod rivalry;
pub mod serve;
pub mod show;
pub mod solc;
pub mod standings;
pub mod test;
pub mod tick;
pub mod verify;
pub mod write;
