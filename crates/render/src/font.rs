//! Clusters and shapes as pixels: from the embedded font, or from the system's for what that one lacks.

use std::collections::HashMap;
use std::sync::LazyLock;

use fontdb::{Database, FaceInfo};
use swash::FontRef;
use swash::scale::image::{Content, Image};
use swash::scale::{Render, ScaleContext, Source, StrikeWith};
use swash::shape::ShapeContext;
use swash::text::{Codepoint, Script};
use swash::zeno::{Angle, Mask, Transform};

use crate::scene::{BASELINE, CELL_HEIGHT, CELL_WIDTH, FONT_SIZE, Face};
use crate::shapes::Shape;

/// Pixels of a PNG for each of an SVG, which keeps text sharp on a dense display.
pub const SCALE: usize = 2;

static REGULAR: &[u8] = include_bytes!("../fonts/DejaVuSansMono.ttf");
static BOLD: &[u8] = include_bytes!("../fonts/DejaVuSansMono-Bold.ttf");
static SYSTEM: LazyLock<Database> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_system_fonts();
    fonts
});

const SLANT_DEGREES: f32 = 11.0;
/// A glyph may be this much wider than its cells before it is made smaller.
const OVERHANG: f32 = 1.15;
const EMOJI_STYLE: char = '\u{fe0f}';

/// Pixels, placed from the top left corner of a cell.
pub struct Sprite {
    pub left: isize,
    pub top: isize,
    pub width: usize,
    /// RGBA if `colored`, and otherwise coverage.
    pub data: Vec<u8>,
    pub colored: bool,
}

impl Sprite {
    pub fn of(shape: Shape) -> Self {
        let mut sprite = Self::from_path(&shape.path(), 1);
        sprite.data.iter_mut().for_each(|coverage| *coverage = (f32::from(*coverage) * shape.opacity()) as u8);
        sprite
    }

    /// The box that stands for a character which no font has.
    fn missing(cells: u8) -> Self {
        let right = usize::from(cells) * CELL_WIDTH - 1;
        Self::from_path(&format!("M1 3H{right}V16H1ZM2 4V15H{}V4Z", right - 1), cells)
    }

    fn from_path(path: &str, cells: u8) -> Self {
        let width = usize::from(cells) * CELL_WIDTH * SCALE;
        let (data, _) = Mask::new(path)
            .transform(Some(Transform::scale(SCALE as f32, SCALE as f32)))
            .size(width as u32, (CELL_HEIGHT * SCALE) as u32)
            .render();
        Self { left: 0, top: 0, width, data, colored: false }
    }

