use glasstty_vt::{MAX_COLS, MAX_ROWS};

use crate::{after, frame, screen};

#[test]
fn sizes_are_clamped() {
    let (small, large) = (frame(0, 0, "中"), frame(u16::MAX, u16::MAX, ""));
    assert_eq!((screen(&small).as_str(), large.cols(), large.rows()), ("中", MAX_COLS, MAX_ROWS));
}

#[test]
fn an_endless_cluster_is_cut() {
    let frame = frame(5, 1, &format!("e{}x", "\u{301}".repeat(100_000)));
    assert_eq!((frame.line(0).cell(0).text().len(), frame.line(0).cell(1).text()), (127, "x"));
}

#[test]
fn long_strings_are_cut_or_dropped() {
    assert_eq!(frame(5, 1, &format!("\x1b]2;a{}\x07", "é".repeat(9000))).title().len(), 8191);
    let frame = frame(5, 1, &format!("\x1b]2;{}\x07ok", "a".repeat(5 << 20)));
    assert_eq!((frame.title(), screen(&frame).as_str()), ("", "ok"));
}

#[test]
fn replies_that_no_one_takes_are_bounded() {
    assert_eq!(after(5, 1, &"\x1b[5n".repeat(400_000)).take_replies().len(), 1 << 20);
}

#[test]
fn links_stop_when_they_take_too_much_and_come_back_when_the_old_ones_go() {
    let mut emulator = after(80, 1, "");
    let mut write_links = |clear: &str| {
        for n in 0..6000 {
            emulator.write(format!("{clear}\x1b]8;;{n:08000}\x07x").as_bytes());
        }
        emulator.frame().line(0).cell(0).style.link.is_some()
    };
    assert!(!write_links(""));
    assert!(write_links("\r\x1b[3J"));
}
