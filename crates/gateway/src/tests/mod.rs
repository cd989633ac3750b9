//! The routes and pages, served in this process from the embedded chain. What depends on a real node or on the binary
//! is tested in `crates/cli/tests`, and what needs a browser in `examples/*.test.mjs`.

mod audited;
mod calls;
mod database;
mod dealt;
mod due;
mod faulty_rules;
mod finality;
mod inbox;
mod markup;
mod owner;
mod pages;
mod redeployed;
mod routes;
mod site;
mod turns;
mod world;
