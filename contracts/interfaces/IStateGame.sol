// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @title A game whose rules inherit `StateRules`
/// @notice The game stores each match's state. `MatchView.board`, which the guarded writes take, is then
/// `uint192(uint256(keccak256(state)))`.
interface IStateGame {
    /// @notice The function takes a packed board, which this game does not have. Call the function of the same name on
    /// `rules()`, with the result of `stateOf`.
    error NeedsState();
    /// @notice The rules returned a state that is empty, or has more than 2,048 bytes.
    error InvalidStateLength(uint256 length);
    /// @notice The rules asked for a `Step` that their `features` do not declare.
    error UndeclaredStep(uint8 step);
    /// @notice Rules with hands need an `AuditedDealer`, rules with other `features` need a `StateDealer`, and all others
    /// need a `StateReferee`.
    error WrongReferee();

    /// @notice A match's current state, or its last state if it has ended. An offer has the initial state.
    function stateOf(uint256 id) external view returns (bytes memory);

    /// @notice `stateOf` for each of several matches.
    function statesOf(uint256[] calldata ids) external view returns (bytes[] memory);

    /// @notice The names of the moves of `getLegalMoves`, in the same order.
    function getMoveNames(uint256 id) external view returns (string[] memory);
}
