//! The commands that talk to a server. They use only its documented HTTP routes.

mod answers;
mod arguments;
pub mod elsewhere;
mod lines;
mod nodes;
mod pieces;
mod placements;
mod push;
mod remote;
mod show;
mod subscribe;
mod timing;

use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};

use crate::arguments::Script;
use crate::failure::Failure;
use crate::print;
pub use arguments::Command;
use arguments::{Connection, Start, Submit};
use remote::{Remote, Route};

pub fn run(command: &Command) -> Result<(), Failure> {
    match command {
        Command::Submit(it) if it.explain => ask(&it.server, show::plan, |to| submit(to, it)),
        Command::Submit(it) => launch(&it.server, show::submitted, |to| submit(to, it)),
        Command::List(server) => ask(server, show::list, list),
        Command::Nodes(it) => match &it.forget {
            Some(name) => {
                ask(&it.server, show::dropped, |to| to.delete(&Route::of("nodes").then(name)))
            }
            None => ask(&it.server, nodes::all, |to| to.get(&Route::of("nodes"))),
        },
        Command::Bind(it) => ask(&it.server, show::bound, |to| {
            let binding = json!({"name": it.name, "node": it.node, "source": it.source});
            to.post(&Route::of("bindings"), binding.to_string().as_bytes())
        }),
        Command::Unbind(it) => {
            ask(&it.server, show::dropped, |to| to.delete(&Route::of("bindings").then(&it.name)))
        }
        Command::Inspect(it) => {
            let show = if it.target.stream { show::stream } else { show::query };
            ask(&it.server, show, |to| to.get(&it.target.route()))
        }
        Command::Stop(it) => {
            ask(&it.server, show::state, |to| to.post(&Route::query(&it.name).then("stop"), b""))
        }
        Command::Start(it) => launch(&it.server, show::state, |to| start(to, it)),
        Command::Drop(it) => ask(&it.server, show::dropped, |to| to.delete(&it.target.route())),
        Command::Push(it) => ask(&it.server, show::pushed, |to| push::push(to, it)),
        Command::Subscribe(it) => subscribe::subscribe(&Remote::new(&it.server)?, it),
    }
}

/// Makes a request, and prints its reply for people or as JSON.
fn ask(
    connection: &Connection,
    show: fn(&Value) -> String,
    request: impl FnOnce(&Remote) -> Result<Value, Failure>,
) -> Result<(), Failure> {
    let reply = request(&Remote::new(connection)?)?;
    print(&if connection.json { format!("{reply:#}") } else { show(&reply) })
}

/// The same for a request that starts a query, which may have failed by the time of the reply.
fn launch(
    connection: &Connection,
    show: fn(&Value) -> String,
    request: impl FnOnce(&Remote) -> Result<Value, Failure>,
) -> Result<(), Failure> {
    let reply = request(&Remote::new(connection)?)?;
    let query = reply.get("query").unwrap_or(&reply);
    let has_failed = query["state"] == "failed";
    if connection.json {
        print(&format!("{reply:#}"))?;
    } else if !has_failed {
        print(&show(&reply))?;
    }
    if has_failed { Err(Failure::Running(show::state(query))) } else { Ok(()) }
}

fn read(script: &Script) -> Result<String, Failure> {
    Ok(match &script.query {
        Some(file) if file == Path::new("-") => io::read_to_string(io::stdin())
            .map_err(|why| Failure::Usage(format!("cannot read stdin: {why}")))?,
        Some(file) => fs::read_to_string(file)
            .map_err(|why| Failure::Usage(format!("cannot read {}: {why}", file.display())))?,
        None => script.execute.clone().unwrap_or_default(),
    })
}

fn submit(remote: &Remote, arguments: &Submit) -> Result<Value, Failure> {
    let sql = read(&arguments.script)?;
    let route = Route::of(if arguments.explain { "explain" } else { "queries" })
        .with("name", arguments.name.as_ref())
        .with("from", arguments.from.as_ref())
        .pinned(&arguments.pin);
    remote.post(&arguments.placement.added_to(route), sql.as_bytes())
}

fn start(remote: &Remote, arguments: &Start) -> Result<Value, Failure> {
    remote.post(&arguments.placement.added_to(Route::query(&arguments.name).then("start")), b"")
}

fn list(remote: &Remote) -> Result<Value, Failure> {
    let mut all = json!({});
    for kind in ["queries", "streams", "devices"] {
        all[kind] = remote.get(&Route::of(kind))?[kind].clone();
    }
    // A server of an earlier release has no such routes.
    for kind in ["nodes", "bindings"] {
        let reply = remote.exchange(ureq::http::Method::GET, &Route::of(kind), b"")?;
        all[kind] = reply.map_or(Ok(json!({kind: []})), |it| remote.json(it))?[kind].take();
    }
    Ok(all)
}
