//! Differential testing against a reference implementation of the rules, which runs as another program.
//!
//! The program first prints `{"protocol": 1}`. It then reads one line of JSON for each match, with the match's moves,
//! and answers with one line that describes the positions along those moves. The program sees every card and every
//! hidden move.

mod position;

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
    sync::{
        OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use alloy_primitives::U256;
use parking_lot::Mutex;
use position::ReportedPosition;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Line, Position, RulesRunner, labels::TEXT_LIMIT};

use crate::{
    Fault,
    checks::Finding,
    fault::ensure,
    repetitions::Repetitions,
    secrets::{Secrets, words_of_round},
};

const PROTOCOL: u64 = 1;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const ANSWER_LIMIT: u64 = 16 << 20;
/// A shell that leads the reference's process group, and kills the whole group when its own input ends. The system
/// closes that input however this process ends, so nothing that the command has started outlives this process.
const WATCHDOG: &str = "read -r line; kill -s KILL 0";

/// A running reference implementation. The program and its children are killed when this value is dropped.
pub struct Reference {
    child: Child,
    watchdog: Child,
    timeout: Duration,
    conversation: Mutex<(Sender<String>, Receiver<io::Result<String>>)>,
    greeting: OnceLock<Result<Greeting, Fault>>,
    /// The first failure to communicate, after which no further request is sent.
    failure: OnceLock<Fault>,
}

#[derive(Clone, Copy, Deserialize)]
struct Greeting {
    protocol: u64,
    /// Whether the program identifies moves by name instead of by number.
    #[serde(default)]
    names: bool,
}

#[derive(Deserialize)]
struct ReferenceAnswer {
    positions: Vec<ReportedPosition>,
}

/// How much of some matches a reference has confirmed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Agreement {
    /// The positions that it described, and in which it agrees with the rules.
    pub positions: usize,
    /// The positions that it left out.
    pub skipped: usize,
    pub has_followed_a_move: bool,
}

impl Agreement {
    pub fn add(&mut self, other: Self) {
        self.positions += other.positions;
        self.skipped += other.skipped;
        self.has_followed_a_move |= other.has_followed_a_move;
    }
}

pub(crate) struct ReferenceComparison {
    pub agreed: Agreement,
    pub difference: Option<Finding>,
}

