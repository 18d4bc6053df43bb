//! Proves that indices lie within strings, from the tests and declarations on the way to them.

use itertools::Itertools;

use crate::edit::rewrite::{Code, Loop, STRING, Variable};
use crate::source::kinds::*;

/// What is known about `int` values at one place, as limits on their differences.
pub struct Bounds<'a> {
    place: Code<'a>,
    atoms: Vec<Atom<'a>>,
    /// `(a, b, c)` says that atom `a` is at most atom `b` plus `c`.
    limits: Vec<(usize, usize, i64)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Atom<'a> {
    Zero,
    Local(Variable<'a>),
    /// The length of a string or an array.
    Length(Variable<'a>),
}

/// An atom plus a constant, without overflow.
type Term = (usize, i64);

const ZERO: Term = (0, 0);

impl<'a> Bounds<'a> {
    pub fn at(place: Code<'a>) -> Bounds<'a> {
        let mut bounds = Bounds { place, atoms: vec![Atom::Zero], limits: Vec::new() };
        for counted in Loop::around(place).filter_map(Loop::counted) {
            // The index only rises, and the loop's test stops it before it can overflow.
            let index = bounds.atom(Atom::Local(counted.index));
            if let Some(from) = counted.from.known_integer() {
                bounds.learn((0, from), (index, 0));
            }
        }
        for (guard, holds) in place.guards().into_iter().sorted_by_key(|(guard, _)| guard.start()) {
            bounds.assume(guard, holds);
        }
        bounds
    }

    /// Whether `text.substring(from, to)` cannot fail for a string in a local. No `to` stands for the end.
    pub fn has_range(&mut self, text: Code<'a>, from: Code<'a>, to: Option<Code<'a>>) -> bool {
        let mut prove = || {
            let (length, from) = (self.length(text)?, self.term(from)?);
            let to = to.map_or(Some(length), |to| self.term(to))?;
            Some(self.proves(ZERO, from) && self.proves(from, to) && self.proves(to, length))
        };
        prove().unwrap_or(false)
    }

    /// Whether `index` is within the string or array in a local.
    pub fn has_index(&mut self, text: Code<'a>, index: Code<'a>) -> bool {
        let terms = self.length(text).zip(self.term(index));
        terms.is_some_and(|(length, index)| self.proves(ZERO, index) && self.proves((index.0, index.1 + 1), length))
    }

    fn proves(&self, low: Term, high: Term) -> bool {
        let mut slack = vec![None; self.atoms.len()];
        slack[low.0] = Some(0);
        for _ in 0..self.atoms.len() {
            for &(a, b, c) in &self.limits {
                slack[b] = [slack[b], slack[a].map(|it: i64| it + c)].into_iter().flatten().min();
            }
        }
        slack[high.0].is_some_and(|slack| slack + low.1 <= high.1)
    }

    fn learn(&mut self, low: Term, high: Term) {
        self.limits.push((low.0, high.0, high.1 - low.1));
    }

    fn assume(&mut self, guard: Code<'a>, holds: bool) -> Option<()> {
        if let Some(call) = guard.call().filter(|call| call.is_on(STRING)) {
            let least = match (call.name(), holds, &call.arguments[..]) {
                ("isEmpty", false, []) => 1,
                ("startsWith" | "endsWith", true, [part]) => part.known_string()?.encode_utf16().count() as i64,
                _ => return None,
            };
            let length = self.length(call.receiver?)?;
            self.learn((0, least), length);
            return Some(());
        }
        let (left, operator, right) = guard.sides()?;
        if let Some(read) = left.call_of(STRING, "charAt").filter(|_| !matches!(operator, "&&" | "||")) {
            // The test had an outcome, so the index was good.
            let (length, index) = (self.length(read.receiver?)?, read.arguments[0].known_integer()?);
            self.learn((0, index + 1), length);
            return Some(());
        }
        let (a, b) = (self.term(left)?, self.term(right)?);
        if !self.is_exact(a) || !self.is_exact(b) {
            return None;
        }
        let above = |term: Term| (term.0, term.1 + 1);
        match (operator, holds) {
            ("<", true) | (">=", false) => self.learn(above(a), b),
            ("<=", true) | (">", false) => self.learn(a, b),
            (">", true) | ("<=", false) => self.learn(above(b), a),
            (">=", true) | ("<", false) => self.learn(b, a),
            ("==", true) | ("!=", false) => self.equate(a, b),
            ("!=", true) | ("==", false) if self.proves(a, b) => self.learn(above(a), b),
            ("!=", true) | ("==", false) if self.proves(b, a) => self.learn(above(b), a),
            _ => {}
        }
        Some(())
    }

    fn equate(&mut self, a: Term, b: Term) {
        self.learn(a, b);
        self.learn(b, a);
    }

    /// Whether Java's arithmetic gives the term its true value.
    fn is_exact(&self, term: Term) -> bool {
        let is_in_range = || match term.1 {
            ..0 => self.proves((0, i32::MIN.into()), term),
            _ => self.proves(term, (0, i32::MAX.into())),
        };
        term.0 == 0 || term.1 == 0 || is_in_range()
    }

    /// Reads an `int` expression as a term. It recurses no deeper than the syntax tree.
    fn term(&mut self, code: Code<'a>) -> Option<Term> {
        let code = Some(code.bare()).filter(|it| it.has_type("int"))?;
        if let Some(value) = code.known_integer() {
            return Some((0, value));
        } else if let Some(text) = code.measured() {
            return self.length(text);
        } else if let Some((left, operator @ ("+" | "-"), right)) = code.sides() {
            let ((atom, offset), step) = (self.term(left)?, right.known_integer()?);
            return Some((atom, if operator == "+" { offset + step } else { offset - step }));
        }
        Some((self.atom(Atom::Local(code.local()?)), 0))
    }

    fn length(&mut self, text: Code<'a>) -> Option<Term> {
        let local = text.local().filter(|it| it.ty().is(STRING) || it.ty().element.is_some())?;
        Some((self.atom(Atom::Length(local)), 0))
    }

    fn atom(&mut self, atom: Atom<'a>) -> usize {
        const MAX_ATOMS_DEFINED: usize = 32;
        if let Some(known) = self.atoms.iter().position(|&it| it == atom) {
            return known;
        }
        let index = self.atoms.len();
        self.atoms.push(atom);
        self.learn((index, 0), (0, i32::MAX.into()));
        match atom {
            Atom::Local(local) if index < MAX_ATOMS_DEFINED => _ = self.define((index, 0), local),
            Atom::Length(_) => self.learn(ZERO, (index, 0)),
            _ => {}
        }
        index
    }

    fn define(&mut self, term: Term, local: Variable<'a>) -> Option<()> {
        let value = local.fixed_value()?.bare();
        if !value.locals().all(|it| it.is_unchanged_between(value, self.place)) {
            return None;
        }
        if let Some(search) = value.call_of(STRING, "indexOf lastIndexOf") {
            let (length, needle) = (self.length(search.receiver?)?, search.arguments[0]);
            let is_never_empty = !needle.has_type(STRING) || needle.known_string().is_some_and(|it| !it.is_empty());
            self.learn((0, -1), term);
            self.learn((term.0, is_never_empty.into()), length);
        } else {
            let defined = self.term(value).filter(|&it| self.is_exact(it))?;
            self.equate(term, defined);
        }
        Some(())
    }
}

impl<'a> Code<'a> {
    /// The string or array whose length this expression is.
    pub fn measured(self) -> Option<Code<'a>> {
        let code = self.bare();
        let array = || code.of(FIELD_ACCESS)?.field("object").filter(|it| it.is_array());
        code.target_of(STRING, "length").or_else(array)
    }
}
