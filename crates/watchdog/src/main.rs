//! The process that outlives its host just long enough to end what the host left behind.

fn main() {
    glasstty_process::watchdog::serve(std::io::stdin());
}
