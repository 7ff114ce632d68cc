//! How values and errors cross to and from JavaScript.

use std::marker::PhantomData;

use glasstty_core::error::{Error, Kind};
use glasstty_core::pattern::GaveUp;
use napi::bindgen_prelude::{FromNapiValue, ToNapiValue};
use napi::{Either, JsError, sys};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The `code` of a thrown error whose message is a `Json<Error>`. js/errors.ts gives it the right class.
const THROWN: &str = "GlassttyNativeError";

pub type Result<T> = std::result::Result<T, Failure>;

pub enum Failure {
    Ours(Error),
    Napi(napi::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<GaveUp> for Failure {
    fn from(gave_up: GaveUp) -> Self {
        Self::Ours(gave_up.into())
    }
}

impl From<napi::Error> for Failure {
    fn from(error: napi::Error) -> Self {
        Self::Napi(error)
    }
}

impl From<Failure> for JsError<String> {
    fn from(failure: Failure) -> Self {
        Self::from(match failure {
            Failure::Ours(error) => napi::Error::new(THROWN.to_owned(), Json::of(&error).text),
            Failure::Napi(error) => napi::Error::new(error.status.to_string(), &error.reason),
        })
    }
}

/// A `T` as a string of JSON. The generated TypeScript keeps the `T`.
pub struct Json<T> {
    text: String,
    content: PhantomData<fn() -> T>,
}

impl<T> Json<T> {
    pub fn of(value: &T) -> Self
    where
        T: Serialize,
    {
        Self { text: serde_json::to_string(value).expect("our types have only string keys"), content: PhantomData }
    }

    pub fn parse(self) -> Result<T>
    where
        T: DeserializeOwned,
    {
        serde_json::from_str(&self.text).map_err(|cause| {
            // The position is in JSON that the user never saw.
            let message = cause.to_string();
            Error::new(Kind::Type, message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message)).into()
        })
    }
}

impl<T> FromNapiValue for Json<T> {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        // SAFETY: napi gave us this environment and value, which are passed on as they are.
        Ok(Self { text: unsafe { String::from_napi_value(env, value) }?, content: PhantomData })
    }
}

impl<T> ToNapiValue for Json<T> {
    unsafe fn to_napi_value(env: sys::napi_env, json: Self) -> napi::Result<sys::napi_value> {
        // SAFETY: napi gave us this environment, which is passed on as it is.
        unsafe { String::to_napi_value(env, json.text) }
    }
}

/// The number by which JavaScript knows a task that gives a `T`.
pub struct Ticket<T> {
    pub number: u32,
    result: PhantomData<fn() -> T>,
}

impl<T> FromNapiValue for Ticket<T> {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        // SAFETY: napi gave us this environment and value, which are passed on as they are.
        Ok(Self { number: unsafe { u32::from_napi_value(env, value) }?, result: PhantomData })
    }
}

pub fn to_bytes(data: Either<String, &[u8]>) -> Vec<u8> {
    match data {
        Either::A(text) => text.into_bytes(),
        Either::B(bytes) => bytes.to_vec(),
    }
}
