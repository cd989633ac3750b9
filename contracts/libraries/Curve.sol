// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @notice A point on the curve BN254. The point at infinity is (0, 0).
struct Point {
    uint256 x;
    uint256 y;
}

// slither-disable-start assembly

/// @title BN254 arithmetic, through the precompiles of EIP-196
library Curve {
    uint256 private constant FIELD_SIZE = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47;

    /// @notice A precompile failed. For points on the curve, that means that it ran out of gas.
    error CurveCallFailed();

    function generator() internal pure returns (Point memory) {
        return Point(1, 2);
    }

    /// @notice Whether the coordinates satisfy `y^2 = x^3 + 3`. Those of the point at infinity do not.
    function contains(uint256 x, uint256 y) internal pure returns (bool) {
        if (x >= FIELD_SIZE || y >= FIELD_SIZE) return false;
        uint256 cube = mulmod(mulmod(x, x, FIELD_SIZE), x, FIELD_SIZE);
        return mulmod(y, y, FIELD_SIZE) == addmod(cube, 3, FIELD_SIZE);
    }

    function negated(Point memory point) internal pure returns (Point memory) {
        return Point(point.x, (FIELD_SIZE - point.y) % FIELD_SIZE);
    }

    function times(Point memory point, uint256 scalar) internal view returns (Point memory product) {
        bool succeeded;
        assembly ("memory-safe") {
            let input := mload(0x40)
            mstore(input, mload(point))
            mstore(add(input, 0x20), mload(add(point, 0x20)))
            mstore(add(input, 0x40), scalar)
            succeeded := staticcall(gas(), 7, input, 0x60, product, 0x40)
        }
        if (!succeeded) revert CurveCallFailed();
    }

    /// @notice Adds `other` to `point`, in place.
    function addTo(Point memory point, Point memory other) internal view {
        bool succeeded;
        assembly ("memory-safe") {
            let input := mload(0x40)
            mstore(input, mload(point))
            mstore(add(input, 0x20), mload(add(point, 0x20)))
            mstore(add(input, 0x40), mload(other))
            mstore(add(input, 0x60), mload(add(other, 0x20)))
            succeeded := staticcall(gas(), 6, input, 0x80, point, 0x40)
        }
        if (!succeeded) revert CurveCallFailed();
    }
}
// slither-disable-end assembly
