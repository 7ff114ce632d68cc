//! Values and errors, to and from JSON.

use glasstty_core::{Error, Kind};
use napi::Either;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// js/errors.ts turns this message back into the right class.
pub fn throw(error: Error) -> napi::Error {
    napi::Error::from_reason(to_json(&error))
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

pub fn from_json<T: DeserializeOwned>(json: &str) -> napi::Result<T> {
    serde_json::from_str(json).map_err(|cause| {
        // The position is in JSON that the user never saw.
        let message = cause.to_string();
        throw(Error::new(Kind::Type, message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message)))
    })
}

pub fn to_bytes(data: Either<String, &[u8]>) -> Vec<u8> {
    match data {
        Either::A(text) => text.into_bytes(),
        Either::B(bytes) => bytes.to_vec(),
    }
}
