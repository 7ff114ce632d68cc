use glasstty_vt::{Anchor, Config, Emulator, Rgb};

use crate::after;

#[test]
fn queries_are_answered() {
    for (query, reply) in [
        ("\x1b[c", "\x1b[?64;6;21;22;28;52c"),
        ("\x1b[>c", "\x1b[>41;0;0c"),
        ("\x1b[5n", "\x1b[0n"),
        ("\x1b[3;99Hx\x1b[6n", "\x1b[3;80R"),
        ("\x1b[5;9r\x1b[?6h\x1b[2;2H\x1b[?6n", "\x1b[?2;2;1R"),
        ("\x1b[?2026$p\x1b[?2026h\x1b[?2026$p", "\x1b[?2026;2$y\x1b[?2026;1$y"),
        ("\x1b[?2027$p\x1b[?9999$p\x1b[4$p", "\x1b[?2027;3$y\x1b[?9999;0$y\x1b[4;2$y"),
        ("\x1b[?7s\x1b[?7l\x1b[?7r\x1b[?7$p", "\x1b[?7;1$y"),
        ("\x1b[1;4:3;92m\x1bP$qm\x1b\\", "\x1bP1$r0;1;4:3;92m\x1b\\"),
        ("\x1b[2;5r\x1bP$qr\x1b\\\x1bP$qzz\x1b\\", "\x1bP1$r2;5r\x1b\\\x1bP0$r\x1b\\"),
        ("\x1bP+q436f;7878\x1b\\", "\x1bP1+r436f=323536\x1b\\\x1bP0+r7878\x1b\\"),
        ("\x1b[18t\x1b[16t\x1b[14t", "\x1b[8;24;80t\x1b[6;20;10t\x1b[4;480;800t"),
        ("\x1b]2;title\x07\x1b[21t", ""),
        ("\x1b]11;#102030\x07\x1b]11;?\x07", "\x1b]11;rgb:1010/2020/3030\x07"),
        ("\x1b]4;196;#000\x07\x1b]104;196\x07\x1b]4;196;?\x1b\\", "\x1b]4;196;rgb:ffff/0000/0000\x1b\\"),
        ("\x1b]52;c;aGk=\x07\x1b]52;c;?\x07", "\x1b]52;c;aGk=\x07"),
        ("\x1b[>1u\x1b[=4;2u\x1b[?u\x1b[?1049h\x1b[?u\x1b[?1049l\x1b[<u\x1b[?u", "\x1b[?5u\x1b[?0u\x1b[?0u"),
        ("\x1b[>4;2m\x1b[?4m", "\x1b[>4;2m"),
        ("AB\x1b[7;1;1;1;1;2*y", "\x1bP7!~FF7D\x1b\\"),
        ("\x1b[>q", concat!("\x1bP>|glasstty(", env!("CARGO_PKG_VERSION"), ")\x1b\\")),
    ] {
        assert_eq!(String::from_utf8(after(80, 24, query).take_replies()).unwrap(), reply, "to {query:?}");
    }
}

#[test]
fn the_configuration_decides_colours_and_kitty_support() {
    let background = Rgb { r: 255, g: 255, b: 255 };
    let mut emulator = Emulator::new(Config { kitty_keyboard: false, background, ..Config::default() });
    emulator.write(b"\x1b[>1u\x1b[?u\x1b]11;#000\x07\x1b]111\x07\x1b]11;?\x07\x1b[?996n");
    assert_eq!(emulator.take_replies(), b"\x1b]11;rgb:ffff/ffff/ffff\x07\x1b[?997;2n");
    assert!(!emulator.input_modes().kitty_keyboard());
}

#[test]
fn a_program_can_ask_to_be_told_of_resizes() {
    let mut emulator = after(80, 24, "\x1b[?2048h");
    emulator.resize(10, 5, Anchor::Cursor);
    assert_eq!(emulator.take_replies(), b"\x1b[48;24;80;480;800t\x1b[48;5;10;100;100t");
}
