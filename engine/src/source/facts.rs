//! What javac knows about one file, as plain data. Ranges are bytes of `SourceFile::text`.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, Range};

use serde::Deserialize;
use tree_sitter::Node;

use super::members::Members;

const OBJECT: &str = "java.lang.Object";

/// A lookup that gives `None` means "not known": javac could not resolve the code, or shapes its tree differently.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Reply")]
pub struct Facts {
    /// The Java release whose language and library the module may use, such as 8.
    pub release: u32,
    /// The feature version of the JDK that compiled the file.
    pub jdk: u32,
    pub members: Members,
    pub elsewhere: Elsewhere,
    /// For a type from outside the project, which of a collection's methods its subtypes in the project define.
    pub overridden: HashMap<String, HashSet<String>>,
    types: Vec<Type>,
    symbols: Vec<Symbol>,
    classes: Vec<Class>,
    expressions: HashMap<Range<usize>, Expression>,
    declared: HashMap<String, Vec<SymbolId>>,
    references: Vec<Vec<Range<usize>>>,
    patterns: HashSet<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct TypeId(usize);

#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct SymbolId(usize);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Type {
    pub kind: TypeKind,
    /// As javac prints it: `java.util.List<java.lang.String>`.
    pub text: String,
    /// A binary name, a primitive or an array: `java.util.Map$Entry`, `int`, `char[]`.
    pub erased: String,
    /// An array's component type.
    pub element: Option<TypeId>,
    /// Type arguments, or the alternatives of a multi-catch.
    pub arguments: Vec<TypeId>,
    /// Every proper supertype but `Object`, erased.
    pub supertypes: Vec<String>,
    pub is_interface: bool,
    /// An interface that a lambda can implement.
    pub is_functional: bool,
    pub is_enum: bool,
    pub is_final: bool,
    /// A class that takes `equals` and `hashCode` from the same class, so that they are meant to agree.
    pub pairs_equals_with_hash: bool,
    /// A writer of the project that gives back just the text that it was given.
    pub is_plain_buffer: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum TypeKind {
    Primitive,
    Class,
    Array,
    /// A type variable or a wildcard.
    Variable,
    Null,
    Void,
    Unknown,
}

/// Something that a name can mean. `this`, `super` and an array's `length` are fields.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Symbol {
    pub kind: SymbolKind,
    /// `<init>` for a constructor.
    pub name: String,
    /// The binary name of the class that declares it; empty for a top-level type.
    pub owner: String,
    /// For a method, the declared return type.
    #[serde(rename = "type")]
    pub ty: TypeId,
    pub modifiers: Vec<String>,
    /// The whole declaration, if it is in this file.
    pub site: Option<Range<usize>>,
    /// Erased parameter types.
    pub parameters: Vec<String>,
    pub varargs: bool,
    /// For a method, the names of the others in its class and supertypes that take and give the same erased types.
    pub peers: Option<Vec<String>>,
    /// For a local variable or a parameter, the names of its type's setters that take a boolean.
    pub switches: Option<Vec<String>>,
    /// For a variable, the names of its type's methods that take nothing and give a boolean.
    pub questions: Option<Vec<String>>,
    pub thrown: Vec<TypeId>,
    pub constant: Option<Constant>,
    /// For a method, what the table of the JDK's methods says of it.
    traits: Vec<Trait>,
    /// Using it may initialise a class of the project whose initialiser is not self-contained.
    pub initialises: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum SymbolKind {
    /// A local variable, a resource or a pattern's binding.
    Local,
    /// A parameter of a method, a lambda or a `catch`.
    Parameter,
    Field,
    Method,
    Constructor,
    Type,
}

/// Something that a method of the JDK does. The worker's resource `jdk/methods.txt` explains each and lists its methods.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[cfg_attr(test, derive(strum::EnumIter))]
pub enum Trait {
    Pure,
    Total,
    SelfContained,
    Costly,
    NeedsGuard,
    AsksSize,
    LooksUp,
    CollectionQuery,
    BuilderQuery,
    HidesReceiver,
    IgnoresOrder,
    Chains,
    ConsumesArgument,
    StreamQuery,
    ShortCircuits,
    OnlyCallsFunction,
    ReadsDefaultLocale,
    MayReadDefaults,
    /// One that only the worker asks about.
    #[serde(other)]
    Other,
}

/// An expression, or a use of a type.
#[derive(Debug, Deserialize)]
pub struct Expression {
    range: Range<usize>,
    #[serde(rename = "type")]
    pub ty: Option<TypeId>,
    /// What a name means, what a call, `new` or method reference runs, or which method a lambda implements.
    pub symbol: Option<SymbolId>,
    pub constant: Option<Constant>,
    pub thrown: Option<Vec<TypeId>>,
}

#[derive(Clone, Debug, Deserialize, Eq, Hash, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Constant {
    Boolean(bool),
    Char(u16),
    Integer(i64),
    /// As Java prints it.
    Float(String),
    String(String),
}

