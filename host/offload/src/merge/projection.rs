//! A software map that costs nothing where it would change nothing.

use std::sync::Arc;

use symbiote_model::{Expr, Result, RowBatch, Schema};
use symbiote_operators::Map;

pub struct Projection(Option<Map>);

impl Projection {
    pub fn new(outputs: &[Expr], input: &Schema, output: &Schema) -> Self {
        let keeps_rows = outputs.iter().map(Expr::as_column).eq((0..input.width()).map(Some));
        Self((!keeps_rows).then(|| Map::new(outputs, input, output)))
    }

    pub fn keeps_rows(&self) -> bool {
        self.0.is_none()
    }

    pub fn apply(&mut self, batch: Arc<RowBatch>) -> Result<Arc<RowBatch>> {
        match &mut self.0 {
            Some(map) => map.apply(batch),
            None => Ok(batch),
        }
    }
}
