//! Mutation and crossover. Afterwards every statement still has arguments of the right types.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedMutRandom, IndexedRandom};

use super::api::{ApiMember, Ty};
use super::build::Builder;
use super::literals::whole;
use super::sequence::{Sequence, Statement, Value, without};

const MOST_INSPECTIONS: usize = 6;

impl Builder<'_> {
    /// Makes a few calls, the last of them to `member`.
    pub fn fresh(&mut self, member: usize) -> Sequence {
        let mut test = Sequence::new();
        while self.rng.random_bool(0.35) {
            self.any_call(&mut test);
        }
        self.call(member, None, &mut test, 0);
        test
    }

    pub fn mutate(&mut self, mut test: Sequence) -> Sequence {
        loop {
            // What a goal depends on is mostly near the end.
            let count = test.len().max(1);
            let at = self.rng.random_range(0..count).max(self.rng.random_range(0..count));
            test = match self.rng.random_range(0..20) {
                _ if test.is_empty() => self.inserting(&test, 0, Builder::any_call),
                0..12 => self.change(&test, at),
                12 => without(&test, at),
                13 => self.inserting(&test, test.len(), Builder::any_call),
                14 => self.inserting(&test, at, |_, start| start.push(test[at].clone())),
                15 => self.replace(&test, at),
                _ => self.inserting(&test, at, Builder::any_call),
            };
            if self.rng.random_bool(0.6) {
                return test;
            }
        }
    }

    /// Joins the start of one test to the end of another, whose lost variables are replaced by ones of the same types.
    pub fn cross(&mut self, one: &[Statement], other: &[Statement]) -> Sequence {
        let start = one[..self.rng.random_range(0..=one.len())].to_vec();
        let cut = self.rng.random_range(0..other.len().max(1));
        self.append(start, other, cut, vec![None; cut])
    }

    /// Appends calls that tell the state of what the last call made or used, and of what those calls give.
    pub fn inspected(&mut self, mut test: Sequence) -> Sequence {
        let (api, Some(last)) = (self.api, test.len().checked_sub(1)) else { return test };
        let mut objects = (0..=last).filter(|&at| at == last || test[last].uses(at)).collect_vec();
        objects.push(self.rng.random_range(0..=last));
        for _ in 0..MOST_INSPECTIONS {
            let calls = objects.iter().filter_map(|&number| Some((number, api.result_of(&test[number])?)));
            let calls = calls.flat_map(|(number, ty)| {
                // Each type of item has its own `get`.
                let gives_item = |it: &ApiMember| it.result.as_ref().is_some_and(|it| it.name == ty.item(0).name);
                let fits = |it: &ApiMember| it.inspector && (it.parameters.len() == 1 || gives_item(it));
                self.methods_of(&ty.name)
                    .iter()
                    .filter(|&&it| fits(&api.members[it]))
                    .map(|&it| (it, number))
                    .collect_vec()
            });
            let calls = calls.collect_vec();
            // The latest result is the likeliest to be looked into.
            let weight = |(_, number): &(usize, usize)| if number + 1 == test.len() { 8 } else { 1 };
            let Ok(&(member, number)) = calls.choose_weighted(&mut self.rng, weight) else { break };
            let index =
                api.members[member].parameters.get(1).map(|ty| whole(&ty.name, self.rng.random_bool(0.2).into()));
            objects.push(test.len());
            test.push(Statement { member, arguments: [Value::Variable { number }].into_iter().chain(index).collect() });
        }
        test
    }

    /// Puts a text into one of a test's strings, or in the place of one.
    pub fn plant(&mut self, literal: &str, test: &mut Sequence) {
        let mut texts = test.iter_mut().flat_map(|it| &mut it.arguments).flat_map(Value::texts).collect_vec();
        let Some(text) = texts.choose_mut(&mut self.rng) else { return };
        let places = text.char_indices().map(|(at, _)| at).chain([text.len()]).collect_vec();
        match places.choose(&mut self.rng).filter(|_| self.rng.random_bool(0.8)) {
            Some(&at) => text.insert_str(at, literal),
            None => literal.clone_into(text),
        }
    }

    fn any_call(&mut self, test: &mut Sequence) {
        if !test.is_empty() && self.rng.random_bool(0.6) {
            let variable = self.rng.random_range(0..test.len());
            if self.use_variable(variable, test, 0).is_some() {
                return;
            }
        }
        let member = self.choose(&self.api.focus, |member| if member.inspector { 0.3 } else { 1.0 });
        member.and_then(|member| self.call(member, None, test, 0));
    }

    /// `add` appends to the statements before `at`.
    fn inserting(&mut self, test: &[Statement], at: usize, add: impl FnOnce(&mut Self, &mut Sequence)) -> Sequence {
        let mut start = test[..at].to_vec();
        add(self, &mut start);
        self.append(start, test, at, (0..at).map(Some).collect())
    }

    /// Makes another way to a statement's result, or a call of a namesake.
    fn replace(&mut self, test: &[Statement], at: usize) -> Sequence {
        let (api, mut start) = (self.api, test[..at].to_vec());
        let old = &api.members[test[at].member];
        let is_like = |new: &ApiMember| {
            new.name == old.name || new.result.as_ref().zip(old.result.as_ref()).is_some_and(|(a, b)| a.name == b.name)
        };
        let others = api.members.iter().positions(is_like).collect_vec();
        let made = self.choose(&others, |_| 1.0).and_then(|member| self.call(member, None, &mut start, 1));
        let type_of = |statement: &Statement| api.result_of(statement).map(|ty| ty.name.clone());
        let made = made.filter(|&made| type_of(&start[made]) == type_of(&test[at]));
        self.append(start, test, at + 1, (0..at).map(Some).chain([made]).collect())
    }

    /// Adds the statements of `test` from `from` on. `places` says where its earlier variables are now.
    fn append(
        &mut self,
        mut start: Sequence,
        test: &[Statement],
        from: usize,
        mut places: Vec<Option<usize>>,
    ) -> Sequence {
        for statement in &test[from..] {
            let (mut statement, mut is_whole) = (statement.clone(), true);
            statement.renumber(|old| {
                let ty = self.api.result_of(&test[old]);
                places[old] = places[old].or_else(|| match self.variable(ty?, &start)? {
                    Value::Variable { number } => Some(number),
                    _ => None,
                });
                is_whole &= places[old].is_some();
                places[old].unwrap_or(old)
            });
            places.push(match is_whole {
                true => Some(start.len()).inspect(|_| start.push(statement)),
                false => self.call(statement.member, None, &mut start, 0),
            });
        }
        start
    }

    fn change(&mut self, test: &[Statement], at: usize) -> Sequence {
        let (api, mut start) = (self.api, test[..at].to_vec());
        let mut statement = test[at].clone();
        let member = &api.members[statement.member];
        let positions: Vec<usize> = (0..statement.arguments.len()).collect();
        let is_variable = |&position: &usize| matches!(statement.arguments[position], Value::Variable { .. });
        let Ok(&position) = positions.choose_weighted(&mut self.rng, |it| if is_variable(it) { 1 } else { 4 }) else {
            return self.inserting(test, at, Builder::any_call);
        };
        let is_fixed = member.is_stub_result(position);
        let old = &statement.arguments[position];
        let near =
            self.rng.random_bool(0.7).then(|| self.near(old, &member.parameters[position], &mut start)).flatten();
        let near = near.filter(|value| !is_fixed || !value.uses(&|_| true));
        if let Some(new) = near.or_else(|| self.argument(statement.member, position, None, &mut start, 0)) {
            statement.arguments[position] = new;
        }
        start.push(statement);
        let places = (0..at).chain([start.len() - 1]).map(Some).collect();
        self.append(start, test, at + 1, places)
    }

    fn near(&mut self, value: &Value, ty: &Ty, test: &mut Sequence) -> Option<Value> {
        let Value::Group { ty: name, items } = value else { return self.literals.near(value, &mut self.rng) };
        if let Some(edited) = self.rng.random_bool(0.7).then(|| self.literals.near(value, &mut self.rng)).flatten() {
            return Some(edited);
        }
        let ty = if name.ends_with("[]") { &Ty::named(name) } else { ty };
        let (mut items, width) = (items.clone(), 1 + usize::from(self.api.is_map(name)));
        let at = self.rng.random_range(0..=items.len());
        let entry = at - at % width;
        match self.rng.random_range(0..6) {
            0 if at < items.len() => drop(items.drain(entry..entry + width)),
            1 if items.len() < 100 => items.extend_from_within(entry..),
            2..5 if at < items.len() => {
                let near = self.rng.random::<bool>().then(|| self.near(&items[at], &ty.item(at), test)).flatten();
                items[at] = near.unwrap_or_else(|| self.value(&ty.item(at), test, 1));
            }
            _ => {
                let new: Vec<Value> = (0..width).map(|part| self.value(&ty.item(part), test, 1)).collect();
                items.splice(entry..entry, new);
            }
        }
        Some(Value::Group { ty: name.clone(), items })
    }
}
