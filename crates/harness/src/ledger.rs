//! Rebuilds every match from the logs alone, and compares the result with what the contract stores.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolEventInterface;
use turngrid_bindings::{
    DealtRules::applyShowCall,
    IDealer::IDealerEvents,
    ITurnGame::{ITurnGameEvents as Event, *},
};

use crate::{Fault, Table, fault::agree, model::reason_name};

pub(crate) fn check_replay(table: &mut Table) -> Result<(), Fault> {
    for replayed in replay(table)? {
        let stored = table.try_read(getMatchCall { id: replayed.matchId })?;
        // The remaining fields follow from the board and the time.
        let stored =
            MatchView { currentTurn: Address::ZERO, expired: false, cells: vec![], legalMoves: vec![], ..stored };
        agree(format_args!("match {} as its logs tell it", stored.matchId), &replayed, &stored)?;
    }
    Ok(())
}

fn replay(table: &mut Table) -> Result<Vec<MatchView>, Fault> {
    let logs: Vec<_> = table.evm.logs().iter().filter(|entry| entry.log.address == table.address).cloned().collect();
    let mut matches: Vec<MatchView> = Vec::new();
    let (mut turn_timeout, mut offer_timeout) = (0, 0);
    for entry in logs {
        let next_deadline = U256::from(entry.time + turn_timeout);
        let index = |id: U256| id.to::<usize>() - 1;
        if table.artifact.is_dealt()
            && let Ok(step) = IDealerEvents::decode_raw_log(entry.log.topics(), &entry.log.data.data)
        {
            let game = &mut matches[index(entry.log.topics()[1].into())];
            game.deadline = next_deadline;
            replay_step(table, game, step)?;
        }
        let Ok(event) = Event::decode_raw_log(entry.log.topics(), &entry.log.data.data) else { continue };
        match event {
            Event::GameDeployed(e) => (turn_timeout, offer_timeout) = (e.turnTimeout, e.offerTimeout),
            Event::GameCreated(e) => matches.push(MatchView {
                matchId: e.gameId,
                playerA: e.creator,
                playerB: Address::ZERO,
                currentTurn: Address::ZERO,
                deadline: U256::from(entry.time + offer_timeout),
                status: Status::Open,
                board: table.try_read(initialBoardCall)?,
                creator: e.creator,
                winner: Address::ZERO,
                reason: Reason::None,
                totalTurns: 0,
                expired: false,
                concludedA: false,
                concludedB: false,
                rematchOf: U256::ZERO,
                rematchId: U256::ZERO,
                cells: Vec::new(),
                legalMoves: Vec::new(),
            }),
            Event::ChallengeIssued(e) => {
                let game = &mut matches[index(e.id)];
                (game.playerA, game.playerB) = (e.playerA, e.playerB);
            }
            Event::RematchOffered(e) => {
                matches[index(e.id)].rematchId = e.rematchId;
                matches[index(e.rematchId)].rematchOf = e.id;
            }
            Event::GameJoined(e) => {
                let game = &mut matches[index(e.gameId)];
                (game.status, game.deadline) = (Status::Active, next_deadline);
                if game.playerB.is_zero() {
                    game.playerB = e.opponent;
                }
            }
            Event::MatchCancelled(e) => {
                let game = &mut matches[index(e.id)];
                (game.status, game.deadline) = (Status::Cancelled, U256::ZERO);
            }
            Event::MovePlayed(e) => {
                let game = &mut matches[index(e.gameId)];
                game.board = table.try_read(applyMoveCall { board: game.board, r#move: e.cell })?.next;
                (game.totalTurns, game.deadline) = (game.totalTurns + 1, next_deadline);
            }
            Event::GameFinished(e) => {
                let game = &mut matches[index(e.gameId)];
                let reasons = [Reason::Win, Reason::Draw, Reason::Timeout, Reason::Resignation];
                game.reason =
                    reasons.into_iter().find(|reason| reason_name(*reason) == e.reason).unwrap_or(Reason::None);
                (game.status, game.deadline, game.winner) = (Status::Settled, U256::ZERO, e.winner);
            }
            Event::MatchConcluded(e) => {
                let game = &mut matches[index(e.id)];
                *(if e.player == game.playerA { &mut game.concludedA } else { &mut game.concludedB }) = true;
            }
            _ => {}
        }
    }
    Ok(matches)
}

fn replay_step(table: &mut Table, game: &mut MatchView, step: IDealerEvents) -> Result<(), Fault> {
    match step {
        IDealerEvents::Rolled(e) => {
            game.board = table.try_read(applyMoveCall { board: game.board, r#move: e.r#move })?.next;
            game.totalTurns += 1;
        }
        IDealerEvents::HandsShown(e) => {
            game.board = table.evm.read(table.rules, &applyShowCall::from((game.board, e.handA, e.handB)))?._0;
        }
        _ => {}
    }
    Ok(())
}
