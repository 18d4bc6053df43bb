use itertools::Itertools;

use super::syntax::{MAX_DEPTH, descendants};
use super::*;
use crate::source::kinds::*;

fn file(text: &str) -> SourceFile {
    SourceFile::decode("A.java".into(), text.as_bytes(), None).unwrap()
}

fn with_body(body: &str) -> SourceFile {
    file(&format!("class A {{ A() {{ {body} }} }}"))
}

#[test]
fn files_round_trip_byte_for_byte() {
    let cases: [(&[u8], Option<&str>, &str); 7] = [
        (b"\xef\xbb\xbf// \xc3\xa9\r\nclass A {}", None, "// \u{e9}\r\nclass A {}"),
        (b"// \xe9 \x80\n", Some("ISO-8859-1"), "// \u{e9} \u{80}\n"),
        (b"// \xe9 \x80\n", Some("ISO8859_1"), "// \u{e9} \u{80}\n"),
        (b"// \xe9 \x80\n", Some("Cp1252"), "// \u{e9} \u{20ac}\n"),
        (b"// \x95\x5c\n", Some("MS932"), "// \u{8868}\n"),
        (b"// \xc3\xa9\n", Some("utf8"), "// \u{e9}\n"),
        (b"", Some("US-ASCII"), ""),
    ];
    for (bytes, charset, text) in cases {
        let file = SourceFile::decode("A.java".into(), bytes, charset).unwrap();
        assert_eq!(file.text(), text);
        assert_eq!(file.encode(text), bytes);
    }
}

#[test]
fn a_carriage_return_alone_ends_a_line_and_is_kept() {
    let lines = ["// A remark.", "class A {", "  void a() {}", "", "  void b() {}", "}"];
    let join = |lines: &[&str], ends: &[&str]| lines.iter().zip(ends.iter().cycle()).flat_map(|(a, b)| [a, b]).join("");
    for ends in [&["\r"][..], &["\r", "\r\n", "\r"], &["\r", "\n", "\r", "\r", "\n", ""]] {
        let saved = join(&lines, ends);
        let file = file(&saved);
        assert_eq!(file.methods().iter().map(|method| *method.lines.start()).collect_vec(), [3, 5]);
        assert_eq!(file.encode(file.text()), saved.as_bytes());
        let edited = file.text().replace("a() {}", "a() {\n  }");
        assert_eq!(file.encode(&edited), saved.replace("a() {}", "a() {\r  }").as_bytes());
    }
}

#[test]
fn syntax_that_may_hide_methods_is_named() {
    assert_eq!(file("class A { void a() { int \\u0061 = 1; } }").unread(), None);
    for text in ["\nclass \\u0041 { void a() {} }", "\nvoid main() {}", "class A {\nvoid \\u0061() {} }"] {
        let file = file(text);
        let is_named = file.methods().iter().any(|method| !method.parses);
        assert!(is_named || file.unread().unwrap().contains("line 2"), "{text}");
    }
}

#[test]
fn a_character_that_the_charset_lacks_becomes_an_escape() {
    let file = SourceFile::decode("A.java".into(), b"", Some("ISO-8859-1")).unwrap();
    assert_eq!(file.encode("\u{e9}\u{1f600}"), b"\xe9\\ud83d\\ude00");
}

#[test]
fn unusable_files_are_refused_with_the_cause() {
    let error = |bytes: &[u8], charset| SourceFile::decode("A.java".into(), bytes, charset).unwrap_err().to_string();
    assert!(error(b"// \xe9", None).starts_with("A.java is not valid UTF-8"));
    assert!(error(b"// \xe9", Some("US-ASCII")).starts_with("A.java is not valid US-ASCII"));
    assert!(error(b"", Some("UTF-16")).contains("`UTF-16` is not supported"));
    assert!(error(&vec![b' '; MAX_FILE_BYTES + 1], None).contains("larger than 8 MiB"));
}

#[test]
fn the_grammar_knows_recent_and_rare_java() {
    for body in [
        "int x = 1; super(x);",
        "switch (o) { case X _, Y _ -> f(); default -> g(); }",
        "if (o instanceof Outer.P(int x)) f();",
        "switch (o) { case final X x -> f(); case P(final int x) when x > 0 -> g(); case null, default -> h(); }",
        "class L { void f(String @Nullable ... args) {} }",
        "int x = 1__000 + 0xA__B; (x) = 1;",
        r#"String s = "\uu0041";"#,
        "String s = \"\"\"\n a \"b\" \n \"\"\"; record R(int x) {} var _ = 1;",
    ] {
        assert!(with_body(body).methods()[0].parses, "{body}");
    }
    assert!(!file("import module java.base; sealed interface A permits B {}").tree().root_node().has_error());
}

