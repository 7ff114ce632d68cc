use glasstty_vt::{Color, CursorShape};

use crate::{cursor, frame, screen, scrollback};

/// Each case is the input to a screen of 5x3, and the rows that it leaves.
#[track_caller]
fn check(prefix: &str, cases: &[(&str, &str)]) {
    for (input, expected) in cases {
        assert_eq!(screen(&frame(5, 3, &format!("{prefix}{input}"))), *expected, "after {input:?}");
    }
}

/// Fills the screen, and puts the cursor on the `h` in the middle.
const FULL: &str = "abcdefghijklmno\x1b[2;3H";

#[test]
fn the_cursor_moves_and_stops_at_the_edges() {
    for (input, expected) in [
        ("A", (2, 0)),
        ("9B", (2, 2)),
        ("0C", (3, 1)),
        ("9D", (0, 1)),
        ("E", (0, 2)),
        ("F", (0, 0)),
        ("4G", (3, 1)),
        ("99999;99999H", (4, 2)),
        (";2f", (1, 0)),
        ("2`", (1, 1)),
        ("2a", (4, 1)),
        ("1d", (2, 0)),
        ("e", (2, 2)),
    ] {
        assert_eq!(cursor(&frame(5, 3, &format!("{FULL}\x1b[{input}"))), expected, "after {input}");
    }
}

#[test]
fn a_wrap_waits_for_the_next_character() {
    check(
        "abcde",
        &[
            ("f", "abcde|f|"),
            ("\r\nf", "abcde|f|"),
            ("\x1b[31mf", "abcde|f|"),
            ("\x08f", "abcfe||"),
            ("\x1b[Kf", "abcdf||"),
            ("\x1b7\x1b[H\x1b8f", "abcde|f|"),
            ("\x1b7\x1b[S\x1b8f", "    f||"),
            ("\x1b[?7lfg", "abcdg||"),
        ],
    );
}

#[test]
fn reverse_wrap_follows_soft_wraps_and_the_extended_kind_any_line() {
    check(
        "",
        &[
            ("\x1b[?45habcdef\x08\x08!", "abcd!|f|"),
            ("\x1b[?45ha\r\n\x08!", "a|!|"),
            ("\x1b[?1045ha\r\n\x08!", "a   !||"),
            ("\x1b[?1045h\x08!", "||    !"),
        ],
    );
}

#[test]
fn erasing_inserting_and_deleting() {
    check(
        FULL,
        &[
            ("\x1b[K", "abcde|fg|klmno"),
            ("\x1b[1K", "abcde|   ij|klmno"),
            ("\x1b[2K", "abcde||klmno"),
            ("\x1b[J", "abcde|fg|"),
            ("\x1b[1J", "|   ij|klmno"),
            ("\x1b[2J", "||"),
            ("\x1b[2X", "abcde|fg  j|klmno"),
            ("\x1b[@", "abcde|fg hi|klmno"),
            ("\x1b[2P", "abcde|fgj|klmno"),
            ("\x1b[L!", "abcde|!|fghij"),
            ("\x1b[M", "abcde|klmno|"),
            ("\x1b[S", "fghij|klmno|"),
            ("\x1b[2T", "||abcde"),
            ("\x1b[4h12", "abcde|fg12h|klmno"),
            ("\x1b[ @", "bcde|ghij|lmno"),
            ("\x1b[2 A", "  abc|  fgh|  klm"),
            ("\x1b['}", "ab cd|fg hi|kl mn"),
            ("\x1b['~", "abde|fgij|klno"),
            ("\r\x1b6", " abcd| fghi| klmn"),
            ("\x1b[5G\x1b9", "bcde|ghij|lmno"),
        ],
    );
}

#[test]
fn margins_confine_scrolling_wrapping_and_origin_mode() {
    check(
        FULL,
        &[
            ("\x1b[1;2r\n\n", "fghij||klmno"),
            ("\x1b[2;3r\x1b[2H\x1bM", "abcde||fghij"),
            ("\x1b[2;3r\x1b[?6h\x1b[1;2H!", "abcde|f!hij|klmno"),
            ("\x1b[2H\x1bl\n\n\x1bm", "abcde|klmno|"),
            ("\x1b[?69h\x1b[2;4s\x1b[S", "aghie|flmnj|k   o"),
            ("\x1b[?69h\x1b[2;4s\x1b[1;2H\x1b[L", "a   e|fbcdj|kghio"),
            ("\x1b[?69h\x1b[2;4s\x1b[1;3H1234", "ab12e|f34ij|klmno"),
            ("\x1b[?69h\x1b[2;4s\x1b[1;2H\x1b[P", "acd e|fghij|klmno"),
            ("\x1b[?69h\x1b[2;4s\x1b[?6h\x1b[9;9H!\r?", "abcde|fghij|k?m!o"),
        ],
    );
}

