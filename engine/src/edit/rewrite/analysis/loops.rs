//! The shapes of loops.

use crate::edit::rewrite::{Code, Variable};
use crate::source::kinds::*;

#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub code: Code<'a>,
    pub body: Code<'a>,
}

/// `for (int index = from; index < until; index++)` in any spelling, where nothing else writes `index`.
pub struct Counted<'a> {
    pub index: Variable<'a>,
    pub from: Code<'a>,
    pub until: Code<'a>,
}

impl<'a> Loop<'a> {
    pub fn of(code: Code<'a>) -> Option<Loop<'a>> {
        let is_loop = matches!(code.kind(), FOR_STATEMENT | ENHANCED_FOR_STATEMENT | WHILE_STATEMENT | DO_STATEMENT);
        Some(Loop { code, body: code.field("body").filter(|_| is_loop)? })
    }

    /// The loops of the same method or lambda that repeat `code`, innermost first.
    pub fn around(code: Code<'a>) -> impl Iterator<Item = Loop<'a>> {
        code.ancestors_in_routine().filter_map(Loop::of).filter(move |it| it.repeats(code))
    }

    /// False for the parts of the header that run once.
    pub fn repeats(self, code: Code) -> bool {
        let once = self.code.fields("init").into_iter().chain(self.code.field("value"));
        self.code.contains(code) && !once.into_iter().any(|part| part.contains(code))
    }

    /// The variable of an enhanced `for`, and what it runs over.
    pub fn each(self) -> Option<(Variable<'a>, Code<'a>)> {
        Some((self.code.declared_local()?, self.code.field("value")?))
    }

    /// The declaration and the update of a `for`, or of a `while` that is one in all but form.
    pub fn header(self) -> Option<(Code<'a>, Code<'a>)> {
        if let ([init], [update]) = (&self.code.fields("init")[..], &self.code.fields("update")[..]) {
            return Some((*init, *update));
        }
        let index = self.comparison().filter(|_| self.code.is(WHILE_STATEMENT))?.0.local()?;
        let declaration = index.own_statement().filter(|it| it.next_statement() == Some(self.code))?;
        let update = self.body.statements().last()?.expression()?;
        let is_own = index.writes().contains(&update) && index.uses().into_iter().all(|it| self.code.contains(it));
        (is_own && !self.body.descendants().any(|it| it.is(CONTINUE_STATEMENT))).then_some((declaration, update))
    }

    /// The sides and the operator of its condition.
    pub fn comparison(self) -> Option<(Code<'a>, &'a str, Code<'a>)> {
        self.code.field("condition")?.bare().sides()
    }

    /// Whether it can be left for anywhere but the next statement or the method's caller.
    pub fn jumps_past_end(self) -> bool {
        self.far_exits().iter().any(|it| !it.is(RETURN_STATEMENT))
    }

    /// The statements of the body, less the update of [`Self::header`].
    pub fn work(self) -> Vec<Code<'a>> {
        let update = self.header().and_then(|(_, update)| update.parent());
        self.body.statements().into_iter().filter(|&it| Some(it) != update).collect()
    }

    pub fn counted(self) -> Option<Counted<'a>> {
        let (init, update) = self.header()?;
        let [declarator] = init.fields("declarator")[..] else { return None };
        let index = declarator.declared_local().filter(|it| it.ty().is("int"))?;
        let (left, "<", until) = self.comparison()? else { return None };
        let steps = update.increment() == Some(1) && index.writes() == [update];
        (steps && left.local()? == index && until.has_type("int")).then_some(Counted {
            index,
            from: declarator.field("value")?,
            until,
        })
    }

    /// The `return`, `yield`, `break` and `continue` statements that leave the loop for somewhere other than the
    /// statement after it.
    pub fn far_exits(self) -> Vec<Code<'a>> {
        let whole = self.code.with_labels();
        let leaves = |jump: &Code| match (jump.kind(), jump.only_child()) {
            (RETURN_STATEMENT, _) => true,
            (YIELD_STATEMENT, _) => !jump.ancestors().any(|it| it.is(SWITCH_EXPRESSION) && self.code.contains(it)),
            (BREAK_STATEMENT | CONTINUE_STATEMENT, Some(label)) => !jump
                .ancestors()
                .any(|it| it.is(LABELED_STATEMENT) && whole.contains(it) && it.children()[0].text() == label.text()),
            _ => false,
        };
        self.body.descendants().filter(leaves).filter(|jump| jump.routine() == self.code.routine()).collect()
    }
}
