use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::edit::Patch;
use crate::evaluate::{self};
use crate::source::syntax;
use crate::testing::Fixture;

const SOURCE: &str = "package p;\r
import java.util.*;\r
class A {\r
\tprivate static final int LIMIT = 10;\r
\tstatic final int SHARED = 77;\r
\tint count(List<String> words, String last, int from, int to) {\r
\t\tint total = -from * to;\r
\t\tfor (int i = from; i < LIMIT; i++) {\r
\t\t\tif (last.startsWith(words.get(i)) && i != SHARED) total += Math.floorMod(i, to); // é\r
\t\t}\r
\t\twords.clear();\r
\t\treturn(total)-to;\r
\t}\r
\tint kind(char c, String name, StringBuilder out) {\r
\t\tswitch (c) {\r
\t\t\tcase 'a':\r
\t\t\tcase 'b': return name.indexOf(c);\r
\t\t}\r
\t\tif (c == 'x') out.append(name);\r
\t\telse if (c > 'y') return 1;\r
\t\treturn name.indexOf(c, 2);\r
\t}\r
\tint width, height;\r
\tString copyTo(A to, Calendar day) {\r
\t\tto.width = width;\r
\t\tday.clear();\r
\t\treturn \"abc\".substring(width - 2);\r
\t}\r
\tList<String> rest(List<String> all, Locale.Category use, A one, A two, Class<?> type) {\r
\t\tif (use == Locale.Category.FORMAT || type == A.class) {\r
\t\t\tall.add(String.format(\"%d\", width));\r
\t\t}\r
\t\tone.height++;\r
\t\tif (two == null) throw new IllegalStateException(Locale.Category.DISPLAY.name());\r
\t\treturn all;\r
\t}\r
\tint read(String line, int at, Object kept, Iterator<String> rest) {\r
\t\tif (line.charAt(at + 1) == 0) return 0;\r
\t\tat = ((String) kept).length();\r
\t\ttry { return Integer.parseInt(rest.next()); } catch (NumberFormatException e) { return -1; }\r
\t}\r
\tString other(char c, String name, StringBuilder out) {\r
\t\tout.setLength(0);\r
\t\treturn Character.isDigit(c) || name.length() > 9 ? String.join(name) : name.intern();\r
\t}\r
}\r
";

#[test]
fn each_kind_of_slip_has_an_edit_and_every_edit_parses() {
    let fixture = Fixture::new(&[("src/main/java/p/A.java", SOURCE)]);
    let file = fixture.target("p.A.count").file;
    let facts = Some(Arc::new(evaluate::facts(&fixture.workspace, 0, &file).unwrap()));
    let hint =
        Hint { message: "expected:<\\>".into(), values: Some(("<é\"\n>".into(), "<b>".into())), ..Hint::default() };
    let refusal = Hint {
        values: Some(("<ab-c>".into(), "<abc>".into())),
        exceptions: vec!["java.util.NoSuchElementException".into()],
        texts: vec![r#""no words""#.into()],
        ..Hint::default()
    };
    let thrown = |name: &str| Hint { thrown: Some(name.into()), ..Hint::default() };
    let constant = Hint { values: Some(("OTHER".into(), "DISPLAY".into())), ..Hint::default() };
    let hints = vec![
        hint,
        refusal,
        constant,
        thrown("java.lang.ClassCastException"),
        thrown("java.util.NoSuchElementException"),
    ];
    let mut texts = HashSet::new();
    for method in &file.methods()[..5] {
        let site = Site { file: file.clone(), method: method.clone(), facts: facts.clone() };
        let typed_edits = TypedEdits::new(&site).unwrap().hinted(hints.clone());
        let places = typed_edits.statements.iter().map(Node::start_byte).cartesian_product(Breadth::ALL);
        let edits = places.flat_map(|(offset, breadth)| typed_edits.edits(offset, breadth));
        texts.extend(edits.map(|edit| Patch::from(edit).apply(&file).variant.changes[0].text()));
    }

    for text in &texts {
        assert!(!syntax::parse(text).root_node().has_error(), "{text}");
        assert!(text.contains("SHARED = 77") && !text.replace("\r\n", "").contains('\n'), "{text}");
    }
    let expected = [
        ("i < LIMIT", "i <= LIMIT"),
        ("LIMIT = 10", "LIMIT = 11"),
        ("DISPLAY", "OTHER"),
        ("(use == Locale", "(use != Locale.Category.DISPLAY || use == Locale"),
        ("-from * to", "-from * (to + 1)"),
        ("-from * to", "-from * (to - from)"),
        ("-from * to", "Math.max(0, -from * to)"),
        ("total +=", "total -="),
        ("int i = from", "int i = total"),
        ("floorMod(i, to)", "floorMod(to, i)"),
        ("startsWith", "endsWith"),
        ("&& i != SHARED", "|| !(i != SHARED)"),
        ("(last.starts", "(last != null && last.starts"),
        ("(last.starts", "(words.isEmpty() || last.starts"),
        ("(last.starts", "(i < LIMIT && last.starts"),
        ("\t\twords.clear();", "\t\tif (words != null) {\r\n\t\t\twords.clear();\r\n\t\t}"),
        ("\t\twords.clear();", "\t\tif (words == null) {\r\n\t\t\treturn 0;\r\n\t\t}\r\n\t\twords.clear();"),
        ("words.clear();", "words.clear();\r\n\t\twords.add(last);"),
        ("// é", "// é\r\n\t\t\tfrom = i;"),
        ("case 'a':\r\n\t\t\t", ""),
        ("case 'a':", "case '\\\\':\r\n\t\t\tcase 'a':"),
        ("(c == 'x')", "(c == '\\t' || c == 'x')"),
        ("(c == 'x')", "(Character.isDigit(c) || c == 'x')"),
        ("(c == 'x')", "(name.length() > 9 && c == 'x')"),
        ("else if", "if"),
        ("(line.charAt", "(at + 1 < line.length() && line.charAt"),
        ("(line.charAt", "(!rest.hasNext() || line.charAt"),
        ("NumberFormatException", "NumberFormatException | NoSuchElementException"),
        ("to.width = width;", "to.width = width;\r\n\t\tto.height = height;"),
        ("day.clear();", "day.clear();\r\n\t\tday.setLenient(false);"),
        ("\"abc\"", r#""a\u00e9\"\nc""#),
        ("width - 2", "Math.max(1, width - 2)"),
        ("append(name)", "append(name.trim())"),
        ("append(name)", "append(name.intern())"),
        ("indexOf(c)", "indexOf(c, 1)"),
        ("indexOf(c, 2)", "indexOf(c)"),
        ("\t\tswitch", "\t\tout.setLength(0);\r\n\t\tswitch"),
        ("return(total)-to", "return to-(total)"),
        ("\"abc\"", "\"ab-c\""),
        (
            "\t\tint total",
            "\t\tif (words.isEmpty()) {\r\n\t\t\tthrow new NoSuchElementException(\"no words\");\r\n\t\t}\r\n\t\tint total",
        ),
        ("IllegalStateException", "NoSuchElementException"),
        ("floorMod(i, to)", "floorMod(i, 1)"),
        ("return all;", "return new ArrayList<>(all);"),
        ("String.format(", "String.format(Locale.ROOT, "),
        ("type == A.class", "A.class.isAssignableFrom(type)"),
        (".FORMAT ||", ".FORMAT || use == Locale.Category.DISPLAY ||"),
        ("(two == null)", "(two == one || two == null)"),
        ("\t\t}\r\n\t\tone.height++;", "\t\t\tone.height++;\r\n\t\t}"),
    ];
    assert!(texts.iter().any(|text| text.contains("if (!(kept instanceof String))")));
    for (old, new) in expected {
        assert!(texts.contains(&SOURCE.replace(old, new)), "{new}");
    }
}
