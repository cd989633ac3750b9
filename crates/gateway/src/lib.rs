//! An HTTP gateway for agents that hold no gas: reads, relayed calls, a list of apps, and their pages.
//!
//! It is a stand-in for development, with a wire format of its own. `GET /openapi.json` describes it.

mod api;
mod apps;
mod bots;
mod claims;
mod error;
mod extract;
mod games;
mod gateway;
mod hosts;
mod limits;
mod pages;
mod relay;
mod schema;
mod server;
mod store;
mod text;

pub use bots::Summons;
pub use error::{DatabaseError, Error};
pub use gateway::{Config, Gateway};
pub use hosts::PublicHost;
pub use limits::Limits;
