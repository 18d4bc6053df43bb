//! Where a new constant or helper can go, so that it is set before any code can read it.

use std::ops::Range;

use super::{Code, string_literal};
use crate::source::facts::SymbolKind;
use crate::source::kinds::*;
use crate::source::syntax;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Home {
    /// The declaration of the class.
    pub class: Range<usize>,
    /// The member that new constants follow. With none they open the class.
    pub after: Option<Range<usize>>,
    /// Members go in a nested class, which is initialised on first use, because the class itself cannot take them.
    pub needs_holder: bool,
    /// Inherited names, which a new member must not hide or be hidden by.
    pub reserved: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub home: Home,
    /// The name to use if it is free.
    pub name: String,
    /// The name to try next, before `name` gets a number.
    pub spare_name: Option<String>,
    /// One sentence, for files that comment their members.
    pub comment: String,
    pub definition: Definition,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    Constant {
        ty: String,
        value: String,
        /// Calls, such as `put(1, 2)`, that a static initialiser then makes on it.
        fill: Vec<String>,
    },
    /// A static method. `rest` is a template of what follows its name, whose members are `callees`.
    Helper { ty: String, rest: String, callees: Vec<Member> },
    /// A nested class. `rest` is a template of what follows its name, whose only member is the class itself.
    Class { rest: String },
    /// A constant that the class already has.
    Existing,
}

impl Member {
    pub fn or_named(self, spare_name: &str) -> Member {
        Member { spare_name: Some(spare_name.to_owned()), ..self }
    }

    /// Lets a helper's template name other helpers.
    pub fn calling(mut self, others: Vec<Member>) -> Member {
        if let Definition::Helper { callees, .. } = &mut self.definition {
            *callees = others;
        }
        self
    }

    pub fn callees(&self) -> &[Member] {
        if let Definition::Helper { callees, .. } = &self.definition { callees } else { &[] }
    }

    /// Whether it is a method or a class, and so no field.
    pub fn is_code(&self) -> bool {
        matches!(self.definition, Definition::Helper { .. } | Definition::Class { .. })
    }
}

impl Home {
    /// `kind` is what is to be added, since reflection lists fields and methods apart.
    pub fn of(site: Code, kind: SymbolKind) -> Option<Home> {
        let facts = site.facts();
        let is_named = |class: &Code| class.ancestors().all(|outer| !outer.is_block() && !is_anonymous(outer));
        let class = site.ancestors().filter(|&it| is_class(it) && !is_inner(it)).find(is_named)?;
        let described = class.class()?;
        let members = members_of(class);

        // Adding a static initialiser changes the serial version that Java computes for a class that states none.
        let has_version =
            members.iter().flat_map(|it| it.fields("declarator")).any(|it| name(it) == "serialVersionUID");
        let is_versioned = class.is(CLASS_DECLARATION) && facts[described.ty].is_a("java.io.Serializable");
        let is_exposed = || {
            is_versioned && !has_version
                || class.may_run_before_constants(site)
                || kind == SymbolKind::Field && class.has_members_listed(SymbolKind::Field)
                || class.has_members_listed(SymbolKind::Method)
        };
        // A nested class stands apart already.
        let needs_holder = is_interface(class) || kind != SymbolKind::Type && is_exposed();

        let quiet = members.iter().take_while(|&&member| !(is_static(member) && member.may_run_project_code()));
        let after =
            quiet.take_while(|it| !it.is_routine()).filter(|it| is_static(**it) && it.has_modifier("final")).last();
        let classes = site.ancestors().filter(|&it| is_class(it) || is_anonymous(it));
        let reserved =
            classes.filter_map(|it| it.class()).flat_map(|it| it.inherited.iter().chain(&it.inherited_methods));
        Some(Home {
            class: class.range(),
            after: after.map(|it| it.range()),
            needs_holder,
            reserved: reserved.cloned().collect(),
        })
    }

    /// A `private static final` field, which rewrites that need the same value share.
    pub fn constant(&self, name: &str, comment: &str, ty: &str, value: &str) -> Member {
        self.filled_constant(name, comment, ty, value, Vec::new())
    }

    pub fn filled_constant(&self, name: &str, comment: &str, ty: &str, value: &str, fill: Vec<String>) -> Member {
        self.member(name, comment, Definition::Constant { ty: ty.to_owned(), value: value.to_owned(), fill })
    }

    /// A `private static` method that returns `ty`. `rest` is a template of its parameters and body.
    pub fn helper(&self, name: &str, comment: &str, ty: &str, rest: &str) -> Member {
        self.member(name, comment, Definition::Helper { ty: ty.to_owned(), rest: rest.to_owned(), callees: Vec::new() })
    }

    /// A `private static final` class. `rest` is a template of its supertypes and body.
    pub fn nested_class(&self, name: &str, comment: &str, rest: &str) -> Member {
        self.member(name, comment, Definition::Class { rest: rest.to_owned() })
    }

