// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {CONTRACT_NAME} from "../src/CONTRACT_NAME.sol";
import {AUDITED_DEALER_CODE, AUDITOR_CODE, MATCH_LISTS_CODE} from "./RefereeCode.sol";
import {DEALER_CODE, REFEREE_CODE, STATE_DEALER_CODE, STATE_REFEREE_CODE} from "./RefereeCode.sol";

/// @dev The part of forge-std's `Vm` that this needs.
interface Cheats {
    function activeFork() external view returns (uint256);
    function broadcast() external;
    function computeCreateAddress(address deployer, uint256 nonce) external pure returns (address);
    function getCode(string calldata artifact) external view returns (bytes memory);
    function getNonce(address account) external view returns (uint64);
    function revertToState(uint256 snapshot) external returns (bool);
    function rpc(string calldata method, string calldata params) external returns (bytes memory);
    function snapshotState() external returns (uint256);
    function toString(address value) external pure returns (string memory);
    function toString(bytes calldata value) external pure returns (string memory);
}

/// @notice Deploys the rules, the parts that games share, and the referee where `turngrid deploy` would, and sends only what is missing.
/// Afterwards, `turngrid deploy --address GAME` verifies and records it.
/// @dev forge sends nothing until the whole script has run, so a `require` that fails here costs nothing.
contract Deploy {
    uint64 private constant TURN_TIMEOUT = 12 hours;
    uint64 private constant OFFER_TIMEOUT = 48 hours;

    Cheats private constant CHEATS = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));
    address private constant CREATE2_FACTORY = 0x4e59b44847b379578588920cA78FbF26c0B4956C;
    bytes32 private constant SALT = 0;

    /// @dev A creation that stores 1,000 bytes of code. At the prices that forge simulates, it takes 253,000 gas.
    string private constant PRICE_PROBE = '[{"data":"0x6103e85ff3"}]';
    uint256 private constant PRICE_PROBE_LIMIT = 300_000;
    /// @dev By default, geth refuses a transaction whose gas limit, at the most that it offers, comes to more.
    uint256 private constant FEE_CAP = 1 ether;

    /// @dev The init code that comes before a chunk of a manifest's text.
    bytes private constant TEXT_PROLOGUE = hex"600b380380600b5f395ff3";
    /// @dev How the chunk begins that is the same in every game.
    bytes15 private constant COMMON_TEXT = '\x00,"match_guide"';
    /// @dev The size from which a chunk of a dealer's manifest gets a transaction of its own.
    uint256 private constant LARGE_TEXT = 1024;

    /// @dev What this run has deployed so far. The node does not have these contracts yet.
    address[] private unsent;

    function run() external returns (address game, address rules) {
        require(CREATE2_FACTORY.code.length != 0, "the chain has no CREATE2 factory: `turngrid deploy` puts it there");
        rules = _deploy(CHEATS.getCode(type(CONTRACT_NAME).name));
        (bytes memory initCode, bool isDealer) = _prepareReferee(rules);
        if (_addressOf(initCode).code.length == 0) _deploySharedParts(initCode, isDealer);
        game = _deploy(initCode);
    }

    /// @dev Returns the init code of the referee that the rules need, and deploys the contracts that its arguments name.
    function _prepareReferee(address rules) private returns (bytes memory initCode, bool isDealer) {
        bytes memory arguments = abi.encode(rules, TURN_TIMEOUT, OFFER_TIMEOUT);
        (bool hasState, bytes memory features) = rules.staticcall(abi.encodeWithSignature("features()"));
        if (!hasState) {
            // Of the packed rules, only `DealtRules` say what step a position is at.
            (, bytes memory board) = rules.staticcall(abi.encodeWithSignature("initialBoard()"));
            (isDealer,) = rules.staticcall(abi.encodeWithSignature("stepOf(uint192)", abi.decode(board, (uint192))));
            return (bytes.concat(isDealer ? DEALER_CODE : REFEREE_CODE, arguments), isDealer);
        }

        (bool rolls, bool sealedMoves, bool hands) = abi.decode(features, (bool, bool, bool));
        if (hands) {
            address auditor = _deploy(AUDITOR_CODE);
            address lists = _deploy(MATCH_LISTS_CODE);
            return (bytes.concat(AUDITED_DEALER_CODE, arguments, abi.encode(auditor, lists)), true);
        }
        isDealer = rolls || sealedMoves;
        return (bytes.concat(isDealer ? STATE_DEALER_CODE : STATE_REFEREE_CODE, arguments), isDealer);
    }

    /// @dev A referee's constructor creates its own `MatchLists` and chunks of text, unless the chain has shared ones.
    /// Deploying those first keeps each transaction small, and later games do not pay for them again.
    function _deploySharedParts(bytes memory initCode, bool isDealer) private {
        bytes[] memory parts = _createdByConstructor(initCode);
        for (uint256 i; i < parts.length; ++i) {
            bool isText = parts[i][0] == 0;
            if (!isText) {
                _deploy(_matchListsInitCode(parts[i]));
            } else if (bytes15(parts[i]) == COMMON_TEXT || (isDealer && parts[i].length >= LARGE_TEXT)) {
                _deploy(bytes.concat(TEXT_PROLOGUE, parts[i]));
            }
        }
    }

    /// @dev Runs the referee's constructor without broadcasting it, and returns the code of each contract that it creates.
    function _createdByConstructor(bytes memory initCode) private returns (bytes[] memory parts) {
        uint256 snapshot = CHEATS.snapshotState();
        (bool done,) = CREATE2_FACTORY.call(bytes.concat(SALT, initCode));
        require(done, "the referee's constructor failed: `turngrid deploy --dry-run` says why");
        address game = _addressOf(initCode);
        // A contract's nonce starts at 1.
        parts = new bytes[](CHEATS.getNonce(game) - 1);
        for (uint256 i; i < parts.length; ++i) {
            parts[i] = CHEATS.computeCreateAddress(game, i + 1).code;
        }
        CHEATS.revertToState(snapshot);
    }

    /// @dev The init code that solc gave `MatchLists` in the released referees, which look for it by that code's hash.
    function _matchListsInitCode(bytes memory code) private pure returns (bytes memory) {
        return
            abi.encodePacked(
                hex"6080604052348015600e575f5ffd5b5061", uint16(code.length), hex"8061001c5f395ff3fe", code
            );
    }

    function _addressOf(bytes memory initCode) private pure returns (address) {
        bytes32 hash = keccak256(abi.encodePacked(bytes1(0xff), CREATE2_FACTORY, SALT, keccak256(initCode)));
        return address(uint160(uint256(hash)));
    }

    function _deploy(bytes memory initCode) private returns (address place) {
        place = _addressOf(initCode);
        if (place.code.length != 0) return place;

        bytes memory data = bytes.concat(SALT, initCode);
        bool done;
        if (_isPricedAsForgeSimulates()) {
            CHEATS.broadcast();
            (done,) = CREATE2_FACTORY.call(data);
        } else {
            uint256 gasLimit = _gasLimitFromNode(data);
            CHEATS.broadcast();
            (done,) = CREATE2_FACTORY.call{gas: gasLimit}(data);
        }
        require(done, "the deployment failed: `turngrid deploy --dry-run` says why");
        unsent.push(place);
    }

    /// @dev forge takes gas limits from its own simulation. Since the Amsterdam hard fork, code costs seven times that.
    function _isPricedAsForgeSimulates() private returns (bool) {
        try CHEATS.activeFork() {
            uint256 gas = _askNode("eth_estimateGas", PRICE_PROBE);
            return gas != 0 && gas <= PRICE_PROBE_LIMIT;
        } catch {
            // There is no node: this is a run with no --rpc-url.
            return true;
        }
    }

    function _gasLimitFromNode(bytes memory data) private returns (uint256 gasLimit) {
        string memory call =
            string.concat('{"to":"', CHEATS.toString(CREATE2_FACTORY), '","data":"', CHEATS.toString(data), '"}');
        uint256 estimate = _askNode("eth_estimateGas", string.concat("[", call, ',"latest"', _stateOverride(), "]"));
        require(estimate != 0, "nothing was sent: the node cannot estimate this deployment. Use `turngrid deploy`");

        gasLimit = estimate + estimate / 50;
        // forge offers twice the base fee, and a tip.
        uint256 mostFee = gasLimit * 2 * _askNode("eth_gasPrice", "[]");
        require(
            mostFee <= FEE_CAP, "nothing was sent: the fee could pass a node's cap of 1 ether. Use `turngrid deploy`"
        );
    }

    /// @dev Has the node estimate a deployment as if those before it were there already.
    function _stateOverride() private view returns (string memory) {
        if (unsent.length == 0) return "";
        string memory accounts;
        for (uint256 i; i < unsent.length; ++i) {
            string memory code = string.concat('{"code":"', CHEATS.toString(unsent[i].code), '"}');
            accounts = string.concat(accounts, i == 0 ? '"' : ',"', CHEATS.toString(unsent[i]), '":', code);
        }
        return string.concat(",{", accounts, "}");
    }

    /// @return number The node's answer, or zero if it refuses.
    function _askNode(string memory method, string memory params) private returns (uint256 number) {
        try CHEATS.rpc(method, params) returns (bytes memory digits) {
            for (uint256 i; i < digits.length; ++i) {
                number = (number << 8) | uint8(digits[i]);
            }
        } catch {
            return 0;
        }
    }
}
