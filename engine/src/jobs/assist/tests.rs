use std::fs;
use std::process::Command;

use super::{Answer, Assistant, Question};
use crate::extend::Extensions;
use crate::jobs::{Finished, Job, Request, Run, run_with};
use crate::testing::{TestHost, Trial, write_project};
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

fn trial() -> Trial {
    Trial::new(&[(PATH, SOURCE), ("src/test/java/p/WordsTest.java", TEST), ("pom.xml", "<project/>")])
}

fn converse(trial: &Trial, talk: impl FnOnce(&mut Assistant, &TestHost, &Cancel) -> Result<()> + Send) {
    let (host, cancel) = (&TestHost::default(), &Cancel::default());
    let request = Request { job: Job::Improve, project: trial.project.clone(), options: Default::default() };
    let work = |run: &Run| talk(&mut Assistant::open(run, &mut Default::default())?, host, cancel);
    run_with(request, &Extensions::default(), host, cancel, |run| work(run).map(|()| Finished::default())).unwrap();
}

#[test]
fn one_session_answers_every_question_and_follows_the_tree() {
    let trial = trial();
    converse(&trial, |assistant, host, cancel| {
        let root = &trial.project.root;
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
        Ok(())
    });
}

#[test]
fn later_commits_are_followed_or_call_for_a_new_build() {
    let trial = trial();
    let commit = |path: &str, text: &str| {
        write_project(&trial.project.root, &[(path, text)], &[]);
        for words in ["init", "add -- . :!target", "-c user.name=a -c user.email=a@example.org commit -m more"] {
            let git = Command::new("git").args(words.split(' ')).current_dir(&trial.project.root).output();
            assert!(git.unwrap().status.success());
        }
    };
    commit("data/words.txt", "one");
    converse(&trial, |assistant, _, _| {
        let ahead = "package p; public class MostTest { @org.junit.Test public void is() { assert Words.MOST == 1; } }";
        commit("src/test/java/p/MostTest.java", ahead);
        commit("README.md", "Words.");
        assert!(!assistant.is_outdated());
        assert_eq!(verdict(assistant.answer(&diff("return 0 + seen.size();"))), "does-not-compile");
        let with_constant = diff("return seen.size(); } static final int MOST = 2; static {");
        assert_eq!(verdict(assistant.answer(&with_constant)), "fails-tests");
        commit("data/words.txt", "two");
        assert!(assistant.is_outdated());
        Ok(())
    });
}
