use revm::bytecode::opcode::{
    CALL, CALLCODE, CREATE, CREATE2, DELEGATECALL, INVALID, JUMP, JUMPDEST, OpCode, PUSH1, PUSH32, RETURN, REVERT,
    SELFDESTRUCT, STOP,
};

/// The instructions in runtime code that could move ether, each with its offset.
///
/// Bytes that cannot run are passed over: the operands of `PUSH`, and whatever lies between an instruction that ends
/// execution and the next `JUMPDEST`. Constants and the compiler's metadata sit there, and may hide behind a byte that
/// reads as `JUMPDEST`, so solc's own mark for the end of the code, a lone `INVALID`, narrows it further: after it, a
/// `JUMPDEST` counts only if some instruction pushes its offset.
pub fn ether_moving_opcodes(code: &[u8]) -> Vec<(usize, &'static str)> {
    let mut found = Vec::new();
    let mut pushed = std::collections::HashSet::new();
    let (mut offset, mut reachable, mut in_data) = (0, true, false);
    while let Some(&opcode) = code.get(offset) {
        let width = if (PUSH1..=PUSH32).contains(&opcode) { usize::from(opcode - PUSH1) + 1 } else { 0 };
        match opcode {
            JUMPDEST => reachable |= !in_data || pushed.contains(&offset),
            INVALID if !reachable => in_data = true,
            _ if !reachable => {}
            CALL | CALLCODE | DELEGATECALL | CREATE | CREATE2 | SELFDESTRUCT => {
                found.push((offset, OpCode::name_by_op(opcode)));
            }
            STOP | JUMP | RETURN | REVERT | INVALID => reachable = false,
            _ if (1..=3).contains(&width) => {
                let operand = code.iter().skip(offset + 1).take(width);
                pushed.insert(operand.fold(0, |value, byte| value << 8 | usize::from(*byte)));
            }
            _ => {}
        }
        offset += 1 + width;
    }
    found
}

#[cfg(test)]
mod tests {
    use alloy_primitives::hex;

    use super::*;

    #[test]
    fn finds_only_instructions_that_can_run() {
        assert_eq!(ether_moving_opcodes(&hex!("5f5ff1 33ff")), [(2, "CALL"), (4, "SELFDESTRUCT")]);
        assert_eq!(ether_moving_opcodes(&hex!("61f1ff 00 f1")), []);
        assert_eq!(ether_moving_opcodes(&hex!("00 5bf4")), [(2, "DELEGATECALL")]);
        assert_eq!(ether_moving_opcodes(&hex!("00 fe 5bf1")), []);
        assert_eq!(ether_moving_opcodes(&hex!("6004 56 fe 5bf1")), [(5, "CALL")]);
    }
}
