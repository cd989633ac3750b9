//! Points on the curve BN254, encoded as the EVM's precompiles encode them.

use alloy_primitives::{U256, uint};
use ark_bn254::{Fq, Fr, G1Affine};
use ark_ec::AffineRepr;
use ark_ff::{BigInt, PrimeField};

/// The bytes of an encoded point: its two coordinates.
pub(super) const POINT_BYTES: usize = 64;

/// The coordinates of the point `C` of the Solidity library `Deck`, whose discrete logarithm nobody knows.
const C: [U256; 2] = uint!([
    0x0e6fec3888546682b39cccde944272b6423519cb29e5595eea8016186c77b80e_U256,
    0x1351639807eff712db46c8874fb236b9ae06b175c7af7783cbfff42858ee767d_U256
]);

pub(super) fn point_c() -> G1Affine {
    from_coordinates(C).expect("C is on the curve")
}

pub(super) fn scalar(key: U256) -> Fr {
    Fr::from_le_bytes_mod_order(key.as_le_slice())
}

/// The point at infinity is encoded as zeros.
pub(super) fn encode(point: G1Affine) -> Vec<u8> {
    let (x, y) = point.xy().unwrap_or_default();
    [x, y].map(|coordinate| U256::from_limbs(coordinate.into_bigint().0).to_be_bytes::<32>()).concat()
}

/// Reads the point at the start of `bytes`, unless it is off the curve.
pub(super) fn decode(bytes: &[u8]) -> Option<G1Affine> {
    let (x, y) = bytes.get(..POINT_BYTES)?.split_at(POINT_BYTES / 2);
    from_coordinates([x, y].map(U256::from_be_slice))
}

fn from_coordinates(coordinates: [U256; 2]) -> Option<G1Affine> {
    let [x, y] = coordinates.map(|coordinate| Fq::from_bigint(BigInt(coordinate.into_limbs())));
    Some(G1Affine::new_unchecked(x?, y?)).filter(|point| !point.is_zero() && point.is_on_curve())
}
