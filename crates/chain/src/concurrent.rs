//! Makes independent requests side by side, for a server that takes no batches.

use std::{panic, thread};

use crate::Result;

const MOST_THREADS: usize = 8;

/// Splits `items` into a few parts, calls `request` for each part on a thread of its own, and joins the answers in the
/// order of `items`.
pub(crate) fn in_parts<T: Sync, R: Send>(
    items: &[T],
    request: impl Fn(&[T]) -> Result<Vec<R>> + Sync,
) -> Result<Vec<R>> {
    if items.len() <= 1 {
        return request(items);
    }
    thread::scope(|scope| {
        let parts = items.chunks(items.len().div_ceil(MOST_THREADS));
        let threads: Vec<_> = parts.map(|part| scope.spawn(|| request(part))).collect();
        let mut answers = Vec::new();
        for thread in threads {
            answers.extend(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
        }
        Ok(answers)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Error;

    #[test]
    fn the_answers_keep_their_order_and_come_from_a_bounded_number_of_threads() {
        for (count, expected_threads) in [(0, 0), (1, 1), (3, 3), (80, MOST_THREADS)] {
            let items: Vec<usize> = (0..count).collect();
            let answers =
                in_parts(&items, |part| Ok(part.iter().map(|item| (*item, thread::current().id())).collect()));
            let (answered, threads): (Vec<_>, HashSet<_>) = answers.unwrap().into_iter().unzip();
            assert_eq!(answered, items);
            assert_eq!(threads.len(), expected_threads);
        }
    }

    #[test]
    fn one_failed_part_fails_the_whole() {
        let answers = in_parts(&[1, 2, 3], |part| if part == [2] { Err(Error::BadUrl) } else { Ok(part.to_vec()) });
        assert!(matches!(answers, Err(Error::BadUrl)));
    }
}
