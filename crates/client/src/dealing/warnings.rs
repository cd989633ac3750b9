//! What a player should know when it commits to a match, because its secrets are weaker than they seem.

use alloy_primitives::{Address, address};

use super::{
    safety::{last_stretch, rounded},
    sent_moves::SentMoves,
};
use crate::{Key, Result, contract::GameContract};

/// The accounts that anvil and Hardhat fund: the first 20 of the mnemonic "test test … junk".
const PUBLIC_ACCOUNTS: [Address; 20] = [
    address!("0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266"),
    address!("0x70997970C51812dc3A010C7d01b50e0d17dc79C8"),
    address!("0x3C44CdDdB6a900fa2b585dd299e03d12FA4293BC"),
    address!("0x90F79bf6EB2c4f870365E785982E1f101E93b906"),
    address!("0x15d34AAf54267DB7D7c367839AAf71A00a2C6A65"),
    address!("0x9965507D1a55bcC2695C58ba16FB37d819B0A4dc"),
    address!("0x976EA74026E726554dB657fA54763abd0C3a0aa9"),
    address!("0x14dC79964da2C08b23698B3D3cc7Ca32193d9955"),
    address!("0x23618e81E3f5cdF7f54C3d65f7FBc0aBf5B21E8f"),
    address!("0xa0Ee7A142d267C1f36714E4a8F75612F20a79720"),
    address!("0xBcd4042DE499D14e55001CcbB24a551F3b954096"),
    address!("0x71bE63f3384f5fb98995898A86B02Fb2426c5788"),
    address!("0xFABB0ac9d68B0B445fB7357272Ff202C5651694a"),
    address!("0x1CBd3b2770909D4e10f157cABC84C7264073C9Ec"),
    address!("0xdF3e18d64BC6A983f673Ab319CCaE4f1a57C7097"),
    address!("0xcd3B766CCDd6AE721141F452C550Ca635964ce71"),
    address!("0x2546BcD3c84621e976D8185a91A922aE77ECEc30"),
    address!("0xbDA5747bFD65F08deb54cb465eB87D40e51B197E"),
    address!("0xdD2FD4581271e230360230F9337D5c0430Bf44C0"),
    address!("0x8626f6940E2eb28930eFb4CeF49B2d1F2C9C1199"),
];

pub(super) fn of(contract: &GameContract, key: &Key, sent_moves: Option<&SentMoves>) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    if PUBLIC_ACCOUNTS.contains(&key.address()) {
        warnings.push(format!(
            "{} is a public development key, so anyone can work out its rolls, sealed moves and hands: \
                 make a key of your own with `turngrid key new`",
            key.address()
        ));
    }
    warnings.extend(short_clock_warning(contract)?);
    if let Some(sent_moves) = sent_moves
        && let Err(cause) = sent_moves.folder().draft()
    {
        warnings.push(format!(
            "no file can be made in {} ({cause}), so a later run could send another move in place of one that a \
                 relay has seen and refused: set XDG_STATE_HOME to a folder that can be written",
            sent_moves.folder().path().display()
        ));
    }
    Ok(warnings)
}

fn short_clock_warning(contract: &GameContract) -> Result<Option<String>> {
    let clocks = contract.game_clocks()?;
    let safe_time = contract.chain.safe_time()?;
    let time_to_safe = contract.chain.head()?.now.saturating_sub(safe_time);
    let longest_wait = clocks.turn - last_stretch(clocks);
    Ok((time_to_safe > longest_wait).then(|| {
        format!(
            "a block takes about {} to become safe on this chain, but a turn timeout of {} lets a secret wait only \
                 {}, so secrets will answer steps that can still be undone: play a deployment with a longer \
                 --turn-timeout",
            rounded(time_to_safe),
            rounded(clocks.turn),
            rounded(longest_wait)
        )
    }))
}

#[cfg(test)]
mod tests {
    use alloy::signers::local::{MnemonicBuilder, coins_bip39::English};

    use super::*;

    #[test]
    fn the_public_accounts_are_those_of_the_test_mnemonic() {
        let mnemonic = format!("{}junk", "test ".repeat(11));
        for (index, account) in (0..).zip(PUBLIC_ACCOUNTS) {
            let key = MnemonicBuilder::<English>::default().phrase(&mnemonic).index(index).unwrap().build().unwrap();
            assert_eq!(key.address(), account);
        }
    }
}
