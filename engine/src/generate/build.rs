//! Makes calls, and values of the types that they need. Whatever a value needs is appended to the test first.

use std::collections::HashMap;
use std::rc::Rc;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;

use super::api::{Api, ApiMember, BOXES, Example, Kind, OBJECT, STRING, Ty};
use super::literals::{Literals, encoded};
use super::sequence::{Name, Sequence, Statement, TEXT_ARRAYS, Value};

const DEEPEST: usize = 4;
const COLLECTIONS: [&str; 8] = [
    "java.util.ArrayList",
    "java.util.LinkedHashSet",
    "java.util.LinkedHashMap",
    "java.util.LinkedList",
    "java.util.TreeSet",
    "java.util.TreeMap",
    "java.util.Properties",
    "java.util.concurrent.ConcurrentHashMap",
];

pub struct Builder<'a> {
    pub api: &'a Api,
    pub literals: Literals,
    pub most_statements: usize,
    pub rng: ChaCha8Rng,
    /// For each member, this counts how often it ran, and how often it was cut off or threw.
    record: Vec<(f64, f64)>,
    examples: HashMap<usize, Vec<&'a Example>>,
    makers: HashMap<Name, Rc<[usize]>>,
    methods: HashMap<Name, Rc<[usize]>>,
}

impl<'a> Builder<'a> {
    pub fn new(api: &'a Api, literals: Literals, most_statements: usize, rng: ChaCha8Rng) -> Builder<'a> {
        let (record, examples) =
            (vec![(1.0, 0.0); api.members.len()], api.examples.iter().into_group_map_by(|it| it.member));
        Builder {
            api,
            literals,
            most_statements,
            rng,
            record,
            examples,
            makers: HashMap::new(),
            methods: HashMap::new(),
        }
    }

    /// Members that mostly fail are seldom chosen to make or to set up an object.
    pub fn note(&mut self, member: usize, failures: f64) {
        self.record[member].0 += 1.0;
        self.record[member].1 += failures;
    }

    /// Appends a call. `None` if there is no receiver to be had.
    pub fn call(&mut self, member: usize, receiver: Option<usize>, test: &mut Sequence, depth: usize) -> Option<usize> {
        let description = &self.api.members[member];
        let example = self.examples.get(&member).and_then(|all| all.choose(&mut self.rng)).copied();
        let example = example.filter(|_| self.rng.random_bool(0.4));
        let mut arguments = Vec::new();
        for position in 0..description.parameters.len() {
            arguments.push(match receiver.filter(|_| position == 0) {
                Some(number) => Value::Variable { number },
                None => self.argument(member, position, example, test, depth)?,
            });
        }
        test.push(Statement { member, arguments });
        Some(test.len() - 1)
    }

    pub fn argument(
        &mut self,
        member: usize,
        position: usize,
        example: Option<&Example>,
        test: &mut Sequence,
        depth: usize,
    ) -> Option<Value> {
        let api = self.api;
        let (member, ty) = (&api.members[member], &api.members[member].parameters[position]);
        let shown = example.map(|example| (&example.values[position], &example.classes[position]));
        let learnt =
            shown.filter(|(_, class)| **class != ty.name && api.fits(class, &ty.name)).map(|(_, it)| Ty::named(it));
        if position == 0 && member.kind == Kind::Instance {
            let mut receiver = |ty| self.object(ty, test, depth).filter(|it| *it != Value::Null);
            return learnt.as_ref().and_then(&mut receiver).or_else(|| receiver(ty));
        } else if member.is_stub_result(position) {
            // Old Java lets an anonymous class use only final variables.
            return Some(
                self.plain(ty, &mut Sequence::new(), DEEPEST)
                    .filter(|it| !matches!(it, Value::Group { .. }))
                    .unwrap_or(Value::Null),
            );
        }
        Some(match shown {
            Some((Value::Opaque, _)) | None => self.value(learnt.as_ref().unwrap_or(ty), test, depth),
            Some((Value::Group { ty: name, .. }, _)) if !api.fits(name, &ty.name) => self.value(ty, test, depth),
            Some((value, _)) => value.clone(),
        })
    }

    pub fn value(&mut self, ty: &Ty, test: &mut Sequence, depth: usize) -> Value {
        if !ty.is_primitive() && self.rng.random_bool(if depth == 0 { 0.06 } else { 0.02 }) {
            return Value::Null;
        }
        let tested = self.api.tested_types.iter().filter(|it| **it != ty.name && self.api.fits(it, &ty.name));
        if let Some(tested) = tested.choose(&mut self.rng).filter(|_| self.rng.random_bool(0.3)) {
            return self.value(&Ty::named(tested), test, depth);
        }
        let is_vague = [OBJECT, "java.lang.Comparable", "java.io.Serializable"].contains(&&*ty.name);
        let echo = self.rng.random_bool(0.2).then(|| self.echo(ty, test)).flatten();
        let reused = self.rng.random_bool(if is_vague { 0.25 } else { 0.1 }).then(|| self.variable(ty, test)).flatten();
        let made = |builder: &mut Builder, test: &mut Sequence| {
            let focus = &builder.api.members[*builder.api.focus.choose(&mut builder.rng)?];
            let ty = if is_vague && builder.api.fits(&focus.owner, &ty.name) { &Ty::named(&focus.owner) } else { ty };
            builder.object(ty, test, depth)
        };
        let known = echo.or(reused).or_else(|| self.rng.random_bool(0.12).then(|| made(self, test)).flatten());
        known.or_else(|| self.plain(ty, test, depth)).or_else(|| self.object(ty, test, depth)).unwrap_or(Value::Null)
    }

    /// Draws a literal that the test already has, since a key that is looked up should be one that was put in.
    fn echo(&mut self, ty: &Ty, test: &Sequence) -> Option<Value> {
        let values = test.iter().flat_map(|statement| &statement.arguments);
        let values = values
            .flat_map(|it| if let Value::Group { items, .. } = it { &items[..] } else { std::slice::from_ref(it) });
        let fitting = values.filter(|value| match value {
            Value::Text { .. } => self.api.fits(STRING, &ty.name),
            Value::Whole { ty: name, .. } | Value::Real { ty: name, .. } => self.api.fits(name, &ty.name),
            _ => false,
        });
        fitting.collect_vec().choose(&mut self.rng).copied().cloned()
    }

    /// Draws a value that is written in its place, if the type has any.
    fn plain(&mut self, ty: &Ty, test: &mut Sequence, depth: usize) -> Option<Value> {
        let api = self.api;
        let primitives =
            BOXES.iter().map(|(primitive, _)| *primitive).filter(|it| api.fits(it, &ty.name)).collect_vec();
        if api.fits(STRING, &ty.name) && (primitives.is_empty() || self.rng.random_bool(0.6)) {
            return Some(Value::Text { text: self.literals.text(&mut self.rng) });
        }
        if &*ty.name == OBJECT && depth < 2 && self.rng.random_bool(0.2) {
            let group = *[COLLECTIONS[0], COLLECTIONS[2]].choose(&mut self.rng)?;
            return self.plain(&Ty::named(group), test, depth + 1);
        }
        if let Some(primitive) = if self.rng.random() { primitives.first() } else { primitives.choose(&mut self.rng) } {
            return Some(self.literals.primitive(&(*primitive).into(), &mut self.rng));
        }
        if &*ty.name == "java.lang.Class" {
            let bound = ty.item(0).name;
            let fitting = api.types.keys().filter(|name| api.fits(name, &bound) && name.contains('.')).collect_vec();
            return Some(Value::Class { ty: (*fitting.choose(&mut self.rng)?).clone() });
        }
        if TEXT_ARRAYS.contains(&&*ty.name) && self.rng.random_bool(0.6) {
            return Some(encoded(&ty.name, &self.literals.text(&mut self.rng)));
        }
        let is_collection = ["java.lang.Iterable", "java.util.Map"].iter().any(|kind| api.fits(&ty.name, kind));
        let collection = COLLECTIONS.into_iter().find(|it| is_collection && api.fits(it, &ty.name)).map(Name::from);
        let name = collection.or(ty.name.ends_with("[]").then(|| ty.name.clone()))?;
        let length = if depth >= DEEPEST { 0 } else { *[0, 1, 1, 2, 2, 3, 4, 8].choose(&mut self.rng)? };
        let length =
            if ty.item(0).is_primitive() { length } else { length.min(3) } * (1 + usize::from(api.is_map(&name)));
        Some(Value::Group {
            ty: name,
            items: (0..length).map(|at| self.value(&ty.item(at), test, depth + 1)).collect(),
        })
    }

    /// Draws an earlier result, the latest being the likeliest.
    pub fn variable(&mut self, ty: &Ty, test: &[Statement]) -> Option<Value> {
        let fitting =
            test.iter().positions(|it| self.api.result_of(it).is_some_and(|it| self.api.fits(&it.name, &ty.name)));
        let fitting = fitting.collect_vec();
        let number = if self.rng.random() { fitting.last() } else { fitting.choose(&mut self.rng) };
        Some(Value::Variable { number: *number? })
    }

    fn object(&mut self, ty: &Ty, test: &mut Sequence, depth: usize) -> Option<Value> {
        let reused = self.variable(ty, test);
        if depth >= DEEPEST || reused.is_some() && self.rng.random_bool(0.8) {
            return reused;
        }
        let api = self.api;
        let makers = self.makers.entry(ty.name.clone()).or_insert_with(|| {
            let makes = |result: &Ty| api.fits(&result.name, &ty.name) && &*ty.name != OBJECT && !result.is_primitive();
            api.members.iter().positions(|member| member.result.as_ref().is_some_and(makes)).collect()
        });
        let makers = makers.clone();
        let fields = makers.iter().filter(|&&it| api.members[it].kind == Kind::Field).count() as f64;
        let maker = self.choose(&makers, |member| match member.kind {
            Kind::Field => fields.sqrt().recip(),
            Kind::Stub => 0.5,
            Kind::Instance if api.fits(&member.owner, &ty.name) => 0.03,
            Kind::Instance => 0.3,
            _ => (1.0 + (depth * member.parameters.len()) as f64).recip(),
        });
        let Some(number) = maker.and_then(|maker| self.call(maker, None, test, depth + 1)) else { return reused };
        let mut latest = number;
        while self.rng.random_bool(0.4) && test.len() < self.most_statements {
            // A fluent method may give a changed copy.
            let copy = self
                .use_variable(latest, test, depth + 1)
                .filter(|&it| api.result_of(&test[it]).is_some_and(|it| it.name == ty.name));
            latest = copy.unwrap_or(latest);
        }
        Some(Value::Variable { number: latest })
    }

    /// Appends a call on an earlier result.
    pub fn use_variable(&mut self, variable: usize, test: &mut Sequence, depth: usize) -> Option<usize> {
        let methods = self.methods_of(&self.api.result_of(&test[variable])?.name);
        let method = self.choose(&methods, |member| if member.inspector { 0.1 } else { 1.0 })?;
        self.call(method, Some(variable), test, depth)
    }

    pub fn methods_of(&mut self, ty: &Name) -> Rc<[usize]> {
        self.methods.entry(ty.clone()).or_insert_with(|| self.api.methods_of(ty).collect()).clone()
    }

    pub fn choose(&mut self, members: &[usize], weight: impl Fn(&ApiMember) -> f64) -> Option<usize> {
        let reliability = |(runs, failures): (f64, f64)| (1.0 - failures / runs).max(0.02);
        members
            .choose_weighted(&mut self.rng, |&it| weight(&self.api.members[it]) * reliability(self.record[it]))
            .ok()
            .copied()
    }
}
