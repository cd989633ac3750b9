//! A parsed manifest, and the calls that it describes.

use alloy_json_abi::{Event, Function};
use alloy_primitives::{Address, Bytes};
use serde_json::Value;
use turngrid_bindings::limits::MANIFEST_LIMIT;
use turngrid_chain::Call;
use turngrid_evm::json::{self as abi_json, FieldError};

use crate::Fields;

const CALLER_ACCOUNT: &str = "$CALLER_ACCOUNT";

/// A manifest that is well-formed: every signature parses, and every example encodes.
#[derive(Clone, Debug)]
pub struct Manifest {
    /// The fields that a reader knows.
    pub fields: Fields,
    /// The app's address.
    pub contract: Address,
    /// The manifest as it was written, unknown fields included.
    pub json: Value,
}

impl Manifest {
    /// Reads JSON text.
    ///
    /// # Errors
    ///
    /// If the text is too long or malformed. The error names the field at fault.
    pub fn parse(text: &str) -> Result<Self, FieldError> {
        if text.len() > MANIFEST_LIMIT {
            return Err(FieldError::new("manifest", format!("is larger than {MANIFEST_LIMIT} bytes")));
        }
        let json: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| FieldError::new("manifest", format!("is not JSON: {error}")))?;
        let fields: Fields = serde_path_to_error::deserialize(&json).map_err(|error| {
            let path = Some(error.path().to_string()).filter(|path| path != ".");
            FieldError::new(path.unwrap_or_else(|| "manifest".into()), error.inner())
        })?;
        let contract =
            fields.contract.parse().map_err(|_| FieldError::new("contract", "must be 0x and 40 hex digits"))?;

        let manifest = Self { fields, contract, json };
        manifest.first_call(contract)?;
        manifest.expected_event()?;
        manifest.read(contract)?;
        manifest.writable()?;
        for (index, example) in manifest.fields.argument_examples.iter().flatten().enumerate() {
            abi_json::parse_function(&example.function, None)
                .and_then(|function| manifest.call(&function, &example.args, contract))
                .map_err(|error| error.within(&format!("argument_examples[{index}]")))?;
        }
        Ok(manifest)
    }

    /// The first call, as `caller` would make it.
    ///
    /// # Errors
    ///
    /// Fails if the signature is malformed, or if the arguments do not fit it.
    pub fn first_call(&self, caller: Address) -> Result<Call, FieldError> {
        let first = &self.fields.first_call;
        abi_json::parse_function(&first.function, None)
            .and_then(|function| self.call(&function, &first.args, caller))
            .map_err(|error| error.within("first_call"))
    }

    /// The function of `read_verification`, with its result type.
    ///
    /// # Errors
    ///
    /// Fails if the signature is malformed, or if the result type is neither given nor clear from `expected_return`.
    pub fn read_function(&self) -> Result<Function, FieldError> {
        let read = &self.fields.read_verification;
        let unclear = || FieldError::new("returns", "is needed, because expected_return does not show its type");
        (read.returns.as_deref().or_else(|| infer_type(&read.expected_return)).ok_or_else(unclear))
            .and_then(|returns| abi_json::parse_function(&read.function, Some(returns)))
            .map_err(|error| error.within("read_verification"))
    }

    /// The read that `caller` would make, and the return data to expect.
    ///
    /// # Errors
    ///
    /// Fails as [`Self::read_function`] does, and if the arguments or the expected result do not fit their types.
    pub fn read(&self, caller: Address) -> Result<(Call, Bytes), FieldError> {
        let read = &self.fields.read_verification;
        let function = self.read_function()?;
        let expected =
            abi_json::encode_result(&function, &substitute(&read.expected_return, caller), "expected_return");
        let both = self.call(&function, &read.args, caller).and_then(|call| Ok((call, expected?)));
        both.map_err(|error| error.within("read_verification"))
    }

    /// The event that its first call must emit.
    ///
    /// # Errors
    ///
    /// Fails if the event's signature is malformed.
    pub fn expected_event(&self) -> Result<Event, FieldError> {
        let malformed = || FieldError::new("first_call.expected_event", "is not a signature, as `Name(address)` is");
        let signature =
            abi_json::parse_function(&self.fields.first_call.expected_event, None).map_err(|_| malformed())?;
        Event::parse(&signature.signature()).map_err(|_| malformed())
    }

    /// Each function of `writable_functions`, after the name of its field.
    pub(crate) fn writable(&self) -> Result<Vec<(String, Function)>, FieldError> {
        let parse = |(index, signature): (usize, &String)| {
            let field = format!("writable_functions[{index}]");
            match abi_json::parse_function(signature, None) {
                Ok(function) => Ok((field, function)),
                Err(error) => Err(FieldError::new(field, error.problem)),
            }
        };
        self.fields.writable_functions.iter().flatten().enumerate().map(parse).collect()
    }

    fn call(&self, function: &Function, args: &[Value], caller: Address) -> Result<Call, FieldError> {
        let args: Vec<Value> = args.iter().map(|arg| substitute(arg, caller)).collect();
        let data = abi_json::encode_call(function, &args)?;
        Ok(Call { to: self.contract, function: function.signature(), data, ..Call::default() })
    }
}

