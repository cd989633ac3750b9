//! All printing goes through here, so that text from the chain cannot inject terminal control codes.

use std::{
    env,
    fmt::{self, Display},
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use alloy_primitives::Address;
use anyhow::Result;
use comfy_table::{Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use turngrid_client::{Error, Game, chain, keys};
use turngrid_domain::Match;

/// A usage error (exit code 2) that clap cannot detect, or whose value clap must not echo.
#[derive(Debug)]
pub struct Usage(String);

impl Usage {
    pub fn of(problem: impl Display) -> anyhow::Error {
        anyhow::Error::new(Self(problem.to_string()))
    }

    /// Whether an error is a mistake in the arguments.
    pub fn covers(error: &anyhow::Error) -> bool {
        error.is::<Self>()
            || error.downcast_ref().is_some_and(keys::Error::is_usage)
            || matches!(error.downcast_ref(), Some(chain::Error::BadUrl))
            || matches!(error.downcast_ref(), Some(Error::UnknownGame(_)))
            || matches!(error.downcast_ref(), Some(turngrid_agent::Error::UnknownStrategy(_)))
            || matches!(error.downcast_ref(), Some(Error::NoSuchName { .. } | Error::SharedName(_)))
    }
}

impl Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub struct Output {
    json: bool,
    has_result: AtomicBool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, has_result: AtomicBool::new(false) }
    }

    /// Prints a command's result, as JSON or as text.
    pub fn result(&self, document: impl Serialize, text: impl Display) -> Result<()> {
        let text = if self.json { serde_json::to_string_pretty(&document)? } else { text.to_string() };
        self.has_result.store(true, Ordering::Relaxed);
        match writeln!(io::stdout(), "{}", escape_control_characters(text.trim_end())) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// Prints part of a conversation with a person, which must stay out of a JSON document.
    pub fn say(&self, text: impl Display) {
        if self.json {
            return self.notice(text);
        }
        writeln!(io::stdout(), "{}", escape_control_characters(&text.to_string())).ok();
    }

    /// Prints progress or a warning.
    pub fn notice(&self, text: impl Display) {
        writeln!(io::stderr(), "{}", escape_control_characters(&without_keys(text))).ok();
    }

    pub fn failure(&self, error: &anyhow::Error) {
        self.notice(format!("error: {error:#}"));
        if self.json && !self.has_result.load(Ordering::Relaxed) {
            self.result(json!({ "ok": false, "error": without_keys(format!("{error:#}")) }), "").ok();
        }
    }
}

/// Redacts any command-line argument that looks like a private key. An error could otherwise echo a key that was passed
/// in the wrong place.
fn without_keys(text: impl Display) -> String {
    const LONGER_THAN_AN_ADDRESS: usize = 48;
    let mut text = text.to_string();
    for argument in env::args_os() {
        let argument = argument.to_string_lossy();
        for digits in argument.split(|c: char| !c.is_ascii_hexdigit()) {
            if digits.len() >= LONGER_THAN_AN_ADDRESS {
                text = text.replace(digits, "…");
            }
        }
    }
    text
}

/// Escapes terminal control codes and bidirectional overrides. The escapes are JSON's, so JSON stays valid.
fn escape_control_characters(text: &str) -> String {
    let needs_escape =
        |c: char| c != '\n' && (c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'));
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Puts untrusted text on one line, so that it cannot imitate a line of the program's own output.
pub fn one_line(text: &str) -> String {
    escape_control_characters(text).replace('\n', "\\n")
}

/// A labelled note, with each of its lines marked as a quotation. Nothing if there is no note.
pub fn quote(label: &str, note: &Option<String>) -> String {
    let lines = note.iter().flat_map(|note| note.lines()).map(|line| format!("    | {line}\n")).collect::<String>();
    if lines.is_empty() { lines } else { format!("  {label}:\n{lines}") }
}

pub fn table<R: IntoIterator<Item: ToString>>(header: &[&str], rows: impl IntoIterator<Item = R>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header);
    for row in rows {
        table.add_row(row.into_iter().map(|cell| one_line(&cell.to_string())).collect::<Vec<_>>());
    }
    table.trim_fmt()
}

/// Blocks of text laid out in rows that fit 80 columns.
pub fn side_by_side(blocks: &[String]) -> String {
    let width = blocks.iter().flat_map(|block| block.lines()).map(|line| line.chars().count()).max().unwrap_or(0) + 4;
    let row = |blocks: &[String]| {
        let height = blocks.iter().map(|block| block.lines().count()).max().unwrap_or(0);
        let line = |n| blocks.iter().map(|b| format!("{:width$}", b.lines().nth(n).unwrap_or(""))).collect::<String>();
        (0..height).map(|n| format!(" {}\n", line(n).trim_end())).collect::<String>()
    };
    blocks.chunks((80 / width).max(1)).map(row).collect::<Vec<_>>().join("\n")
}

/// A progress bar on standard error, if that is a terminal. It disappears when it is dropped.
pub fn progress_bar(length: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} {msg}, {eta} left").expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_message(unit)
}

pub fn time_left(state: &Match, now: u64) -> String {
    let seconds = state.seconds_left(now);
    humantime::format_duration(Duration::from_secs(if seconds < 60 { seconds } else { seconds / 60 * 60 })).to_string()
}

/// A match's id, with its deployment if that is not the game's current one.
pub fn match_in(game: &Game, contract: Address, id: u64) -> String {
    if contract == game.address { id.to_string() } else { format!("{id} at {contract}") }
}
