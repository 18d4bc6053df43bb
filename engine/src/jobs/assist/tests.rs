use std::fs;

use super::{Answer, Assistant, Question};
use crate::extend::Extensions;
use crate::jobs::{Finished, Job, Request, run_with};
use crate::testing::{TestHost, Trial};
use crate::{Cancel, Result};

const PATH: &str = "src/main/java/p/Words.java";
const SOURCE: &str = "package p;
public class Words {
    public static int distinct(String text) {
        java.util.List<Character> seen = new java.util.ArrayList<>();
        for (char each : text.toCharArray()) {
            if (!seen.contains(each)) seen.add(each);
        }
        return seen.size();
    }
}
";
const TEST: &str = r#"package p;
public class WordsTest {
    @org.junit.Test public void counts() {
        for (int i = 1; i < 20; i++) assert Words.distinct("abcdefghijklmnopqrst".substring(0, i) + "a") == i;
    }
}"#;

fn diff(new: &str) -> Question {
    Question::Judge(Some(format!("--- a/{PATH}\n+++ b/{PATH}\n@@ -8 +8 @@\n-        return seen.size();\n+{new}\n")))
}

fn verdict(answer: Result<Answer>) -> String {
    answer.unwrap().data["verdict"].as_str().unwrap().to_owned()
}

#[test]
fn one_session_answers_every_question_and_follows_the_tree() {
    let trial = Trial::new(&[(PATH, SOURCE), ("src/test/java/p/WordsTest.java", TEST), ("pom.xml", "<project/>")]);
    let (root, host, cancel) = (trial.project.root.clone(), TestHost::default(), Cancel::default());
    let request = Request { job: Job::Improve, project: trial.project.clone(), options: Default::default() };
    let converse = |run: &crate::jobs::Run| {
        let mut tries = Vec::new();
        let mut assistant = Assistant::open(run, &mut tries)?;
        assert_eq!(verdict(assistant.answer(&diff("return seen.size;"))), "does-not-compile");
        assert_eq!(verdict(assistant.answer(&diff("return seen.size() + 1;"))), "fails-tests");
        let differs = assistant.answer(&diff("return Math.max(1, seen.size());"))?;
        assert!(differs.text.starts_with("Verdict: differs.") && differs.text.contains("(\"\")"), "{}", differs.text);
        assert!(assistant.answer(&Question::Judge(None)).unwrap_err().to_string().contains("Give `diff`"));

        cancel.cancel();
        assert!(assistant.answer(&Question::Hotspots(None)).is_err());
        cancel.reset();
        assert_eq!(
            assistant.answer(&Question::Hotspots(None))?.data["methods"][0]["method"],
            "p.Words.distinct(String)"
        );
        let text = assistant.answer(&Question::Diagnose("p.Words.distinct".into()))?.text;
        for part in ["at line 6: if (!seen", "argument 1: String; length", "Growth: ", "a change was differs"] {
            assert!(text.contains(part), "no `{part}` in {text}");
        }
        assert!(assistant.answer(&Question::Hotspots(Some("NoSuchTest".into()))).is_err());
        assert_eq!(host.logged().matches("Baseline:").count(), 1);

        fs::write(root.join(PATH), SOURCE.replace("seen.size()", "0")).unwrap();
        assert_eq!(verdict(assistant.answer(&Question::Judge(None))), "fails-tests");
        fs::write(root.join(PATH), SOURCE.replace("distinct", "count")).unwrap();
        assert!(assistant.answer(&Question::Diagnose("p.Words.distinct".into())).is_err());
        assert!(!assistant.is_outdated());
        fs::write(root.join("pom.xml"), "<project></project>").unwrap();
        assert!(assistant.is_outdated());
        Ok(Finished::default())
    };
    run_with(request, &Extensions::default(), &host, &cancel, converse).unwrap();
}
