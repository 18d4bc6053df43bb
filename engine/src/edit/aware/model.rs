//! A file's statements, reduced to what decides whether they compile in another place.

use std::collections::HashMap;

use crate::edit::Jump;
use crate::source::facts::{SymbolId, TypeId};

/// The offset at which a statement starts.
pub type Id = usize;

pub type Statements = HashMap<Id, Stmt>;

pub enum Stmt {
    Block(Vec<Id>),
    Declare(Declaration),
    LocalClass(String, ClassBody),
    /// `stands_alone` is false for the `5;` of `case A -> 5;`.
    Evaluate {
        expression: Expr,
        stands_alone: bool,
    },
    ConstructorCall(Vec<Expr>),
    If {
        condition: Expr,
        then: Id,
        otherwise: Option<Id>,
    },
    Loop(Loop),
    ForEach {
        written_type: Expr,
        variable: Variable,
        values: Expr,
        body: Id,
    },
    Labeled(String, Id),
    Switch(Switch),
    Try(Try),
    Synchronized(Expr, Id),
    Assert(Vec<Expr>),
    Jump {
        jump: Jump,
        label: Option<String>,
    },
    /// What an insertion under an `if` adds.
    JumpIf(Expr, Jump),
    Return(Expr),
    Yield(Expr),
    Throw(Expr),
    Empty,
}

pub struct Declaration {
    pub written_type: Expr,
    pub variables: Vec<(Variable, Option<Expr>)>,
}

pub struct Variable {
    pub name: String,
    pub symbol: Option<SymbolId>,
    /// Declared with `var`, or as a lambda's parameter without a type.
    pub is_inferred: bool,
}

pub struct Loop {
    pub start: Vec<Stmt>,
    pub condition: Option<Expr>,
    pub updates: Vec<Expr>,
    pub body: Id,
    pub tests_first: bool,
}

pub struct Switch {
    pub selector: Expr,
    pub cases: Vec<Case>,
    pub is_exhaustive: bool,
}

pub struct Case {
    /// Constants, bindings and guards.
    pub labels: Vec<Expr>,
    pub statements: Vec<Id>,
    pub has_arrow: bool,
}

pub struct Try {
    pub resources: Vec<Stmt>,
    pub body: Id,
    pub catches: Vec<Catch>,
    pub finally: Option<Id>,
}

pub struct Catch {
    pub types: Vec<TypeId>,
    pub variable: Variable,
    pub body: Id,
}

/// A method, a lambda or an initialiser.
pub struct Function {
    pub type_parameters: Vec<String>,
    pub parameters: Vec<Variable>,
    /// What it returns and throws. `None` where that may change with the body.
    pub signature: Option<SymbolId>,
    pub body: Body,
}

pub enum Body {
    Block(Id),
    Expression(Box<Expr>),
}

pub struct ClassBody {
    /// An offset inside the class.
    pub offset: usize,
    pub type_parameters: Vec<String>,
    pub functions: Vec<Function>,
}

pub struct Expr {
    pub kind: Kind,
    /// `None` if unknown, or if it depends on what the expression is assigned to.
    pub ty: Option<TypeId>,
    pub truth: Option<bool>,
    pub integer: Option<i64>,
}

pub enum Kind {
    Name(String, Option<SymbolId>),
    This,
    /// A type variable or a local class.
    LocalType(String),
    Field {
        object: Box<Expr>,
        name: String,
        symbol: Option<SymbolId>,
    },
    Index(Box<Expr>, Box<Expr>),
    Call(Box<Call>),
    /// `operator` is that of a compound assignment, and an increment has no value.
    Assign {
        target: Box<Expr>,
        operator: Option<String>,
        value: Option<Box<Expr>>,
    },
    Unary(String, Box<Expr>),
    Binary(String, Box<Expr>, Box<Expr>),
    Choice(Box<[Expr; 3]>),
    /// An `instanceof` or a `case` with a pattern: its parts, and the variables that a match binds.
    Match(Vec<Expr>, Vec<Variable>),
    Lambda(Function),
    Class(ClassBody),
    Switch(Box<Switch>),
    /// Parts that are evaluated in order, and whose types do not decide the type of the whole.
    Parts(Vec<Expr>),
    /// Syntax that this model does not follow.
    Unknown,
}

pub struct Call {
    pub callee: Callee,
    pub symbol: SymbolId,
    pub arguments: Vec<Expr>,
    pub thrown: Vec<TypeId>,
}

pub enum Callee {
    /// By simple name, from the class with this binary name.
    Unqualified(String),
    On(Expr),
    /// `outer` names the class whose instance an inner class needs.
    Constructor {
        outer: Option<String>,
    },
}

impl Kind {
    /// An expression that reads the same in any place, such as a literal.
    pub const INERT: Kind = Kind::Parts(Vec::new());
}

impl From<Kind> for Expr {
    fn from(kind: Kind) -> Expr {
        Expr { kind, ty: None, truth: None, integer: None }
    }
}
