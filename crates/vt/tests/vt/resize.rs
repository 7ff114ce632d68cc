use glasstty_vt::Anchor::{self, Bottom, Cursor};

use crate::{after, cursor, screen, scrollback};

/// The scrollback, the screen and the cursor after each resize in turn of a screen of 6x4.
fn resized(input: &str, sizes: &[(u16, u16, Anchor)]) -> String {
    let mut emulator = after(6, 4, input);
    for &(cols, rows, anchor) in sizes {
        emulator.resize(cols, rows, anchor);
    }
    let frame = emulator.frame();
    format!("{} / {} {:?}", scrollback(&frame), screen(&frame), cursor(&frame))
}

#[test]
fn the_anchor_decides_which_rows_stay() {
    let input = "1\r\n2\r\n3\r\n4\x1b[3H";
    assert_eq!(resized(input, &[(6, 2, Cursor)]), "1 / 2|3 (0, 1)");
    assert_eq!(resized(input, &[(6, 2, Bottom)]), "1|2 / 3|4 (0, 0)");
    assert_eq!(resized(input, &[(6, 2, Cursor), (6, 4, Cursor)]), "1 / 2|3|| (0, 1)");
    assert_eq!(resized(input, &[(6, 2, Bottom), (6, 5, Bottom)]), " / 1|2|3|4| (0, 2)");
}

#[test]
fn text_reflows_and_the_cursor_stays_on_its_character() {
    let input = "abcdefgh\r\nij\x1b[2;2H";
    assert_eq!(resized(input, &[(10, 4, Cursor)]), " / abcdefgh|ij|| (7, 0)");
    assert_eq!(resized(input, &[(2, 4, Cursor)]), "ab / cd|ef|gh|ij (1, 2)");
    assert_eq!(resized(input, &[(2, 4, Cursor), (6, 4, Cursor)]), " / abcdef|gh|ij| (1, 1)");
    assert_eq!(resized("$ ", &[(3, 4, Cursor)]), " / $||| (2, 0)");
    assert_eq!(resized("a中文字", &[(2, 4, Cursor), (9, 4, Cursor)]), " / a中文字||| (7, 0)");
}

#[test]
fn a_cleared_screen_does_not_get_its_history_back() {
    assert_eq!(resized("abcdefgh\n\n\n\n\x1b[H\x1b[2J$", &[(9, 4, Cursor)]), "abcdefgh / $||| (1, 0)");
}

#[test]
fn the_alternate_screen_is_cropped_while_the_main_one_reflows_behind_it() {
    let mut emulator = after(6, 3, "abcde\x1b[?1049h\x1b[H12中456");
    emulator.resize(3, 3, Cursor);
    assert_eq!(screen(&emulator.frame()), "12|6|");
    emulator.write(b"\x1b[?1049l!");
    assert_eq!(screen(&emulator.frame()), "abc|de!|");
}

#[test]
fn a_resize_inside_an_update_shows_the_old_frame_at_the_new_size() {
    assert_eq!(resized("abcd\x1b[?2026h\x1b[2Jnew", &[(3, 2, Cursor)]), " / abc|d (1, 1)");
}
