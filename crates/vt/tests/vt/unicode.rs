use glasstty_vt::{graphemes, text_width};

use crate::{cursor, emulator, frame, screen};

#[test]
fn clusters_are_as_wide_as_string_width_says_however_they_arrive() {
    for (cluster, width) in [
        ("中", 2),
        ("e\u{301}", 1),
        ("👩\u{200d}💻", 2),
        ("❤\u{200d}🔥", 2),
        ("🇯🇵", 2),
        ("☝🏽", 2),
        ("❤", 1),
        ("❤\u{fe0f}", 2),
        ("⌚\u{fe0e}", 2),
        ("1\u{fe0f}\u{20e3}", 2),
        ("1\u{20e3}", 2),
        ("🇯", 1),
        ("กำ", 1),
        ("क्षि", 2),
        ("\u{1112}\u{1161}\u{11ab}", 2),
        ("ｶﾞ", 2),
        ("कि", 2),
        ("a\u{200b}", 1),
    ] {
        let styled: String = cluster.chars().map(|c| format!("{c}\x1b[1m")).collect();
        for input in [format!("{cluster}X          "), format!("{styled}X")] {
            let frame = frame(20, 1, &input);
            assert_eq!((frame.line(0).cell(0).text(), frame.line(0).cell(width).text()), (cluster, "X"));
        }
        assert_eq!((text_width(cluster), graphemes(cluster).count()), (usize::from(width), 1));
    }
}

#[test]
fn neighbours_that_do_not_join_get_their_own_cells() {
    assert_eq!(graphemes("🇯🇵🇫🇷a🇯\r\n").collect::<Vec<_>>(), ["🇯🇵", "🇫🇷", "a", "🇯", "\r", "\n"]);
    assert_eq!(cursor(&frame(20, 1, "किि")), (3, 0));
}

#[test]
fn a_wide_character_wraps_whole() {
    for (input, expected) in [("ab中", "ab|中"), ("ab❤\u{fe0f}", "ab|❤\u{fe0f}")] {
        let frame = frame(3, 2, input);
        let mut text = String::new();
        frame.line(0).push_text(&mut text);
        assert_eq!((screen(&frame).as_str(), text.as_str(), frame.line(0).wrapped()), (expected, "ab", true));
    }
}

#[test]
fn a_wide_character_that_is_cut_becomes_blanks() {
    for (edit, expected) in
        [("1Gx", "x 文"), ("2Gx", " x文"), ("2G\x1b[P", " 文"), ("4G\x1b[K", "中"), ("1G\x1b[2@", "  中")]
    {
        assert_eq!(screen(&frame(5, 1, &format!("中文\x1b[{edit}"))), expected);
    }
}

#[test]
fn invalid_utf8_becomes_replacement_characters() {
    let bytes = b"a\xff\xc0\x80b\xe2\x94c\xed\xa0\x80\xf4\x90\x80\x80\xe0\x80\x80\x9bd and more\xf0\x9f";
    for piece in [1, 2, 100] {
        let mut emulator = emulator(40, 1);
        bytes.chunks(piece).for_each(|bytes| emulator.write(bytes));
        emulator.finish();
        assert_eq!(screen(&emulator.frame()), String::from_utf8_lossy(bytes));
    }
}
