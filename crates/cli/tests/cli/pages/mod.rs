//! The gateway's pages and routes in front of a real node. The gateway's own crate tests the rest in-process.

mod editions;
mod following;
#[path = "../../../../gateway/src/tests/markup.rs"]
mod markup;
mod routes;
mod site;
mod unsound;
