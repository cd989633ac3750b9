//! Runs a request's query on one snapshot of a game.

use std::{sync::Arc, time::Instant};

use turngrid_client::history::LogSubject;

use super::{
    indexed_game::{CATCH_UP_LIMIT, IndexedGame},
    snapshot::GameSnapshot,
};
use crate::error::ApiError;

impl IndexedGame {
    /// Runs a query on the index as it is, even if the index is incomplete. Pages use this, and show a notice.
    pub async fn query<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(GameSnapshot) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let permit = self.query_permits.clone().acquire_owned().await.map_err(ApiError::internal)?;
        let indexed = self.clone();
        let job = move || {
            // The thread holds the permit, because it keeps working even if the client disconnects.
            let _permit = permit;
            indexed.snapshot(query)
        };
        tokio::task::spawn_blocking(job).await.map_err(ApiError::internal)?
    }

    /// Runs a query on an index that has every call relayed so far and agrees with the contract, or fails with a 503.
    pub async fn query_verified<T: Send + 'static>(
        self: &Arc<Self>,
        query: impl FnOnce(GameSnapshot) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        self.wait_until_caught_up().await?;
        self.query(|snapshot| snapshot.require_complete().and_then(|()| query(snapshot))).await
    }

    /// Runs a verified query about one match, once that match itself has been checked against the contract.
    pub async fn query_match<T: Send + 'static>(
        self: &Arc<Self>,
        id: u64,
        query: impl FnOnce(GameSnapshot) -> Result<T, ApiError> + Clone + Send + 'static,
    ) -> Result<T, ApiError> {
        self.wait_for_match(id).await?;
        let started = Instant::now();
        while started.elapsed() < CATCH_UP_LIMIT {
            let query = query.clone();
            let if_checked =
                move |snapshot: GameSnapshot| (!snapshot.db.is_unchecked(id)?).then(|| query(snapshot)).transpose();
            if let Some(answer) = self.query_verified(if_checked).await? {
                return Ok(answer);
            }
            self.check_soon(LogSubject::Match(id));
            self.wait_for_next_round().await;
        }
        Err(ApiError::unavailable(format!("match {id} has yet to be checked against the contract")))
    }

    pub(super) fn snapshot<T>(&self, query: impl FnOnce(GameSnapshot) -> Result<T, ApiError>) -> Result<T, ApiError> {
        // The status is read first, so that its revision is never ahead of the data.
        let status = self.status();
        let earlier = self.earlier();
        let replaced_by = self.replaced_by();
        let rules = self.game.rules()?;
        let now = status.now;
        self.read(|db| {
            query(GameSnapshot {
                game: &self.game,
                clocks: self.key.clocks,
                status,
                db,
                rules,
                board: self.board.clone(),
                now,
                earlier,
                replaced_by,
            })
        })
    }
}
