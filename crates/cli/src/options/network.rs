//! Which chain.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use clap::Args;
use turngrid_client::{
    Catalog,
    chain::{Chain, Gateway, Node},
    keys::Environment,
};

use super::values;
use crate::output::Usage;

const DEFAULT_RPC_URL: &str = "http://127.0.0.1:8545";

// URLs are taken as plain strings, because clap repeats a value that it rejects.
#[derive(Args)]
pub struct Rpc {
    /// The URL of the JSON-RPC node [default: ETH_RPC_URL, or http://127.0.0.1:8545].
    #[arg(long, short, value_name = "URL", help_heading = "Chain")]
    pub rpc_url: Option<String>,
    #[command(flatten)]
    pub fees: Fees,
}

#[derive(Args, Clone, Copy)]
pub struct Fees {
    /// The most to pay for a unit of gas, in gwei [default: 100].
    #[arg(long, value_parser = values::gwei, value_name = "GWEI", help_heading = "Chain")]
    max_fee: Option<u128>,
}

#[derive(Args, Clone, Copy, Default)]
pub struct SafeBlocks {
    /// In a game with dice or secrets, treat a block as safe after N more, as on a rollup whose sequencer you trust
    /// [default: when the node calls it safe].
    #[arg(long, value_name = "N", help_heading = "Chain")]
    confirmations: Option<u64>,
}

impl Rpc {
    /// The URL that the flag or the environment gives.
    fn url(&self) -> Result<Option<String>> {
        Ok(match &self.rpc_url {
            Some(url) => Some(url.clone()),
            None => Environment::read()?.get("ETH_RPC_URL"),
        })
    }

    pub fn connect(&self) -> Result<Arc<Node>> {
        self.connect_with(SafeBlocks::default())
    }

    /// For a command that sends secrets, or tells others when to.
    pub fn connect_with(&self, safe_blocks: SafeBlocks) -> Result<Arc<Node>> {
        let node = Node::new(self.url()?.as_deref().unwrap_or(DEFAULT_RPC_URL))?;
        let node = node.with_fee_cap(self.fees.max_fee.unwrap_or(Node::DEFAULT_FEE_CAP));
        Ok(Arc::new(node.with_confirmations(safe_blocks.confirmations)))
    }
}

#[derive(Args)]
pub struct Network {
    #[command(flatten)]
    rpc: Rpc,
    #[command(flatten)]
    safe_blocks: SafeBlocks,
    /// Use a gateway instead of a node. Calls then go through the key's call account, and need no funds.
    #[arg(long, value_name = "URL", help_heading = "Chain")]
    gateway: Option<String>,
}

impl Network {
    /// The URL of the gateway or the node, if a flag or the environment gives one.
    pub fn url(&self) -> Result<Option<String>> {
        Ok(self.gateway.clone().or(self.rpc.url()?))
    }

    /// The games of the gateway, or of the deployment record for the node's chain.
    pub fn catalog(&self) -> Result<Catalog> {
        match &self.gateway {
            Some(url) => Ok(Catalog::Listed(self.connect_gateway(url)?)),
            None => catalog(self.rpc.connect_with(self.safe_blocks)?),
        }
    }

    pub fn connect(&self) -> Result<Arc<dyn Chain>> {
        Ok(match &self.gateway {
            Some(url) => self.connect_gateway(url)?,
            None => self.rpc.connect_with(self.safe_blocks)?,
        })
    }

    fn connect_gateway(&self, url: &str) -> Result<Arc<Gateway>> {
        if self.safe_blocks.confirmations.is_some() {
            return Err(Usage::of(
                "--confirmations needs a node: a gateway's operator chooses them, with `turngrid serve --confirmations`",
            ));
        }
        Ok(Arc::new(Gateway::connect(url)?))
    }
}

/// The games of the record in this folder.
pub fn catalog(chain: Arc<dyn Chain>) -> Result<Catalog> {
    Ok(Catalog::read(chain, Path::new(""))?)
}