fn substitute(value: &Value, caller: Address) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| substitute(item, caller)).collect(),
        placeholder if placeholder == CALLER_ACCOUNT => caller.to_string().into(),
        other => other.clone(),
    }
}

fn infer_type(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_u64() => "uint256",
        Value::Number(_) => "int256",
        Value::String(text) if text == CALLER_ACCOUNT => "address",
        Value::String(text) if text.starts_with("0x") => match text.len() {
            42 => "address",
            66 => "bytes32",
            _ => return None,
        },
        Value::String(text) if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => "uint256",
        Value::String(_) => "string",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn guestbook() -> Value {
        json!({
            "schema": "muse-app/v1",
            "name": "Guestbook",
            "contract": Address::repeat_byte(1),
            "purpose": "Sign it.",
            "caller": "any",
            "zero_value_safe": true,
            "first_call": { "function": "sign(string)", "args": ["Hello"], "expected_event": "Signed(address)" },
            "read_verification": { "function": "hasSigned(address)", "args": [CALLER_ACCOUNT], "expected_return": true },
        })
    }

    #[test]
    fn the_read_has_the_caller_in_place_of_the_placeholder() {
        let manifest = Manifest::parse(&format!("\u{feff}{}", guestbook())).unwrap();
        let caller = Address::repeat_byte(2);
        let (call, expected) = manifest.read(caller).unwrap();
        assert_eq!(call.to, Address::repeat_byte(1));
        assert_eq!(call.data[4..], caller.into_word()[..]);
        assert_eq!(expected[31], 1);
    }

    #[test]
    fn an_error_names_the_field_at_fault() {
        for (pointer, value, field) in [
            ("/schema", json!("muse-app/v2"), "schema"),
            ("/contract", json!("0x12"), "contract"),
            ("/first_call/args", json!([]), "first_call"),
            ("/first_call/expected_event", json!("Signed("), "first_call.expected_event"),
            ("/read_verification/expected_return", json!([1, 2]), "read_verification.returns"),
        ] {
            let mut broken = guestbook();
            *broken.pointer_mut(pointer).unwrap() = value;
            let error = Manifest::parse(&broken.to_string()).unwrap_err().to_string();
            assert!(error.contains(field), "{pointer}: {error}");
        }
    }

    #[test]
    fn a_manifest_over_the_limit_is_refused() {
        let padded = guestbook().to_string() + &" ".repeat(MANIFEST_LIMIT);
        assert!(Manifest::parse(&padded).unwrap_err().to_string().contains("is larger than"));
    }

    #[test]
    fn a_result_s_type_is_inferred_only_where_it_is_clear() {
        for (value, inferred) in [
            (json!(7), Some("uint256")),
            (json!(-7), Some("int256")),
            (json!("7"), Some("uint256")),
            (json!(""), Some("string")),
            (json!(Address::ZERO), Some("address")),
            (json!(Address::ZERO.into_word()), Some("bytes32")),
            (json!("0x1234"), None),
        ] {
            assert_eq!(infer_type(&value), inferred, "{value}");
        }
    }
}
