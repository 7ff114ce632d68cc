//! Styles as JavaScript writes and reads them.

use std::collections::BTreeMap;

use glasstty_vt::{Attrs, Color, Rgb, Style, Underline};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use ts_rs::TS;

const ATTRIBUTES: [(&str, Attrs); 8] = [
    ("bold", Attrs::BOLD),
    ("dim", Attrs::DIM),
    ("italic", Attrs::ITALIC),
    ("blink", Attrs::BLINK),
    ("inverse", Attrs::INVERSE),
    ("hidden", Attrs::HIDDEN),
    ("strikethrough", Attrs::STRIKETHROUGH),
    ("overline", Attrs::OVERLINE),
];
type ColorOf = fn(&Style) -> Option<Color>;
const COLORS: [(&str, ColorOf); 3] =
    [("fg", |style| style.fg), ("bg", |style| style.bg), ("underlineColor", |style| style.underline_color)];

/// What is set, in a fixed order.
fn properties(style: &Style) -> impl Iterator<Item = (&'static str, Value)> {
    let colors = COLORS.iter().filter_map(|(name, color)| Some((*name, color_value(color(style)?))));
    let attributes =
        ATTRIBUTES.iter().filter(|(_, flag)| style.attrs.contains(*flag)).map(|(name, _)| (*name, true.into()));
    let underline = style.underline.map(|kind| ("underline", kind.name().into()));
    colors.chain(attributes).chain(underline).chain(style.link.as_deref().map(|link| ("link", link.into())))
}

/// Serializes as the public `Style`.
#[derive(TS)]
#[ts(type = "import('../index').Style")]
pub struct JsStyle(pub Style);

impl Serialize for JsStyle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(properties(&self.0))
    }
}

/// For instance `fg=red bold link="https://example.com"`.
pub fn describe(style: &Style) -> String {
    let word = |(name, value): (&str, Value)| match value {
        Value::Bool(_) => name.to_owned(),
        Value::String(text) if name != "link" => format!("{name}={text}"),
        other => format!("{name}={other}"),
    };
    properties(style).map(word).collect::<Vec<_>>().join(" ")
}

fn color_value(color: Color) -> Value {
    match color {
        Color::Indexed(index) => color.name().map_or(index.into(), Value::from),
        Color::Rgb(rgb) => rgb.to_string().into(),
    }
}

/// A partial style. `true` stands for any value, and `false` for none.
#[derive(Clone, Deserialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub struct StyleFilter(Vec<Condition>);

#[derive(Clone)]
enum Condition {
    Attribute(Attrs, bool),
    Color(ColorOf, Wanted<Color>),
    Underline(Wanted<Underline>),
    Link(Wanted<String>),
}

#[derive(Clone)]
enum Wanted<T> {
    Set(bool),
    Exactly(T),
}

impl<T> Wanted<T> {
    fn parse(value: &Value, exactly: impl Fn(&Value) -> Option<T>) -> Option<Self> {
        value.as_bool().map(Self::Set).or_else(|| exactly(value).map(Self::Exactly))
    }

    fn accepts<A>(&self, actual: Option<A>) -> bool
    where
        T: PartialEq<A>,
    {
        match self {
            Self::Set(set) => actual.is_some() == *set,
            Self::Exactly(wanted) => actual.is_some_and(|actual| *wanted == actual),
        }
    }
}

impl TryFrom<BTreeMap<String, Value>> for StyleFilter {
    type Error = String;

    fn try_from(properties: BTreeMap<String, Value>) -> Result<Self, String> {
        let condition = |(name, value): (&String, &Value)| {
            let (condition, expected) = if let Some((_, flag)) = ATTRIBUTES.iter().find(|(known, _)| known == name) {
                (value.as_bool().map(|set| Condition::Attribute(*flag, set)), "true or false")
            } else if let Some((_, color)) = COLORS.iter().find(|(known, _)| known == name) {
                (
                    Wanted::parse(value, parse_color).map(|wanted| Condition::Color(*color, wanted)),
                    "a colour's name, 0 to 255, \"#rrggbb\" or false",
                )
            } else if name == "underline" {
                let kind = |value: &Value| Underline::from_name(value.as_str()?);
                (
                    Wanted::parse(value, kind).map(Condition::Underline),
                    "single, double, curly, dotted, dashed, true or false",
                )
            } else if name == "link" {
                (
                    Wanted::parse(value, |value| value.as_str().map(String::from)).map(Condition::Link),
                    "a string, true or false",
                )
            } else {
                return Err(format!("style.{name} is not a property of a style"));
            };
            condition.ok_or_else(|| format!("style.{name} must be {expected}, not {value}"))
        };
        properties.iter().map(condition).collect::<Result<_, _>>().map(Self)
    }
}

fn parse_color(value: &Value) -> Option<Color> {
    match value {
        Value::String(text) => Color::from_name(text).or_else(|| Rgb::parse(text).map(Color::Rgb)),
        number => u8::try_from(number.as_u64()?).ok().map(Color::Indexed),
    }
}

impl StyleFilter {
    pub fn accepts(&self, style: &Style) -> bool {
        self.0.iter().all(|condition| match condition {
            Condition::Attribute(flag, set) => style.attrs.contains(*flag) == *set,
            Condition::Color(color, wanted) => wanted.accepts(color(style)),
            Condition::Underline(wanted) => wanted.accepts(style.underline),
            Condition::Link(wanted) => wanted.accepts(style.link.as_deref()),
        })
    }
}
