//! Pictures and traces.
