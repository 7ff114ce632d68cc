//! A frame as PNG, drawn and compressed one row of cells at a time.

use std::fmt;
use std::io::Write;

use foldhash::{HashMap, HashSet};
use glasstty_vt::{Frame, Rgb};

use crate::font::{self, Cluster};
use crate::scene::{self, CELL_HEIGHT, CELL_WIDTH, Figure, Letter, MARGIN, Row, mix};
use crate::sprite::{SCALE, Sprite};

/// 1000 columns by 250 rows, which is 200 megapixels.
const MAX_CELLS: usize = 250_000;
const CHANNELS: usize = 3;

#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a PNG can show at most {MAX_CELLS} cells; save this screen as .svg")
    }
}

impl std::error::Error for TooLarge {}

pub fn to_png(frame: &Frame) -> Result<Vec<u8>, TooLarge> {
    if usize::from(frame.cols()) * usize::from(frame.rows()) > MAX_CELLS {
        return Err(TooLarge);
    }
    let mut file = Vec::new();
    encode(frame, &mut file).expect("the size is valid, and writing to memory cannot fail");
    Ok(file)
}

fn encode(frame: &Frame, file: &mut Vec<u8>) -> Result<(), png::EncodingError> {
    let (width, height) = scene::size(frame);
    let mut encoder = png::Encoder::new(file, (width * SCALE) as u32, (height * SCALE) as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_deflate_compression(png::DeflateCompression::FdeflateUltraFast);
    encoder.set_filter(png::Filter::Up);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(64 * 1024)?;

    let rows: Vec<_> = (0..frame.rows()).map(|y| Row::of(frame, y)).collect();
    let clusters: HashSet<_> = rows.iter().flat_map(|row| &row.letters).filter_map(cluster).collect();
    let (letters, mut figures) = (font::rasterize(clusters), HashMap::default());

    let blank = pixels(frame.colors().background(), width * SCALE * CELL_HEIGHT * SCALE);
    let mut band = Band { pixels: blank.clone(), width: width * SCALE };
    let margin = &blank[..width * SCALE * MARGIN * SCALE * CHANNELS];
    stream.write_all(margin)?;
    for row in rows {
        band.pixels.copy_from_slice(&blank);
        for fill in row.fills {
            band.fill(fill.x, &pixels(fill.color, usize::from(fill.width) * CELL_WIDTH * SCALE));
        }
        for letter in row.letters {
            if let Some(cluster) = cluster(&letter) {
                band.draw(letter.glyph.x, &letters[&cluster], letter.color);
            }
        }
        for Figure { x, shape, color } in row.figures {
            let sprite = figures.entry(shape).or_insert_with(|| Sprite::from_path(&shape.path(), shape.opacity()));
            band.draw(x, sprite, color);
        }
        stream.write_all(&band.pixels)?;
    }
    stream.write_all(margin)?;
    stream.finish()?;
    writer.finish()
}

fn cluster(Letter { glyph, face, .. }: &Letter) -> Option<Cluster> {
    // U+2800 is braille without a dot.
    let blank = glyph.text().chars().all(|character| character.is_whitespace() || character == '\u{2800}');
    (!blank).then(|| Cluster { text: glyph.text().into(), cells: glyph.width, face: *face })
}

fn pixels(Rgb { r, g, b }: Rgb, count: usize) -> Vec<u8> {
    [r, g, b].repeat(count)
}

/// The pixels of one row of cells.
struct Band {
    pixels: Vec<u8>,
    width: usize,
}

impl Band {
    fn left(column: u16) -> usize {
        (MARGIN + usize::from(column) * CELL_WIDTH) * SCALE
    }

    fn fill(&mut self, column: u16, strip: &[u8]) {
        for line in self.pixels.chunks_exact_mut(self.width * CHANNELS) {
            line[Self::left(column) * CHANNELS..][..strip.len()].copy_from_slice(strip);
        }
    }

    fn draw(&mut self, column: u16, sprite: &Sprite, color: Rgb) {
        let (left, depth) = (Self::left(column) as isize + sprite.left, if sprite.colored { 4 } else { 1 });
        let (skipped_lines, skipped_pixels) = ((-sprite.top).max(0) as usize, (-left).max(0) as usize);
        let sources = sprite.data.chunks_exact(sprite.width * depth).skip(skipped_lines);
        let lines = self.pixels.chunks_exact_mut(self.width * CHANNELS).skip(sprite.top.max(0) as usize);
        for (line, source) in lines.zip(sources) {
            let targets = line.as_chunks_mut::<CHANNELS>().0.iter_mut().skip(left.max(0) as usize);
            if sprite.colored {
                let sources = source.as_chunks().0.iter().skip(skipped_pixels);
                targets.zip(sources).for_each(|(target, &[r, g, b, alpha])| blend(target, Rgb { r, g, b }, alpha));
            } else {
                targets
                    .zip(source.iter().skip(skipped_pixels))
                    .for_each(|(target, &alpha)| blend(target, color, alpha));
            }
        }
    }
}

fn blend(pixel: &mut [u8; CHANNELS], color: Rgb, alpha: u8) {
    if alpha > 0 {
        *pixel = [mix(pixel[0], color.r, alpha), mix(pixel[1], color.g, alpha), mix(pixel[2], color.b, alpha)];
    }
}
