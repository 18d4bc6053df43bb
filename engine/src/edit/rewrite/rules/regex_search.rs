//! Finds the pattern, the subject and the question of a search, in whichever way it is written.

use super::locals;
use super::regex::{self, PATTERN, RegexCall};
use super::regex_shape::{CASE_INSENSITIVE, Shape};
use crate::edit::rewrite::home::{is_class, is_static};
use crate::edit::rewrite::{Call, Characters, Code, Draft, STRING, Variable, string_literal};
use crate::source::facts::SymbolKind;

/// A longer pattern would not fit on a line of a comment.
const MAX_QUOTED: usize = 80;

/// A search with a pattern that javac knows: `s.matches("a+")`, or `P.matcher(s).find()` for a constant `P`.
pub struct Search<'a> {
    /// The last call, whose name says what is asked.
    pub call: Call<'a>,
    pub subject: Code<'a>,
    /// The replacement, or the limit of a split.
    pub extra: Option<Code<'a>>,
    /// The local that holds the matcher.
    pub matcher: Option<Variable<'a>>,
    pub text: &'a str,
    regex: Code<'a>,
    flags: i64,
    /// The constant that holds the pattern.
    field: Option<Variable<'a>>,
}

impl<'a> Search<'a> {
    /// `code` must call one of the methods `names`, and search a string.
    pub fn of(code: Code<'a>, names: &str) -> Option<Search<'a>> {
        let call = code.call().filter(|it| it.is_named(names))?;
        let search = match RegexCall::of(code) {
            Some(RegexCall { subject, regex, extra, .. }) => {
                let text = regex.known_string()?;
                Search { call, subject, extra, matcher: None, text, regex, flags: 0, field: None }
            }
            None => Search::with_compiled(call)?,
        };
        (search.subject.has_type(STRING) && code.facts().is_valid_pattern(search.text)).then_some(search)
    }

    fn with_compiled(call: Call<'a>) -> Option<Search<'a>> {
        let target = call.target()?.bare();
        let (pattern, subject, rest) = if call.is(PATTERN, "split") {
            (target, call.arguments[0], &call.arguments[1..])
        } else {
            let creation = target.resolved().bare().call_of(PATTERN, "matcher").filter(|_| !call.takes("int"))?;
            (creation.receiver?.bare(), creation.arguments[0], &call.arguments[..])
        };
        let is_constant = |field: &Variable| {
            let is_plain = pattern.field("object").is_none_or(|it| it.names_a(SymbolKind::Type));
            field.has("static") && is_plain && !pattern.may_be_first_use_of_class()
        };
        let field = pattern.variable().filter(is_constant);
        let compile = field.map_or(Some(pattern), Variable::fixed_value)?.static_call_of(PATTERN, "compile")?;
        Some(Search {
            subject,
            extra: rest.first().copied(),
            matcher: target.local(),
            text: compile.arguments[0].known_string()?,
            regex: compile.arguments[0],
            flags: compile.arguments.get(1).map_or(Some(0), |it| it.known_integer())?,
            field,
            call,
        })
    }

    pub fn shape(&self) -> Option<Shape> {
        Shape::parse(self.text, self.flags)
    }

    /// The one text that the pattern matches.
    pub fn literal(&self) -> Option<String> {
        regex::literal(self.text).filter(|_| self.flags == 0)
    }

    /// Whether `shape` is one class, or the longest run of one, that a scan can test for.
    pub fn is_class_or_run(&self, shape: &Shape) -> bool {
        let single = Shape::Class(shape.first());
        let may_be_lazy = ["+?", "*?", "}?"].iter().any(|it| self.text.contains(it));
        (*shape == single || *shape == single.repeated(1, None) && !may_be_lazy)
            && shape.is_deterministic(&Characters::default())
    }

    /// What the pattern stands for, in constant case.
    pub fn topic(&self) -> String {
        let name = self.field.and_then(Variable::declarator).and_then(|it| it.field("name"));
        regex::topic(self.regex, self.text, name.or(Some(self.subject)))
    }

    /// The pattern as a comment can show it.
    pub fn quoted(&self) -> String {
        let literal = string_literal(self.text);
        let is_balanced = literal.matches('{').count() == literal.matches('}').count();
        let case = if self.flags & CASE_INSENSITIVE == 0 { "" } else { " in either case" };
        match is_balanced && !literal.contains("*/") && literal.len() <= MAX_QUOTED {
            true => format!("{{@code {literal}}}{case}"),
            false => format!("the form of {}", self.topic().to_lowercase().replace('_', " ")),
        }
    }

    /// The replacement, if it is a constant in which no character is special.
    pub fn plain_replacement(&self) -> Option<&'a str> {
        self.extra?.known_string().filter(|it| !it.contains(['$', '\\']))
    }

    /// Whether the pattern is set before any code can search with it. Otherwise the search may fail on null.
    pub fn is_set_in_time(&self) -> bool {
        let Some(declaration) = self.declaration() else { return self.field.is_none() };
        let earlier = declaration
            .parent()
            .into_iter()
            .flat_map(Code::children)
            .take_while(|it| it.start() <= declaration.start());
        let class = declaration.ancestors().find(|&it| is_class(it));
        class.is_some_and(|it| !it.may_run_before_constants(declaration))
            && !earlier.filter(|&it| is_static(it)).any(Code::may_run_project_code)
    }

    /// Whether a local still holds the subject here, and nothing could tell a search that failed from none at all.
    pub fn keeps_subject(&self) -> bool {
        let code = self.call.code;
        let asks_for_match =
            |it: Code| it.receiver_of().is_some_and(|call| call.code == code || call.is_named("group start end"));
        let is_current = self.subject.local().is_some_and(|it| it.is_unchanged_between(self.subject, code));
        // A lambda may be unable to capture the local, and in a class its name may mean another.
        let is_in_reach = self.subject.routine() == code.routine();
        is_current && is_in_reach && self.matcher.is_none_or(|it| it.uses().into_iter().all(asks_for_match))
    }

    /// A call of `group()` on the matcher that gives the subject, since all of that has matched.
    fn whole_match(&self, matcher: Code<'a>) -> Option<Code<'a>> {
        let group = matcher.receiver_of().filter(|it| it.name() == "group" && !it.code.is_statement())?;
        let has_matched = self.call.name() == "matches" && matcher.conditions().contains(&(self.call.code, true));
        let is_current = self.subject.local()?.is_unchanged_between(self.subject, matcher);
        let is_whole = group.arguments.iter().all(|it| it.constant().is_some() && it.is_integer(0));
        (has_matched && is_current && is_whole && matcher.routine() == self.subject.routine()).then_some(group.code)
    }

    fn declaration(&self) -> Option<Code<'a>> {
        self.field?.declarator()?.parent()
    }

    /// Replaces the search by a call that needs no pattern. The matcher goes, and so does a constant left unused.
    pub fn replace(&self, draft: &mut Draft, template: &str) -> Option<()> {
        let code = self.call.code;
        if let Some(matcher) = self.matcher {
            let declaration = matcher.own_statement().filter(|&it| !locals::has_comment(it))?;
            let is_next = declaration.next_statement().is_some_and(|next| code.runs_first_in(next));
            (is_next && self.subject.is_pure()).then(|| draft.remove(declaration))??;
            for mention in matcher.uses().into_iter().filter(|&it| !code.contains(it)) {
                draft.replace(self.whole_match(mention)?, self.subject.text());
                draft.claim(self.subject.local()?);
            }
        }
        draft.replace(code, template);
        draft.needs(self.is_set_in_time());
        if let Some((field, declaration)) = self.field.zip(self.declaration()).filter(|&(it, at)| is_removable(it, at))
        {
            draft.remove_if_unused(field, declaration);
        }
        Some(())
    }
}

fn is_removable(field: Variable, declaration: Code) -> bool {
    // Losing its static initialiser would change a class's serial version.
    let is_serialisable = declaration.class().is_none_or(|it| declaration.facts()[it.ty].is_a("java.io.Serializable"));
    // New methods are attached to the last member.
    let is_last = declaration.node.next_named_sibling().is_none();
    field.has("private")
        && declaration.only_declarator().is_some()
        && !(is_serialisable || is_last || locals::has_comment(declaration) || declaration.may_be_reached(field.name()))
}
