//! What `symbiote_model::plan` promises of every plan.

use symbiote_model::plan::{Aggregate, Call, Fuse, Latest, Node, Op, Plan, Sessions, Shed};
use symbiote_model::{Arithmetic, DataType, Expr, ExprKind, Schema, Storage, Value};

/// Panics unless the plan is well typed and in normal form.
pub fn check(plan: &Plan) {
    let mut tables = Vec::new();
    for (index, node) in plan.nodes.iter().enumerate() {
        for input in &node.inputs {
            assert!(input.node < index);
            assert_eq!(input.schema, plan.nodes[input.node].schema);
            let pair = (&plan.nodes[input.node].op, &node.op);
            let unmerged = matches!(
                pair,
                (Op::Map(_), Op::Map(_) | Op::Filter(_)) | (Op::Filter(_), Op::Filter(_))
            );
            assert!(!unmerged, "node {index} is not merged with its input");
        }
        let edges = plan.nodes.iter().flat_map(|reader| &reader.inputs);
        let readers = edges.filter(|input| input.node == index).count();
        assert_eq!(readers == 0, index + 1 == plan.nodes.len() || matches!(node.op, Op::Write(_)));
        assert!(readers <= 1 || is_source(plan, node), "node {index} is shared");
        if let Op::Scan(table) = &node.op {
            assert!(!tables.contains(&&table.name), "a table is scanned twice");
            tables.push(&table.name);
        }
        if matches!(node.op, Op::Shed(shed) if !matches!(shed, Shed::Spoilt(_))) {
            assert!(is_source(plan, node), "node {index} sheds later than it could");
        }
        check_node(node);
    }
    let has = |test: fn(&Op) -> bool| plan.nodes.iter().any(|node| test(&node.op));
    assert_eq!(has(|op| matches!(op, Op::Watermark(_))), has(waits));
}

fn waits(op: &Op) -> bool {
    match op {
        Op::Order(order) => order.is_by_time,
        _ => matches!(op, Op::Join(_) | Op::Aggregate(_)),
    }
}

fn is_source(plan: &Plan, node: &Node) -> bool {
    match node.op {
        Op::Scan(_) | Op::Watermark(_) => true,
        Op::Shed(_) => is_source(plan, &plan.nodes[node.inputs[0].node]),
        Op::BoundedSort(_) => matches!(plan.nodes[node.inputs[0].node].op, Op::Scan(_)),
        _ => false,
    }
}

fn check_node(node: &Node) {
    let input = node.inputs.first().map_or(&node.schema, |input| &input.schema);
    let expected = match &node.op {
        Op::Write(table) => types(&table.schema),
        Op::Scan(table) => types(&table.scan_schema()),
        Op::Watermark(_) | Op::BoundedSort(_) | Op::Order(_) | Op::Limit { .. } | Op::Shift(_) => {
            types(input)
        }
        Op::Filter(conjuncts) => {
            conjuncts
                .iter()
                .for_each(|conjunct| assert_eq!(type_of(conjunct, input), DataType::Boolean));
            types(input)
        }
        Op::Map(values) => values.iter().map(|value| type_of(value, input)).collect(),
        Op::Union => {
            assert_eq!(types(input), types(&node.inputs[1].schema));
            types(input)
        }
        Op::Windows { time, .. } => [types(input), vec![input.data_type(*time); 2]].concat(),
        Op::Join(join) => {
            assert_eq!(pair(node, join.time), [DataType::Timestamp; 2]);
            assert!(join.lower <= join.upper);
            check_join(node, &join.keys, &join.conditions, join.marks)
        }
        Op::Lookup(join) => check_join(node, &join.keys, &join.conditions, join.marks),
        Op::AsOf(join) => {
            check_join(node, &[&join.keys[..], &[join.nearest.time]].concat(), &[], false)
        }
        Op::Aggregate(Aggregate { time, keys, calls, .. })
        | Op::Sessions(Sessions { time, keys, calls: Some(calls), .. }) => {
            groups(&[&[*time; 2], &keys[..]].concat(), calls, input)
        }
        Op::Sessions(Sessions { time, .. }) => {
            [types(input), groups(&[*time; 2], &[], input)].concat()
        }
        Op::Totals(totals) => groups(&totals.keys, &totals.calls, input),
        Op::Changes(_) | Op::Shed(_) => types(input),
        Op::Fuse(Fuse { inputs, .. }) | Op::Latest(Latest { inputs, .. }) => {
            assert_eq!(input.data_type(inputs.time), DataType::Timestamp);
            let given = inputs.ports.iter().flat_map(|port| port.columns.clone()).collect();
            groups(&[vec![inputs.time], inputs.keys.clone(), given].concat(), &[], input)
        }
        Op::Exchange(_) | Op::Combine(_) => panic!("the planner divides no plan"),
        Op::Block(block) => {
            assert!(block.arguments.iter().all(|(column, _)| *column < input.width()));
            let own = types(&node.schema).split_off(block.carried.len());
            [groups(&block.carried, &[], input), own].concat()
        }
        Op::Over(over) => {
            let rank = vec![DataType::BigInt; over.numbers_peers.into()];
            [types(input), rank, groups(&[], &over.calls, input)].concat()
        }
    };
    assert_eq!(types(&node.schema), expected);
}

