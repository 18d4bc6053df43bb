//! Gin's tools that only read and write tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use globset::Glob;
use itertools::{Itertools, chain};

use super::flags::value;
use super::{Call, Tool, read_table, write_table};
use crate::{Error, IoContext, Result, table};

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        name: "MergeProfilerFiles",
        about: "Joins the profiles of several runs.",
        flags: &[&[
            value("d", "dir", "The folder of the profiles").or("."),
            value("if", "inputFiles", "Their names, comma-separated, with wildcards"),
            value("of", "outputFile", "The CSV file to write"),
            value("n", "n", "Keep the methods that at least this many have; by default all").or("-1"),
        ]],
        run: merge_profiles,
    },
    Tool {
        name: "AggregateRandomSamplerOutput",
        about: "Sums a sampler's rows to one for each patch.",
        flags: &[&[value("if", "inputFile", "A sampler's CSV file")]],
        run: aggregate,
    },
];

fn merge_profiles(call: &mut Call) -> Result<()> {
    let (folder, output) = (call.flags.existing("d")?, call.flags.path("of")?);
    let mut inputs = BTreeSet::new();
    for pattern in call.flags.required("if")?.split(',').map(|pattern| folder.join(pattern.trim())) {
        let (parent, name) = (pattern.parent().unwrap_or(&folder), pattern.file_name().unwrap_or_default());
        let glob = Glob::new(&name.to_string_lossy())
            .map_err(|cause| Error::Input(format!("`-if` is no pattern: {cause}.")))?;
        let (glob, entries) = (glob.compile_matcher(), parent.read_dir().cannot("list", parent)?.flatten());
        let files =
            entries.filter(|it| glob.is_match(it.file_name()) && it.path() != output).map(|it| it.path()).collect_vec();
        if files.is_empty() {
            return Err(Error::Input(format!("no file matches {}. Check `-if` and `-d`.", pattern.display())));
        }
        inputs.extend(files);
    }
    let least = usize::try_from(call.flags.number("n")?).unwrap_or(usize::MAX).min(inputs.len());
    let mut project = String::new();
    // For each method: the profiles that have it, its count over all of them, and its tests.
    let mut methods = BTreeMap::<_, (BTreeSet<_>, u64, BTreeSet<_>)>::new();
    for input in &inputs {
        for [name, method, count, tests] in read_table(input, ["Project", "Method", "Count", "Tests"])? {
            if method.is_empty() {
                let input = input.display();
                return Err(Error::Input(format!("{input} has a row with no Method, such as a total. Remove it.")));
            }
            let (files, total, all_tests) = methods.entry(method).or_default();
            files.insert(input);
            *total += number(&count, "Count", input)?;
            all_tests.extend(tests.split(',').map(str::trim).filter(|test| !test.is_empty()).map(str::to_owned));
            project = name;
        }
    }
    let kept = methods.into_iter().filter(|(_, (files, ..))| files.len() >= least);
    let ranked = kept.sorted_by_key(|(_, (_, total, _))| Reverse(*total)).zip(1..);
    let rows = ranked.map(|((method, (_, total, tests)), rank)| {
        table::cells([&project, &rank, &method, &total, &tests.iter().join(",")])
    });
    write_table(&output, &["Project", "Rank", "Method", "Count", "Tests"], rows)?;
    call.say(format!("Merged {} profiles into {}", inputs.len(), output.display()));
    Ok(())
}

fn aggregate(call: &mut Call) -> Result<()> {
    const KEPT: [&str; 6] = ["PatchIndex", "PatchSize", "Patch", "MethodIndex", "PatchValid", "PatchCompiled"];
    const SUMS: [&str; 8] = [
        "TestPassedCount",
        "AllTestsPassed",
        "TestCount",
        "TestExecutionTimeTotal(ns)",
        "TestCPUTimeTotal(ns)",
        "TestTimedOutCount",
        "NoOp",
        "EditsValid",
    ];
    let input = call.flags.path("if")?;
    let output = PathBuf::from(format!("{}_aggregated.csv", input.display()));
    let tests = read_table(
        &input,
        ["TestPassed", "TestTimedOut", "TestExecutionTime(ns)", "TestCPUTime(ns)", "NoOp", "EditsValid"],
    )?;
    let rows = read_table(&input, KEPT)?.into_iter().zip(tests).collect_vec();
    let summed = rows.chunk_by(|one, other| one.0[0] == other.0[0]).map(|rows| {
        let count = |at: usize| rows.iter().filter(|(_, test)| test[at].eq_ignore_ascii_case("true")).count();
        let sum = |at: usize| rows.iter().map(|(_, test)| number(&test[at], "time", &input)).sum::<Result<u64>>();
        let (kept, [.., no_op, edits_valid]) = rows[0].clone();
        let (passed, all) = (count(0), rows.len());
        let sums = table::cells([&passed, &(passed == all), &all, &sum(2)?, &sum(3)?, &count(1), &no_op, &edits_valid]);
        // A spreadsheet may have saved `true` as `TRUE`.
        let plain = |cell: String| if cell.to_lowercase().parse::<bool>().is_ok() { cell.to_lowercase() } else { cell };
        Ok(chain(kept, sums).map(plain))
    });
    write_table(&output, &[&KEPT[..], &SUMS].concat(), summed.collect::<Result<Vec<_>>>()?)?;
    call.say(format!("All done. Results written to {}", output.display()));
    Ok(())
}

fn number(text: &str, what: &str, file: &Path) -> Result<u64> {
    table::whole_number(text).ok_or_else(|| {
        Error::Input(format!(
            "{} has `{text:.50}` as a {what}. Write a whole number, without separators.",
            file.display()
        ))
    })
}
