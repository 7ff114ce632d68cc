use glasstty_vt::{Attrs, Color, Rgb, Style, Underline};

use crate::{after, frame};

fn style(sgr: &str) -> Style {
    frame(5, 1, &format!("\x1b[{sgr}mx")).line(0).cell(0).style.clone()
}

#[test]
fn colours_in_every_form() {
    let rgb = Some(Color::Rgb(Rgb { r: 1, g: 2, b: 3 }));
    for sgr in ["38;2;1;2;3", "38:2:1:2:3", "38:2::1:2:3", "4:3;38;2;1;2;3", "38;2;1;2;3;38;2;300;0;0"] {
        assert_eq!(style(sgr).fg, rgb, "{sgr}");
    }
    assert_eq!(style("58:2::1:2:3").underline_color, rgb);
    assert_eq!(style("48:5:200").bg, Some(Color::Indexed(200)));
    assert_eq!(style("91").fg.and_then(Color::name), Some("redBright"));
    assert_eq!(style("48;5;1;1"), style("1;41"));
    assert_eq!(style("31;42;58;5;1;39;49;59"), Style::default());
}

#[test]
fn attributes_and_underlines() {
    assert_eq!(style("1;2;3;5;7;8;9;53").attrs, Attrs::all());
    assert_eq!(style("1;2;3;4;5;7;8;9;53;22;23;24;25;27;28;29;55"), Style::default());
    assert_eq!(style("1;;3").attrs, Attrs::ITALIC);
    let kinds = ["4", "21", "4:3", "4:4", "4:5", "4;4:0"].map(|sgr| style(sgr).underline.map_or("", Underline::name));
    assert_eq!(kinds, ["single", "double", "curly", "dotted", "dashed", ""]);
    assert_eq!(style(">4;2"), Style::default());
}

#[test]
fn a_link_outlasts_a_reset_of_the_style() {
    let frame = frame(9, 1, "\x1b]8;id=1;http://a/;b\x1b\\a\x1b[0mb\x1b]8;;\x07c");
    let spans = frame.line(0).spans();
    let spans: Vec<_> = spans.iter().map(|span| (span.x, span.text.as_str(), span.style.link.as_deref())).collect();
    assert_eq!(spans, [(0, "ab", Some("http://a/;b")), (2, "c", None)]);
}

#[test]
fn every_cell_keeps_its_own_colour_through_repaints() {
    let color = |round: u16, x: u16, y: u16| Rgb { r: x as u8, g: y as u8, b: (x >> 8) as u8 + 2 * round as u8 };
    let mut emulator = after(400, 200, "");
    for round in 0..4 {
        emulator.write(b"\x1b[H");
        for Rgb { r, g, b } in (0..200).flat_map(|y| (0..400).map(move |x| color(round, x, y))) {
            emulator.write(format!("\x1b[48;2;{r};{g};{b}me\u{301}").as_bytes());
        }
    }
    let frame = emulator.frame();
    for y in 0..200 {
        for glyph in frame.line(y as isize).glyphs() {
            assert_eq!((glyph.text(), glyph.style.bg), ("e\u{301}", Some(Color::Rgb(color(3, glyph.x, y)))));
        }
    }
}

#[test]
fn an_emoji_that_widens_in_insert_mode_keeps_its_style() {
    for count in 1..80 {
        let overwritten: String = (0..count).map(|n| format!("\x1b[38;5;{n}mx\r")).collect();
        let frame = frame(9, 1, &format!("{overwritten}\x1b[4h\x1b[0;1;44m❤\u{fe0f}"));
        assert_eq!(frame.line(0).cell(0).style, &style("1;44"));
    }
}

#[test]
fn titles_clipboard_directory_and_bells() {
    let title = |input| frame(5, 1, input).title().to_owned();
    assert_eq!(title("\x1b]0;a;b ✜\x07\x1b]1;icon\x07"), "a;b ✜");
    assert_eq!(title("\x1b]2;a\x1b\\\x1b[22;0t\x1b]2;b\x07\x1b[23;0t\x1b[23;0t"), "a");
    let frame = frame(5, 1, "\x1b]52;c;aMOp\x07\x1b]7;file://host/a%20b\x07\x07\x07");
    assert_eq!((frame.clipboard(), frame.cwd(), frame.bells()), (Some("hé"), Some("/a b"), 2));
}

#[test]
fn colours_are_read_from_text() {
    for text in ["#f08", "#FF0088", "rgb:f/0/8", "rgb:ffff/0000/8888"] {
        assert_eq!(Rgb::parse(text).map(|color| color.to_string()).as_deref(), Some("#ff0088"));
    }
    for text in ["", "#", "#ff00", "#+f+f+f", "#ééé", "rgb:1/2", "rgb:1/2/3/4", "red"] {
        assert_eq!(Rgb::parse(text), None, "{text}");
    }
    assert_eq!(Color::from_name("GREY"), Color::from_name("blackbright"));
}
