//! The keys, shuffles and oblivious transfers that the NatSpec of `IAuditedDealer` defines.

use std::iter;

use alloy_primitives::{B256, U256, keccak256_uncached};
use ark_bn254::{Fr, G1Affine, G1Projective};
use ark_ec::{CurveGroup, PrimeGroup};
use turngrid_bindings::dealing::{self, Link};

use super::curve::{self, POINT_BYTES};
use crate::{hand::Card, position::Move};

/// What a key is for. No key has two uses.
#[derive(Clone, Copy)]
enum Use {
    Hide,
    Shuffle,
    Transfer,
}

/// A seat's secret for one round, from one show to the next. It has no `Debug`, because it is secret until the show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RoundKey {
    /// The hand link that the seat reveals at the round's show.
    pub link: Link,
    /// The round's public word.
    pub word: B256,
}

impl RoundKey {
    /// The random word of the seat's hand.
    pub fn random(&self) -> U256 {
        dealing::hand(self.link, self.word)
    }

    /// Seals the seat's hidden move with this index in its hand.
    pub fn seal(&self, index: usize, chosen: Move) -> u64 {
        dealing::seal(self.key(Use::Hide, index).wrapping_to(), chosen)
    }

    /// The seat's hidden moves, if this key made all of these seals in this order.
    pub fn unseal(&self, seals: &[u64]) -> Option<Vec<Move>> {
        let open = |(index, sealed): (usize, &u64)| dealing::unseal(self.key(Use::Hide, index).wrapping_to(), *sealed);
        seals.iter().enumerate().map(open).collect()
    }

    /// The seat's permutation of the deck, by the Fisher-Yates shuffle.
    pub fn shuffle(&self, deck_size: u8) -> Vec<u8> {
        let mut order: Vec<u8> = (0..deck_size).collect();
        for index in 0..order.len() {
            let offset = self.key(Use::Shuffle, index) % U256::from(order.len() - index);
            order.swap(index, index + offset.to::<usize>());
        }
        order
    }

    /// The deck that A's key and B's give, from the top card down.
    pub fn deck([a, b]: [Self; 2], deck_size: u8) -> Vec<Card> {
        let order_of_a = a.shuffle(deck_size);
        b.shuffle(deck_size).into_iter().map(|entry| order_of_a[usize::from(entry)]).collect()
    }

    /// For B: the point with which it asks for one entry of A's permutation, as the deck's card `k`.
    pub fn request(&self, k: usize, entry: u8) -> Vec<u8> {
        let point = G1Projective::generator() * self.scalar(k) + curve::point_c() * Fr::from(entry);
        curve::encode(point.into_affine())
    }

    /// For A: a point, and each entry of its permutation under a key of its own. B can derive only the key of the entry
    /// that it asked for. The result is `None` if the request is not a point on the curve.
    pub fn answer(&self, k: usize, request: &[u8], order: &[u8]) -> Option<Vec<u8>> {
        let scalar = self.scalar(k);
        let stride = curve::point_c() * scalar;
        let first_key = curve::decode(request)? * scalar;
        let keys: Vec<_> = iter::successors(Some(first_key), |key| Some(*key - stride)).take(order.len()).collect();

        let mut answer = curve::encode((G1Projective::generator() * scalar).into_affine());
        let keys = G1Projective::normalize_batch(&keys);
        answer.extend(order.iter().zip(keys).enumerate().map(|(entry, (card, key))| card ^ pad(key, entry)));
        Some(answer)
    }

    /// For B: the entry that it asked for, from A's answer. If A has cheated, that can be any byte.
    pub fn open(&self, k: usize, entry: u8, answer: &[u8]) -> Option<Card> {
        let entry = usize::from(entry);
        let key = curve::decode(answer)? * self.scalar(k);
        Some(answer.get(POINT_BYTES + entry)? ^ pad(key.into_affine(), entry))
    }

    fn scalar(&self, k: usize) -> Fr {
        curve::scalar(self.key(Use::Transfer, k))
    }

    fn key(&self, purpose: Use, index: usize) -> U256 {
        let words = [U256::from(self.link), self.word.into(), U256::from(purpose as u8), U256::from(index)];
        // The cache of `keccak256` would keep the secrets.
        keccak256_uncached(words.map(|word| word.to_be_bytes::<32>()).as_flattened()).into()
    }
}

fn pad(key: G1Affine, entry: usize) -> u8 {
    keccak256_uncached([curve::encode(key), U256::from(entry).to_be_bytes_vec()].concat())[31]
}
