//! Hold'em's hand ranking, over every hand of five cards.

use alloy_sol_types::SolCall;
use turngrid_evm::PureCode;
use turngrid_tests::PokerHands::{self, categoryCountsCall};

#[test]
fn each_category_has_its_published_count() {
    let mut code = PureCode::new(PokerHands::ARTIFACT.runtime_code.into());
    let mut counts = [0; 9];
    for first in 0..52 {
        for second in 0..first {
            for third in 0..second {
                let call = categoryCountsCall { first, second, third };
                let (output, _) = code.call(&call.abi_encode(), 30_000_000).unwrap();
                let found = categoryCountsCall::abi_decode_returns(&output.unwrap()).unwrap();
                for (count, more) in counts.iter_mut().zip(found) {
                    *count += more.to::<u32>();
                }
            }
        }
    }
    // From high card to straight flush, which includes the four royal flushes.
    assert_eq!(counts, [1_302_540, 1_098_240, 123_552, 54_912, 10_200, 5_108, 3_744, 624, 40]);
    assert_eq!(counts.iter().sum::<u32>(), 2_598_960);
}