/// A class, interface, enum or record that the file declares.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Class {
    pub name: String,
    pub site: Range<usize>,
    #[serde(rename = "type")]
    pub ty: TypeId,
    /// The names of inherited fields and member types.
    pub inherited: Vec<String>,
    pub inherited_methods: Vec<String>,
    /// A supertype's initialiser may call it before its own static fields are set.
    pub may_run_early: bool,
    /// A supertype is neither the project's nor the JDK's.
    pub extends_library: bool,
    /// Its methods whose strings or boxes may reach a `==`. A constructor is `new`.
    pub compared_by_identity: HashSet<String>,
}

/// What the main classes of all modules do, as their bytecode shows.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Elsewhere {
    pub lookups: Vec<Lookup>,
    /// Some code asks for the class of an object that it was given.
    pub inspects_classes: bool,
    /// Some code sets the default locale or time zone.
    pub sets_defaults: bool,
    pub uses_libraries: bool,
}

/// A use of reflection that can reach private members.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Lookup {
    /// It looks for methods, and not for fields.
    pub is_method: bool,
    /// The class that it looks in or a supertype, if one is known.
    pub owner: Option<String>,
    /// `None` where the name is built, or all members are listed.
    pub name: Option<String>,
}

impl Facts {
    pub fn expression(&self, range: Range<usize>) -> Option<&Expression> {
        self.expressions.get(&range)
    }

    /// The type of an expression, or the type that a use of a type names.
    pub fn type_of(&self, node: Node) -> Option<&Type> {
        Some(&self[self.expression(node.byte_range())?.ty?])
    }

    pub fn constant(&self, node: Node) -> Option<&Constant> {
        self.expression(node.byte_range())?.constant.as_ref()
    }

    /// What a name, field access, call or `new` resolves to. For the name in a declaration, see [`Self::declared`].
    pub fn symbol_id(&self, node: Node) -> Option<SymbolId> {
        self.expression(node.byte_range())?.symbol
    }

    pub fn symbol(&self, node: Node) -> Option<&Symbol> {
        self.symbol_id(node).map(|id| &self[id])
    }

    /// The symbol whose declaration has `name` at `offset`.
    pub fn declared(&self, name: &str, offset: usize) -> Option<SymbolId> {
        let sites = self.declared.get(name)?.iter().filter_map(|&id| Some((id, self[id].site.as_ref()?)));
        sites.filter(|(_, site)| site.contains(&offset)).min_by_key(|(_, site)| site.len()).map(|(id, _)| id)
    }

    /// What a call or `new` declares that it throws, with type arguments filled in.
    pub fn thrown(&self, node: Node) -> impl Iterator<Item = &Type> {
        let thrown = self.expression(node.byte_range()).and_then(|expression| expression.thrown.as_ref());
        thrown.into_iter().flatten().map(|&id| &self[id])
    }

    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        self.symbols.iter().enumerate().map(|(index, symbol)| (SymbolId(index), symbol))
    }

    /// The expressions that resolve to a symbol, in source order.
    pub fn references(&self, symbol: SymbolId) -> &[Range<usize>] {
        &self.references[symbol.0]
    }

    /// Whether `text` is one of the file's constants, and `java.util.regex` compiles it.
    pub fn is_valid_pattern(&self, text: &str) -> bool {
        self.patterns.contains(text)
    }

    /// The innermost class whose declaration holds `offset`.
    pub fn class_at(&self, offset: usize) -> Option<&Class> {
        self.classes.iter().filter(|class| class.site.contains(&offset)).min_by_key(|class| class.site.len())
    }
}

