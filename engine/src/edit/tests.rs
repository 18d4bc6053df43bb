use std::collections::HashSet;
use std::sync::Arc;

use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use super::*;
use crate::evaluate::{Target, facts};
use crate::testing::Fixture;

const SOURCE: &str = "class A {
    int total;
    int sum(int[] values, boolean all) {
        int sum = 0; // so far
        // Every value counts.
        for (int i = 0; i < values.length; i++) {
            if (all || values[i] > -1)
                sum += values[i];
            else
                break;
        }
        return sum+-total;
    }
    void reset() {
        if (total > 0) {
            total = 0;
        }
    }
}
";

fn site(text: &str) -> Site {
    let file = Arc::new(SourceFile::decode("my src/A.java".into(), text.as_bytes(), None).unwrap());
    Site { method: file.methods()[0].clone(), file, facts: None }
}

fn drawer(site: &Site, families: &str) -> Drawer {
    Drawer::new(site, &Family::parse_list(families).unwrap())
}

fn blind_operators() -> impl Iterator<Item = &'static Operator> {
    Operator::VARIANTS.iter().filter(|&&operator| operator != Operator::Rewrite)
}

/// `@` stands for the file.
fn applied(source: &str, patch: &str) -> (String, Vec<bool>) {
    let (patch, _) = Patch::parse(&patch.replace('@', "\"A.java\":")).unwrap();
    let Applied { variant, effective } = patch.apply(&site(source).file);
    (variant.changes.first().map_or(source.to_owned(), FileChange::text), effective)
}

fn assert_replaces(patch: &str, replacements: &[(&str, &str)]) {
    let expected = replacements.iter().fold(SOURCE.to_owned(), |text, (old, new)| text.replacen(old, new, 1));
    assert_eq!(applied(SOURCE, patch).0, expected, "{patch}");
    assert_eq!(applied(&SOURCE.replace('\n', "\r\n"), patch).0, expected.replace('\n', "\r\n"), "{patch}");
}

#[test]
fn line_edits() {
    let sum = "                sum += values[i];\n";
    assert_replaces("gin.edit.line.DeleteLine @8", &[(sum, "")]);
    assert_replaces("gin.edit.line.CopyLine @16 -> @3", &[("all) {\n", "all) {\n        total = 0;\n")]);
    assert_replaces("gin.edit.line.ReplaceLine @16 -> @10", &[("break;", "total = 0;")]);
    assert_replaces("gin.edit.line.SwapLine @8 <-> @10", &[("break;", sum.trim()), (sum.trim(), "break;")]);
    assert_replaces("gin.edit.line.MoveLine @8 -> @11", &[(sum, ""), ("return", "sum += values[i];\n        return")]);
}

#[test]
fn statement_edits_keep_the_layout() {
    let reset = "so far\n        if (total > 0) {\n            total = 0;\n        }";
    assert_replaces("DeleteStatement @12:9", &[("        return sum+-total;\n", "")]);
    assert_replaces("DeleteStatement @8:17", &[("sum += values[i];", "{}")]);
    assert_replaces("DeleteStatement @10:17", &[("\n            else\n                break;", "")]);
    assert_replaces("CopyStatement @15:9 after @4:9", &[("so far", reset)]);
    assert_replaces(
        "CopyStatement @15:9 into @6:49",
        &[("++) {", "++) {\n            if (total > 0) {\n                total = 0;\n            }")],
    );
    assert_replaces("SwapStatement @4:9 <-> @10:17", &[("int sum = 0;", "break;"), (" break;\n", " int sum = 0;\n")]);
    assert_replaces("InsertBreakWithIf after @4:9 [!all]", &[("so far", "so far\n        if (!all) { break; }")]);
}

#[test]
fn operator_edits_keep_tokens_apart() {
    assert_replaces("BinaryOperatorReplacement @12:19 -> '-'", &[("sum+-total", "sum- -total")]);
    assert_replaces("UnaryOperatorReplacement @12:20 -> '+x'", &[("sum+-total", "sum+ +total")]);
    assert_replaces("UnaryOperatorReplacement @6:45 -> '--x'", &[("i++", "--i")]);
    assert_replaces("ReorderLogicalExpression @7:21", &[("all || values[i] > -1", "values[i] > -1 || all")]);
}

