//! Counts lines of play, to compare a game's rules with published numbers or with another program.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
};

use alloy_primitives::aliases::U192;
use turngrid_bindings::{
    Artifact,
    ITurnGame::{Outcome, Seat},
    limits::TURN_LIMIT,
};

use crate::{Fault, conformance, fault::ensure, questions::Questions};

/// The number of lines of each length from 1 to `depth` steps, after `moves`, which are names or numbers, one or
/// several to a text.
///
/// A step ends when the seat changes or the match ends, so a run of extra turns is one step. A line that has ended is
/// counted at its own length only. Draws by repetition are the referee's, and end no line here.
///
/// ```
/// let nodes = turngrid_harness::perft::count(&turngrid_bindings::TurnGrid::ARTIFACT, &["4"], 3)?;
/// assert_eq!(nodes, [8, 56, 336]);
/// # Ok::<(), turngrid_harness::Fault>(())
/// ```
pub fn count(game: &'static Artifact, moves: &[impl AsRef<str>], depth: u8) -> Result<Vec<u64>, Fault> {
    conformance::check_deployment(game)?;
    let mut rules = Questions::of(game)?;
    let mut nodes = vec![0; depth.into()];
    let (Some(start), Some((first, deeper))) = (position_after(&mut rules, moves)?, nodes.split_first_mut()) else {
        return Ok(nodes);
    };
    let seat = rules.seat(start)?;
    let branches = steps(&mut rules, start, seat)?;
    *first = branches.len() as u64;

    let next = AtomicUsize::new(0);
    let work = || -> Result<Vec<u64>, Fault> {
        let (mut rules, mut share) = (Questions::of(game)?, vec![0; deeper.len()]);
        while let Some(branch) = branches.get(next.fetch_add(1, Ordering::Relaxed)) {
            descend(&mut rules, *branch, &mut share)?;
        }
        Ok(share)
    };
    let shares: Result<Vec<_>, Fault> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("counting does not panic")).collect()
    });
    for share in shares? {
        deeper.iter_mut().zip(share).for_each(|(total, found)| *total += found);
    }
    Ok(nodes)
}

/// A position and its mover, or `None` where the match has ended.
type Node = Option<(U192, Seat)>;

fn descend(rules: &mut Questions, node: Node, nodes: &mut [u64]) -> Result<(), Fault> {
    let (Some((board, seat)), Some((here, deeper))) = (node, nodes.split_first_mut()) else { return Ok(()) };
    for step in steps(rules, board, seat)? {
        *here += 1;
        descend(rules, step, deeper)?;
    }
    Ok(())
}

fn steps(rules: &mut Questions, start: U192, seat: Seat) -> Result<Vec<Node>, Fault> {
    let (mut found, mut unfinished) = (Vec::new(), vec![(start, 0)]);
    while let Some((board, turns)) = unfinished.pop() {
        if turns == TURN_LIMIT {
            return Err(
                rules.at(board, Fault(format!("one seat can move {TURN_LIMIT} times in a row, so a step has no end")))
            );
        }
        for chosen in rules.moves(board)? {
            match rules.apply(board, chosen)? {
                (next, Outcome::Ongoing) => match rules.seat(next)? {
                    same if same == seat => unfinished.push((next, turns + 1)),
                    other => found.push(Some((next, other))),
                },
                _ => found.push(None),
            }
        }
    }
    Ok(found)
}

fn position_after(rules: &mut Questions, typed: &[impl AsRef<str>]) -> Result<Option<U192>, Fault> {
    let (mut board, mut outcome) = (rules.initial, Outcome::Ongoing);
    let mut waiting: Vec<&str> = typed.iter().map(AsRef::as_ref).rev().collect();
    let mut number = 1;
    while let Some(typed) = waiting.pop() {
        if typed.is_empty() {
            continue;
        }
        ensure!(outcome == Outcome::Ongoing, "move {number}, {typed:?}, comes after the end of the match");
        let moves = rules.moves(board)?;
        let names = rules.names(board, &moves)?;
        let named = |same: &dyn Fn(&str) -> bool| names.iter().position(|name| same(name)).map(|place| moves[place]);
        let chosen = named(&|name| name == typed)
            .or_else(|| named(&|name| name.eq_ignore_ascii_case(typed)))
            .or_else(|| typed.parse().ok().filter(|chosen| moves.contains(chosen)));
        // A name may hold a space or a comma, so a text is a list only if it is no name.
        if let (None, Some((first, rest))) = (chosen, typed.split_once([' ', ',', '\n'])) {
            waiting.extend([rest, first]);
            continue;
        }
        let illegal = || Fault(format!("move {number}, {typed:?}, is not one of {}", names.join(" ")));
        (board, outcome) = rules.apply(board, chosen.ok_or_else(illegal)?)?;
        number += 1;
    }
    Ok((outcome == Outcome::Ongoing).then_some(board))
}
