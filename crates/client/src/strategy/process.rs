//! Runs an engine's command within limits.

use std::{io, process::Stdio, time::Duration};

use nix::{
    sys::signal::{Signal, killpg},
    unistd::Pid,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    time::timeout,
};

use crate::{Error, Result, chain::http::block_on};

const OUTPUT_LIMIT: u64 = 64 * 1024;
/// An engine reads strangers' text, and may be talked into repeating its environment.
const SECRETS: [&str; 4] = ["ETH_PRIVATE_KEY", "ETH_KEYSTORE", "ETH_PASSWORD", "ETH_RPC_URL"];

/// Runs a shell command with `input` on its standard input, and returns its standard output.
pub fn run(command: &str, input: &[u8], time_limit: Duration) -> Result<Vec<u8>> {
    let failure = |what: String| Error::Strategy(format!("the engine {what}"));
    block_on(async {
        let mut shell = Command::new("sh");
        shell.args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0);
        SECRETS.iter().fold(&mut shell, Command::env_remove);
        let mut child = shell.spawn().map_err(|error| failure(format!("did not start: {error}")))?;

        let result = match timeout(time_limit, converse(&mut child, input)).await {
            Ok(answer) => answer.map_err(|error| failure(error.to_string())),
            Err(_) => Err(failure(format!("gave no answer in {:.1} s", time_limit.as_secs_f64()))),
        };
        // It has an id only while it has not been waited for. Its own children share its group, and go with it.
        if let Some(group) = child.id().and_then(|id| i32::try_from(id).ok()) {
            killpg(Pid::from_raw(group), Signal::SIGKILL).ok();
            child.wait().await.ok();
        }
        result
    })
}

async fn converse(child: &mut Child, input: &[u8]) -> io::Result<Vec<u8>> {
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
    let mut output = Vec::new();
    let mut limited = stdout.take(OUTPUT_LIMIT + 1);
    // An engine may answer without reading its input.
    let write = async move { stdin.write_all(input).await.ok() };
    let (_, length) = tokio::join!(write, limited.read_to_end(&mut output));
    if length? as u64 > OUTPUT_LIMIT {
        return Err(io::Error::other(format!("wrote more than {OUTPUT_LIMIT} bytes")));
    }
    let status = child.wait().await?;
    if status.success() { Ok(output) } else { Err(io::Error::other(format!("failed with {status}"))) }
}
