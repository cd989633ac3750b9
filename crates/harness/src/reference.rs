//! Another program's account of the rules, to compare matches with.
//!
//! It prints `{"protocol": 1}`, and then answers each line of JSON that it reads, which has the moves of a match, with
//! one that has the positions along them.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::{
        Mutex, OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use turngrid_bindings::{
    ITurnGame::{Outcome, Seat, cellsOfCall, legalMovesOfCall},
    limits::TURN_LIMIT,
};
use turngrid_rules::{Line, Position, RulesRunner};

use crate::{
    Fault,
    checks::{Check, Finding, Flaw},
    explain::state_in_words,
    fault::ensure,
    survey::Repetitions,
};

const PROTOCOL: u64 = 1;
const PATIENCE: Duration = Duration::from_secs(60);
const ANSWER_LIMIT: u64 = 16 << 20;

/// A running program. It is stopped when this is dropped.
pub struct Reference {
    child: Child,
    conversation: Mutex<(Sender<String>, Receiver<io::Result<String>>)>,
    greeting: OnceLock<Result<Greeting, Fault>>,
    /// Why it can be asked no more.
    silence: OnceLock<Fault>,
}

#[derive(Clone, Copy, Deserialize)]
struct Greeting {
    protocol: u64,
    /// Whether it knows moves by name, and not by the rules' numbers.
    #[serde(default)]
    names: bool,
}

#[derive(Deserialize)]
struct Answer {
    positions: Vec<Account>,
}

/// What the reference says of one position.
#[derive(Deserialize)]
struct Account {
    seat: Option<Side>,
    moves: Option<Vec<Value>>,
    outcome: Option<End>,
    cells: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Deserialize)]
enum Side {
    A,
    B,
}

#[derive(Clone, Copy, Deserialize)]
enum End {
    A,
    B,
    #[serde(rename = "draw")]
    Draw,
}

pub(crate) struct Compared {
    /// How many positions the two agree on.
    pub positions: usize,
    pub difference: Option<Finding>,
}

