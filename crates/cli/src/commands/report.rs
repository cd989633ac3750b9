use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use crate::output::Output;

/// Write a season's standings, costs and replays as a static site. Chess matches are also written as PGN.
#[derive(Args)]
#[command(after_help = "Example:\n  turngrid arena --game Chess --rounds 1 --out season\n  turngrid report season")]
pub struct Report {
    /// The season's folder.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The folder for the site [default: DIR/report].
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(self, out: &Output) -> Result<()> {
        let site = self.out.unwrap_or_else(|| self.folder.join("report"));
        let rejected = turngrid_report::write_report(&self.folder, &site)?;
        let index = site.join("index.html");
        out.result(json!({ "index": index, "rejected": rejected }), format!("Open {}", index.display()))?;
        super::standings::ensure_none_rejected(&rejected, out)
    }
}
