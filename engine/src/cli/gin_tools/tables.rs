//! Gin's tools that only read and write tables.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use globset::Glob;
use itertools::Itertools;

use super::flags::value;
use super::{Call, Tool, read_table, write_table};
use crate::run::Finished;
use crate::table;
use crate::{Error, Host, IoContext, Result};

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

fn merge_profiles(call: &mut Call) -> Result<Finished> {
    let (folder, output) = (call.flags.existing("d")?, call.flags.path("of")?);
    let mut inputs = BTreeSet::new();
    for pattern in call.flags.required("if")?.split(',').map(|pattern| folder.join(pattern.trim())) {
        let (parent, name) = (pattern.parent().unwrap_or(&folder), pattern.file_name().unwrap_or_default());
        let glob = Glob::new(&name.to_string_lossy())
            .map_err(|cause| Error::Input(format!("`-if` is no pattern: {cause}.")))?;
        let (glob, entries) = (glob.compile_matcher(), parent.read_dir().cannot("list", parent)?.flatten());
        let files = entries.filter(|entry| glob.is_match(entry.file_name())).map(|entry| entry.path());
        let files: Vec<PathBuf> = files.filter(|file| *file != output).collect();
        if files.is_empty() {
            return Err(Error::Input(format!("no file matches {}. Check `-if` and `-d`.", pattern.display())));
        }
        inputs.extend(files);
    }
    let least = usize::try_from(call.flags.number("n")?).unwrap_or(usize::MAX).min(inputs.len());
    let (mut project, mut methods) =
        (String::new(), BTreeMap::<String, (BTreeSet<&PathBuf>, u64, BTreeSet<String>)>::new());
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
    let rows = (1..).zip(kept.sorted_by_key(|(_, (_, total, _))| Reverse(*total))).map(
        |(rank, (method, (_, total, tests)))| {
            vec![project.clone(), rank.to_string(), method, total.to_string(), tests.iter().join(",")]
        },
    );
    write_table(&output, &["Project", "Rank", "Method", "Count", "Tests"], rows)?;
    call.console.info(&format!("Merged {} profiles into {}", inputs.len(), output.display()));
    Ok(Finished::default())
}

fn aggregate(call: &mut Call) -> Result<Finished> {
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
        let sums =
            [&passed as &dyn ToString, &(passed == all), &all, &sum(2)?, &sum(3)?, &count(1)].map(ToString::to_string);
        // A spreadsheet saves `TRUE`.
        let plain = |cell: String| if cell.to_lowercase().parse::<bool>().is_ok() { cell.to_lowercase() } else { cell };
        Ok(kept.into_iter().chain(sums).chain([no_op, edits_valid]).map(plain).collect())
    });
    write_table(&output, &[&KEPT[..], &SUMS].concat(), summed.collect::<Result<Vec<_>>>()?)?;
    call.console.info(&format!("All done. Results written to {}", output.display()));
    Ok(Finished::default())
}

fn number(text: &str, what: &str, file: &std::path::Path) -> Result<u64> {
    table::whole_number(text).ok_or_else(|| {
        Error::Input(format!(
            "{} has `{text:.50}` as a {what}. Write a whole number, without separators.",
            file.display()
        ))
    })
}
