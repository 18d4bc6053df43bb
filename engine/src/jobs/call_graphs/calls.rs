//! The calls that each method's bytecode can make, with what it takes for a graph to need them.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use strum::Display;

use super::graph::{Algorithm, Graph};
use super::program::{Class, INITIALISER, Member, PRIVATE, Program, STATIC, Site, SiteKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum Kind {
    #[strum(to_string = "a static call")]
    Static,
    #[strum(to_string = "a call of a constructor")]
    Constructor,
    #[strum(to_string = "a call of a private or a `super` method")]
    Special,
    #[strum(to_string = "a virtual call")]
    Virtual,
    #[strum(to_string = "a static initialiser")]
    Initialiser,
    #[strum(to_string = "the target of a lambda or a method reference")]
    Function,
}

/// What sets a call apart from the plainest of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display)]
pub enum Detail {
    #[strum(to_string = "")]
    None,
    #[strum(to_string = " that is inherited")]
    Inherited,
    #[strum(to_string = " that leads to a default method")]
    Default,
    #[strum(to_string = " through a type of the JDK or a library")]
    ThroughLibrary,
    #[strum(to_string = " that is a constructor")]
    Constructor,
    #[strum(to_string = " of a superclass")]
    Superclass,
    #[strum(to_string = " in an exception handler")]
    InHandler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Construct(pub Kind, pub Detail);

impl fmt::Display for Construct {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.0, self.1)
    }
}

#[derive(Clone)]
pub struct Call {
    pub callee: String,
    pub construct: Construct,
    /// A virtual call needs an object of one of these classes. There are none if only abstract ones have the callee.
    pub receivers: Vec<String>,
    /// The bytecode names a type that is not the program's.
    is_through_library: bool,
    /// A lambda runs only where the program calls this method of its interface.
    function: Option<String>,
}

/// The calls of every method, by its name.
pub struct Calls<'p> {
    program: &'p Program,
    by_caller: HashMap<String, Vec<Arc<[Call]>>>,
    /// The names of the methods that method references name.
    referenced: HashSet<&'p str>,
}

/// What the methods of one graph do.
pub struct Reach<'g> {
    pub graph: &'g Graph,
    made: HashSet<&'g str>,
    invoked: HashSet<String>,
}

impl Kind {
    /// Frameworks differ in who is said to call such a method, so it need only be in the graph.
    pub fn has_no_caller(self) -> bool {
        matches!(self, Kind::Initialiser | Kind::Function)
    }
}

impl Call {
    fn direct(callee: Member, kind: Kind, detail: Detail) -> Call {
        Call {
            callee: callee.to_string(),
            construct: Construct(kind, detail),
            receivers: Vec::new(),
            is_through_library: false,
            function: None,
        }
    }

    pub fn is_in(&self, graph: &Graph, caller: &str) -> bool {
        if self.construct.0.has_no_caller() {
            graph.has_node(&self.callee)
        } else {
            graph.has_edge(caller, &self.callee)
        }
    }
}

impl<'p> Calls<'p> {
    pub fn of(program: &'p Program) -> Calls<'p> {
        let mut known = HashMap::new();
        let mut at = |site: &'p Site| {
            let key = (site.kind as u8, &site.owner, &site.name, &site.descriptor, &site.function, site.is_in_handler);
            Arc::clone(known.entry(key).or_insert_with(|| calls_at(program, site).into()))
        };
        let callers = program.members().filter(|it| !it.method.is_glue());
        let by_caller = callers.map(|it| (it.to_string(), it.method.sites.iter().map(&mut at).collect())).collect();
        let sites = program.members().flat_map(|it| &it.method.sites);
        let referenced = sites.filter(|site| site.kind == SiteKind::Function).map(|site| &*site.name).collect();
        Calls { program, by_caller, referenced }
    }

    pub fn is_referenced(&self, name: &str) -> bool {
        self.referenced.contains(name)
    }

    pub fn from(&self, caller: &str) -> impl Iterator<Item = &Call> {
        self.by_caller.get(caller).into_iter().flatten().flat_map(|calls| calls.iter())
    }

