//! Writes statements as a JavaScript test.

use serde::Deserialize;
use ts_rs::TS;

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Runner {
    Node,
    Vitest,
    Jest,
    Bun,
}

/// Longer than the waits inside, so that a failure is glasstty's, with the screen.
const TEST_TIMEOUT: &str = "60_000";

impl Runner {
    /// What to bind, and the module that has it.
    fn imports(self) -> Vec<(Option<&'static str>, &'static str)> {
        let ours = (Some("{ openPty }"), "glasstty");
        match self {
            Self::Node => vec![(Some("assert"), "node:assert/strict"), (Some("{ test }"), "node:test"), ours],
            Self::Vitest => vec![(Some("{ expect, test }"), "vitest"), ours, (None, "glasstty/vitest")],
            Self::Jest => vec![(Some("{ expect, test }"), "@jest/globals"), ours, (None, "glasstty/jest")],
            Self::Bun => vec![(Some("{ expect, test }"), "bun:test"), ours, (None, "glasstty/bun")],
        }
    }

    pub fn equal(self, actual: &str, expected: &str) -> String {
        match self {
            Self::Node => format!("assert.equal({actual}, {expected});"),
            _ => format!("expect({actual}).toBe({expected});"),
        }
    }

    /// `setup` runs before `statements`, and opens `app`.
    pub fn file(self, common_js: bool, name: &str, setup: &[String], statements: &[String]) -> String {
        let import = |(binding, module)| match (binding, common_js) {
            (Some(binding), true) => format!("const {binding} = require('{module}');\n"),
            (Some(binding), false) => format!("import {binding} from '{module}';\n"),
            (None, true) => format!("require('{module}');\n"),
            (None, false) => format!("import '{module}';\n"),
        };
        let imports: String = self.imports().into_iter().map(import).collect();
        let (parameter, cleanup, end) = match self {
            Self::Node => ("t", "  t.after(() => app.close());\n", String::new()),
            _ => ("", "", format!(", {TEST_TIMEOUT}")),
        };
        let (name, setup, statements) = (quote(name), indent(setup), indent(statements));
        format!("{imports}\ntest({name}, async ({parameter}) => {{\n{setup}{cleanup}\n{statements}}}{end});\n")
    }
}

fn indent(statements: &[String]) -> String {
    let lines = statements.iter().flat_map(|statement| statement.split('\n'));
    lines.map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") }).collect()
}

/// A string literal, in which nothing can end the string, the line, or act on a terminal that shows the file.
pub fn quote(text: &str) -> String {
    let mut literal = String::from('\'');
    for character in text.chars() {
        match character {
            '\'' | '\\' => literal.extend(['\\', character]),
            '\n' => literal += "\\n",
            '\r' => literal += "\\r",
            '\t' => literal += "\\t",
            '\0'..' ' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                literal += &format!("\\u{:04x}", u32::from(character));
            }
            _ => literal.push(character),
        }
    }
    literal + "'"
}
