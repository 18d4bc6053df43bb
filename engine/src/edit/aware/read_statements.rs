//! Builds the model of statements from the syntax tree and javac's facts.

use tree_sitter::Node;

use super::model::*;
use crate::edit::Jump;
use crate::edit::statement::{Statement, is_block};
use crate::source::kinds::*;
use crate::source::syntax::children;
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
        let all = Statement::all_in(self.file.tree().root_node()).into_iter();
        all.filter_map(|Statement { node, .. }| Some((node.start_byte(), self.statement(node)?))).collect()
    }

    fn statement(self, node: Node) -> Option<Stmt> {
        let field = |name| node.child_by_field_name(name);
        let id = |name| field(name).map(|child| child.start_byte());
        let parts = if is_block(node) { Vec::new() } else { children(node) };
        let first = || parts.first().map(|&part| self.expression(part));
        let label = || parts.first().map(|&label| self.text(label));
        Some(match node.kind() {
            ";" => Stmt::Empty,
            BLOCK | CONSTRUCTOR_BODY => Stmt::Block(ids(node)),
            LOCAL_VARIABLE_DECLARATION => Stmt::Declare(self.declaration(node)?),
            EXPRESSION_STATEMENT if parts.first()?.kind() == SWITCH_EXPRESSION && !follows_arrow(node) => {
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
                body: id("body")?,
                tests_first: node.kind() != DO_STATEMENT,
            }),
            ENHANCED_FOR_STATEMENT => Stmt::ForEach {
                variable: Declaration {
                    written_type: self.expression(field("type")?),
                    variables: vec![(self.variable(field("name")?, field("type")), None)],
                },
                values: self.expression(field("value")?),
                body: id("body")?,
            },
            LABELED_STATEMENT => Stmt::Labeled(label()?, *ids(node).first()?),
            SWITCH_EXPRESSION => Stmt::Switch(self.switch(node)?),
            TRY_STATEMENT | TRY_WITH_RESOURCES_STATEMENT => Stmt::Try(self.attempt(node)?),
            SYNCHRONIZED_STATEMENT => Stmt::Synchronized(first()?, id("body")?),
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
        let stands_alone = matches!(
            node.kind(),
            ASSIGNMENT_EXPRESSION | UPDATE_EXPRESSION | METHOD_INVOCATION | OBJECT_CREATION_EXPRESSION
        );
        Stmt::Evaluate { expression: self.expression(node), stands_alone }
    }

    /// The start of a `for`, or a resource.
    fn opening(self, node: Node) -> Option<Stmt> {
        Some(match node.kind() {
            LOCAL_VARIABLE_DECLARATION | RESOURCE if node.child_by_field_name("type").is_some() => {
                Stmt::Declare(self.declaration(node)?)
            }
            _ => Stmt::Evaluate { expression: self.expression(node), stands_alone: true },
        })
    }

    fn declaration(self, node: Node) -> Option<Declaration> {
        let written_type = node.child_by_field_name("type")?;
        let declarators = if node.kind() == RESOURCE { vec![node] } else { fields(node, "declarator") };
        let variables = declarators.into_iter().map(|declarator| {
            let value = declarator.child_by_field_name("value").map(|value| self.expression(value));
            Some((self.variable(declarator.child_by_field_name("name")?, Some(written_type)), value))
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
        for case in children(node.child_by_field_name("body")?) {
            let mut labels = Vec::new();
            for label in children(case).into_iter().filter(|child| child.kind() == SWITCH_LABEL) {
                let parts = children(label);
                is_exhaustive |= parts.is_empty() || parts.iter().any(|it| matches!(it.kind(), PATTERN | NULL_LITERAL));
                // An enum's constants need not be in scope.
                let is_named = |part: &Node| !self.facts.type_of(*part).is_some_and(|ty| ty.is_enum);
                labels.extend(self.expressions(parts.into_iter().filter(is_named)));
            }
            cases.push(Case { labels, statements: ids(case), has_arrow: case.kind() == SWITCH_RULE });
        }
        Some(Switch { selector: self.expression(node.child_by_field_name("condition")?), cases, is_exhaustive })
    }

    fn attempt(self, node: Node) -> Option<Try> {
        let clauses = |kind| children(node).into_iter().filter(move |clause| clause.kind() == kind);
        let resources = node.child_by_field_name("resources").map(children).unwrap_or_default();
        Some(Try {
            resources: resources.into_iter().map(|resource| self.opening(resource)).collect::<Option<_>>()?,
            body: node.child_by_field_name("body")?.start_byte(),
            catches: clauses(CATCH_CLAUSE).map(|clause| self.catch(clause)).collect::<Option<_>>()?,
            finally: clauses(FINALLY_CLAUSE).flat_map(ids).next(),
        })
    }

    fn catch(self, clause: Node) -> Option<Catch> {
        let parameter = *children(clause).first()?;
        let written = children(parameter).into_iter().find(|part| part.kind() == CATCH_TYPE)?;
        let types = children(written).into_iter().map(|ty| self.facts.expression(ty.byte_range())?.ty);
        Some(Catch {
            types: types.collect::<Option<_>>()?,
            variable: self.variable(parameter.child_by_field_name("name")?, Some(written)),
            body: clause.child_by_field_name("body")?.start_byte(),
        })
    }

    pub fn class_body(self, body: Node) -> Option<ClassBody> {
        let initialiser =
            |body| Function { type_parameters: Vec::new(), parameters: Vec::new(), signature: None, body };
        let mut functions = Vec::new();
        for member in children(body) {
            match member.kind() {
                METHOD_DECLARATION if member.child_by_field_name("body").is_none() => {}
                METHOD_DECLARATION | CONSTRUCTOR_DECLARATION => functions.push(self.method(member)?),
                BLOCK => functions.push(initialiser(Body::Block(member.start_byte()))),
                FIELD_DECLARATION | CONSTANT_DECLARATION => {
                    let values =
                        fields(member, "declarator").into_iter().filter_map(|it| it.child_by_field_name("value"));
                    functions.extend(values.map(|value| initialiser(Body::Expression(self.expression(value).into()))));
                }
                _ => return None,
            }
        }
        Some(ClassBody { offset: body.start_byte(), type_parameters: self.type_parameters(body.parent()?), functions })
    }

    pub fn method(self, node: Node) -> Option<Function> {
        let name = node.child_by_field_name("name")?;
        let (declared_name, parameters_owner) = match node.kind() {
            METHOD_DECLARATION => (self.file.text_of(name), node),
            CONSTRUCTOR_DECLARATION => ("<init>", node),
            _ => ("<init>", node.parent()?.parent()?),
        };
        Some(Function {
            type_parameters: self.type_parameters(node),
            parameters: self.parameters(parameters_owner.child_by_field_name("parameters")?),
            signature: self.facts.declared(declared_name, name.start_byte()),
            body: Body::Block(node.child_by_field_name("body")?.start_byte()),
        })
    }

    pub fn parameters(self, list: Node) -> Vec<Variable> {
        let parameters = if list.kind() == IDENTIFIER { vec![list] } else { children(list) };
        let variable = |parameter: Node| {
            let name = match parameter.kind() {
                IDENTIFIER => parameter,
                SPREAD_PARAMETER => children(parameter).pop()?.child_by_field_name("name")?,
                _ => parameter.child_by_field_name("name")?,
            };
            Some(self.variable(name, parameter.child_by_field_name("type")))
        };
        parameters.into_iter().filter_map(variable).collect()
    }

    pub fn type_parameters(self, declaration: Node) -> Vec<String> {
        let parameters = declaration.child_by_field_name(TYPE_PARAMETERS).map(children).unwrap_or_default();
        let names = parameters.into_iter().flat_map(children).filter(|part| part.kind() == TYPE_IDENTIFIER);
        names.map(|name| self.text(name)).collect()
    }

    pub fn text(self, node: Node) -> String {
        self.file.text_of(node).to_owned()
    }
}

fn ids(parent: Node) -> Vec<Id> {
    Statement::directly_in(parent).iter().map(|statement| statement.node.start_byte()).collect()
}

fn fields<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).filter(|child| child.is_named() && !child.is_extra()).collect()
}

fn follows_arrow(statement: Node) -> bool {
    statement.parent().is_some_and(|parent| parent.kind() == SWITCH_RULE)
}
