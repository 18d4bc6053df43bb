//! A test to paste in for each test gap.

use super::finding::Verdict;
use super::lab::Lab;
use crate::Result;
use crate::behaviour::Behaviour;
use crate::generate::test_for_gap;

/// Each has a folder named after its patch, since the tests of one class share a name.
pub fn write_tests(lab: &mut Lab) -> Result<()> {
    lab.fall_quiet();
    for position in 0..lab.found.findings.len() {
        let gap = &lab.found.findings[position];
        let (Verdict::TestGap, Some(Behaviour::Differs(difference)), Some(patch)) =
            (gap.verdict, &gap.behaviour, &gap.patch_file)
        else {
            continue;
        };
        let Ok(classes) = lab.workspace.compile(&gap.variant())? else { continue };
        lab.show("writing a test", Some(&gap.target), None);
        let tools = (lab.workspace, &lab.baseline, &mut lab.evaluator);
        if let Some((class, source)) = test_for_gap(lab.run, tools, &gap.target, (&classes, &difference.input))? {
            let file = format!("{}/{class}.java", patch.trim_end_matches(".patch"));
            lab.run.output.write(&file, &source)?;
            let gap = &mut lab.found.findings[position];
            (gap.test_file, gap.test_source) = (Some(file), source);
        }
    }
    Ok(())
}
