//! The modes that a program can set.

/// Declares each DEC private mode once: its name and its number.
macro_rules! private_modes {
    ($($name:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Mode { $($name,)* }

        impl Mode {
            pub const ALL: &[(Mode, u16)] = &[$((Mode::$name, $number),)*];

            pub fn from_number(number: u16) -> Option<Self> {
                match number {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

private_modes! {
    ApplicationCursor = 1,
    Columns132 = 3,
    SmoothScroll = 4,
    ReverseVideo = 5,
    Origin = 6,
    Autowrap = 7,
    AutoRepeat = 8,
    MousePresses = 9,
    CursorBlink = 12,
    CursorVisible = 25,
    AllowColumns132 = 40,
    ReverseWrap = 45,
    AltScreen = 47,
    ApplicationKeypad = 66,
    BackspaceSendsBs = 67,
    SideMargins = 69,
    KeepOnColumnChange = 95,
    MouseClicks = 1000,
    MouseDrags = 1002,
    MouseMoves = 1003,
    FocusEvents = 1004,
    MouseUtf8 = 1005,
    MouseSgr = 1006,
    AlternateScroll = 1007,
    MouseUrxvt = 1015,
    MousePixels = 1016,
    EightBitMeta = 1034,
    MetaSendsEscape = 1036,
    ExtendedReverseWrap = 1045,
    AltScreenClearing = 1047,
    SaveCursor = 1048,
    AltScreenSaving = 1049,
    BracketedPaste = 2004,
    SynchronizedUpdate = 2026,
    ColorSchemeReports = 2031,
    ResizeReports = 2048,
}

impl Mode {
    pub const MOUSE_TRACKING: [Self; 4] = [Self::MousePresses, Self::MouseClicks, Self::MouseDrags, Self::MouseMoves];
    pub const MOUSE_ENCODINGS: [Self; 4] = [Self::MouseUtf8, Self::MouseSgr, Self::MouseUrxvt, Self::MousePixels];
    pub const ALT_SCREENS: [Self; 3] = [Self::AltScreen, Self::AltScreenClearing, Self::AltScreenSaving];
}

/// A set of DEC private modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Modes(u64);

impl Default for Modes {
    fn default() -> Self {
        Self(1 << Mode::Autowrap as u8 | 1 << Mode::CursorVisible as u8)
    }
}

impl Modes {
    #[inline]
    pub fn has(self, mode: Mode) -> bool {
        self.0 >> mode as u8 & 1 != 0
    }

    pub fn set(&mut self, mode: Mode, on: bool) {
        self.0 = self.0 & !(1 << mode as u8) | u64::from(on) << mode as u8;
    }

    pub fn clear(&mut self, modes: &[Mode]) {
        for &mode in modes {
            self.set(mode, false);
        }
    }

    pub fn numbers(self) -> impl Iterator<Item = u16> {
        Mode::ALL.iter().filter(move |(mode, _)| self.has(*mode)).map(|&(_, number)| number)
    }
}