impl Reference {
    /// Starts a shell command, and does not wait for it.
    pub fn start(command: &str) -> Result<Self, Fault> {
        let child = Command::new("sh").args(["-c", command]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| Fault(format!("the reference did not start: {error}")))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let ((requests, asked), (answered, answers)) = (mpsc::channel::<String>(), mpsc::channel());
        // Pipes have no time limit, so a thread waits on them.
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            for request in asked {
                let mut answer = Vec::new();
                // If it has ended, the end of its output says so.
                input.write_all(request.as_bytes()).ok();
                let read = output.by_ref().take(ANSWER_LIMIT).read_until(b'\n', &mut answer);
                answered.send(read.map(|_| String::from_utf8_lossy(&answer).into_owned())).ok();
            }
        });
        let (greeting, silence) = (OnceLock::new(), OnceLock::new());
        Ok(Self { child, conversation: Mutex::new((requests, answers)), greeting, silence })
    }

    /// Compares each position of a line, as far as the reference goes.
    pub(crate) fn compare(&self, rules: &mut RulesRunner, line: &Line, outcome: Outcome) -> Result<Compared, Fault> {
        let steps = || line.steps().take(TURN_LIMIT.into());
        let mut request = json!({ "moves": steps().map(|(_, chosen)| chosen).collect::<Vec<_>>() });
        if self.greet()?.names {
            let spellings = |(at, chosen)| [vec![rules.move_name(at, chosen)], rules.move_aliases(at, chosen)].concat();
            request["names"] = steps().map(spellings).collect();
        }
        let Answer { positions } = self.ask(format!("{request}\n"))?;
        let (given, most) = (positions.len(), steps().count() + 1);
        ensure!(
            (1..=most).contains(&given),
            "the reference gave {given} positions for {} moves, and should give the first one and one after each move",
            most - 1
        );
        for (turn, account) in positions.iter().enumerate() {
            let ours = if turn == line.moves().len() { outcome } else { Outcome::Ongoing };
            let is_drawn_by_both = matches!(account.outcome, Some(End::Draw))
                && ours == Outcome::Ongoing
                && referee_draws(rules, &line.positions()[..=turn]);
            if !is_drawn_by_both && let Some(flaw) = account.differs(rules, line.positions()[turn], ours)? {
                return Ok(Compared { positions: turn, difference: Some(Finding::on(line, outcome, turn, flaw)) });
            }
        }
        Ok(Compared { positions: given, difference: None })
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
            let start: String = line.chars().take(200).collect();
            Fault(format!("the reference printed {start:?}, which is not what its protocol asks for: {error}"))
        })
    }

    fn exchange(&self, request: String) -> Result<String, Fault> {
        let conversation = self.conversation.lock().expect("an exchange does not panic");
        if let Some(fault) = self.silence.get() {
            return Err(fault.clone());
        }
        conversation.0.send(request).ok();
        let problem = match conversation.1.recv_timeout(PATIENCE) {
            Ok(Ok(line)) if line.len() as u64 == ANSWER_LIMIT => format!("printed a line of over {ANSWER_LIMIT} bytes"),
            Ok(Ok(line)) if !line.is_empty() => return Ok(line),
            Ok(Err(error)) => format!("could not be read: {error}"),
            Ok(Ok(_)) | Err(RecvTimeoutError::Disconnected) => "ended without an answer".into(),
            Err(RecvTimeoutError::Timeout) => format!("gave no answer in {PATIENCE:?}: it must flush each line"),
        };
        Err(self.silence.get_or_init(|| Fault(format!("the reference {problem}"))).clone())
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Whether a match ends here by repetition or by its length, which the rules do not say.
fn referee_draws(rules: &mut RulesRunner, positions: &[Position]) -> bool {
    let mut repetitions = Repetitions::default();
    positions.len() > TURN_LIMIT.into()
        || positions.iter().any(|position| repetitions.count(rules.repetition_key(*position)) == Repetitions::DRAW)
}

impl Account {
    /// What the rules cannot answer is no difference: other checks tell of that.
    fn differs(&self, rules: &mut RulesRunner, position: Position, outcome: Outcome) -> Result<Option<Flaw>, Fault> {
        let theirs = match (self.outcome, self.seat, &self.moves) {
            (Some(End::A), ..) => (Outcome::AWins, None),
            (Some(End::B), ..) => (Outcome::BWins, None),
            (Some(End::Draw), ..) => (Outcome::Draw, None),
            (None, Some(Side::A), Some(_)) => (Outcome::Ongoing, Some(Seat::A)),
            (None, Some(Side::B), Some(_)) => (Outcome::Ongoing, Some(Seat::B)),
            _ => return Err(Fault("the reference gave a position with no outcome, and no seat or no moves".into())),
        };
        let Ok(turn) = (outcome == Outcome::Ongoing).then(|| rules.turn(position)).transpose() else { return Ok(None) };
        let ours = (outcome, turn.as_ref().map(|(seat, _)| *seat));
        if ours != theirs {
            let [ours_told, theirs_told] = [ours, theirs].map(|(outcome, seat)| state_in_words(rules, outcome, seat));
            let seat = theirs.1.map(|seat| format!(" && rules.seatToMove(board) == Seat.{seat:?}")).unwrap_or_default();
            return Ok(Some(Flaw {
                check: Check::Agreement,
                problem: format!("the rules say that {ours_told}, and the reference that {theirs_told}"),
                call: None,
                assertion: format!("assert(outcome == Outcome.{:?}{seat});", theirs.0),
            }));
        }
        let of_moves =
            turn.zip(self.moves.as_ref()).and_then(|((_, ours), theirs)| moves_differ(rules, position, &ours, theirs));
        Ok(of_moves.or_else(|| cells_differ(rules, position, self.cells.as_ref()?)))
    }
}

fn moves_differ(rules: &mut RulesRunner, position: Position, ours: &[u8], theirs: &[Value]) -> Option<Flaw> {
    let by_name = theirs.iter().any(Value::is_string);
    let spellings = by_name.then(|| rules.spellings(position)).transpose().ok()?;
    let (mut listed, mut only_theirs) = ([false; 256], Vec::new());
    for given in theirs {
        let chosen = match given {
            Value::String(text) => spellings.as_ref()?.find(text),
            number => number.as_u64().and_then(|number| number.try_into().ok()).filter(|chosen| ours.contains(chosen)),
        };
        match chosen {
            Some(chosen) => listed[usize::from(chosen)] = true,
            None => only_theirs.push(given.as_str().map_or_else(|| given.to_string(), str::to_owned)),
        }
    }
    let only_ours: Vec<u8> = ours.iter().copied().filter(|chosen| !listed[usize::from(*chosen)]).collect();
    let assertion = match only_ours.first() {
        Some(chosen) => format!("assert(!_lists(rules.legalMovesOf(board), {chosen}));"),
        None if only_theirs.is_empty() => return None,
        None => format!("assert(rules.legalMovesOf(board).length == {});", theirs.len()),
    };
    let names: Vec<String> = only_ours.iter().map(|chosen| rules.move_name(position, *chosen)).collect();
    let sides = [("the rules allow", names), ("the reference allows", only_theirs)];
    let told = sides
        .iter()
        .filter(|(_, moves)| !moves.is_empty())
        .map(|(who, moves)| format!("only {who} {}", moves.join(", ")));
    let problem = format!("the legal moves differ: {}", told.collect::<Vec<_>>().join(", and "));
    Some(Flaw::of(Check::Agreement, &legalMovesOfCall { board: position.board() }, problem, assertion))
}

fn cells_differ(rules: &mut RulesRunner, position: Position, theirs: &[u8]) -> Option<Flaw> {
    let ours = rules.cells(position).ok().filter(|ours| ours != theirs)?;
    let assertion = match ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs) {
        Some(cell) => format!("assert(rules.cellsOf(board)[{cell}] == {});", theirs[cell]),
        None => format!("assert(rules.cellsOf(board).length == {});", theirs.len()),
    };
    let problem = format!("the cells differ. The reference has:\n{}", rules.draw(theirs));
    Some(Flaw::of(Check::Agreement, &cellsOfCall { board: position.board() }, problem, assertion))
}
