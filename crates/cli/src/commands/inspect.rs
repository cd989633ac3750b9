use anyhow::{Result, bail};
use clap::Args;
use turngrid_client::{
    Key,
    manifest::{self, Receipt},
};

use crate::{
    options::{self, Network, Wallet},
    output::{self, Output, one_line},
};

/// Check an app's manifest against its contract, by simulating the first call that the manifest describes.
#[derive(Args)]
#[command(after_help = "Examples:
  turngrid inspect 0x…
  turngrid inspect http://127.0.0.1:8787/apps/0x… --gateway http://127.0.0.1:8787 --execute")]
pub struct Inspect {
    /// A contract's address, a page's URL, or a JSON or HTML file.
    target: String,
    /// If the simulation passes, send the first call for real. The manifest's author chose that call, and your key signs it.
    #[arg(long)]
    execute: bool,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    wallet: Wallet,
}

impl Inspect {
    pub fn run(self, out: &Output) -> Result<()> {
        let chain = self.network.connect()?;
        let key =
            if self.execute { self.wallet.key(&*chain)? } else { self.wallet.given()?.unwrap_or_else(Key::random) };
        let receipt = manifest::inspect(chain, &options::target(&self.target)?, &key, self.execute)?;
        out.result(&receipt, describe(&receipt))?;
        match receipt.checks.iter().find(|check| !check.ok) {
            Some(first) => bail!("{}: {}", one_line(&first.field), one_line(&first.detail)),
            None => Ok(()),
        }
    }
}

fn describe(receipt: &Receipt) -> String {
    let mut text = String::new();
    if let Some((name, contract)) = receipt.name.as_ref().zip(receipt.contract) {
        text += &format!("{} at {contract}\n", one_line(name));
    }
    if let Some(caller) = receipt.caller {
        let how = receipt.tx_hash.map_or("simulated".into(), |hash| format!("sent in {hash}"));
        text += &format!("First call by {caller}, {how}\n");
    }
    let rows = receipt.checks.iter().map(|check| [if check.ok { "ok" } else { "FAILED" }, &check.field, &check.detail]);
    text += &format!("\n{}\n\n", output::table(&["", "Field", "Finding"], rows));
    text + &receipt.warnings.iter().map(|warning| format!("Note on {}\n", one_line(warning))).collect::<String>()
}
