//! What stands in the parentheses after `OVER`: a partition, an order and a frame.

use sqlparser::ast::{
    self, Ident, NamedWindowExpr, Spanned, WindowFrame, WindowFrameBound, WindowFrameUnits,
    WindowSpec, WindowType,
};
use symbiote_model::plan::{Frame, Measure};
use symbiote_model::{DataType, Expr, Storage};

use crate::bind::order::Sorted;
use crate::bind::same_name;
use crate::bind::scope::Scope;
use crate::error::{QueryError, Result};
use crate::simplify::simplify;
use crate::typing::{cast, decimal, exact_literal, is_exact_number};

#[derive(Clone, PartialEq)]
pub struct Window {
    pub partition: Vec<Expr>,
    pub order: Vec<Sorted>,
    pub frame: Frame,
}

impl Scope<'_> {
    pub(super) fn window(&mut self, window: &WindowType) -> Result<Window> {
        let spec = match window {
            WindowType::WindowSpec(spec) => self.inherit(spec, self.windows.len())?,
            WindowType::NamedWindow(name) => self.named(name, self.windows.len())?,
        };
        let partition =
            spec.partition_by.iter().map(|key| self.expr(key)).collect::<Result<_>>()?;
        let order = spec.order_by.iter().map(|key| Sorted::new(self.expr(&key.expr)?, key));
        let order = order.collect::<Result<Vec<_>>>()?;
        let frame = match &spec.window_frame {
            Some(frame) => self.frame(frame, &order)?,
            None => Frame { measure: Measure::Peers, from: None, to: Some(0) },
        };
        Ok(Window { partition, order, frame })
    }

    /// One of the first `visible` windows of the `WINDOW` clause.
    fn named(&self, name: &Ident, visible: usize) -> Result<WindowSpec> {
        let names = || self.windows[..visible].iter().map(|window| window.0.value.as_str());
        let index = names().position(|known| same_name(known, &name.value));
        let index =
            index.ok_or_else(|| QueryError::unknown(name.span, "window", &name.value, names()))?;
        match &self.windows[index].1 {
            NamedWindowExpr::NamedWindow(other) => self.named(other, index),
            NamedWindowExpr::WindowSpec(spec) => self.inherit(spec, index),
        }
    }

    fn inherit(&self, spec: &WindowSpec, visible: usize) -> Result<WindowSpec> {
        let mut spec = spec.clone();
        if let Some(name) = spec.window_name.take() {
            let base = self.named(&name, visible)?;
            if spec.partition_by.is_empty() {
                spec.partition_by = base.partition_by;
            }
            if spec.order_by.is_empty() {
                spec.order_by = base.order_by;
            }
            spec.window_frame = spec.window_frame.or(base.window_frame);
        }
        Ok(spec)
    }

    fn frame(&mut self, frame: &WindowFrame, order: &[Sorted]) -> Result<Frame> {
        use WindowFrameBound::{CurrentRow, Following, Preceding};
        let bounds = [&frame.start_bound, frame.end_bound.as_ref().unwrap_or(&CurrentRow)];
        let has_distance =
            bounds.iter().any(|it| matches!(it, Preceding(Some(_)) | Following(Some(_))));
        let measure = match frame.units {
            WindowFrameUnits::Rows => Measure::Rows,
            WindowFrameUnits::Range if has_distance => Measure::Range,
            WindowFrameUnits::Range | WindowFrameUnits::Groups => Measure::Peers,
        };
        let mut distance = |bound: &WindowFrameBound| match bound {
            CurrentRow => Ok(Some(0)),
            Preceding(None) | Following(None) => Ok(None),
            Preceding(Some(it)) => self.frame_distance(it, measure, order).map(|it| Some(-it)),
            Following(Some(it)) => self.frame_distance(it, measure, order).map(Some),
        };
        let (from, to) = (distance(bounds[0])?, distance(bounds[1])?);
        if matches!(bounds, [Following(None), _] | [_, Preceding(None)])
            || from.zip(to).is_some_and(|(from, to)| from > to)
        {
            let error = QueryError::unplaced("the frame ends before it starts");
            return Err(error.help("put the earlier bound first"));
        }
        Ok(Frame { measure, from, to })
    }

    fn frame_distance(
        &mut self,
        sql: &ast::Expr,
        measure: Measure,
        order: &[Sorted],
    ) -> Result<i64> {
        let distance = match (measure, order) {
            (Measure::Rows | Measure::Peers, _) => self.integer(sql)?,
            (_, [key])
                if matches!(key.value.data_type, DataType::Timestamp | DataType::Interval) =>
            {
                Some(self.length(sql, "the frame's length")?.0.into())
            }
            (_, [Sorted { value: Expr { data_type, .. }, .. }])
                if is_exact_number(*data_type) && data_type.storage() == Storage::Int =>
            {
                let distance = Some(self.expr(sql)?).filter(|it| {
                    is_exact_number(it.data_type) && it.data_type.scale() <= data_type.scale()
                });
                let scaled = decimal(DataType::MAX_PRECISION, data_type.scale());
                distance.and_then(|it| exact_literal(&simplify(cast(it, scaled))))
            }
            _ => {
                let message = "RANGE with a distance needs ORDER BY one time or exact number";
                return Err(QueryError::new(sql.span(), message).help("order by that, or use ROWS"));
            }
        };
        distance.and_then(|it| i64::try_from(it).ok()).filter(|&it| it >= 0).ok_or_else(|| {
            QueryError::new(sql.span(), "a frame's distance must be a constant, and not negative")
                .help("write it as in `ROWS 10 PRECEDING` or `RANGE INTERVAL '1' MINUTE PRECEDING`")
        })
    }
}
