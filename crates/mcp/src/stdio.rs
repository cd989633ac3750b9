//! MCP on standard input and output, for clients that start the server themselves.

use std::io;

use rmcp::{ServiceExt, transport::stdio};

use crate::{runner::ToolRunner, session::Session, tools::Tools};

/// Serves on standard input and output, until the client closes them.
///
/// # Errors
///
/// Fails if the client does not complete MCP's handshake.
pub async fn serve(session: Session) -> io::Result<()> {
    let tools = Tools::new(ToolRunner::start(session));
    let running = tools.serve(stdio()).await.map_err(io::Error::other)?;
    running.waiting().await?;
    Ok(())
}
