use std::fs;
use std::path::PathBuf;

use super::merge;
use crate::jobs::Job;
use crate::testing::{Ran, TestHost, Trial};

const WORDS: &str = "package p;
public class Words {
    public static int count(String text) {
        int count = 0;
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == ' ') count++;
        }
        return count;
    }
}";

const WORDS_TEST: &str = "package p;
public class WordsTest {
    @org.junit.Test public void counts() { org.junit.Assert.assertEquals(2, Words.count(\"a b c\")); }
}";

#[test]
fn shards_of_which_one_was_stopped_merge_to_the_whole_run_and_faults_are_named() {
    let trial = Trial::new(&[("src/main/java/p/Words.java", WORDS), ("src/test/java/p/WordsTest.java", WORDS_TEST)]);
    let options = |more: &str| format!("patchCount=120 patchSize=2 workers=1 {more}");
    let whole = trial.run(Job::Sample, &options("output=target/whole")).unwrap();
    let first = trial.run(Job::Sample, &options("shard=1/2")).unwrap().folder;
    let shards = first.parent().unwrap();
    let merged = |folders: &[PathBuf]| {
        merge(folders, None, || unreachable!(), &TestHost::default()).map_err(|it| it.to_string())
    };
    assert!(merged(&[shards.into()]).unwrap_err().contains("shard 2/2 is missing"));

    assert!(trial.run_until(("sample", 2), Job::Sample, &options("shard=2/2")).is_err());
    assert!(merged(&[shards.into()]).unwrap_err().contains("is unfinished"));
    let before = Ran::at(shards.join("shard-2-of-2")).columns("sample.csv", "PatchIndex TestExecutionTime(ns)");
    let second = trial.run(Job::Sample, &options("shard=2/2")).unwrap();
    assert!(second.log.contains("Resuming") && !before.is_empty());
    assert!(second.columns("sample.csv", "PatchIndex TestExecutionTime(ns)").starts_with(&before));

    merged(&[shards.into()]).unwrap();
    let (joined, columns) = (Ran::at(shards.join("merged")), "PatchIndex Patch UnitTest PatchCompiled TestPassed NoOp");
    assert_eq!(joined.columns("sample.csv", columns), whole.columns("sample.csv", columns));
    assert_eq!(joined.result()["operators"], whole.result()["operators"]);

    let copy = shards.with_file_name("copy");
    let changed = |old: &str, new: &str| {
        fs::create_dir_all(&copy).unwrap();
        fs::copy(second.folder.join("sample.csv"), copy.join("sample.csv")).unwrap();
        fs::write(copy.join("result.json"), second.read("result.json").replace(old, new)).unwrap();
        merged(&[first.clone(), copy.clone()])
    };
    assert!(changed("\"source\": \"", "\"source\": \"0").unwrap_err().contains("is from other source"));
    assert!(changed("\"inputs\": \"", "\"inputs\": \"0").unwrap_err().contains("had other options"));
    changed("\"host\": \"", "\"host\": \"other-").unwrap();
    assert!(joined.columns("sample.csv", "Host").iter().any(|host| host.starts_with("other-")));
    assert!(merged(&[shards.into(), copy]).unwrap_err().contains("shard 2/2 is duplicated"));
}
