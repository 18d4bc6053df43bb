//! Patches that only the project's own build can judge.

use std::net::{Ipv4Addr, TcpListener};

use crate::harness::{Ended, Project};

const ACCOUNT: &str = "core/src/main/java/bank/Account.java";

fn analyse(project: &Project, old: &str, new: &str, arguments: &[&str]) -> Ended {
    let line = 1 + project.read(ACCOUNT).lines().position(|line| line.trim() == old).unwrap();
    let hunk = format!("@@ -{line} +{line} @@\n-        {old}\n+        {new}\n");
    project.write("change.diff", format!("--- a/{ACCOUNT}\n+++ b/{ACCOUNT}\n{hunk}"));
    project.goal("analyse", &[&["-Dgin.patch=change.diff", "-Dgin.workers=1"], arguments].concat())
}

#[test]
fn a_woven_class_is_judged_by_the_real_build_which_stays_usable() {
    let project = Project::fixture("woven");
    let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = format!("-Dport={}", server.local_addr().unwrap().port());
    let ended = analyse(&project, "return amount;", "return (amount);", &[&port]);
    ended.succeeds().says("passes 2 tests in the real build").says("`allowExternal`: bank.AccountTest.connects.");
    // Only the baseline's run of the original got through.
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.incoming().map_while(Result::ok).count(), 1);
    assert!(project.root.join("app/target/after-tests/bank/Teller.java").exists());

    // JaCoCo would refuse to instrument `app` again. No test passes the limit of a deposit.
    let ended = analyse(&project, "return audited(amount);", "return amount + 0;", &[]);
    ended.exits_with(1).says("(unchecked): it changes the calls of bank.Account.audited");

    let ended = analyse(&project, "return limited(amount);", "return Math.abs(amount);", &["-pl", "core"]);
    ended.exits_with(1).says("(fails-tests): bank.TellerTest.keepsToTheLimit fails with it in the build");
}
