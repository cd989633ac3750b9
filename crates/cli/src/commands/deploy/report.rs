//! What `deploy` prints.

use std::path::Path;

use alloy_primitives::Address;
use serde_json::{Value, json};
use turngrid_client::deployment::{Cost, app};

use super::{
    Deployments,
    app_plan::AppPlan,
    cost, describe,
    devnet::RunningDevnet,
    plan::{LeftBehind, Plan},
};

pub struct Report<'a> {
    pub games: &'a [Plan],
    pub apps: &'a [AppPlan],
    /// Every contract whose address is known. In a dry run, some apps have none.
    pub places: &'a Deployments,
    pub cost: Option<&'a Cost>,
    pub devnet: Option<&'a RunningDevnet>,
    pub dry_run: bool,
}

impl Report<'_> {
    pub fn text(&self, record: &Path) -> String {
        let mut paragraphs = Vec::from_iter((!self.places.is_empty()).then(|| describe(self.places)));
        paragraphs.extend(self.left_behind().map(|(name, left)| self.describe_move(name, left)));
        for plan in self.games.iter().filter(|plan| plan.keeps_referee) {
            let name = plan.contract.name;
            paragraphs.push(format!(
                "{name} keeps the genuine referee that it has. --new-referee redeploys it, at a new address."
            ));
        }
        for plan in self.apps {
            paragraphs.extend(self.describe_sender(plan));
            paragraphs.extend(self.describe_outdated_argument(plan));
        }
        let pages: Vec<_> = self.pages().map(|(name, page)| format!("The page of {name} is at {page}")).collect();
        paragraphs.extend((!pages.is_empty()).then(|| pages.join("\n")));
        if self.dry_run {
            paragraphs.extend(self.cost.map(cost::describe));
            paragraphs.push("A dry run: nothing was sent.".into());
        } else {
            paragraphs.push(format!("The chain has this build's code, and {} records it.", record.display()));
        }
        paragraphs.join("\n\n")
    }

    pub fn document(&self, chain_id: u64) -> Value {
        let mut contracts = json!(self.places);
        for plan in self.apps.iter().filter(|plan| !self.places.contains_key(plan.app.name)) {
            contracts[plan.app.name] = json!({ "address": null, "state": "missing" });
        }
        for (name, left) in self.left_behind() {
            contracts[name]["leaves_behind"] = json!(left);
        }
        for (name, page) in self.pages() {
            contracts[name]["page"] = json!(page);
        }
        json!({
            "chain_id": chain_id,
            "dry_run": self.dry_run,
            "contracts": contracts,
            "cost": self.cost.map(cost::document),
        })
    }

    /// The earlier deployment of each contract that gets a new address.
    fn left_behind(&self) -> impl Iterator<Item = (&str, &LeftBehind)> {
        let games = self.games.iter().map(|plan| (plan.contract.name, &plan.leaves_behind));
        let apps = self.apps.iter().map(|plan| (plan.app.name, &plan.leaves_behind));
        games.chain(apps).filter_map(|(name, left)| Some((name, left.as_ref()?)))
    }

    /// The devnet's page of each contract that has a manifest.
    fn pages(&self) -> impl Iterator<Item = (&str, String)> {
        let games = self.games.iter().map(|plan| plan.contract.name);
        let apps = self.apps.iter().filter(|plan| plan.app.abi.function("appInfo").is_some()).map(|plan| plan.app.name);
        games.chain(apps).filter_map(|name| Some((name, self.devnet?.page_of(self.places.get(name)?.address))))
    }

    fn describe_move(&self, name: &str, left: &LeftBehind) -> String {
        let LeftBehind { address, matches, difference } = left;
        let moves = if self.dry_run { "would move" } else { "has moved" };
        let stays = match matches {
            None => "\nWhat it has stored stays there.".into(),
            Some(0) => "\nIt has no matches.".into(),
            Some(count) => format!(
                "\nIts matches ({count}) stay there, with their results and notes. `--address {address}` reaches them, \
                 and `tick` plays the live ones to their end."
            ),
        };
        format!("{name} {moves} from {address}, where {difference}.{stays}")
    }

    fn describe_sender(&self, plan: &AppPlan) -> Option<String> {
        let name = plan.app.name;
        let is = if self.dry_run { "would be" } else { "was" };
        (plan.is_missing() && app::reads_its_deployer(plan.app)).then(|| {
            format!(
                "{name} {is} deployed directly from your account, as `forge create` does, because its constructor reads its \
                 sender. Its address depends on that account's nonce."
            )
        })
    }

    /// An app that was given a contract's address goes on using it after that contract has moved.
    fn describe_outdated_argument(&self, plan: &AppPlan) -> Option<String> {
        let mut addresses = plan.arguments.iter().filter_map(|argument| argument.parse::<Address>().ok());
        let (moved, left) =
            addresses.find_map(|address| self.left_behind().find(|(_, left)| left.address == address))?;
        Some(format!(
            "{} has {} among its arguments, which is the earlier deployment of {moved}. To change that, deploy it with \
             new --constructor-args.",
            plan.app.name, left.address
        ))
    }
}
