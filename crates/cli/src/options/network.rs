//! Which chain.

use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use turngrid_client::{
    Catalog,
    chain::{Chain, Gateway, Node},
    keys::Environment,
};

use super::values;

const DEFAULT_RPC_URL: &str = "http://127.0.0.1:8545";

// URLs are taken as plain strings, because clap repeats a value that it rejects.
#[derive(Args)]
pub struct Rpc {
    /// The JSON-RPC node, or else ETH_RPC_URL [default: http://127.0.0.1:8545].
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

impl Rpc {
    /// The URL that the flag or the environment gives.
    pub fn url(&self) -> Result<Option<String>> {
        Ok(match &self.rpc_url {
            Some(url) => Some(url.clone()),
            None => Environment::read()?.get("ETH_RPC_URL"),
        })
    }

    pub fn connect(&self) -> Result<Arc<Node>> {
        let node = Node::new(self.url()?.as_deref().unwrap_or(DEFAULT_RPC_URL))?;
        Ok(Arc::new(node.with_fee_cap(self.fees.max_fee.unwrap_or(Node::DEFAULT_FEE_CAP))))
    }
}

#[derive(Args)]
pub struct Network {
    #[command(flatten)]
    pub rpc: Rpc,
    /// Use a gateway instead of a node. Calls then go through the key's call account, and need no funds.
    #[arg(long, value_name = "URL", help_heading = "Chain")]
    pub gateway: Option<String>,
}

impl Network {
    /// The games that can be named there.
    pub fn catalog(&self) -> Result<Catalog> {
        match &self.gateway {
            Some(url) => Ok(Catalog::Listed(Arc::new(Gateway::connect(url)?))),
            None => super::catalog(self.rpc.connect()?),
        }
    }

    pub fn connect(&self) -> Result<Arc<dyn Chain>> {
        Ok(match &self.gateway {
            Some(url) => Arc::new(Gateway::connect(url)?),
            None => self.rpc.connect()?,
        })
    }
}
