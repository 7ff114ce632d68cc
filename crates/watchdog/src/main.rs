//! The process that outlives its host just long enough to end what the host left behind. The same
//! executable launches programs on macOS, and anchors a shell under gVisor.

use glasstty_process::{anchor, launcher, watchdog};

fn main() {
    match std::env::args_os().nth(1) {
        Some(first) if first == launcher::ARGUMENT => launcher::serve(),
        Some(first) if first == anchor::ARGUMENT => drop(anchor::serve()),
        _ => watchdog::serve(std::io::stdin()),
    }
}