#[test]
fn rectangles() {
    check(
        FULL,
        &[
            ("\x1b[1;2;2;3$z", "a  de|f  ij|klmno"),
            ("\x1b[42;2;4$x", "abcde|fgh**|klm**"),
            ("\x1b[1;1;2;2;1;2;2$v", "abcde|fabij|kfgno"),
            ("\x1b[3;3;1;1$z", "abcde|fghij|klmno"),
            ("\x1b#8", "EEEEE|EEEEE|EEEEE"),
        ],
    );
    let styled = |input: &str| {
        let frame = frame(5, 3, &format!("{FULL}{input}"));
        let glyphs = (0..3).flat_map(|y| frame.line(y).glyphs());
        glyphs.filter(|glyph| !glyph.style.attrs.is_empty()).map(|glyph| glyph.text().to_owned()).collect::<String>()
    };
    assert_eq!(styled("\x1b[1;4;2;2;1$r"), "defg");
    assert_eq!(styled("\x1b[2*x\x1b[1;2;2;3;1$r"), "bcgh");
    assert_eq!(styled("\x1b[2*x\x1b[1;2;2;3;7$r\x1b[1;3;1;4;7$t"), "bdgh");
}

#[test]
fn protected_cells_survive_the_erases_that_respect_them() {
    check(
        "a\x1b[1\"qb\x1b[\"qc",
        &[("\x1b[?2J", " b||"), ("\x1b[?2K", " b||"), ("\x1b[${", " b||"), ("\x1b[2J", "||")],
    );
    check("a\x1bVb\x1bWc", &[("\x1b[2J", " b||"), ("\r\x1b[3X", " b||")]);
}

#[test]
fn tabs() {
    let column = |input| cursor(&frame(30, 1, input)).0;
    assert_eq!(column("\t\t"), 16);
    assert_eq!(column("\x1b[9I"), 29);
    assert_eq!(column("\x1b[20G\x1b[2Z"), 8);
    assert_eq!(column("\x1b[3g\x1b[4G\x1bH\r\t"), 3);
    assert_eq!(column("\t\x1b[g\r\t"), 16);
    assert_eq!(column("\x1b[3g\x1b[?5W\t"), 8);
}

#[test]
fn repeat_and_character_sets() {
    check(
        "",
        &[
            ("a\x1b[6b", "aaaaa|aa|"),
            ("中\x1b[2b", "中中|中|"),
            ("a\r\n\x1b[3b", "a||"),
            ("─\x1b[65535b", "─────|─────|─"),
            ("\x1b(0lq\x1b[bk\x1b(Bq", "┌──┐q||"),
            ("\x1b)0q\x0eq\x0fq", "q─q||"),
            ("\x1b*A\x1bN##", "£#||"),
            ("\x1b[20ha\nb", "a|b|"),
        ],
    );
}

#[test]
fn erased_cells_take_the_background_and_nothing_else() {
    for input in ["\x1b[2J", "\x1b[K", "\x1b[X", "\x1b[@", "\x1b[9P", "\x1b[L", "\x1bM", "\n\n\n\n\n"] {
        let frame = frame(5, 3, &format!("\x1b[1;31;44m{input}"));
        let style = frame.line(0).cell(0).style;
        assert_eq!((style.bg, style.fg, style.attrs.bits()), (Some(Color::Indexed(4)), None, 0), "after {input:?}");
    }
}

#[test]
fn alternate_screens() {
    check(
        "ab",
        &[
            ("\x1b[?1049hx", "  x||"),
            ("\x1b[?1049h\r\nx\x1b7\x1b[?1049lc", "abc||"),
            ("\x1b[?1049hx\x1b[?1049l\x1b[?1049h", "||"),
            ("\x1b[?47hx\x1b[?47l\x1b[?47h", "  x||"),
            ("\x1b[?1047hx\x1b[?1047l\x1b[?1047h", "||"),
        ],
    );
}

#[test]
fn only_lines_that_leave_the_top_of_the_main_screen_are_kept() {
    let kept = |input: &str| scrollback(&frame(5, 3, &format!("1\r\n2\r\n3{input}")));
    assert_eq!(kept("\n\n"), "1|2");
    assert_eq!(kept("\x1b[1;2r\n\n"), "1");
    assert_eq!(kept("\x1b[2;3r\n\n\n"), "");
    assert_eq!(kept("\n\x1b[?1049hx\n\n\n\n"), "1");
    assert_eq!(kept("\n\x1b[3J"), "");
}

#[test]
fn resets() {
    let set = "1\n\n\n2\x1b[?1;6;2004h\x1b[?25l\x1b[5 q\x1b[31m\x1b(0";
    assert_eq!(frame(5, 3, set).cursor().shape, CursorShape::Bar);
    let soft = frame(5, 3, &format!("{set}\x1b[!pq"));
    assert_eq!((screen(&soft), soft.modes().collect()), ("q|| 2".into(), vec![7, 25, 2004]));
    let hard = frame(5, 3, &format!("{set}\x1b[?1049h\x1bcq"));
    assert_eq!((screen(&hard), hard.modes().collect()), ("q||".into(), vec![7, 25]));
    assert_eq!((hard.alt_screen(), hard.scrollback_len(), hard.cursor().shape), (false, 0, CursorShape::Block));
}

#[test]
fn images_and_unknown_sequences_leave_nothing() {
    for sequence in [
        "\x1bPq#0;2;0;0;0\n#0~~-\x1b\\",
        "\x1b_Ga=T;AAAA\x1b\\",
        "\x1b]1337;File=inline=1:AAAA\x07",
        "\x1b^Ü✜\x07x\u{9c}",
        "\x1b[?1;2;3$$$z",
        "\x1b[1?2m",
        "\x1b[31\x18",
        "\x1b%G",
        "\u{9b}0m",
    ] {
        assert_eq!(screen(&frame(5, 1, &format!("a{sequence}b"))), "ab", "{sequence:?}");
    }
}
