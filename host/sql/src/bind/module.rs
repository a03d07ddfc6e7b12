//! Views with parameters. The query of one is bound anew for each call.

use sqlparser::ast::{self, FunctionArg, Ident, Spanned};
use sqlparser::tokenizer::Span;
use symbiote_model::{Column, DataType, Expr, ExprKind};

use super::argument::Call;
use super::names::{Meaning, Visible};
use super::{Binder, data_type, declared_twice, literal, same_name};
use crate::error::{QueryError, Result};
use crate::limits;
use crate::relation::{Field, Relation};
use crate::simplify::simplify;
use crate::syntax::{CreateModule, ParameterType};
use crate::typing::{cast, common_type, is_number, null};

pub struct Module<'a> {
    create: &'a CreateModule,
    /// One for each parameter.
    kinds: Vec<Kind>,
}

enum Kind {
    Value(DataType),
    /// A table that has these columns. With none, it is any table, and keeps all of its own.
    Table(Vec<Column>),
}

impl<'a> Module<'a> {
    pub fn new(create: &'a CreateModule) -> Result<Self> {
        if create.parameters.len() > limits::PARAMETERS {
            let span = create.name.span;
            return Err(limits::too_large(span, "the view", limits::PARAMETERS, "parameters"));
        }
        let kind = |(at, (name, written)): (usize, &(Ident, ParameterType))| match written {
            _ if create.parameters[..at].iter().any(|it| same_name(&it.0.value, &name.value)) => {
                Err(declared_twice(name))
            }
            ParameterType::Table(columns) => {
                data_type::columns(columns, name.span).map(Kind::Table)
            }
            ParameterType::Value(ast::DataType::Interval { .. }, _) => {
                Ok(Kind::Value(DataType::Interval))
            }
            ParameterType::Value(written, span) => data_type::bind(written, *span).map(Kind::Value),
        };
        let kinds = create.parameters.iter().enumerate().map(kind).collect::<Result<_>>()?;
        Ok(Self { create, kinds })
    }

    fn names(&self) -> Vec<&str> {
        self.create.parameters.iter().map(|(name, _)| name.value.as_str()).collect()
    }

    pub fn usage(&self) -> String {
        let parameter = |(name, kind): (&str, &Kind)| match kind {
            Kind::Value(_) => name.into(),
            Kind::Table(_) => format!("TABLE {name}"),
        };
        let list: Vec<String> = self.names().into_iter().zip(&self.kinds).map(parameter).collect();
        format!("{}({})", self.create.name.value, list.join(", "))
    }
}

impl Binder<'_> {
    /// The rows of a call. The module's query can name its parameters, and what is `visible`.
    pub(super) fn expand(
        &self,
        module: &Module,
        visible: Visible,
        name: &Ident,
        list: &[FunctionArg],
    ) -> Result<Relation> {
        if self.calls == limits::CALLS {
            let what = "the chain of views with parameters";
            return Err(limits::too_large(name.span, what, limits::CALLS, "calls"));
        }
        self.budget.spend(module.create.tokens, name.span)?;
        let (usage, names) = (module.usage(), module.names());
        let given = Call { list, usage: &usage, span: name.span }.matched(&names)?;
        let (mut declared, mut arguments) = (Vec::new(), Vec::new());
        for ((sql, parameter), kind) in given.into_iter().zip(names).zip(&module.kinds) {
            let placed = |error: QueryError| error.or_else_at(|| sql.span()).or_at(name.span);
            match kind {
                Kind::Value(to) => {
                    let value = self.constant(sql, parameter, *to).map_err(placed)?;
                    arguments.push(Field::new(parameter, value));
                }
                Kind::Table(columns) => {
                    let rows = self.table_argument(sql).and_then(|it| fit(it, parameter, columns));
                    declared.push((parameter.into(), Meaning::Rows(rows.map_err(placed)?)));
                }
            }
        }
        let calls = self.calls + 1;
        let inside = Binder { declared, outer: visible, arguments: &arguments, calls, ..*self };
        let relation = inside.query(&module.create.query, module.create.name.span);
        let mut relation = relation.map_err(|error| error.in_call(&name.value, name.span))?;
        relation.qualify(&name.value);
        Ok(relation)
    }

    /// An argument as a literal of its parameter's type. A fraction is never cut off unasked.
    fn constant(&self, sql: &ast::Expr, parameter: &str, to: DataType) -> Result<Expr> {
        let refusal = |found: String, help: &str| {
            QueryError::unplaced(format!("the parameter `{parameter}` is {to}, but {found}"))
                .help(help)
        };
        if matches!(sql, ast::Expr::Prefixed { .. }) {
            return Err(refusal("this is a table".into(), "check the order of the arguments"));
        }
        let value = literal::beside(self.scope(&[], "an argument").expr(sql)?, to, Span::empty)?;
        let from = value.data_type;
        let is_exact = from != DataType::Double && from.scale() <= to.scale();
        let is_converted = is_number(from) && is_number(to) && (is_exact || to == DataType::Double);
        if from != to && !is_converted && value != null() {
            return Err(refusal(format!("this is {from}"), "give such a value, or CAST this one"));
        }
        match simplify(cast(value, to)) {
            value @ Expr { kind: ExprKind::Literal(_), .. } => Ok(value),
            _ => Err(refusal("this has no such value".into(), "give a constant that is in range")),
        }
    }
}

/// A table with only the columns that its parameter declares, if that declares any.
fn fit(mut rows: Relation, parameter: &str, columns: &[Column]) -> Result<Relation> {
    let field = |Column { name, data_type }: &Column| {
        let refusal = |fault: String| {
            let message =
                format!("the parameter `{parameter}` needs `{name}` {data_type}, but {fault}");
            QueryError::unplaced(message).help("pass a subquery that selects it so")
        };
        let mut named = rows.fields.iter().filter(|it| it.in_star() && same_name(&it.name, name));
        let value = match (named.next(), named.next()) {
            (Some(only), None) => &only.expr,
            (None, _) => return Err(refusal("this table has no such column".into())),
            _ => return Err(refusal("this table has two of that name".into())),
        };
        if common_type([value, &Expr::column(0, *data_type)]) != Some(*data_type) {
            return Err(refusal(format!("in this table it is {}", value.data_type)));
        }
        Ok(Field::new(name, cast(value.clone(), *data_type)))
    };
    if !columns.is_empty() {
        rows.fields = columns.iter().map(field).collect::<Result<_>>()?;
    }
    Ok(rows)
}