#[test]
fn an_else_stays_with_its_if() {
    let edited = |body: &str, patch| applied(&format!("class A {{ void f() {{\n{body}\n}} }}"), patch).0;
    let nested = "if (a) if (b) x(); else y(); else z();";
    assert!(edited(nested, "DeleteStatement @2:25").contains("if (a) if (b) x(); else {} else z();"));
    let apart = "if (a) x(); else y(); if (b) z();";
    assert!(edited(apart, "ReplaceStatement @2:23 -> @2:8").contains("if (a) { if (b) z(); } else y();"));
}

#[test]
fn edits_see_earlier_ones_and_skip_what_is_gone() {
    let effective = |patch| applied(SOURCE, patch).1;
    assert_eq!(effective("DeleteStatement @6:9 | DeleteStatement @8:17 | DeleteStatement @6:9"), [true, false, false]);
    assert_eq!(effective("DeleteStatement @8:17 | DeleteStatement @6:9"), [true, true]);
    assert_eq!(
        effective("DeleteStatement @4:9 | CopyStatement @4:9 after @12:9 | InsertBreak after @4:9"),
        [true, false, false]
    );
    assert_eq!(effective("DeleteLine @6 | DeleteStatement @6:9 | CopyLine @4 -> @6"), [true, false, true]);
    assert_eq!(effective("DeleteStatement @4:10 | DeleteLine @99 | DeleteLine @0 | DeleteStatement @0:0"), [false; 4]);
    assert_eq!(effective("ReplaceStatement @4:9 -> @3:40 | SwapStatement @4:9 <-> @4:9"), [false; 2]);
    let (text, _) = applied(SOURCE, "BinaryOperatorReplacement @12:19 -> '/' | CopyStatement @12:9 after @4:9");
    assert_eq!(text.matches("return sum/ -total;").count(), 2);
    let outer_gives_way = applied(SOURCE, "ReplaceStatement @10:17 -> @6:9");
    assert_eq!(applied(SOURCE, "SwapStatement @10:17 <-> @6:9"), outer_gives_way);
}

#[test]
fn random_patches_replay_from_text_and_stay_in_the_body() {
    let site = site(&SOURCE.replace("total", "größe"));
    let (lines, trees) = blind_operators().map(Operator::to_string).partition::<Vec<_>, _>(|it| it.ends_with("Line"));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut seen = HashSet::new();
    for (families, keeps_syntax) in [(trees.join(","), true), ([lines, trees].concat().join(","), false)] {
        let drawer = drawer(&site, &families);
        for size in (0..8).cycle().take(600) {
            let patch = Patch { edits: (0..size).map(|_| drawer.draw(&mut rng).unwrap()).collect() };
            seen.extend(patch.edits.iter().map(Edit::operator));
            let text = patch.text(site.file.path());
            assert_eq!(Patch::parse(&text).unwrap(), (patch.clone(), (size > 0).then(|| "my src/A.java".into())));
            for change in patch.apply(&site.file).variant.changes {
                assert!(change.splices.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start), "{text}");
                assert!(change.body_of(&site.method).is_some(), "{text}");
                let has_error = crate::source::syntax::parse(&change.text()).root_node().has_error();
                assert!(!(keeps_syntax && has_error), "{text}\n{}", change.text());
            }
        }
    }
    assert_eq!(seen.len(), blind_operators().count());
}

#[test]
fn listing_and_drawing_give_the_same_edits() {
    let site = site(SOURCE);
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for operator in blind_operators() {
        let drawer = drawer(&site, &operator.to_string());
        let in_order = |edit| match edit {
            Edit::SwapLine(one, other) => Edit::SwapLine(one.min(other), one.max(other)),
            Edit::SwapStatement { one, other, matched } => {
                Edit::SwapStatement { one: one.min(other), other: one.max(other), matched }
            }
            edit => edit,
        };
        let drawn: HashSet<_> = (0..4000).map(|_| in_order(drawer.draw(&mut rng).unwrap())).collect();
        assert_eq!(drawn, drawer.all().collect(), "{operator}");
    }
}

