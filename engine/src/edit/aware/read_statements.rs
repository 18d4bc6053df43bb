//! Builds the model of statements from the syntax tree and javac's facts.

use tree_sitter::Node;

use super::model::*;
use crate::edit::Jump;
use crate::edit::statement::Statement;
use crate::source::kinds::*;
use crate::source::syntax::{Syntax, children};
use crate::source::{Facts, SourceFile};

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub file: &'a SourceFile,
    pub facts: &'a Facts,
    /// How many expressions enclose the one being read.
    pub depth: usize,
}

impl Reader<'_> {
    /// A statement that the model cannot hold is left out.
    pub fn statements(self) -> Statements {
        let all = Statement::all_in(self.file.root()).into_iter();
        all.filter_map(|Statement { node, .. }| Some((node.start_byte(), self.statement(node)?))).collect()
    }

    fn statement(self, node: Node) -> Option<Stmt> {
        let field = |name| node.field(name);
        let id = |name| field(name).map(|child| child.start_byte());
        let parts = children(node);
        let first = || parts.first().map(|&part| self.expression(part));
        let label = || parts.first().map(|&label| self.text(label));
        Some(match node.kind() {
            ";" => Stmt::Empty,
            BLOCK | CONSTRUCTOR_BODY => Stmt::Block(ids(node)),
            LOCAL_VARIABLE_DECLARATION => Stmt::Declare(self.declaration(node)?),
            EXPRESSION_STATEMENT if parts.first()?.is(SWITCH_EXPRESSION) && !node.parent_is(SWITCH_RULE) => {
                Stmt::Switch(self.switch(parts[0])?)
            }
            EXPRESSION_STATEMENT => self.evaluation(*parts.first()?),
            EXPLICIT_CONSTRUCTOR_INVOCATION => Stmt::ConstructorCall(self.expressions(children(field("arguments")?))),
            IF_STATEMENT => Stmt::If {
                condition: self.expression(field("condition")?),
                then: id("consequence")?,
                otherwise: id("alternative"),
            },
            WHILE_STATEMENT | DO_STATEMENT | FOR_STATEMENT => Stmt::Loop(Loop {
                start: fields(node, "init").into_iter().map(|init| self.opening(init)).collect::<Option<_>>()?,
                condition: field("condition").map(|condition| self.expression(condition)),
                updates: self.expressions(fields(node, "update")),
                body: body_of(node)?,
                tests_first: !node.is(DO_STATEMENT),
            }),
            ENHANCED_FOR_STATEMENT => Stmt::ForEach {
                written_type: self.expression(field("type")?),
                variable: self.variable(field("name")?, field("type")),
                values: self.expression(field("value")?),
                body: body_of(node)?,
            },
            LABELED_STATEMENT => Stmt::Labeled(label()?, *ids(node).first()?),
            SWITCH_EXPRESSION => Stmt::Switch(self.switch(node)?),
            TRY_STATEMENT | TRY_WITH_RESOURCES_STATEMENT => Stmt::Try(self.try_statement(node)?),
            SYNCHRONIZED_STATEMENT => Stmt::Synchronized(first()?, body_of(node)?),
            ASSERT_STATEMENT => Stmt::Assert(self.expressions(parts)),
            BREAK_STATEMENT => Stmt::Jump { jump: Jump::Break, label: label() },
            CONTINUE_STATEMENT => Stmt::Jump { jump: Jump::Continue, label: label() },
            RETURN_STATEMENT => first().map_or(Stmt::Jump { jump: Jump::Return, label: None }, Stmt::Return),
            YIELD_STATEMENT => Stmt::Yield(first()?),
            THROW_STATEMENT => Stmt::Throw(first()?),
            _ => Stmt::LocalClass(self.text(field("name")?), self.class_body(field("body")?)?),
        })
    }

    fn evaluation(self, node: Node) -> Stmt {
        let stands_alone =
            node.is_any(&[ASSIGNMENT_EXPRESSION, UPDATE_EXPRESSION, METHOD_INVOCATION, OBJECT_CREATION_EXPRESSION]);
        Stmt::Evaluate { expression: self.expression(node), stands_alone }
    }

    /// The start of a `for`, or a resource.
    fn opening(self, node: Node) -> Option<Stmt> {
        Some(match node.kind() {
            LOCAL_VARIABLE_DECLARATION | RESOURCE if node.field("type").is_some() => {
                Stmt::Declare(self.declaration(node)?)
            }
            _ => Stmt::Evaluate { expression: self.expression(node), stands_alone: true },
        })
    }

    fn declaration(self, node: Node) -> Option<Declaration> {
        let written_type = node.field("type")?;
        let declarators = if node.is(RESOURCE) { vec![node] } else { fields(node, "declarator") };
        let variables = declarators.into_iter().map(|declarator| {
            let value = declarator.field("value").map(|value| self.expression(value));
            Some((self.variable(declarator.field("name")?, Some(written_type)), value))
        });
        Some(Declaration { written_type: self.expression(written_type), variables: variables.collect::<Option<_>>()? })
    }

    pub fn variable(self, name: Node, written_type: Option<Node>) -> Variable {
        let symbol = self.facts.declared(self.file.text_of(name), name.start_byte());
        Variable {
            name: self.text(name),
            symbol: symbol.filter(|&symbol| self.facts[symbol].is_local()),
            is_inferred: written_type.is_none_or(|written| self.file.text_of(written) == "var"),
        }
    }

    pub fn switch(self, node: Node) -> Option<Switch> {
        let mut is_exhaustive = false;
        let mut cases = Vec::new();
        for case in children(node.field("body")?) {
            let mut labels = Vec::new();
            for label in case.children_of(SWITCH_LABEL) {
                let parts = children(label);
                is_exhaustive |= parts.is_empty() || parts.iter().any(|it| it.is_any(&[PATTERN, NULL_LITERAL]));
                // An enum's constants need not be in scope.
                let is_named = |part: &Node| !self.facts.type_of(*part).is_some_and(|ty| ty.is_enum);
                labels.extend(self.expressions(parts.into_iter().filter(is_named)));
            }
            cases.push(Case { labels, statements: ids(case), has_arrow: case.is(SWITCH_RULE) });
        }
        Some(Switch { selector: self.expression(node.field("condition")?), cases, is_exhaustive })
    }

    fn try_statement(self, node: Node) -> Option<Try> {
        let resources = node.field("resources").into_iter().flat_map(children);
        Some(Try {
            resources: resources.map(|resource| self.opening(resource)).collect::<Option<_>>()?,
            body: body_of(node)?,
            catches: node.children_of(CATCH_CLAUSE).map(|clause| self.catch(clause)).collect::<Option<_>>()?,
            finally: node.children_of(FINALLY_CLAUSE).flat_map(ids).next(),
        })
    }

    fn catch(self, clause: Node) -> Option<Catch> {
        let parameter = *children(clause).first()?;
        let written = parameter.children_of(CATCH_TYPE).next()?;
        let types = children(written).into_iter().map(|ty| self.facts.expression(ty.byte_range())?.ty);
        Some(Catch {
            types: types.collect::<Option<_>>()?,
            variable: self.variable(parameter.field("name")?, Some(written)),
            body: body_of(clause)?,
        })
    }

    pub fn class_body(self, body: Node) -> Option<ClassBody> {
        let initialiser =
            |body| Function { type_parameters: Vec::new(), parameters: Vec::new(), signature: None, body };
        let mut functions = Vec::new();
        for member in children(body) {
            match member.kind() {
                METHOD_DECLARATION if member.field("body").is_none() => {}
                METHOD_DECLARATION | CONSTRUCTOR_DECLARATION => functions.push(self.method(member)?),
                BLOCK => functions.push(initialiser(Body::Block(member.start_byte()))),
                FIELD_DECLARATION | CONSTANT_DECLARATION => {
                    let values = fields(member, "declarator").into_iter().filter_map(|it| it.field("value"));
                    functions.extend(values.map(|value| initialiser(Body::Expression(self.expression(value).into()))));
                }
                _ => return None,
            }
        }
        Some(ClassBody { offset: body.start_byte(), type_parameters: self.type_parameters(body.parent()?), functions })
    }

    pub fn method(self, node: Node) -> Option<Function> {
        let name = node.field("name")?;
        let (declared_name, parameters_owner) = match node.kind() {
            METHOD_DECLARATION => (self.file.text_of(name), node),
            CONSTRUCTOR_DECLARATION => ("<init>", node),
            _ => ("<init>", node.parent()?.parent()?),
        };
        Some(Function {
            type_parameters: self.type_parameters(node),
            parameters: self.parameters(parameters_owner.field("parameters")?),
            signature: self.facts.declared(declared_name, name.start_byte()),
            body: Body::Block(body_of(node)?),
        })
    }

    pub fn parameters(self, list: Node) -> Vec<Variable> {
        let parameters = if list.is(IDENTIFIER) { vec![list] } else { children(list) };
        let variable = |parameter: Node| {
            let name = match parameter.kind() {
                IDENTIFIER => parameter,
                SPREAD_PARAMETER => children(parameter).pop()?.field("name")?,
                _ => parameter.field("name")?,
            };
            Some(self.variable(name, parameter.field("type")))
        };
        parameters.into_iter().filter_map(variable).collect()
    }

    pub fn type_parameters(self, declaration: Node) -> Vec<String> {
        let parameters = declaration.field("type_parameters").into_iter().flat_map(children);
        let names = parameters.flat_map(|parameter| parameter.children_of(TYPE_IDENTIFIER));
        names.map(|name| self.text(name)).collect()
    }

    pub fn text(self, node: Node) -> String {
        self.file.text_of(node).to_owned()
    }
}

fn body_of(node: Node) -> Option<Id> {
    Some(node.field("body")?.start_byte())
}

fn ids(parent: Node) -> Vec<Id> {
    Statement::directly_in(parent).iter().map(|statement| statement.node.start_byte()).collect()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(|child| child.is_named() && !child.is_extra()).collect()
}
