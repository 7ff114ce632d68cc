//! Finds secrets in text, in raw output and on frames, and takes them out.

mod expression;
mod redact;
mod redactor;
mod set;
mod store;
mod visible;

pub use redactor::{Redactor, Replacement};
pub(crate) use set::CONTEXT;
pub use set::{REDACTED, Secrets};
pub use store::SecretStore;
pub(crate) use store::TELLING_START;
pub(crate) use visible::Map;
