//! What a query needs in order to run.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Document, Ends, RESULTS, results};
use crate::camera::NodeCamera;
use crate::cores::Cores;
use crate::link::Network;
use crate::log::Log;
use crate::script::Script;
use crate::stream::Stream;
use crate::violations::Violations;
use crate::{Limits, Result};

pub struct Parts {
    pub script: Script,
    /// The streams that it reads, by the keys of their names.
    pub streams: BTreeMap<String, Arc<Stream>>,
    /// There is none if it only inserts.
    pub results: Option<Arc<Log>>,
    pub ends: Ends,
    pub network: Arc<Network>,
    pub camera: Option<Arc<NodeCamera>>,
    pub cores: Arc<Cores>,
    pub violations: Arc<Violations>,
}

/// What the queries of one service share.
pub struct Premises {
    pub limits: Limits,
    pub network: Arc<Network>,
    pub camera: Option<Arc<NodeCamera>>,
    pub cores: Arc<Cores>,
    pub violations: Arc<Violations>,
}

impl Parts {
    pub fn open(
        (folder, document): (&Path, &Document),
        script: Script,
        streams: BTreeMap<String, Arc<Stream>>,
        Premises { limits, network, camera, cores, violations }: &Premises,
    ) -> Result<Self> {
        let title = format!("the results of `{}`", document.name);
        let open = |schema| Log::open(&folder.join(RESULTS), title, schema, limits.result_bytes);
        let results = script.schema().map(open).transpose()?.map(Arc::new);
        if let Some(results) = &results {
            results.commit(document.committed_offset);
            results.set_ending(results::ending(document));
        }
        let ends = Ends::open(folder, document, &script, limits.buffer_bytes)?;
        Ok(Self {
            script,
            streams,
            results,
            ends,
            network: network.clone(),
            camera: camera.clone(),
            cores: cores.clone(),
            violations: violations.clone(),
        })
    }
}