impl Index<TypeId> for Facts {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0]
    }
}

impl Index<SymbolId> for Facts {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0]
    }
}

impl Type {
    /// Whether the erasure is exactly `name`.
    pub fn is(&self, name: &str) -> bool {
        self.erased == name
    }

    /// Whether every value is an instance of the class or interface `name`.
    pub fn is_a(&self, name: &str) -> bool {
        self.is(name) || self.supertypes.iter().any(|it| it == name) || (name == OBJECT && self.is_reference())
    }

    pub fn is_primitive(&self) -> bool {
        self.kind == TypeKind::Primitive
    }

    pub fn is_reference(&self) -> bool {
        matches!(self.kind, TypeKind::Class | TypeKind::Array | TypeKind::Variable | TypeKind::Null)
    }

    pub fn is_checked_exception(&self) -> bool {
        self.is_a("java.lang.Throwable") && !self.is_a("java.lang.RuntimeException") && !self.is_a("java.lang.Error")
    }

    /// The primitive that a wrapper such as `Integer` holds.
    pub fn unboxed(&self) -> Option<&'static str> {
        Some(match self.erased.strip_prefix("java.lang.")? {
            "Boolean" => "boolean",
            "Byte" => "byte",
            "Short" => "short",
            "Character" => "char",
            "Integer" => "int",
            "Long" => "long",
            "Float" => "float",
            "Double" => "double",
            _ => return None,
        })
    }
}

impl Symbol {
    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers.iter().any(|it| it == modifier)
    }

    pub fn has_trait(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    pub fn is_static(&self) -> bool {
        self.has("static")
    }

    /// A local variable or a parameter.
    pub fn is_local(&self) -> bool {
        matches!(self.kind, SymbolKind::Local | SymbolKind::Parameter)
    }
}

#[derive(Deserialize)]
struct Reply {
    jdk: u32,
    members: Members,
    elsewhere: Elsewhere,
    overridden: HashMap<String, HashSet<String>>,
    types: Vec<Type>,
    symbols: Vec<Symbol>,
    classes: Vec<Class>,
    expressions: Vec<Expression>,
    patterns: HashSet<String>,
}

impl From<Reply> for Facts {
    fn from(reply: Reply) -> Facts {
        let Reply { jdk, members, elsewhere, overridden, types, symbols, classes, expressions, patterns } = reply;
        let mut declared = HashMap::<_, Vec<_>>::new();
        for (index, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| symbol.site.is_some()) {
            declared.entry(symbol.name.clone()).or_default().push(SymbolId(index));
        }
        let expressions: HashMap<_, _> = expressions.into_iter().map(|it| (it.range.clone(), it)).collect();
        let mut references = vec![Vec::new(); symbols.len()];
        for (range, symbol) in expressions.iter().filter_map(|(range, it)| Some((range, it.symbol?))) {
            references[symbol.0].push(range.clone());
        }
        references.iter_mut().for_each(|ranges| ranges.sort_by_key(|range| (range.start, range.end)));
        Facts {
            release: jdk,
            jdk,
            members,
            elsewhere,
            overridden,
            types,
            symbols,
            classes,
            expressions,
            declared,
            references,
            patterns,
        }
    }
}

#[cfg(test)]
mod tests {
    use heck::ToShoutySnakeCase;
    use strum::IntoEnumIterator;

    use super::Trait;

    #[test]
    fn every_trait_is_in_the_table() {
        let table = include_str!("../../worker/src/main/resources/dev/ginrs/worker/jdk/methods.txt");
        for known in Trait::iter().filter(|&it| it != Trait::Other) {
            let section = format!("[{}]", format!("{known:?}").to_shouty_snake_case());
            assert!(table.lines().any(|line| line == section), "{section}");
        }
    }
}
