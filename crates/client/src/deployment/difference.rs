use alloy_primitives::Address;

/// How the code on a chain differs from this build's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Difference {
    /// The address has no code.
    #[error("there is no code at this address")]
    NoCode,
    /// It is another contract of this build.
    #[error("the code is that of {0}")]
    OtherContract(&'static str),
    /// It is a game that goes by another name.
    #[error("the code is that of another game, which calls itself {0:?}")]
    OtherGame(String),
    /// It is this built-in game, exactly as an earlier release deploys it. The game is genuine, but not current.
    #[error("the game is the one that TurnGrid {0} deploys")]
    Released(&'static str),
    /// It is a game that an earlier release built, and this build cannot reproduce it.
    #[error("the game was built with TurnGrid {0}: verify it with that version, or deploy it anew")]
    EarlierRelease(&'static str),
    /// Another version of solc compiled it.
    #[error("the code was compiled by solc {found}, and this build by {expected}: `solc` in foundry.toml chooses it")]
    Compiler {
        /// The version that the code on chain names.
        found: String,
        /// The version that this build's code names.
        expected: String,
    },
    /// Only the hash that solc appends differs.
    #[error(
        "only the metadata hash differs, so comments, paths or remappings do. `bytecode_hash = \"none\"` in \
         foundry.toml keeps them out of the code"
    )]
    Metadata,
    /// A referee's rules differ.
    #[error("the rules differ: {0}")]
    Rules(Box<Difference>),
    /// The rules are the same, and their referee is not a genuine one.
    #[error("the rules match, but the referee is not a build of any release's: {0}")]
    Referee(Box<Difference>),
    /// Dealt rules have the referee of games that deal nothing.
    #[error("the rules match, but they need a Dealer, and their referee would let players choose their own rolls")]
    NoDealer,
    /// The rules have a genuine referee of another kind than they need.
    #[error("the rules match, but they need a {needed}, and their referee is a {found}")]
    WrongReferee {
        /// The referee on chain.
        found: &'static str,
        /// The referee that the rules need.
        needed: &'static str,
    },
    /// The game's own code is the same, but the contract that answers its lists is not.
    #[error("the code is the same, but matchLists() is not a genuine MatchLists, so its lists of matches may be false")]
    MatchLists,
    /// The contract that decides the game's audits is not genuine.
    #[error("auditor() is not a genuine Auditor, so it could deal any card and give the match to either player")]
    Auditor,
    /// It is the same code, deployed with other clocks.
    #[error("the constructor argument {name} is {found} s on chain, not {expected} s")]
    Argument {
        /// The argument.
        name: &'static str,
        /// Its value on chain.
        found: u64,
        /// The value that was expected.
        expected: u64,
    },
    /// It is the same app, deployed with other arguments.
    #[error("the constructor's arguments are {found} on chain, not {expected}")]
    Arguments {
        /// The arguments in the transaction that created it.
        found: String,
        /// The arguments that were expected.
        expected: String,
    },
    /// An app's runtime code is the same, but its init code is not.
    #[error("the runtime code is the same, but the constructor differs, as it does after an edit of the manifest")]
    Constructor,
    /// An app's runtime code is the same, and nothing shows which constructor created it.
    #[error(
        "the runtime code is the same, but the constructor cannot be checked: either another contract created it, or the \
         node has dropped its history and an archive node is needed"
    )]
    UnknownCreation,
    /// The bytes differ.
    #[error("the code of {address} first differs at offset {offset} ({found} bytes on chain, {expected} built)")]
    Code {
        /// The contract, or one that its constructor made.
        address: Address,
        /// The first differing byte.
        offset: usize,
        /// The length on chain.
        found: usize,
        /// The length in this build.
        expected: usize,
    },
    /// The code is the same, but the constructor stored another manifest.
    #[error("the code is the same, but appInfo() differs, so another constructor deployed it")]
    Manifest,
}

/// Says how the runtime code at an address differs from what was expected there.
pub(super) fn compare_code(address: Address, found: &[u8], expected: &[u8]) -> Difference {
    match (Trailer::of(found), Trailer::of(expected)) {
        (Some(found), Some(expected)) if found.compiler != expected.compiler => {
            Difference::Compiler { found: found.compiler, expected: expected.compiler }
        }
        (Some(found), Some(expected)) if found.code == expected.code => Difference::Metadata,
        _ => {
            let offset = found.iter().zip(expected).take_while(|(a, b)| a == b).count();
            Difference::Code { address, offset, found: found.len(), expected: expected.len() }
        }
    }
}

/// What solc appends to runtime code: a CBOR map that ends with its own version, and then that map's length.
struct Trailer<'a> {
    /// All that comes before.
    code: &'a [u8],
    compiler: String,
}

impl<'a> Trailer<'a> {
    fn of(runtime_code: &'a [u8]) -> Option<Self> {
        let (rest, length) = runtime_code.split_last_chunk::<2>()?;
        let (code, map) = rest.split_at_checked(rest.len().checked_sub(u16::from_be_bytes(*length).into())?)?;
        let (keys, [major, minor, patch]) = map.split_last_chunk::<3>()?;
        keys.ends_with(b"dsolcC").then(|| Self { code, compiler: format!("{major}.{minor}.{patch}") })
    }
}
