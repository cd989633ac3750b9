//! Differential testing against a reference implementation of the rules, which runs as another program.
//!
//! The program first prints `{"protocol": 1}`. It then reads one line of JSON for each match, with the match's moves,
//! and answers with one line that describes the positions along those moves. The program sees every card and every
//! hidden move.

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

use alloy_primitives::{U256, keccak256};
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Call, Counter, Line, Position, RulesRunner, Step, calls, labels::TEXT_LIMIT};

use crate::{
    Fault,
    checks::{Check, Dialect, Finding, Flaw, literal},
    fault::ensure,
    next_actor::{NextActor, describe_state},
    repetitions::Repetitions,
    secrets::{Secrets, is_card, is_choice, words_of_round},
};

const PROTOCOL: u64 = 1;
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const ANSWER_LIMIT: u64 = 16 << 20;
/// The most moves that a message lists for one side of a difference.
const MOVES_SHOWN: usize = 20;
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

/// What the reference says of one position.
#[derive(Deserialize)]
struct ReportedPosition {
    seat: Option<ReportedActor>,
    moves: Option<Vec<Value>>,
    outcome: Option<ReportedOutcome>,
    cells: Option<Vec<u8>>,
    status: Option<String>,
    counters: Option<Vec<i64>>,
}

#[derive(Clone, Copy, Deserialize)]
enum ReportedActor {
    A,
    B,
    #[serde(rename = "chance")]
    Chance,
    #[serde(rename = "show")]
    Show,
}

#[derive(Clone, Copy, Deserialize)]
enum ReportedOutcome {
    A,
    B,
    #[serde(rename = "draw")]
    Draw,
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

    /// Compares each position of a line, as far as the reference goes. `words` are the random words of the line's last round.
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
            let is_drawn_by_both = matches!(reported.outcome, Some(ReportedOutcome::Draw))
                && outcome_here == Outcome::Ongoing
                && referee_draws(rules, &line.up_to(index));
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
    if !rules.step(position).is_ok_and(is_card) {
        spellings.extend(rules.move_aliases(position, chosen));
    }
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

impl ReportedPosition {
    /// Whether it says more than who is to move.
    fn is_complete(&self) -> bool {
        self.outcome.is_some() || self.moves.is_some() || matches!(self.seat, Some(ReportedActor::Show))
    }

