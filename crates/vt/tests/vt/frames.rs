use glasstty_vt::{Config, Emulator};

use crate::{after, emulator, frame, screen, scrollback};

fn past(input: &str) -> Vec<(usize, String)> {
    let mut frames = Vec::new();
    emulator(5, 2).write_frames(input.as_bytes(), |offset, frame| frames.push((offset, screen(&frame))));
    frames
}

#[test]
fn a_past_frame_ends_just_before_new_text_is_lost() {
    assert_eq!(past("10%\r20%\r\x1b[Kdone"), [(4, "10%|".into()), (8, "20%|".into())]);
    for (input, expected) in [
        ("a\r\nb\r\nc\r\nd", &[][..]),
        ("a\r\nb\x1b[2K\x1b[A\x1b[2K", &["a|b"]),
        ("a\x1b[?1049h\rb\r\nc\r\nd", &["a|", "b|c"]),
        ("a\x1b[?2026hb\x08c\x1b[?2026l\x1b[2J", &["ac|"]),
        ("a\x1b[?2026h!\rb\x1b[?2026l", &["a|", "b!|"]),
    ] {
        assert_eq!(past(input).into_iter().map(|(_, screen)| screen).collect::<Vec<_>>(), expected, "{input:?}");
    }
}

#[test]
fn an_update_shows_only_when_it_ends() {
    let mut emulator = after(5, 1, "a\x1b[?2026hb");
    let (update, version) = (emulator.open_update(), emulator.version());
    emulator.write(b"\x1b[?2026hc");
    assert_eq!((screen(&emulator.frame()), emulator.open_update(), emulator.version()), ("a".into(), update, version));
    emulator.write(b"\x1b[?2026l\x1b[?2026hd");
    assert_eq!(screen(&emulator.frame()), "abc");
    assert!(emulator.open_update().is_some() && emulator.open_update() != update);
    emulator.finish_update();
    assert_eq!((screen(&emulator.frame()), emulator.open_update()), ("abcd".into(), None));
}

#[test]
fn the_scrollback_keeps_its_newest_lines_and_a_frame_keeps_its_own() {
    for limit in [0, 1, 64, 10_000] {
        let mut emulator = Emulator::new(Config { rows: 1, scrollback: limit, ..Config::default() });
        let mut frames = Vec::new();
        for n in 0..20_000 {
            emulator.write(format!("{n}\r\n").as_bytes());
            frames.extend((n % 1999 == 0).then(|| (n + 1, emulator.frame())));
        }
        for (count, frame) in frames {
            let kept: Vec<_> = (count - limit.min(count)..count).map(|n| n.to_string()).collect();
            assert_eq!(scrollback(&frame), kept.join("|"));
        }
    }
}

#[test]
fn redaction_changes_a_copy() {
    let original = frame(6, 1, "\x1b]2;key\x07\x1b]8;;a:key\x07key\r\na中b");
    let redacted = original.masked(&[(-1, 1..3), (0, 2..3), (7, 0..1)]).map_strings(|text| text.replace("key", "?"));
    assert_eq!((scrollback(&redacted), screen(&redacted), redacted.title()), ("k**".into(), "a**b".into(), "?"));
    assert!([-1, 0].iter().all(|&y| redacted.line(y).cell(1).style.link.as_deref() == Some("a:?")));
    assert_eq!((scrollback(&original), screen(&original), original.title()), ("key".into(), "a中b".into(), "key"));
}

#[test]
fn pictures_are_compared_by_what_they_show() {
    let same = |a, b| frame(5, 1, a).same_picture(&frame(5, 1, b));
    assert!(same("\x1b[1ma", "\x1b[3mx\x1b[m  \r\x1b[1ma\x1b]2;title\x07"));
    assert!(!same("a", "\x1b[1ma") && !same("a", "a ") && !same("e\u{301}", "e\u{300}"));
}

/// Cases that the property tests have found.
#[test]
fn awkward_states_are_repainted_exactly() {
    for (before, later) in [
        ("中中中\x1b[$t", ""),
        ("\x1b[44m\x1b[?1049h\x1b[u\x1b[2Jx", "\x1b[3Hy"),
        ("\x1b[?69h\x1b[2;4sabcd\x1b7\r", "\x1b8e"),
        ("\x1b[?69h\x1b[2;4sabcd\x1b[?1049h\r", "\x1b[?1049le"),
        ("abcde\x1b7\x1b[2K", "\x1b8f"),
    ] {
        let mut original = after(5, 3, before);
        let copy = frame(5, 3, &(original.checkpoint().unwrap().to_ansi() + later));
        original.write(later.as_bytes());
        assert!(copy.same_picture(&original.frame()), "{before:?}");
    }
}

#[test]
fn there_is_no_checkpoint_inside_a_sequence() {
    assert!(after(5, 1, "\x1b[3").checkpoint().is_none());
    assert!(after(5, 1, "\x1b[3m").checkpoint().is_some());
}
