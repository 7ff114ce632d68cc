use glasstty_vt::MouseAction::{Move, Press, Release, WheelDown};
use glasstty_vt::MouseButton::{Left, Right};
use glasstty_vt::{InputModes, Key, Modifiers, MouseEvent};

use crate::after;

fn modes(setup: &str) -> InputModes {
    after(5, 1, setup).input_modes()
}

#[track_caller]
fn check(setup: &str, cases: &[(&str, &str)]) {
    for (name, expected) in cases {
        let key = Key::parse(name).unwrap();
        assert_eq!(String::from_utf8(key.encode(&modes(setup))).unwrap(), *expected, "{name}");
        assert_eq!(Key::parse(&key.to_string()), Ok(key));
    }
}

#[test]
fn keys_as_xterm_sends_them() {
    check(
        "",
        &[
            ("Return", "\r"),
            ("A", "A"),
            ("+", "+"),
            ("\n", "\n"),
            ("Ctrl+C", "\x03"),
            ("ctrl+space", "\0"),
            ("ctrl+]", "\x1d"),
            ("alt++", "\x1b+"),
            ("alt+shift+1", "\x1b!"),
            ("ctrl+alt+h", "\x1b\x08"),
            ("backspace", "\x7f"),
            ("ctrl+backspace", "\x08"),
            ("shift+tab", "\x1b[Z"),
            ("ArrowUp", "\x1b[A"),
            ("ctrl+shift+end", "\x1b[1;6F"),
            ("alt+delete", "\x1b[3;3~"),
            ("f1", "\x1bOP"),
            ("f12", "\x1b[24~"),
            ("f13", "\x1b[1;2P"),
            ("f24", "\x1b[24;2~"),
            ("numpad7", "7"),
        ],
    );
    check("\x1b[?1h\x1b=", &[("down", "\x1bOB"), ("home", "\x1bOH"), ("ctrl+up", "\x1b[1;5A"), ("numpad7", "\x1bOw")]);
    check("\x1b[20h\x1b[?67h", &[("enter", "\r\n"), ("backspace", "\x08")]);
}

#[test]
fn keys_with_modify_other_keys() {
    check("\x1b[>4;1m", &[("ctrl+c", "\x03"), ("ctrl+1", "\x1b[27;5;49~"), ("ctrl+enter", "\x1b[27;5;13~")]);
    check("\x1b[>4;2m", &[("ctrl+c", "\x1b[27;5;99~"), ("ctrl+shift+a", "\x1b[27;6;65~"), ("A", "A"), ("tab", "\t")]);
}

#[test]
fn keys_with_the_kitty_protocol() {
    check(
        "\x1b[?1h\x1b[>1u",
        &[
            ("escape", "\x1b[27u"),
            ("enter", "\r"),
            ("shift+enter", "\x1b[13;2u"),
            ("shift+tab", "\x1b[9;2u"),
            ("A", "A"),
            ("ctrl+shift+c", "\x1b[99;6u"),
            ("super+k", "\x1b[107;9u"),
            ("up", "\x1b[A"),
            ("f3", "\x1b[13~"),
            ("f13", "\x1b[57376u"),
            ("numpadenter", "\x1b[57414u"),
        ],
    );
    check("\x1b[>3u", &[("a", "a\x1b[97;1:3u"), ("up", "\x1b[A\x1b[1;1:3A"), ("enter", "\r")]);
    check("\x1b[>8u", &[("a", "\x1b[97u"), ("enter", "\x1b[13u"), ("!", "\x1b[33u")]);
    check("\x1b[>31u", &[("A", "\x1b[97:65;2;65u\x1b[97:65;2:3u"), ("é", "\x1b[233;;233u\x1b[233;1:3u")]);
}

#[test]
fn typing_any_character_sends_that_character() {
    for c in ('\0'..='\u{17f}').filter(|&c| c != '\n') {
        assert_eq!(Key::typed(c).encode(&InputModes::default()), c.to_string().as_bytes());
    }
    assert!(Key::typed('\n').is_enter());
}

#[test]
fn an_unknown_name_gets_the_nearest_one() {
    for (name, nearest) in [
        ("entr", Some("enter")),
        ("Ctrl-C", Some("ctrl+c")),
        ("^C", Some("ctrl+c")),
        ("crtl+page_up", Some("ctrl+pageup")),
        ("cmd+k", Some("super+k")),
        ("upArrow", Some("up")),
        ("hello world", None),
        ("", None),
    ] {
        assert_eq!(Key::parse(name).unwrap_err().suggestion.as_deref(), nearest, "{name}");
    }
}

#[test]
fn mouse_reports_follow_the_mode_and_the_encoding() {
    for (numbers, action, x, expected) in [
        ("1006", Press(Left), 0, &b""[..]),
        ("9", Press(Right), 0, b"\x1b[M\"!#"),
        ("9", Release(Left), 0, b""),
        ("1000", Release(Left), 222, b"\x1b[M3\xff#"),
        ("1000;1005", Press(Left), 222, b"\x1b[M0\xc3\xbf#"),
        ("1000;1015", WheelDown, 300, b"\x1b[113;301;3M"),
        ("1000;1006", Release(Right), 300, b"\x1b[<18;301;3m"),
        ("1000;1016", Press(Left), 1, b"\x1b[<16;16;51M"),
        ("1000;1006", Move(Some(Left)), 0, b""),
        ("1002;1006", Move(Some(Left)), 0, b"\x1b[<48;1;3M"),
        ("1002;1006", Move(None), 0, b""),
        ("1003;1006", Move(None), 0, b"\x1b[<51;1;3M"),
    ] {
        let event = MouseEvent { action, x, y: 2, modifiers: Modifiers::CTRL };
        assert_eq!(event.encode(&modes(&format!("\x1b[?{numbers}h"))).unwrap(), expected, "{numbers} {action:?}");
    }
    let far = MouseEvent { action: Press(Left), x: 223, y: 0, modifiers: Modifiers::empty() };
    assert!(far.encode(&modes("\x1b[?1000h")).unwrap_err().to_string().contains("(223, 0)"));
}
