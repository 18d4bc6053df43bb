//! Reads what a framework says of a program. `docs/call-graphs.md` has the format.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::iter::successors;

use itertools::Itertools;
use serde::Serialize;
use strum::{Display, EnumString};

use super::program::Program;

pub const ENTRY: &str = "gin.Driver.main([Ljava/lang/String;)V";
const FACTS: [&str; 6] = ["supertype", "field", "method", "calls", "accesses", "catches"];

/// The least precise comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, EnumString, Serialize)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[serde(rename_all = "kebab-case")]
pub enum Algorithm {
    Cha,
    Rta,
    PointsTo,
    Other,
}

/// It holds only the program's own methods, without bridges and accessors.
pub struct Graph {
    pub algorithm: Algorithm,
    callees: HashMap<String, HashSet<String>>,
}

#[derive(Default)]
pub struct View {
    pub graphs: BTreeMap<Algorithm, Graph>,
    /// The classes and the bodies of methods that are described.
    pub described: HashSet<String>,
    /// By the kind of fact, and by its class or method.
    pub facts: HashMap<(&'static str, String), BTreeSet<String>>,
    /// An algorithm or a method, and how the framework failed on it.
    pub failures: Vec<(String, String)>,
}

impl Graph {
    pub fn nodes(&self) -> impl Iterator<Item = &String> {
        self.callees.keys()
    }

    pub fn edges(&self) -> impl Iterator<Item = (&String, &String)> {
        self.callees.iter().flat_map(|(caller, callees)| callees.iter().map(move |callee| (caller, callee)))
    }

    pub fn has_node(&self, method: &str) -> bool {
        self.callees.contains_key(method)
    }

    pub fn has_edge(&self, caller: &str, callee: &str) -> bool {
        self.callees.get(caller).is_some_and(|callees| callees.contains(callee))
    }

    /// The shortest way from the entry point to a method. It is that method alone if only other code leads there.
    pub fn path_to(&self, method: &str) -> Vec<String> {
        let (mut callers, mut pending) = (HashMap::from([(ENTRY, None)]), VecDeque::from([ENTRY]));
        while let Some(caller) = pending.pop_front().filter(|_| !callers.contains_key(method)) {
            for callee in self.callees.get(caller).into_iter().flatten().sorted() {
                callers.entry(callee).or_insert_with(|| {
                    pending.push_back(callee);
                    Some(caller)
                });
            }
        }
        let mut path = successors(Some(method), |it| *callers.get(it)?).map(String::from).collect_vec();
        path.reverse();
        path
    }
}

impl View {
    /// The error says which line is not understood.
    pub fn parse(text: &str, program: &Program) -> Result<View, String> {
        let mut view = View::default();
        let mut known = HashMap::new();
        // Gives a method of the program that has a body, and says whether it was reached by way of glue.
        let mut own = |name| -> Option<(String, bool)> {
            let find = || {
                let named = program.member(&method_name(name))?;
                let member = program.past_glue(named).filter(|it| !it.method.is_abstract())?;
                Some((member.to_string(), named.method.is_glue()))
            };
            known.entry(name).or_insert_with(find).clone()
        };
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let columns = line.trim().split('\t').map(str::trim).collect_vec();
            let (algorithm, caller, callee) = match columns[..] {
                ["node", algorithm, method] => (algorithm, method, None),
                ["edge", algorithm, caller, callee] => (algorithm, caller, Some(callee)),
                [caller, callee] if caller.contains('(') => ("other", caller, Some(callee)),
                _ if view.add_fact(&columns) => continue,
                _ => return Err(format!("line {number} is no node, edge or fact: {line:.200}")),
            };
            let algorithm =
                algorithm.parse().map_err(|_| format!("line {number} has no known algorithm: {line:.200}"))?;
            let graph = view.graphs.entry(algorithm).or_insert_with(|| Graph { algorithm, callees: HashMap::new() });
            let (caller, callee) = (own(caller), callee.and_then(&mut own).map(|(callee, _)| callee));
            if let Some(callee) = &callee {
                graph.callees.entry(callee.clone()).or_default();
            }
            if let Some((caller, false)) = caller {
                graph.callees.entry(caller).or_default().extend(callee);
            }
        }
        Ok(view)
    }

    fn add_fact(&mut self, columns: &[&str]) -> bool {
        match *columns {
            ["class" | "body", subject] => drop(self.described.insert(method_name(subject))),
            ["failed", subject, how] => self.failures.push((method_name(subject), how.to_owned())),
            [kind, subject, object] => {
                let Some(kind) = FACTS.into_iter().find(|&known| known == kind) else { return false };
                self.facts.entry((kind, method_name(subject))).or_default().insert(method_name(object));
            }
            _ => return false,
        }
        true
    }
}

/// Turns Soot's `<p.A: long size(int)>`, which Doop writes too, into `p.A.size(I)J`. Any other name stays.
fn method_name(name: &str) -> String {
    let convert = || {
        let (class, rest) = name.strip_prefix('<')?.strip_suffix(")>")?.split_once(": ")?;
        let (result, rest) = rest.split_once(' ')?;
        let (method, parameters) = rest.split_once('(')?;
        let parameters = parameters.split(',').map(str::trim).filter(|it| !it.is_empty()).map(descriptor).join("");
        Some(format!("{class}.{method}({parameters}){}", descriptor(result)))
    };
    convert().unwrap_or_else(|| name.to_owned())
}

fn descriptor(ty: &str) -> String {
    const PRIMITIVES: &str = "void:V boolean:Z byte:B char:C short:S int:I long:J float:F double:D";
    let element = ty.trim_end_matches("[]");
    let letter = PRIMITIVES.split(' ').find_map(|pair| pair.strip_prefix(element)?.strip_prefix(':'));
    let element_code = letter.map_or_else(|| format!("L{};", element.replace('.', "/")), String::from);
    "[".repeat((ty.len() - element.len()) / 2) + &element_code
}

#[test]
fn soots_names_become_the_jvms() {
    assert_eq!(method_name("<p.A$B: long[][] size(int,java.lang.String[])>"), "p.A$B.size(I[Ljava/lang/String;)[[J");
    assert_eq!(method_name("<p.A: void <init>()>"), "p.A.<init>()V");
    assert_eq!(method_name("<clinit>"), "<clinit>");
}
