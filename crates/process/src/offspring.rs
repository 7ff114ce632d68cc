//! What one command of a persistent shell has started.
