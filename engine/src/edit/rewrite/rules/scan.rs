//! Writes a helper method that walks over a string `text` with an index `i`.

use itertools::Itertools;

use super::regex_name;
use super::regex_shape::{DIGITS, LETTERS, Shape, WHITESPACE, WORD};
use crate::edit::rewrite::{Characters, Home, Member, Piece, names, string_literal};

/// A longer method is harder to read than the pattern that it stands for.
const MAX_LINES: usize = 80;
const MAX_NAME_PARTS: usize = 3;
/// Larger classes come first.
const NAMED_CLASSES: [(&str, &str); 8] = [
    ("WORD_CHAR", WORD),
    ("ALPHANUMERIC", "09AZaz"),
    ("LETTER", LETTERS),
    ("LOWERCASE", "az"),
    ("UPPERCASE", "AZ"),
    ("HEX_DIGIT", "09AFaf"),
    ("DIGIT", DIGITS),
    ("WHITESPACE", WHITESPACE),
];

pub struct Scan<'h> {
    home: &'h Home,
    /// What the pattern stands for, in constant case.
    topic: &'h str,
    lines: Vec<String>,
    depth: usize,
    counters: usize,
    callees: Vec<Member>,
}

impl<'h> Scan<'h> {
    pub fn new(home: &'h Home, topic: &'h str) -> Scan<'h> {
        Scan { home, topic, lines: Vec::new(), depth: 1, counters: 0, callees: Vec::new() }
    }

    /// The method, unless it has grown too long.
    pub fn finish(self, name: &str, comment: &str, ty: &str, parameters: &str) -> Option<Member> {
        let rest = format!("({parameters}) {{\n{}\n}}", self.lines.join("\n"));
        (self.lines.len() <= MAX_LINES).then(|| self.home.helper(name, comment, ty, &rest).calling(self.callees))
    }

    /// Adds lines, and indents them by their braces.
    pub fn write(&mut self, lines: &str) {
        for line in lines.lines() {
            self.depth -= usize::from(line.starts_with('}'));
            self.lines.push("\t".repeat(self.depth) + line);
            self.depth += usize::from(line.ends_with('{'));
        }
    }

    /// Ends a method that has found its match, without a last step that nothing would read.
    pub fn accept(&mut self) {
        self.lines.pop_if(|line| line.starts_with("\ti") && line.ends_with(';'));
        self.write("return true;");
    }

    /// Writes a whole method that tells whether `test` holds at some `i`.
    pub fn write_search(&mut self, test: &str) {
        self.write(&format!("for (int i = 0; i < text.length(); i++) {{\nif ({test}) {{\nreturn true;\n}}\n}}"));
        self.write("return false;");
    }

    /// Writes a loop that runs `statements` at each match of a class or its run. The text from `start` to `i` is what
    /// lies since the match before.
    pub fn write_matches(&mut self, shape: &Shape, statements: &str) {
        let test = self.test(&shape.first(), true);
        self.write("int length = text.length();\nint start = 0;\nint i = 0;");
        self.write(&format!("while (i < length) {{\nif ({test}) {{\n{statements}"));
        self.pass(shape, Some(&shape.first()));
        self.write("start = i;\n} else {\ni++;\n}\n}");
    }

    /// How the method names another helper.
    pub fn callee(&mut self, helper: Member) -> Piece {
        self.callees.push(helper);
        Piece::Member(self.callees.len() - 1)
    }

    /// Moves `i` over a deterministic shape, or returns false. It needs the text's `length` in a local. `known` holds
    /// the character at `i`, if that has been tested.
    pub fn pass(&mut self, shape: &Shape, known: Option<&Characters>) {
        match shape {
            Shape::Class(class) => {
                self.require(class, known);
                let may_be_pair = class.has_surrogates() == Some(true);
                self.write(if may_be_pair { "i = text.offsetByCodePoints(i, 1);" } else { "i++;" });
            }
            Shape::Sequence(items) => self.pass_all(items, known),
            Shape::Choice(branches) => {
                for (index, branch) in branches.iter().enumerate() {
                    let (opening, test) = (if index == 0 { "" } else { "} else " }, self.sees(&branch.first()));
                    self.write(&format!("{opening}if ({test}) {{"));
                    self.pass(branch, Some(&branch.first()));
                }
                self.write("} else {\nreturn false;\n}");
            }
            Shape::Repeat { inner, min, max } => self.repeat(inner, *min, *max, known),
            Shape::Start | Shape::End | Shape::Other => unreachable!("{shape:?} is not deterministic"),
        }
    }

    fn pass_all(&mut self, items: &[Shape], mut known: Option<&Characters>) {
        let letter = |item: &Shape| if let Shape::Class(class) = item { class.only() } else { None };
        for run in items.chunk_by(|a, b| letter(a).is_some() && letter(b).is_some()) {
            if let [item] = run {
                self.pass(item, known.take());
            } else {
                let word = string_literal(&run.iter().filter_map(letter).collect::<String>());
                self.write(&format!("if (!text.startsWith({word}, i)) {{\nreturn false;\n}}\ni += {};", run.len()));
                known = None;
            }
        }
    }

    fn repeat(&mut self, inner: &Shape, min: u32, max: Option<u32>, known: Option<&Characters>) {
        let first = inner.first();
        match (inner, min, max) {
            // Both halves of a pair pass the test, so a run needs no care for surrogates.
            (Shape::Class(class), 0, None) => {
                let goes_on = self.sees(class);
                self.write(&format!("while ({goes_on}) {{\ni++;\n}}"));
            }
            (Shape::Class(class), 1, None) => {
                self.require(class, known);
                let goes_on = self.sees(class);
                self.write(&format!("do {{\ni++;\n}} while ({goes_on});"));
            }
            (_, 0, None | Some(1)) => {
                let (keyword, goes_on) = (if max.is_none() { "while" } else { "if" }, self.sees(&first));
                self.write(&format!("{keyword} ({goes_on}) {{"));
                self.pass(inner, Some(&first));
                self.write("}");
            }
            (_, 1, None) => {
                self.write("do {");
                self.pass(inner, None);
                let goes_on = self.sees(&first);
                self.write(&format!("}} while ({goes_on});"));
            }
            _ => self.count(inner, min, max),
        }
    }

    fn count(&mut self, inner: &Shape, min: u32, max: Option<u32>) {
        self.counters += 1;
        let count = if self.counters == 1 { "count".to_owned() } else { format!("count{}", self.counters) };
        let must = (min > 0).then(|| format!("{count} < {min}"));
        let may = (max != Some(min)).then(|| {
            let test =
                max.map(|max| format!("{count} < {max}")).into_iter().chain([self.sees(&inner.first())]).join(" && ");
            if min > 0 { format!("({test})") } else { test }
        });
        self.write(&format!("for (int {count} = 0; {}; {count}++) {{", must.into_iter().chain(may).join(" || ")));
        self.pass(inner, Some(&inner.first()).filter(|_| min == 0));
        self.write("}");
        self.counters -= 1;
    }

    fn require(&mut self, class: &Characters, known: Option<&Characters>) {
        if !known.is_some_and(|it| class.covers(it)) {
            let test = grouped(self.test(class, false), " && ");
            self.write(&format!("if (i == length || {test}) {{\nreturn false;\n}}"));
        }
    }

    /// A condition that `i` is before `length`, and at one of `class`.
    pub fn sees(&mut self, class: &Characters) -> String {
        match class.others().is_empty() {
            true => "i < length".to_owned(),
            false => format!("i < length && {}", grouped(self.test(class, true), " || ")),
        }
    }

    /// A condition that the character at `i` is one of `class`, or is not unless `holds`.
    pub fn test(&mut self, class: &Characters, holds: bool) -> String {
        if class.has_surrogates() == Some(true) {
            return self.test(&class.others(), !holds);
        }
        let is_named = NAMED_CLASSES.iter().any(|(_, bounds)| Characters::spanning(bounds) == *class);
        if class.comparisons() <= 2 && !is_named {
            return class.test("text.charAt(i)", holds);
        }
        let (name, spare) = match class_name(class) {
            Some(name) => (names::method("is", &name), names::method("isAscii", &name)),
            None => (names::method("is", self.topic) + "Char", names::method("is", self.topic) + "Part"),
        };
        let rest = format!("(char c) {{\n\treturn {};\n}}", class.test("c", true));
        let helper = self.callee(self.home.helper(&name, "", "boolean", &rest).or_named(&spare));
        format!("{}{helper}(text.charAt(i))", if holds { "" } else { "!" })
    }
}

fn grouped(test: String, operator: &str) -> String {
    if test.contains(operator) { format!("({test})") } else { test }
}

/// A name such as `DIGIT_OR_DASH`, if a few words can describe the class.
pub fn class_name(class: &Characters) -> Option<String> {
    let (mut rest, mut parts) = (class.clone(), Vec::new());
    for (name, bounds) in NAMED_CLASSES {
        let named = Characters::spanning(bounds);
        if rest.covers(&named) {
            rest = rest.without(&named);
            parts.push(name);
        }
    }
    for point in rest.points() {
        parts.push(regex_name::sign(char::from_u32(point)?)?);
    }
    (parts.len() <= MAX_NAME_PARTS).then(|| parts.join("_OR_"))
}

/// A comment that is broken before `pattern` if it would be long.
pub fn comment(before: &str, pattern: &str) -> String {
    const MAX_WIDTH: usize = 66;
    format!("{before}{}{pattern}.", if before.len() + pattern.len() > MAX_WIDTH { '\n' } else { ' ' })
}
