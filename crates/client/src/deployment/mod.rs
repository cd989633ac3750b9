//! Deploying at deterministic addresses, recording it, and verifying it.

pub mod app;
mod auditor;
mod construct;
mod cost;
mod deploy;
mod difference;
mod examine;
mod match_lists;
mod record;
mod referee;
mod released;
mod verify;

pub use auditor::auditor_of;
pub use cost::Cost;
pub use deploy::{Deployed, State, address_of, deploy, plan, prerequisites, usual_addresses};
pub use difference::Difference;
pub use examine::{Examined, Untrusted, examine};
pub use match_lists::match_lists_of;
pub use record::{Entry, Record};
pub use referee::RefereeBuild;
pub use released::{released_addresses, released_build};
pub use verify::{verify, verify_with_referee};
