use itertools::Itertools;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::RULE;
use crate::edit::rewrite::examples::{COMPARE, Example::*, applied, assert_same_behaviour, check, rewrites_of};
use crate::edit::rewrite::rules::ALL;
use crate::edit::rewrite::string_literal;
use crate::testing::Fixture;

#[test]
fn examples() {
    check(
        &RULE,
        &[
            Proved(
                r#"static final Pattern NUMBER_PATTERN = Pattern.compile("-?(?:0|[1-9]\\d*)(?:\\.\\d+)?");
                   static boolean f(String s) { return NUMBER_PATTERN.matcher(s).matches(); }"#,
                r#"static final Pattern NUMBER_PATTERN = Pattern.compile("-?(?:0|[1-9]\\d*)(?:\\.\\d+)?");
                   static boolean f(String s) { return isNumber(s); }
                   private static boolean isNumber(String text) {
                       int length = text.length(); int i = 0;
                       if (i < length && text.charAt(i) == '-') { i++; }
                       if (i < length && text.charAt(i) == '0') { i++; }
                       else if (i < length && text.charAt(i) >= '1' && text.charAt(i) <= '9') {
                           i++; while (i < length && isDigit(text.charAt(i))) { i++; }
                       } else { return false; }
                       if (i < length && text.charAt(i) == '.') {
                           i++;
                           if (i == length || !isDigit(text.charAt(i))) { return false; }
                           do { i++; } while (i < length && isDigit(text.charAt(i)));
                       }
                       return i == length;
                   }
                   private static boolean isDigit(char c) { return c >= '0' && c <= '9'; }"#,
            ),
            // The matcher and the private constant go.
            Proved(
                r#"private static final Pattern MARK = Pattern.compile("[,.]+");
                   static int f(String s) { Matcher m = MARK.matcher(s); if (m.find()) { return 1; } return 0; }"#,
                r#"static int f(String s) { if (containsMark(s)) { return 1; } return 0; }
                   private static boolean containsMark(String text) {
                       for (int i = 0; i < text.length(); i++) {
                           if (text.charAt(i) == ',' || text.charAt(i) == '.') { return true; }
                       }
                       return false;
                   }"#,
            ),
            // An inherited method keeps its name to itself.
            Proved(
                r#"static class Base { boolean isAbc(Object o) { return true; } }
                   static class Sub extends Base { boolean g(String s) { return s.matches("^abc$"); } }
                   static boolean f(String s) { return new Sub().g(s); }"#,
                r#"static class Base { boolean isAbc(Object o) { return true; } }
                   static class Sub extends Base {
                       boolean g(String s) { return matchesAbc(s); }
                       private static boolean matchesAbc(String text) {
                           int length = text.length(); int i = 0;
                           if (!text.startsWith("abc", i)) { return false; }
                           i += 3;
                           return i == length;
                       }
                   }
                   static boolean f(String s) { return new Sub().g(s); }"#,
            ),
            // The original can meet the pattern while it is still null.
            Unproved(
                r#"static { g(); } static final Pattern DASH = Pattern.compile("-a*"); static void g() { }
                   boolean f(String s) { return DASH.matcher(s).lookingAt(); }"#,
                r#"static { g(); } static final Pattern DASH = Pattern.compile("-a*"); static void g() { }
                   boolean f(String s) { return startsWithDash(s); }
                   private static boolean startsWithDash(String text) {
                       int length = text.length(); int i = 0;
                       if (i == length || text.charAt(i) != '-') { return false; }
                       return true;
                   }"#,
            ),
            Proved(
                r#"static String f(String s) {
                       Matcher m = Pattern.compile("a").matcher(s); if (!m.matches()) { return ""; } return m.group();
                   }"#,
                r#"static String f(String s) { if (!isF(s)) { return ""; } return s; }
                   private static boolean isF(String text) {
                       int length = text.length(); int i = 0;
                       if (i == length || text.charAt(i) != 'a') { return false; } i++; return i == length;
                   }"#,
            ),
            Trap(
                r#"String f(String s) {
                       Matcher m = Pattern.compile("a").matcher(s); return m.matches() ? "" : m.group();
                   }"#,
            ),
            Trap(r#"boolean f(String s) { return s.matches("a*a") || s.matches("ab|ac") || s.matches("(a?)+"); }"#),
            Trap(r#"boolean f(String s) { return s.matches("a++") || s.matches("(a)\\1") || s.matches("\\p{L}"); }"#),
            Trap(r#"boolean f(String s) { return s.matches("[a&&b]") || s.matches("\\v") || s.matches("a\\b"); }"#),
            Trap(r#"boolean f(String s) { return s.matches("(?U)\\w") || s.matches("[\\x00-\\uffff]"); }"#),
            Trap(r#"static Pattern p = Pattern.compile("a"); boolean f(String s) { return p.matcher(s).find(); }"#),
            Trap(r#"boolean f(String s) { return Pattern.compile("^a", Pattern.MULTILINE).matcher(s).find(); }"#),
            Trap(r#"boolean f(String s) { return Pattern.compile("a").matcher(s).find(1); }"#),
            // Reading the pattern is what starts the initialiser.
            Trap(
                r#"static final Pattern P = Pattern.compile("a+"); static { System.setProperty("ready", "yes"); }
                   static class Part { boolean f(String s) { return P.matcher(s).matches(); } }"#,
            ),
            Trap(
                r#"interface Forms { Pattern P = Pattern.compile("a+"); String OLD = System.setProperty("a", "b"); }
                   static class Part implements Forms { boolean f(String s) { return P.matcher(s).matches(); } }"#,
            ),
            Trap(r#"boolean f(CharSequence s) { return Pattern.matches("a+", s); }"#),
            Trap(
                r#"String f(String s) {
                       Matcher m = Pattern.compile("a+").matcher(s); return m.find() ? m.group() : "";
                   }"#,
            ),
            Trap(
                r#"int f(String s, int n) {
                       Matcher m = Pattern.compile("a").matcher(s); while (m.find()) { n++; } return n;
                   }"#,
            ),
        ],
    );
}

/// What patterns are made of, each with a text that it matches.
const ATOMS: &[(&str, &str)] = &[
    ("a", "a"),
    ("b", "b"),
    ("K", "K"),
    ("ab", "ab"),
    ("-", "-"),
    ("&", "&"),
    ("é", "é"),
    ("]", "]"),
    ("\\.", "."),
    ("\\\\", "\\"),
    ("'", "'"),
    ("/", "/"),
    ("\\n", "\n"),
    ("\\r", "\r"),
    ("\\x31", "1"),
    ("\\u2028", "\u{2028}"),
    ("\\d", "7"),
    ("\\s", "\u{b}"),
    ("\\w", "_"),
    ("\\W", "😀"),
    ("\\S", "é"),
    (".", "😀"),
    ("\\p{Punct}", "~"),
    ("\\p{Lower}", "k"),
    ("\\P{Alpha}", "😀"),
];
const CLASS_ITEMS: &[&str] =
    &["a", "b", "A", "-", "-", "^", "&", "~", "]", "[", ".", "0-9", "a-k", "+-/", "Z-a", "\\d", "\\S", "\\-", "\\]"];
const QUANTIFIERS: &[(&str, usize)] =
    &[("?", 0), ("*", 0), ("+", 1), ("{2}", 2), ("{2,}", 2), ("{1,2}", 1), ("{0,2}", 0), ("+?", 1), ("*+", 0)];
/// Java literals of what is put into texts, with halves of a pair and the Kelvin sign.
const STRAYS: &str = r#""a", "A", "b", "k", "1", "-", ",", ".", "&", "^", "]", "_", " ", "\n", "\r", "\r\n", "\u0085",
    "\u212a", "\u00c9", "\ud83d", "\ude00", "\ud83d\ude00", "\uffff", """#;

/// A pattern, and a text that it is likely to match.
fn random_pattern(random: &mut ChaCha8Rng, depth: u32) -> (String, String) {
    let (mut pattern, mut text) = (String::new(), String::new());
    for _ in 0..random.random_range(1..=3) {
        let (atom, sample) = match random.random_range(0..8) {
            0 | 1 if depth > 0 => {
                let branches = (0..random.random_range(1..=2)).map(|_| random_pattern(random, depth - 1)).collect_vec();
                let opening = ["(", "(?:"].choose(random).unwrap();
                let sample = branches.choose(random).unwrap().1.clone();
                (format!("{opening}{})", branches.iter().map(|it| &it.0).join("|")), sample)
            }
            2 | 3 => {
                let items = (0..random.random_range(1..=4)).map(|_| CLASS_ITEMS.choose(random).unwrap()).join("");
                match random.random_bool(0.3) {
                    true => (format!("[^{items}]"), "😀".to_owned()),
                    false => (format!("[{items}]"), items[items.len() - 1..].to_owned()),
                }
            }
            _ => ATOMS.choose(random).map(|&(atom, sample)| (atom.to_owned(), sample.to_owned())).unwrap(),
        };
        let quantifier = QUANTIFIERS.choose(random).filter(|_| random.random_bool(0.5));
        pattern += &(atom + quantifier.map_or("", |it| it.0));
        text += &sample.repeat(quantifier.map_or(1, |it| it.1 + random.random_range(0..2)));
    }
    (pattern, text)
}

/// Every rule for regular expressions is tried, since they all rest on the same reading of a pattern.
#[test]
fn rewritten_searches_agree_with_the_jdk_on_random_patterns() {
    const CLASSES: usize = 40;
    const PATTERNS_IN_CLASS: usize = 4;
    let mut random = ChaCha8Rng::seed_from_u64(19);
    let mut source = format!(
        "import java.util.*;\nimport java.util.regex.*;\nclass Texts {{
             static final String[] STRAYS = {{{STRAYS}}};
             static String near(String text, long seed) {{
                 Random random = new Random(seed * 0x9E3779B97F4A7C15L);
                 for (int edits = random.nextInt(3); edits > 0; edits--) {{
                     int at = random.nextInt(text.length() + 1);
                     int end = Math.min(at + random.nextInt(3), text.length());
                     text = text.substring(0, at) + STRAYS[random.nextInt(STRAYS.length)] + text.substring(end);
                 }}
                 return text;
             }}
         }}\n"
    );
    for class in 0..CLASSES {
        let (mut fields, mut searches) = (String::new(), String::new());
        for index in 0..PATTERNS_IN_CLASS {
            let (pattern, text) = random_pattern(&mut random, 2);
            let start = ["", "", "", "^", "(?i)"].choose(&mut random).unwrap();
            let end = ["", "", "$"].choose(&mut random).unwrap();
            let flags = ["0", "0", "0", "Pattern.CASE_INSENSITIVE", "Pattern.DOTALL"].choose(&mut random).unwrap();
            let (pattern, text) = (string_literal(&format!("{start}{pattern}{end}")), string_literal(&text));
            let questions = ["matches()", "find()", "lookingAt()", "replaceAll(\"#\")"];
            let answers = questions.map(|it| format!("P{index}.matcher(s).{it}")).join(", ");
            let parts = format!("Arrays.toString(P{index}.split(s))");
            // A holder for each pattern keeps an invalid one from failing the others.
            fields += &format!(
                "static class H{index} {{ static final Pattern P{index} = Pattern.compile({pattern}, {flags});
                     static Object all(String s) {{ return Arrays.asList({pattern}, s, {answers}, {parts}); }} }}\n"
            );
            searches += &format!(
                "try {{ all.add(H{index}.all(Texts.near({text}, seed))); }}
                 catch (LinkageError e) {{ all.add(e.getClass()); }}\n"
            );
        }
        source += &format!(
            "class R{class} {{\n{fields}static Object f(long seed) {{
                 List<Object> all = new ArrayList<>();\n{searches}return all; }} }}\n"
        );
    }
    let path = "src/main/java/Texts.java";
    let fixture = Fixture::with(&[(path, &source), COMPARE], &[], |_| ());
    let file = fixture.workspace.source(0, path).unwrap();
    let classes = (0..CLASSES).map(|class| format!("R{class}")).collect_vec();
    for (name, least) in [("regex-scan", 110), ("replace-scan", 1), ("split-scan", 1), ("guard-regex", 20)] {
        let found = rewrites_of(&fixture.workspace, &file, &[ALL.iter().find(|it| it.name == name).unwrap()]);
        assert!(found.len() >= least, "{name} matches only {} times", found.len());
        assert_same_behaviour(&fixture, vec![applied(&file, &found)], &classes);
    }
}
