//! What only the tests' own build of the addon has.

use futures_util::FutureExt;
use napi_derive::napi;

use crate::convert::{Result, Ticket};
use crate::host::Host;

/// Panics in a task, or without a ticket in the call itself.
#[napi(catch_unwind)]
pub fn provoke_panic(host: &Host, ticket: Option<Ticket<()>>) -> Result<()> {
    host.run(ticket.expect("provoked"), tokio::task::yield_now().map(|()| panic!("provoked")))
}