    fn from_glyph(Image { placement, data, content, .. }: Image, x: f32, y: f32) -> Self {
        Self {
            left: x.round() as isize + placement.left as isize,
            top: (BASELINE * SCALE) as isize - y.round() as isize - placement.top as isize,
            width: placement.width as usize,
            data,
            colored: content == Content::Color,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cluster {
    pub text: String,
    pub cells: u8,
    pub face: Face,
}

impl Cluster {
    fn is_emoji(&self) -> bool {
        let pictorial = |character: char| character == EMOJI_STYLE || character.is_emoji();
        self.cells == 2 && self.text.chars().any(pictorial)
    }

    fn is_in(&self, font: FontRef) -> bool {
        let charmap = font.charmap();
        let invisible = |character| matches!(character, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0000}'..='\u{e0fff}');
        self.text.chars().all(|character| invisible(character) || charmap.map(character) != 0)
    }
}

/// The sprites of each cluster that some font can draw, and a box for the others.
pub fn rasterize(clusters: impl IntoIterator<Item = Cluster>) -> HashMap<Cluster, Vec<Sprite>> {
    let (emoji, text) = clusters.into_iter().partition(Cluster::is_emoji);
    let mut press = Press { wanted: emoji, ..Press::default() };
    press.try_system(is_emoji_font);
    press.wanted.extend::<Vec<_>>(text);
    press.try_font(BOLD, 0, |cluster| cluster.face.bold);
    press.try_font(REGULAR, 0, |_| true);
    press.try_system(|face| !is_emoji_font(face));
    press.try_system(is_emoji_font);
    for cluster in press.wanted {
        let sprite = Sprite::missing(cluster.cells);
        press.done.insert(cluster, vec![sprite]);
    }
    press.done
}

fn is_emoji_font(face: &FaceInfo) -> bool {
    face.post_script_name.contains("Emoji")
}

/// Offers one font after another to the clusters that are still wanted, so that each file is opened once.
#[derive(Default)]
struct Press {
    wanted: Vec<Cluster>,
    done: HashMap<Cluster, Vec<Sprite>>,
    shaper: ShapeContext,
    scaler: ScaleContext,
}

impl Press {
    fn try_system(&mut self, suits: impl Fn(&FaceInfo) -> bool) {
        if self.wanted.is_empty() {
            return;
        }
        // macOS has a font that draws a placeholder for every character.
        let mut faces: Vec<_> =
            SYSTEM.faces().filter(|face| suits(face) && !face.post_script_name.contains("LastResort")).collect();
        faces.sort_by_key(|face| {
            let name = &face.post_script_name;
            (
                face.style != fontdb::Style::Normal,
                face.weight.0.abs_diff(400),
                name.contains("Serif"),
                !face.monospaced,
                name,
            )
        });
        for face in faces {
            if !self.wanted.is_empty() {
                SYSTEM.with_face_data(face.id, |data, index| self.try_font(data, index, |_| true));
            }
        }
    }

    fn try_font(&mut self, data: &[u8], index: u32, applies: impl Fn(&Cluster) -> bool) {
        let Some(font) = FontRef::from_index(data, index as usize) else { return };
        for cluster in std::mem::take(&mut self.wanted) {
            match (applies(&cluster) && cluster.is_in(font)).then(|| self.draw(font, &cluster)).flatten() {
                Some(sprites) => _ = self.done.insert(cluster, sprites),
                None => self.wanted.push(cluster),
            }
        }
    }

    /// Each glyph with its place, and the width of them all, in ems.
    fn shape(&mut self, font: FontRef, text: &str) -> (Vec<(u16, f32, f32)>, f32) {
        let script = text.chars().next().map_or(Script::Latin, Codepoint::script);
        let mut shaper = self.shaper.builder(font).script(script).size(1.0).build();
        // Emoji fonts spell their ligatures without the selector.
        shaper.add_str(&text.replace(EMOJI_STYLE, ""));
        let (mut glyphs, mut advance) = (Vec::new(), 0.0);
        shaper.shape_with(|cluster| {
            for glyph in cluster.glyphs.iter().filter(|glyph| glyph.id != 0) {
                glyphs.push((glyph.id, advance + glyph.x, glyph.y));
                advance += glyph.advance;
            }
        });
        (glyphs, advance)
    }

    /// Gives nothing if the font's glyphs are in a format that cannot be drawn.
    fn draw(&mut self, font: FontRef, cluster: &Cluster) -> Option<Vec<Sprite>> {
        let (glyphs, advance) = self.shape(font, &cluster.text);
        let room = (usize::from(cluster.cells) * CELL_WIDTH * SCALE) as f32;
        let size = (FONT_SIZE * SCALE as f32).min(room * if cluster.cells == 1 { OVERHANG } else { 1.0 } / advance);
        let mut scaler = self.scaler.builder(font).size(size).build();
        let mut render =
            Render::new(&[Source::ColorOutline(0), Source::ColorBitmap(StrikeWith::BestFit), Source::Outline]);
        let slant = Angle::from_degrees(if cluster.face.italic { SLANT_DEGREES } else { 0.0 });
        render.transform(Some(Transform::skew(slant, Angle::ZERO)));
        if cluster.face.bold && font.attributes().weight() < swash::Weight::SEMI_BOLD {
            render.embolden(0.5);
        }
        // Slanting moves the top of a letter to the right.
        let start = (room - advance * size) / 2.0 - if cluster.face.italic { SCALE as f32 } else { 0.0 };
        let sprite = |(id, x, y): (u16, f32, f32)| {
            let image = render.render(&mut scaler, id).filter(|image| !image.data.is_empty())?;
            Some(Sprite::from_glyph(image, start + x * size, y * size))
        };
        let sprites: Vec<_> = glyphs.into_iter().filter_map(sprite).collect();
        (!sprites.is_empty() || !cluster.is_emoji()).then_some(sprites)
    }
}