#[test]
fn deletions_cover_each_statement_and_each_line_of_code() {
    let site = site(SOURCE);
    let deletions = |family| drawer(&site, family).all().collect_vec();
    assert_eq!(deletions("DeleteLine"), [4, 6, 7, 8, 9, 10, 11, 12].map(Edit::DeleteLine));
    let statements = [(3, 40), (4, 9), (6, 9), (6, 49), (7, 13), (8, 17), (10, 17), (12, 9)];
    assert_eq!(
        deletions("DeleteStatement"),
        statements.map(|(line, column)| Edit::DeleteStatement(Position { line, column }))
    );
}

#[test]
fn a_method_with_nothing_to_edit_draws_nothing() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    assert_eq!(
        drawer(&site("class A { void f() {} }"), "LINE,MODIFY_STATEMENT,AWARE_SwapStatement").draw(&mut rng),
        None
    );
    assert_eq!(drawer(&site("class A { void f() { int = ; } }"), "STATEMENT").draw(&mut rng), None);
}

#[test]
fn family_names_and_gins_patch_text() {
    let families = Family::parse_list("line; gin.edit.statement.MoveStatement, aware-statement").unwrap();
    assert_eq!(families.iter().join(","), "LINE,MoveStatement,AWARE_STATEMENT");
    assert!(Family::parse_list(Family::SEARCH_DEFAULT).unwrap().iter().all(|family| family.aware));
    assert!("STATMENT".parse::<Family>().unwrap_err().to_string().contains("nearest is `STATEMENT`"));

    let text = r#"| gin.edit.line.DeleteLine "a|b.java":10 | gin.edit.line.SwapLine "a|b.java":17 <-> "a|b.java":18 |"#;
    assert_eq!(Patch::parse(text).unwrap().0.text("a|b.java"), text);
    assert_eq!(Patch::default().text("A.java"), "|");
    let error = |text| Patch::parse(text).unwrap_err().to_string();
    assert!(error(r#"| gin.edit.statement.DeleteStatement "A.java":241 |"#).contains("JavaParser's ids"));
    assert!(error(r#"| DeleteLine "A.java":1 | DeleteLine "B.java":1 |"#).contains("several files"));
    assert!(error(r#"| InsertBreakWithIf after "A.java":1:1 [exit(0)] |"#).contains("is not an edit"));
}

#[test]
fn copies_of_copies_stop_growing() {
    let (text, effective) = applied(SOURCE, &"CopyStatement @3:40 into @3:40 |".repeat(60));
    assert!(text.len() < 2 << 20 && effective[0] && !effective[59]);
}

#[test]
fn a_rewrite_combines_with_other_edits_and_replays_from_text() {
    let source = r#"package p;
class A {
    static String squeeze(String text) {
        text = text.replaceAll(" +", " ");
        return text.trim();
    }
}
"#;
    let fixture = Fixture::with(&[("src/main/java/p/A.java", source)], &[], |_| ());
    let Target { file, method, .. } = fixture.target("p.A.squeeze");
    let facts = Some(Arc::new(facts(&fixture.workspace, 0, &file).unwrap()));
    let site = Site { file, method, facts };
    let rewrite = drawer(&site, "REWRITE").all().next().unwrap();
    let statement = Position { line: 4, column: 9 };
    let copy = Edit::CopyStatement { from: statement, to: Place::After(statement) };
    let patch = Patch { edits: vec![copy, rewrite.clone(), rewrite] };

    let Applied { variant, effective } = patch.apply(&site.file);
    assert_eq!(effective, [true, true, false]);
    assert_eq!(variant.changes[0].text().matches(".matcher(text)").count(), 2);
    assert!(fixture.workspace.compile(&variant).unwrap().is_ok());

    let text = patch.text(site.file.path());
    assert_eq!(Patch::parse_with_rewrites(&text, |_| Ok(rewrite::find(&site))).unwrap().0, patch);
    assert!(Patch::parse(&text).unwrap_err().to_string().contains("matches no rewrite"));
}