    pub fn reach<'g>(&self, graph: &'g Graph) -> Reach<'g>
    where
        'p: 'g,
    {
        let sites = graph.nodes().filter_map(|node| self.program.member(node)).flat_map(|it| &it.method.sites);
        // A framework may have found a handler dead, and what it makes or calls with it.
        let sites = sites.filter(|site| !site.is_in_handler).collect_vec();
        let of_kind = |kind| sites.iter().filter(move |site| site.kind == kind);
        let invoked = of_kind(SiteKind::Virtual).map(|site| format!("{}.{}", site.owner, site.signature()));
        Reach { graph, made: of_kind(SiteKind::New).map(|site| &*site.owner).collect(), invoked: invoked.collect() }
    }

    /// Whether a graph that has the caller is unsound without the call. A points-to analysis may lose an object in
    /// the code that it is not given, so it is held only to calls that need no object.
    pub fn is_needed(&self, call: &Call, caller: &str, reach: &Reach, is_real: bool) -> bool {
        let name = |method: &str| self.program.member(method).map(|it| &it.method.name);
        let is_resolved =
            || self.from(caller).any(|it| name(&it.callee) == name(&call.callee) && it.is_in(reach.graph, caller));
        let is_handled = |it: &Call| it.construct.1 == Detail::InHandler && it.is_in(reach.graph, caller);
        match (call.construct.0, reach.graph.algorithm) {
            // A framework that follows a method's handlers may know which of their branches cannot run.
            _ if !is_real && call.construct.1 == Detail::InHandler && self.from(caller).any(is_handled) => false,
            // A framework may have inferred a narrower type for the receiver than the bytecode names.
            (Kind::Virtual, _) if !is_real && (call.is_through_library || is_resolved()) => false,
            (Kind::Virtual, Algorithm::Cha) => !call.receivers.is_empty(),
            (Kind::Virtual, Algorithm::Rta) => call.receivers.iter().any(|class| reach.made.contains(&**class)),
            (Kind::Virtual, Algorithm::Other) => is_real && call.receivers.iter().any(|it| reach.made.contains(&**it)),
            (Kind::Virtual | Kind::Special | Kind::Function, Algorithm::PointsTo) => false,
            (Kind::Function, Algorithm::Other) => false,
            (Kind::Function, _) => call.function.as_ref().is_some_and(|it| reach.invoked.contains(it)),
            _ => true,
        }
    }
}

fn calls_at(program: &Program, site: &Site) -> Vec<Call> {
    let named = program.dispatch(&site.owner, &site.signature());
    let is_fixed = site.kind != SiteKind::Virtual || named.is_some_and(|it| it.method.is(PRIVATE));
    let mut calls = match site.kind {
        SiteKind::New => initialisers(program, program.classes.get(&site.owner), site),
        SiteKind::StaticField => initialisers(program, program.field_owner(site), site),
        SiteKind::Static => initialisers(program, named.map(|it| it.class), site),
        _ => Vec::new(),
    };
    let target = named.and_then(|it| program.past_glue(it)).filter(|it| !it.method.is_abstract());
    if site.kind == SiteKind::Function {
        // The target of a reference to an instance method depends on its receiver.
        let detail = if site.name == "<init>" { Detail::Constructor } else { Detail::None };
        let call = target.filter(|it| it.method.is(STATIC | PRIVATE) || site.name == "<init>");
        calls.extend(
            call.map(|it| Call { function: site.function.clone(), ..Call::direct(it, Kind::Function, detail) }),
        );
    } else if site.is_call() && is_fixed {
        let kind = match site.kind {
            SiteKind::Static => Kind::Static,
            _ if site.name == "<init>" => Kind::Constructor,
            _ => Kind::Special,
        };
        calls.extend(target.map(|it| Call::direct(it, kind, detail_of(program, site, &site.owner, it))));
    } else if site.is_call() {
        calls.extend(dispatches(program, site, named));
    }
    for call in calls.iter_mut().filter(|_| site.is_in_handler) {
        call.construct.1 = Detail::InHandler;
    }
    calls
}

fn initialisers(program: &Program, class: Option<&Class>, site: &Site) -> Vec<Call> {
    let Some(class) = class else { return Vec::new() };
    let calls = program.superclasses(&class.name).filter_map(|each| {
        let detail = match (each.name == class.name, class.name == site.owner) {
            (true, true) => Detail::None,
            (true, false) => Detail::Inherited,
            (false, _) => Detail::Superclass,
        };
        Some(Call::direct(program.declared(&each.name, INITIALISER)?, Kind::Initialiser, detail))
    });
    calls.collect()
}

fn dispatches(program: &Program, site: &Site, named: Option<Member>) -> impl Iterator<Item = Call> {
    let package = |class: &Class| class.name.rsplit_once('.').map(|(package, _)| package.to_owned());
    let targets = program.subtypes(&site.owner).filter_map(|class| {
        let found = program.dispatch(&class.name, &site.signature())?;
        let callee = program.past_glue(found).filter(|it| !it.method.is_abstract())?;
        let overrides = named.is_none_or(|it| !it.is_package_private() || package(it.class) == package(found.class));
        let is_receiver = !class.is_abstract && class.is_complete && overrides;
        Some((
            callee.to_string(),
            (detail_of(program, site, &class.name, found), is_receiver.then(|| class.name.clone())),
        ))
    });
    let is_through_library = !program.classes.contains_key(&site.owner);
    targets.into_group_map().into_iter().map(move |(callee, ways)| Call {
        callee,
        is_through_library,
        construct: Construct(Kind::Virtual, ways.iter().map(|(detail, _)| *detail).min().unwrap_or(Detail::None)),
        receivers: ways.into_iter().filter_map(|(_, receiver)| receiver).collect(),
        function: None,
    })
}

fn detail_of(program: &Program, site: &Site, receiver: &str, callee: Member) -> Detail {
    let is_below = callee.class.name == site.owner || callee.class.ancestors.contains(&site.owner);
    if !program.classes.contains_key(&site.owner) {
        Detail::ThroughLibrary
    } else if callee.class.is_interface && callee.class.name != receiver {
        Detail::Default
    } else if is_below {
        Detail::None
    } else {
        Detail::Inherited
    }
}