    /// A constant of the class whose value `fits`, and which is set as early as a new one would be.
    pub fn existing(&self, site: Code, fits: impl Fn(Code) -> bool) -> Option<Member> {
        let limit = self.after.as_ref().filter(|_| !self.needs_holder)?.end;
        let fields = members_of(site.context.at(&self.class)?).into_iter();
        let constants = fields.filter(|field| field.end() <= limit && is_static(*field) && field.has_modifier("final"));
        let is_unambiguous = |name: &str| {
            let namesakes = site.facts().symbols().filter(|(_, it)| it.name == name && it.site.is_some());
            namesakes.count() == 1 && !self.reserved.iter().any(|it| it == name)
        };
        let found = constants
            .flat_map(|field| field.fields("declarator"))
            .find(|it| it.field("value").is_some_and(&fits) && is_unambiguous(name(*it)))?;
        Some(self.member(name(found), "", Definition::Existing))
    }

    fn member(&self, name: &str, comment: &str, definition: Definition) -> Member {
        Member { home: self.clone(), name: name.to_owned(), spare_name: None, comment: comment.to_owned(), definition }
    }

    /// The text of an expression of constants, on one line, as it must be written in a new constant's value.
    pub fn relocated(&self, code: Code) -> Option<String> {
        self.on_one_line(code.resolved()).or_else(|| code.known_string().map(string_literal))
    }

    fn on_one_line(&self, code: Code) -> Option<String> {
        let source = code.context.file.text();
        let (mut text, mut copied) = (String::new(), code.node.start_byte());
        for node in syntax::descendants(code.node) {
            let part = Code { node, ..code };
            if node.start_byte() < copied || node.child_count() > 0 && !part.is(STRING_LITERAL) {
                continue;
            }
            if node.is_extra() || part.text().contains('\n') {
                return None;
            }
            text.extend(source[copied..node.start_byte()].chars().next().map(|_| ' '));
            text +=
                &if part.kind().ends_with("identifier") { self.name_from_here(part)? } else { part.text().to_owned() };
            copied = node.end_byte();
        }
        Some(text)
    }

    fn name_from_here(&self, name: Code) -> Option<String> {
        let Some(symbol) = name.symbol() else { return Some(name.text().to_owned()) };
        if symbol.is_local() {
            let value = name.local()?.fixed_value().filter(|it| it.constant().is_some() && it.is_primary())?;
            return (value.ty()?.erased == name.ty()?.erased && !value.is(IDENTIFIER))
                .then(|| self.on_one_line(value))?;
        }
        let class = name.context.at(&self.class)?;
        let mut inner_classes = name.ancestors_within(class).filter(|&it| is_class(it) || is_anonymous(it));
        let is_from_inner_class = inner_classes.any(|inner| {
            let inner = inner.class();
            inner.is_none_or(|inner| name.facts()[inner.ty].is_a(&symbol.owner))
        });
        let is_local_class = symbol.kind == SymbolKind::Type
            && symbol.site.as_ref().and_then(|site| name.context.at(site)).is_some_and(|it| it.statement().is_some());
        if is_from_inner_class || is_local_class || symbol.kind != SymbolKind::Type && !symbol.is_static() {
            return None;
        }
        let limit = self.after.as_ref().map_or(self.class.start, |after| after.end);
        let is_declared_later = symbol.kind == SymbolKind::Field
            && !self.needs_holder
            && symbol.site.as_ref().is_some_and(|site| site.start >= limit && self.class.contains(&site.start));
        match (is_declared_later, &symbol.constant) {
            (false, _) => Some(name.text().to_owned()),
            (true, Some(_)) => Some(format!("{}.{}", self::name(class), name.text())),
            (true, None) => None,
        }
    }
}

fn name(declaration: Code<'_>) -> &str {
    declaration.field("name").map_or("", Code::text)
}

/// The members of a class, without an enum's constants.
pub fn members_of(class: Code) -> Vec<Code> {
    let body = class.field("body");
    let holder =
        if class.is(ENUM_DECLARATION) { body.and_then(|it| it.child_of_kind(ENUM_BODY_DECLARATIONS)) } else { body };
    holder.map(Code::children).unwrap_or_default()
}

pub fn is_class(code: Code) -> bool {
    is_interface(code) || matches!(code.kind(), CLASS_DECLARATION | ENUM_DECLARATION | RECORD_DECLARATION)
}

fn is_interface(code: Code) -> bool {
    matches!(code.kind(), INTERFACE_DECLARATION | ANNOTATION_TYPE_DECLARATION)
}

fn is_anonymous(code: Code) -> bool {
    code.is(CLASS_BODY) && code.parent().is_some_and(|parent| !is_class(parent))
}

/// Before Java 16 an inner class can have no static members. Its outer class is initialised before it
/// runs, unless it has static methods.
pub fn is_inner(class: Code) -> bool {
    class.is(CLASS_DECLARATION)
        && !class.has_modifier("static")
        && !members_of(class).iter().any(|it| it.is(METHOD_DECLARATION) && it.has_modifier("static"))
        && class.ancestors().find(|&outer| is_class(outer)).is_some_and(|outer| !is_interface(outer))
}

pub fn is_static(member: Code) -> bool {
    member.is(STATIC_INITIALIZER) || member.is(FIELD_DECLARATION) && member.has_modifier("static")
}
