//! What a trace shows.