    /// Compares one position. A call to the rules that fails is not a difference, because other checks report it.
    fn differs(
        &self,
        rules: &mut RulesRunner,
        position: &Position,
        secrets: &Secrets,
        outcome: Outcome,
        needs_moves: bool,
    ) -> Result<Option<Flaw>, Fault> {
        let is_running = outcome == Outcome::Ongoing;
        let ours = (outcome, if is_running { NextActor::at(rules, position) } else { None });
        // The protocol has one word for rolls and cards.
        let means_a_card =
            ours.1 == Some(NextActor::Card) || (ours.1 != Some(NextActor::Roll) && rules.deck_size() != 0);
        let chance = if means_a_card { NextActor::Card } else { NextActor::Roll };
        let has_moves = self.moves.is_some() || !needs_moves;
        let theirs = match (self.outcome, self.seat) {
            (Some(ReportedOutcome::A), _) => (Outcome::AWins, None),
            (Some(ReportedOutcome::B), _) => (Outcome::BWins, None),
            (Some(ReportedOutcome::Draw), _) => (Outcome::Draw, None),
            (None, Some(ReportedActor::A)) if has_moves => (Outcome::Ongoing, Some(NextActor::Seat(Seat::A))),
            (None, Some(ReportedActor::B)) if has_moves => (Outcome::Ongoing, Some(NextActor::Seat(Seat::B))),
            (None, Some(ReportedActor::Chance)) if has_moves => (Outcome::Ongoing, Some(chance)),
            (None, Some(ReportedActor::Show)) => (Outcome::Ongoing, Some(NextActor::Show)),
            _ => return Err(Fault("the reference gave a position with no outcome, and no seat or no moves".into())),
        };
        if is_running && ours.1.is_none() {
            return Ok(None);
        }
        if ours != theirs {
            return Ok(Some(states_differ(rules, ours, theirs)));
        }
        let moves = self.moves.as_ref().filter(|_| is_running);
        Ok((moves.and_then(|theirs| moves_differ(rules, position, secrets, theirs)))
            .or_else(|| cells_differ(rules, position, self.cells.as_ref()?))
            .or_else(|| statuses_differ(rules, position, self.status.as_ref()?))
            .or_else(|| counters_differ(rules, position, self.counters.as_ref()?)))
    }
}

fn states_differ(
    rules: &RulesRunner,
    ours: (Outcome, Option<NextActor>),
    theirs: (Outcome, Option<NextActor>),
) -> Flaw {
    let [our_state, their_state] = [ours, theirs].map(|(outcome, due)| describe_state(rules, outcome, due));
    let mut assertion = format!("assert(outcome == Outcome.{:?});", theirs.0);
    match theirs.1 {
        Some(NextActor::Seat(seat)) => {
            if rules.is_audited() {
                assertion += "\nStep step = rules.stepOf(board);\n\
                              assert(step == Step.Move || step == Step.Both || step == Step.Hide);";
            } else if rules.is_dealt() {
                assertion += "\nassert(rules.stepOf(board) == Step.Move || rules.stepOf(board) == Step.Both);";
            }
            assertion += &format!("\nassert(rules.seatToMove(board) == Seat.{seat:?});");
        }
        Some(NextActor::Roll) => assertion += "\nassert(rules.stepOf(board) == Step.Roll);",
        Some(NextActor::Card) => {
            assertion += "\nStep step = rules.stepOf(board);\n\
                          assert(step == Step.Deal || step == Step.Flip || step == Step.Roll);";
        }
        Some(NextActor::Show) => assertion += "\nassert(rules.stepOf(board) == Step.Show);",
        None => {}
    }
    let problem = format!("the rules say that {our_state}, and the reference that {their_state}");
    Flaw::of_the_last_move(Check::Agreement, problem, assertion)
}

/// Compares the moves that the mover's hand allows, or the cards that are still in the deck.
fn moves_differ(rules: &mut RulesRunner, position: &Position, secrets: &Secrets, theirs: &[Value]) -> Option<Flaw> {
    let step = rules.step(position).ok()?;
    let ours = secrets.options(rules, position).ok()?;
    let by_name = theirs.iter().any(Value::is_string) && !is_card(step);
    let spellings = by_name.then(|| rules.spellings(position)).transpose().ok()?;
    let mut listed = [false; 256];
    let mut only_theirs = Vec::new();
    for given in theirs {
        let chosen = match given {
            // A deck may have several cards with one name.
            Value::String(text) if is_card(step) => {
                ours.iter().copied().find(|card| !listed[usize::from(*card)] && rules.card_name(*card) == *text)
            }
            Value::String(text) => spellings.as_ref()?.find(text),
            number => number.as_u64().and_then(|number| number.try_into().ok()),
        };
        match chosen.filter(|chosen| ours.contains(chosen)) {
            Some(chosen) => listed[usize::from(chosen)] = true,
            None => only_theirs.push(given.as_str().map_or_else(|| given.to_string(), str::to_owned)),
        }
    }
    let only_ours: Vec<u8> = ours.iter().copied().filter(|chosen| !listed[usize::from(*chosen)]).collect();
    if only_ours.is_empty() && only_theirs.is_empty() {
        return None;
    }
    let names: Vec<String> = only_ours.iter().map(|chosen| rules.move_name(position, *chosen)).collect();
    let sides = [("the rules allow", names), ("the reference allows", only_theirs)];
    let description = sides
        .iter()
        .filter(|(_, moves)| !moves.is_empty())
        .map(|(who, moves)| format!("only {who} {}", list_moves(moves)));
    let description = description.collect::<Vec<_>>().join(", and ");
    if is_card(step) {
        let problem = format!("the cards that can come differ: {description}");
        // The state does not hold the deck, so no call to the rules shows the difference.
        return Some(Flaw::of(Check::Agreement, &calls::step_of(position), problem, String::new()));
    }
    let (call, expression) = listing_call(rules, position, step, secrets)?;
    let assertion = match only_ours.first() {
        Some(chosen) => format!("assert(!_lists({expression}, {chosen}));"),
        None => format!("assert({expression}.length == {});", theirs.len()),
    };
    Some(Flaw::of(Check::Agreement, &call, format!("the legal moves differ: {description}"), assertion))
}

/// The call that lists the moves which are compared, and that call in Solidity.
fn listing_call(
    rules: &mut RulesRunner,
    position: &Position,
    step: Step,
    secrets: &Secrets,
) -> Option<(Call<Vec<u8>>, String)> {
    if !rules.is_audited() || !is_choice(step) {
        return Some((calls::legal_moves_of(position), "rules.legalMovesOf(board)".into()));
    }
    let hand = secrets.hand(rules.seat(position).ok()?);
    Some((calls::moves_for(position, hand), format!("rules.movesFor(board, {})", Dialect::State.whole_hand(hand))))
}

fn list_moves(names: &[String]) -> String {
    let shown: Vec<String> = names.iter().take(MOVES_SHOWN).map(|name| excerpt(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn cells_differ(rules: &mut RulesRunner, position: &Position, theirs: &[u8]) -> Option<Flaw> {
    let ours = rules.cells(position).ok().filter(|ours| ours != theirs)?;
    let assertion = match ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs) {
        Some(cell) => format!("assert(rules.cellsOf(board)[{cell}] == {});", theirs[cell]),
        None => format!("assert(rules.cellsOf(board).length == {});", theirs.len()),
    };
    let problem = if theirs.len() == ours.len() {
        format!("the cells differ. The reference has:\n{}", rules.draw(theirs))
    } else {
        format!("the cells differ: the rules have {}, and the reference has {}", ours.len(), theirs.len())
    };
    Some(Flaw::of(Check::Agreement, &calls::cells_of(position), problem, assertion))
}

fn statuses_differ(rules: &mut RulesRunner, position: &Position, theirs: &str) -> Option<Flaw> {
    let ours = Some(rules.status_text(position).unwrap_or_default()).filter(|ours| ours != theirs)?;
    let problem = format!("statusText is {ours:?}, and the reference has \"{}\"", excerpt(theirs));
    let assertion = if theirs.len() <= TEXT_LIMIT {
        format!("assert(_same(rules.statusText(board), {}));", literal(theirs))
    } else {
        format!("assert(keccak256(bytes(rules.statusText(board))) == {});", keccak256(theirs))
    };
    Some(Flaw::of(Check::Agreement, &calls::status_text(position), problem, assertion))
}

fn counters_differ(rules: &mut RulesRunner, position: &Position, theirs: &[i64]) -> Option<Flaw> {
    let ours = rules.counters(position);
    let (problem, assertion) = if ours.len() != theirs.len() {
        let problem = format!("the rules have {}, and the reference has {}", ours.len(), theirs.len());
        (problem, format!("assert(rules.countersOf(board).length == {});", theirs.len()))
    } else {
        let index = ours.iter().zip(theirs).position(|(ours, theirs)| ours.value != *theirs)?;
        let Counter { name, value, .. } = &ours[index];
        let problem = format!("counter {index}, {name:?}, is {value}, and the reference has {}", theirs[index]);
        (problem, format!("assert(rules.countersOf(board)[{index}].value == {});", theirs[index]))
    };
    Some(Flaw::of(
        Check::Agreement,
        &calls::counters_of(position),
        format!("the counters differ: {problem}"),
        assertion,
    ))
}
