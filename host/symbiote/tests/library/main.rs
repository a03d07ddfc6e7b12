//! The library, as a program that embeds it sees it.

mod api;
mod blocks;
mod timing;

use std::ops::ControlFlow;
use std::thread;

use symbiote::{Device, ErrorKind, Query, Value};
use tempfile::NamedTempFile;

fn query(columns: &str, csv: &str, select: &str) -> (Query, NamedTempFile) {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, csv).unwrap();
    let path = file.path().display();
    let options = format!("'connector' = 'file', 'path' = '{path}', 'format' = 'csv'");
    let sql = format!("CREATE TABLE t ({columns}) WITH ({options}); {select};");
    (Query::new(&sql).unwrap(), file)
}

fn numbers(select: &str) -> (Query, NamedTempFile) {
    let csv: String = (0..200).map(|n| format!("{n}\n")).collect();
    query("n INT", &format!("n\n{csv}"), select)
}

fn devices() -> Vec<Device> {
    let names = [
        "cpu",
        #[cfg(feature = "sim")]
        "sim",
    ];
    names.map(|name| Device::open(name).unwrap()).into()
}

#[test]
fn every_type_has_its_value() {
    let (query, _file) = query(
        "a BOOLEAN, b SMALLINT, c DECIMAL(4, 1), d DECIMAL(30, 0), e DOUBLE, f VARCHAR, \
         g TIMESTAMP, h INT",
        "a,b,c,d,e,f,g,h\ntrue,-2,1.5,100000000000000000000,0.25,x,1970-01-01 00:00:01,\n",
        "SELECT * FROM t",
    );
    let expected = [
        Value::Boolean(true),
        Value::Integer(-2),
        Value::Decimal { unscaled: 15, scale: 1 },
        Value::Decimal { unscaled: 10_i128.pow(20), scale: 0 },
        Value::Double(0.25),
        Value::Text("x".into()),
        Value::Timestamp(1_000_000_000),
        Value::Null,
    ];
    assert_eq!(query.on(&Device::cpu()).collect().unwrap().rows, [expected]);
}

#[test]
fn many_threads_share_one_device() {
    for device in &devices() {
        thread::scope(|scope| {
            for limit in 1..=6 {
                scope.spawn(move || {
                    let (query, _file) = numbers(&format!("SELECT n FROM t WHERE n < {limit}"));
                    for _ in 0..2 {
                        let results = query.on(device).batch_rows(16).collect().unwrap();
                        assert_eq!(results.rows.len(), limit);
                    }
                });
            }
        });
    }
}

#[test]
fn a_break_ends_the_run_and_leaves_the_device_fit_for_more() {
    let (query, _file) = numbers("SELECT n FROM t WHERE n > 9");
    for device in &devices() {
        let mut calls = 0;
        let statistics = query.on(device).batch_rows(4).for_each(|_| {
            calls += 1;
            ControlFlow::Break(())
        });
        assert_eq!(calls, 1);
        assert!(statistics.unwrap().sources["t"].rows < 200);
        assert_eq!(query.on(device).collect().unwrap().rows.len(), 190);
    }
}

#[test]
fn an_error_has_its_kind_and_the_statistics_so_far() {
    let (query, _file) = query("n INT", "n\n1\nx\n", "SELECT n FROM t");
    let error = query.on(&Device::cpu()).collect().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Input);
    assert_eq!(error.statistics().unwrap().rows_out, 1);
}
