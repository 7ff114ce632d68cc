//! The napi binding. It converts values and errors, and nothing else. js/native.ts declares what it exports.
//!
//! Structured values cross as JSON: parsing is quicker than building objects call by call, and it makes
//! them in the caller's realm, which under Jest is not the addon's.

pub mod convert;
pub mod host;
pub mod pictures;
pub mod session;
pub mod shell;
pub mod stream;
pub mod view;

use glasstty_core::{delegation::Delegation, env, runtime, vt};
use napi::Result;
use napi_derive::napi;
use serde_json::json;

use convert::{from_json, throw, to_json};

#[napi(catch_unwind)]
pub fn now() -> f64 {
    runtime::now()
}

#[napi(catch_unwind)]
pub fn limits() -> String {
    to_json(&json!({ "cols": vt::MAX_COLS, "rows": vt::MAX_ROWS, "scrollback": vt::MAX_SCROLLBACK }))
}

#[napi(catch_unwind)]
pub fn default_env(host: String) -> Result<String> {
    Ok(to_json(&env::for_terminal(from_json(&host)?)))
}

#[napi(catch_unwind)]
pub fn approve_delegation(delegation: String) -> Result<String> {
    Ok(to_json(&from_json::<Delegation>(&delegation)?.approve().map_err(throw)?))
}

/// What a terminal may send for the key.
#[napi(catch_unwind)]
pub fn key_spellings(name: String) -> Option<Vec<String>> {
    vt::Key::parse(&name).ok()?.spellings().into_iter().map(|bytes| String::from_utf8(bytes).ok()).collect()
}

#[napi(catch_unwind)]
pub fn pass_output_unchanged() -> Result<()> {
    Ok(glasstty_core::pass_output_unchanged()?)
}