#[test]
fn a_name_in_parentheses_before_a_sign_is_no_cast() {
    let file = with_body("x = (a) + b * c;\n x = (a.b) - (c) - 1; x = (int) -b; x = (T) b;");
    let texts = |kind| {
        let nodes = descendants(file.tree().root_node()).filter(|node| node.kind() == kind);
        nodes.map(|node| file.text_of(node)).collect_vec()
    };
    assert_eq!(texts(BINARY_EXPRESSION), ["(a) + b * c", "b * c", "(a.b) - (c) - 1", "(a.b) - (c)"]);
    assert_eq!(texts(CAST_EXPRESSION), ["(int) -b", "(T) b"]);
    for node in descendants(file.tree().root_node()) {
        let line = file.line(node.start_position().row + 1).unwrap();
        assert_eq!(line.start + node.start_position().column, node.start_byte());
    }
}

#[test]
fn a_method_that_does_not_parse_leaves_the_others_usable() {
    let deep = format!("{}1{}", "(".repeat(MAX_DEPTH * 20), ")".repeat(MAX_DEPTH * 20));
    let file =
        file(&format!(r"class A {{ void a() {{ int \u0061b = 1; }} void b() {{}} int c() {{ return {deep}; }} }}"));
    let parsed = file.methods().iter().map(|method| (method.name.as_str(), method.parses)).collect_vec();
    assert_eq!(parsed, [("a", false), ("b", true), ("c", false)]);
}

const MEMBERS: &str = "package p.q;
    abstract class A<T> {
        A(int size) { new Object() { void hidden() {} }; }
        abstract void bodiless();
        void put(final java.util.Map<String, ? super T> map, @Deprecated int keys[], String... rest) {}
        void at(java.util.Date date) {}
        void at(java.sql.Date date) {}
        enum E { X; void f(A<E> this) {} record R(int x) { R {} } }
    }";

#[test]
fn methods_are_named_as_gin_names_them() {
    assert_eq!(
        file(MEMBERS).methods().iter().map(Method::to_string).collect_vec(),
        [
            "p.q.A.<init>(int)",
            "p.q.A.put(java.util.Map<String,?superT>,int[],String...)",
            "p.q.A.at(java.util.Date)",
            "p.q.A.at(java.sql.Date)",
            "p.q.A$E.f()",
            "p.q.A$E$R.<init>(int)",
        ]
    );
}

#[test]
fn patterns_accept_every_spelling() {
    let file = file(MEMBERS);
    let matched = |text: &str| {
        let pattern: MethodPattern = text.parse().unwrap();
        file.methods().iter().positions(|method| pattern.matches(method)).collect_vec()
    };
    for (index, method) in file.methods().iter().enumerate() {
        assert_eq!(matched(&method.to_string()), [index]);
    }
    assert_eq!(matched(" p.q.A.put( Map , int [], java.lang.String[] ) "), [1]);
    assert_eq!(matched("p.q.A#at(Date)"), [2, 3]);
    assert_eq!(matched("p.q.A.A"), [0]);
    assert_eq!(matched("p.q.A.E"), [4, 5]);
    assert_eq!((matched("p.q.A").len(), matched("p.q").len()), (6, 6));
    assert!(matched("p.q.A.put(Map)").is_empty() && matched("p.q.A.pu").is_empty() && matched("p.r").is_empty());
}

#[test]
fn lists_split_outside_brackets_and_mistakes_name_the_nearest() {
    let list = MethodPattern::parse_list("p.A.f(Map<K, V>,int), p.B.<init>;\r\np.C,").unwrap();
    assert_eq!(list.iter().join(" / "), "p.A.f(Map<K, V>,int) / p.B.<init> / p.C");
    assert!(MethodPattern::parse_list("p.A.f(int").is_err() && MethodPattern::parse_list("p..A").is_err());

    let file = file(MEMBERS);
    let nearest = |text: &str| text.parse::<MethodPattern>().unwrap().nearest(file.methods()).unwrap();
    assert_eq!(nearest("p.q.A.putt"), "p.q.A.put");
    assert_eq!(nearest("A.at"), "p.q.A.at");
    assert_eq!(nearest("p.q.A.at(java.sql.Dat)"), "p.q.A.at(java.sql.Date)");
}
