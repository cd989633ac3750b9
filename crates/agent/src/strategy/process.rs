//! Runs an engine's command within limits.

use std::{process::Stdio, time::Duration};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    time::timeout,
};
use turngrid_client::chain::http::block_on;

use super::Failure;

const OUTPUT_LIMIT: usize = 64 * 1024;
/// An engine reads strangers' text, and may be talked into repeating its environment.
const SECRETS: [&str; 7] = [
    "ETH_PRIVATE_KEY",
    "ETH_KEYSTORE",
    "ETH_KEYSTORE_ACCOUNT",
    "ETH_PASSWORD",
    "ETH_RPC_URL",
    "ETH_MNEMONIC",
    "OPENAI_API_KEY",
];
/// Leads the engine's process group, and kills it if its own input ends without a line. The system closes that input
/// however this process ends, so no engine outlives it.
const GUARD: &str = "read -r line || kill -s KILL 0";

/// Runs a shell command with `input` on its standard input, and returns its standard output.
pub fn run(command: &str, input: &[u8], time_limit: Duration) -> Result<Vec<u8>, Failure> {
    block_on(async {
        let mut guard = shell(GUARD).stdout(Stdio::null()).process_group(0).spawn()?;
        let group = guard.id().expect("it has not been waited for").cast_signed();
        let mut engine = shell(command).stdout(Stdio::piped()).process_group(group).spawn()?;
        let result = timeout(time_limit, converse(&mut engine, input)).await;

        // What an engine that ended by itself has left running, such as a server, is its own affair.
        if let (None, Some(leash)) = (engine.id(), &mut guard.stdin) {
            leash.write_all(b"\n").await.ok();
        }
        guard.wait().await?;
        engine.kill().await.ok();
        result.unwrap_or(Err(Failure::TooSlow(time_limit)))
    })
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    SECRETS.iter().fold(shell.args(["-c", script]).stdin(Stdio::piped()), Command::env_remove);
    shell
}

async fn converse(child: &mut Child, input: &[u8]) -> Result<Vec<u8>, Failure> {
    let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
    let mut output = Vec::new();
    let mut limited = stdout.take(OUTPUT_LIMIT as u64 + 1);
    // An engine may answer without reading its input.
    let write = async move { stdin.write_all(input).await.ok() };
    let (_, length) = tokio::join!(write, limited.read_to_end(&mut output));
    if length? > OUTPUT_LIMIT {
        return Err(Failure::TooLong(OUTPUT_LIMIT));
    }
    let status = child.wait().await?;
    if status.success() { Ok(output) } else { Err(Failure::Crashed(status)) }
}