fn groups(keys: &[usize], calls: &[Call], input: &Schema) -> Vec<DataType> {
    let calls = calls.iter().map(|call| result_type(*call, input));
    keys.iter().map(|&key| input.data_type(key)).chain(calls).collect()
}

fn pair(node: &Node, columns: [usize; 2]) -> [DataType; 2] {
    [0, 1].map(|side| node.inputs[side].schema.data_type(columns[side]))
}

fn check_join(node: &Node, keys: &[[usize; 2]], conditions: &[Expr], marks: bool) -> Vec<DataType> {
    let both = node.inputs[0].schema.concat(&node.inputs[1].schema);
    for [left, right] in keys.iter().map(|key| pair(node, *key)) {
        assert_eq!((left.storage(), left.scale()), (right.storage(), right.scale()));
    }
    for condition in conditions {
        assert_eq!(type_of(condition, &both), DataType::Boolean);
    }
    if marks {
        [types(&node.inputs[0].schema), vec![DataType::Boolean]].concat()
    } else {
        types(&both)
    }
}

fn result_type(call: Call, input: &Schema) -> DataType {
    match call {
        Call::CountRows | Call::Count(_) | Call::CountDistinct(_) => DataType::BigInt,
        Call::Avg(_) | Call::AvgDistinct(_) | Call::Interpolated(..) => DataType::Double,
        Call::Min(column) | Call::Max(column) => input.data_type(column),
        Call::Spread(column, _) | Call::Percentile(column, ..) | Call::Pick(column, ..) => {
            input.data_type(column)
        }
        Call::Sum(column) | Call::SumDistinct(column) => match input.data_type(column) {
            DataType::Decimal { scale, .. } => DataType::Decimal { precision: 38, scale },
            integer if integer.is_integer() => DataType::BigInt,
            _ => DataType::Double,
        },
    }
}

/// The type of an expression, after a check that its operands need no conversion.
fn type_of(expr: &Expr, input: &Schema) -> DataType {
    let operands: Vec<_> =
        expr.operands().into_iter().map(|operand| type_of(operand, input)).collect();
    let own = expr.data_type;
    let holds = match &expr.kind {
        ExprKind::Column(column) => own == input.data_type(*column),
        ExprKind::Literal(Value::Exact(value)) => {
            own.range().is_some_and(|range| range.contains(value))
        }
        ExprKind::Arithmetic(Arithmetic::Multiply, ..) => {
            own.scale() == operands[0].scale() + operands[1].scale()
        }
        ExprKind::Arithmetic(..) => operands.iter().all(|&operand| alike(operand, own)),
        ExprKind::Compare(..) => alike(operands[0], operands[1]),
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Not(_) => {
            operands.iter().all(|&operand| operand == DataType::Boolean)
        }
        ExprKind::Case(branches, otherwise) => {
            let fits = |(when, then): &(Expr, Expr)| {
                when.data_type == DataType::Boolean && then.data_type == own
            };
            branches.iter().all(fits) && otherwise.data_type == own
        }
        ExprKind::Cast(_) => operands[0] != own,
        ExprKind::Literal(_) | ExprKind::IsNull(_) | ExprKind::Call(..) => true,
    };
    assert!(holds, "{expr:?} is ill typed");
    own
}

fn alike(a: DataType, b: DataType) -> bool {
    let is_exact =
        |data_type: DataType| matches!(data_type.storage(), Storage::Int | Storage::Wide);
    a == b || is_exact(a) && is_exact(b) && a.scale() == b.scale()
}

fn types(schema: &Schema) -> Vec<DataType> {
    schema.columns().iter().map(|column| column.data_type).collect()
}