impl Reference {
    /// Starts a shell command, and does not wait for it.
    ///
    /// # Errors
    ///
    /// Fails if `sh` cannot be started. A command that fails is reported when the first match is compared.
    pub fn start(command: &str) -> Result<Self, Fault> {
        let not_started = |error| Fault(format!("the reference did not start: {error}"));
        let watchdog = shell(WATCHDOG).stdout(Stdio::null()).process_group(0).spawn().map_err(not_started)?;
        let group = watchdog.id().cast_signed();
        let mut child = shell(command).stdout(Stdio::piped()).process_group(group).spawn().map_err(not_started)?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let (requests, asked) = mpsc::channel::<String>();
        let (answered, answers) = mpsc::channel();
        // Pipes have no time limit, so a thread waits on them.
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            for request in asked {
                let mut answer = Vec::new();
                // A failed write means that the program has exited, which the read below reports.
                input.write_all(request.as_bytes()).ok();
                let read = output.by_ref().take(ANSWER_LIMIT).read_until(b'\n', &mut answer);
                answered.send(read.map(|_| String::from_utf8_lossy(&answer).into_owned())).ok();
            }
        });
        let greeting = OnceLock::new();
        let failure = OnceLock::new();
        let conversation = Mutex::new((requests, answers));
        Ok(Self { child, watchdog, timeout: ANSWER_TIMEOUT, conversation, greeting, failure })
    }

    /// Gives the program this long for each answer, in place of 60 seconds.
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// Compares each position of a line, as far as the reference goes. `words` are the random words of the line's
    /// last round.
    pub(crate) fn compare(
        &self,
        rules: &mut RulesRunner,
        line: &Line,
        outcome: Outcome,
        words: [U256; 2],
    ) -> Result<ReferenceComparison, Fault> {
        let limit = rules.turn_limit();
        let steps = || line.steps().take(limit);
        let shows: Vec<_> =
            line.shows().iter().filter(|show| show.turn <= limit).map(|show| show.names(rules)).collect();
        let most = steps().count() + shows.len() + 1;
        let mut request = json!({ "moves": steps().map(|(_, chosen)| chosen).collect::<Vec<_>>() });
        if rules.is_dealt() {
            request["shows"] = json!(shows);
        }
        if self.greet()?.names {
            request["names"] = steps().map(|(at, chosen)| spellings(rules, at, chosen)).collect();
        }
        let ReferenceAnswer { positions } = self.ask(format!("{request}\n"))?;
        let given = positions.len();
        let ours = line.all_positions();
        ensure!(
            (1..=most).contains(&given),
            "the reference gave {given} positions for a line of {most}, which starts with the one before any move"
        );
        let described = line.up_to(given - 1);
        let last_words = words_of_round(line, described.shows().len()).unwrap_or(words);
        let all_secrets = Secrets::along(rules, &described, last_words);
        for (index, reported) in positions.iter().enumerate() {
            let outcome_here = if index + 1 == ours.len() { outcome } else { Outcome::Ongoing };
            let is_drawn_by_both =
                reported.is_drawn() && outcome_here == Outcome::Ongoing && referee_draws(rules, &line.up_to(index));
            // A reference that stops may not know the moves of its last position, unless that is all that it gives.
            let needs_moves = index == 0 || index + 1 < given || given == most;
            if !is_drawn_by_both
                && let Some(flaw) =
                    reported.differs(rules, &ours[index], &all_secrets[index], outcome_here, needs_moves)?
            {
                let difference = Some(Finding::on(line, outcome, words, index, flaw));
                return Ok(ReferenceComparison { agreed: Agreement::default(), difference });
            }
        }
        let described = positions.iter().filter(|reported| reported.is_complete()).count();
        let agreed = Agreement { positions: described, skipped: most - described, has_followed_a_move: described > 1 };
        Ok(ReferenceComparison { agreed, difference: None })
    }

    fn greet(&self) -> Result<Greeting, Fault> {
        let greet = || {
            let greeting: Greeting = self.ask(String::new())?;
            let protocol = greeting.protocol;
            ensure!(protocol == PROTOCOL, "the reference speaks protocol {protocol}, and this turngrid {PROTOCOL}");
            Ok(greeting)
        };
        self.greeting.get_or_init(greet).clone()
    }

    fn ask<T: DeserializeOwned>(&self, request: String) -> Result<T, Fault> {
        let line = self.exchange(request)?;
        let line = line.trim_start_matches('\u{feff}').trim();
        serde_json::from_str(line).map_err(|error| {
            // The error may quote the answer.
            let [line, error] = [line, &error.to_string()].map(excerpt);
            Fault(format!("the reference printed \"{line}\", which is not what its protocol asks for: {error}"))
        })
    }

    fn exchange(&self, request: String) -> Result<String, Fault> {
        let (requests, answers) = &*self.conversation.lock();
        if let Some(fault) = self.failure.get() {
            return Err(fault.clone());
        }
        requests.send(request).ok();
        let problem = match answers.recv_timeout(self.timeout) {
            Ok(Ok(line)) if line.len() as u64 == ANSWER_LIMIT => format!("printed a line of over {ANSWER_LIMIT} bytes"),
            Ok(Ok(line)) if !line.is_empty() => return Ok(line),
            Ok(Err(error)) => format!("could not be read: {error}"),
            Ok(Ok(_)) | Err(RecvTimeoutError::Disconnected) => "ended without an answer".into(),
            Err(RecvTimeoutError::Timeout) => format!("gave no answer in {:?}: it must flush each line", self.timeout),
        };
        Err(self.failure.get_or_init(|| Fault(format!("the reference {problem}"))).clone())
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // Waiting closes the watchdog's input.
        self.watchdog.wait().ok();
        // A program that has left the process group is out of the watchdog's reach.
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).stdin(Stdio::piped());
    shell
}

/// A move's name and its aliases, or a card's name.
fn spellings(rules: &mut RulesRunner, position: &Position, chosen: u8) -> Vec<String> {
    let mut spellings = vec![rules.move_name(position, chosen)];
    spellings.extend(rules.move_aliases(position, chosen));
    spellings
}

/// The start of a text from the reference, with its control characters escaped.
fn excerpt(text: &str) -> String {
    let mut start = String::new();
    for character in text.chars().take(TEXT_LIMIT) {
        if character.is_control() {
            start.extend(character.escape_debug());
        } else {
            start.push(character);
        }
    }
    if text.chars().nth(TEXT_LIMIT).is_some() {
        start.push('…');
    }
    start
}

/// Whether a match ends here by repetition or by its length, which the rules do not say.
fn referee_draws(rules: &mut RulesRunner, line: &Line) -> bool {
    let mut repetitions = Repetitions::default();
    line.moves().len() >= rules.turn_limit()
        || line
            .positions()
            .iter()
            .any(|position| repetitions.count(rules.repetition_key(position)) == Repetitions::DRAW)
}
