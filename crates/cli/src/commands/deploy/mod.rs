mod app_plan;
mod choice;
mod cost;
mod devnet;
mod plan;
mod report;
pub mod script;

use std::collections::BTreeMap;

use alloy_primitives::Address;
use anyhow::{Context, Result};
use app_plan::{AppPlan, AppPlanner};
pub use choice::meant_by_address;
use choice::{Chosen, Request};
use clap::Args;
use devnet::RunningDevnet;
use plan::{Plan, Planner};
use report::Report;
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    Key,
    chain::{Chain, Node},
    deployment::{self, Deployed, Record, State, app},
};

use crate::{
    options::{self, ClockChoice, ConstructorArgs, Rpc, Wallet},
    output::{self, Output},
};

pub type Deployments = BTreeMap<&'static str, Deployed>;

/// Deploy games and apps, sending only what is missing, and record their addresses.
#[derive(Args)]
#[command(after_help = "A game keeps its recorded clocks, and an app its recorded arguments, unless you pass new ones.

Examples:
  turngrid deploy --dry-run
  turngrid deploy src/Corners.sol --turn-timeout 1h --rpc-url https://… --account deployer
  turngrid deploy src/Ladder.sol --constructor-args 0x… 10
  turngrid deploy src/Corners.sol --address 0x…")]
pub struct Deploy {
    /// Names, .sol files or forge artifacts [default: the games and apps of this project, or the built-in games outside a project].
    #[arg(value_name = "CONTRACT")]
    contracts: Vec<String>,
    /// Show what would be deployed and what that would cost. Send nothing and write nothing.
    #[arg(long)]
    dry_run: bool,
    /// Skip the quick conformance check.
    #[arg(long)]
    unchecked: bool,
    /// Send nothing, but verify and record the contract at this address, such as one that a script deployed.
    #[arg(long, value_parser = options::address)]
    address: Option<Address>,
    /// Deploy this version's referee even if the game already has a genuine one. The game gets a new address.
    #[arg(long, conflicts_with = "address")]
    new_referee: bool,
    #[command(flatten)]
    clocks: ClockChoice,
    #[command(flatten)]
    arguments: ConstructorArgs,
    #[command(flatten)]
    rpc: Rpc,
    #[command(flatten)]
    wallet: Wallet,
}

impl Deploy {
    pub fn run(self, out: &Output) -> Result<()> {
        let node = self.rpc.connect()?;
        let may_send = !self.dry_run && self.address.is_none();
        let key = may_send.then(|| self.wallet.key(&*node)).transpose()?;
        let mut record = options::read_record(&*node)?;
        let arguments = self.arguments.given()?;
        let request = Request { named: &self.contracts, arguments, is_for_one: self.address.is_some() };
        let chosen = request.choose(&record, out)?;
        let games = self.plan_games(&node, &record, &chosen)?;
        let apps = self.plan_apps(&node, &record, key.as_ref(), chosen)?;
        let cost = cost::of(&node, key.as_ref(), &games, &apps)?;
        if let Some((key, cost)) = key.as_ref().zip(cost.as_ref()) {
            cost::ensure_funds(&node, key.address(), cost)?;
            out.notice(cost::describe(cost));
        }

        let mut places: Deployments = games.iter().map(|plan| (plan.contract.name, plan.place)).collect();
        places.extend(apps.iter().filter_map(|plan| Some((plan.app.name, plan.place?))));
        let mut devnet = None;
        if !self.dry_run {
            places.extend(carry_out(&node, key.as_ref(), &mut record, &games, &apps)?);
            devnet = RunningDevnet::behind(&node)?;
        }
        if let Some(devnet) = &devnet {
            record.set_bots(devnet.bots.clone())?;
        }

        let report = Report {
            games: &games,
            apps: &apps,
            places: &places,
            cost: cost.as_ref(),
            devnet: devnet.as_ref(),
            dry_run: self.dry_run,
        };
        out.result(report.document(node.chain_id()?), report.text(record.path()))
    }

    fn plan_games(&self, node: &Node, record: &Record, chosen: &Chosen) -> Result<Vec<Plan>> {
        let planner = Planner {
            clocks: &self.clocks,
            address: self.address,
            new_referee: self.new_referee,
            unchecked: self.unchecked,
        };
        chosen.games.iter().map(|game| planner.plan(node, record, game)).collect()
    }

    fn plan_apps(&self, node: &Node, record: &Record, key: Option<&Key>, chosen: Chosen) -> Result<Vec<AppPlan>> {
        let planner = AppPlanner { node, record, sender: key.map(Key::address), address: self.address };
        let mut plans = Vec::new();
        for (app, arguments) in chosen.apps {
            let plan = planner.plan(app, arguments);
            plans.push(plan.with_context(|| format!("nothing was sent, because of {}", app.name))?);
        }
        Ok(plans)
    }
}

/// Sends what is missing, records every contract, and returns the places that may have changed. There is no key with `--address`,
/// where nothing is missing.
fn carry_out(
    node: &Node,
    key: Option<&Key>,
    record: &mut Record,
    games: &[Plan],
    apps: &[AppPlan],
) -> Result<Deployments> {
    let mut done = Deployments::new();
    for &Plan { contract, clocks, place, .. } in games {
        match key.filter(|_| place.state == State::Missing) {
            Some(key) => done.extend(deploy_and_record(node, key, record, [(contract, clocks)].into_iter())?),
            None => record.add(node, contract, clocks, place)?,
        }
    }
    for plan in apps {
        let place = match key.filter(|_| plan.is_missing()) {
            Some(key) => app::deploy(node, key, plan.app).with_context(|| format!("deploying {}", plan.app.name))?,
            None => plan.place.expect("an app that is not missing has an address"),
        };
        record.add_app(node, plan.app, &plan.arguments, place)?;
        done.insert(plan.app.name, place);
    }
    Ok(done)
}

/// A built-in game gives way to one of the user's own that has its name, here or in the record.
pub fn built_in_games_and(own: &[&'static Artifact], record: &Record) -> impl Iterator<Item = &'static Artifact> {
    let is_taken = move |name: &str| {
        own.iter().any(|game| game.name == name) || record.named(name).is_some_and(|entry| entry.file.is_some())
    };
    turngrid_bindings::games().filter(move |game| !is_taken(game.name)).chain(own.iter().copied())
}

/// Records each contract as soon as it is there, so that a failure further on loses nothing.
pub fn deploy_and_record(
    chain: &dyn Chain,
    key: &Key,
    record: &mut Record,
    contracts: impl Iterator<Item = (&'static Artifact, Clocks)>,
) -> Result<Deployments> {
    let mut done = Deployments::new();
    for (contract, clocks) in contracts {
        let deployed =
            deployment::deploy(chain, key, contract, clocks).with_context(|| format!("deploying {}", contract.name))?;
        record.add(chain, contract, clocks, deployed)?;
        done.insert(contract.name, deployed);
    }
    Ok(done)
}

pub fn describe(deployments: &Deployments) -> String {
    let rows = deployments.iter().map(|(name, deployed)| {
        let state = match deployed.state {
            State::Missing => "would be deployed",
            State::Present => "already there",
            State::Deployed => "deployed",
        };
        [name.to_string(), deployed.address.to_string(), state.to_owned()]
    });
    output::table(&["Contract", "Address", ""], rows)
}
