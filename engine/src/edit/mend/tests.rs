use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;

use super::*;
use crate::edit::Patch;
use crate::evaluate::{self, Target};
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
}\r
";

#[test]
fn each_kind_of_slip_has_an_edit_and_every_edit_parses() {
    let fixture = Fixture::new(&[("src/main/java/p/A.java", SOURCE)]);
    let Target { file, method, .. } = fixture.target("p.A.count");
    let facts = Some(Arc::new(evaluate::facts(&fixture.workspace, 0, &file).unwrap()));
    let site = Site { file: file.clone(), method, facts };
    let typed_edits = TypedEdits::new(&site).unwrap();
    let places = typed_edits.statements.iter().map(Node::start_byte).cartesian_product(Breadth::ALL);
    let edits = places.flat_map(|(offset, breadth)| typed_edits.edits(offset, breadth));
    let texts: HashSet<_> = edits.map(|edit| Patch::from(edit).apply(&file).variant.changes[0].text()).collect();

    for text in &texts {
        assert!(!syntax::parse(text).root_node().has_error(), "{text}");
        assert!(text.contains("SHARED = 77") && !text.replace("\r\n", "").contains('\n'), "{text}");
    }
    let expected = [
        ("i < LIMIT", "i <= LIMIT"),
        ("LIMIT = 10", "LIMIT = 11"),
        ("-from * to", "-from * (to + 1)"),
        ("-from * to", "-from * (to - from)"),
        ("-from * to", "Math.max(0, -from * to)"),
        ("total +=", "total -="),
        ("int i = from", "int i = total"),
        ("floorMod(i, to)", "floorMod(to, i)"),
        ("startsWith", "endsWith"),
        ("(last.starts", "(last != null && last.starts"),
        ("(last.starts", "(words.isEmpty() || last.starts"),
        ("(last.starts", "(i < LIMIT && last.starts"),
        ("\t\twords.clear();", "\t\tif (words != null) {\r\n\t\t\twords.clear();\r\n\t\t}"),
        ("\t\twords.clear();", "\t\tif (words == null) {\r\n\t\t\treturn 0;\r\n\t\t}\r\n\t\twords.clear();"),
        ("words.clear();", "words.clear();\r\n\t\twords.add(last);"),
        ("// é", "// é\r\n\t\t\tfrom = i;"),
        ("return(total)-to", "return to-(total)"),
    ];
    for (old, new) in expected {
        assert!(texts.contains(&SOURCE.replace(old, new)), "{new}");
    }
}
