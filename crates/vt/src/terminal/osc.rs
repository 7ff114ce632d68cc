//! Operating system commands: titles, links, colours, the clipboard and the working directory.

use std::sync::Arc;

use base64::Engine;
use base64::engine::DecodePaddingMode;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};

use super::Terminal;
use crate::Rgb;

/// The longest title, link or path, in bytes. A longer title is cut, and the others are ignored.
const MAX_LABEL: usize = 8192;
const MAX_TITLE_DEPTH: usize = 10;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

#[derive(Clone)]
pub(super) struct SavedTitle {
    pub title: Arc<str>,
    pub icon_name: Arc<str>,
}

impl Terminal {
    /// `end` is how the command was terminated, and so how a reply is.
    pub fn operating_system_command(&mut self, command: &[u8], end: &str) {
        let command = String::from_utf8_lossy(command);
        let (number, text) = command.split_once(';').unwrap_or((&command, ""));
        match number.parse::<usize>() {
            Ok(which @ 0..=2) => {
                let cut = (0..=MAX_LABEL.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
                let title: Arc<str> = text[..cut].into();
                self.set_titles(which, SavedTitle { icon_name: title.clone(), title });
            }
            Ok(4) => self.indexed_colors(text, end),
            Ok(7) if text.len() <= MAX_LABEL => self.set_cwd(text),
            Ok(8) => {
                let target = text.split_once(';').map_or("", |(_, target)| target);
                self.pen.link = (1..=MAX_LABEL).contains(&target.len()).then(|| self.links.add(target)).flatten();
            }
            Ok(number @ 10..=12) => self.dynamic_colors(number, text, end),
            Ok(52) => self.clipboard(text, end),
            Ok(104) => self.reset_indexed_colors(text),
            Ok(number @ 110..=112) => {
                Arc::make_mut(&mut self.palette).dynamic[number - 110] = self.default_palette().dynamic[number - 110];
            }
            _ => {}
        }
    }

    /// `which` is 0 for both, 1 for the icon name and 2 for the title.
    fn set_titles(&mut self, which: usize, SavedTitle { title, icon_name }: SavedTitle) {
        if which != 2 {
            self.icon_name = icon_name;
        }
        if which != 1 {
            Arc::make_mut(&mut self.labels).title = title;
        }
    }

    pub(super) fn push_title(&mut self) {
        if self.title_stack.len() == MAX_TITLE_DEPTH {
            self.title_stack.remove(0);
        }
        self.title_stack.push(SavedTitle { title: self.labels.title.clone(), icon_name: self.icon_name.clone() });
    }

    pub(super) fn pop_title(&mut self, which: usize) {
        if let Some(saved) = self.title_stack.pop() {
            self.set_titles(which, saved);
        }
    }

    fn set_cwd(&mut self, url: &str) {
        let (scheme, location) = url.split_once("://").unwrap_or(("", url));
        let path = location.find('/').map(|start| &location[start..]);
        // Only a file URL is percent-encoded: kitty's own scheme and a bare path are not.
        let decode = |path: &str| {
            if scheme.eq_ignore_ascii_case("file") {
                percent_encoding::percent_decode_str(path).decode_utf8_lossy().into()
            } else {
                path.into()
            }
        };
        Arc::make_mut(&mut self.labels).cwd = path.map(decode);
    }

    fn clipboard(&mut self, text: &str, end: &str) {
        let Some((selection, data)) = text.split_once(';') else { return };
        if data != "?" {
            let copied = BASE64.decode(data).ok().map(|bytes| String::from_utf8_lossy(&bytes).into());
            Arc::make_mut(&mut self.labels).clipboard = copied;
        } else if self.can_reply() {
            let data = BASE64.encode(self.labels.clipboard.as_deref().unwrap_or_default());
            let selection: String = selection.chars().filter(char::is_ascii_alphanumeric).take(12).collect();
            self.reply(&format!("\x1b]52;{selection};{data}{end}"));
        }
    }

    fn indexed_colors(&mut self, text: &str, end: &str) {
        let mut fields = text.split(';');
        while let (Some(Ok(index)), Some(color)) = (fields.next().map(str::parse::<u8>), fields.next()) {
            if color == "?" {
                self.reply(&format!("\x1b]4;{index};{}{end}", self.palette.indexed(index).to_x11()));
            } else if let Some(color) = Rgb::parse(color) {
                Arc::make_mut(&mut self.palette).indexed[usize::from(index)] = color;
            }
        }
    }

    fn reset_indexed_colors(&mut self, text: &str) {
        let defaults = self.default_palette().indexed;
        let colors = &mut Arc::make_mut(&mut self.palette).indexed;
        if text.is_empty() {
            *colors = defaults;
        }
        for index in text.split(';').filter_map(|field| field.parse::<u8>().ok()).map(usize::from) {
            colors[index] = defaults[index];
        }
    }

    /// Each further field goes to the next colour.
    fn dynamic_colors(&mut self, first: usize, text: &str, end: &str) {
        for (number, color) in (first..=12).zip(text.split(';')) {
            if color == "?" {
                self.reply(&format!("\x1b]{number};{}{end}", self.palette.dynamic[number - 10].to_x11()));
            } else if let Some(color) = Rgb::parse(color) {
                Arc::make_mut(&mut self.palette).dynamic[number - 10] = color;
            }
        }
    }
}
