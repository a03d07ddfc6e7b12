"""Arrow Flight, with pyarrow as the client."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from pyarrow import flight
from served import DEADLINE, OPTIONS, SECURELY, TOKEN, ServedTest

IDS = "CREATE TABLE ids (id INT) WITH ('connector' = 'stream');"
STRICT_IDS = IDS.replace("'stream'", "'stream', 'on-error' = 'fail'")


def ids(values):
    return pa.table({"id": pa.array(values, pa.int64())})


def receipt(acknowledgements):
    return json.loads(acknowledgements.read().to_pybytes())


class Pushing(ServedTest):
    def test_each_batch_is_acknowledged_and_outlives_a_kill(self):
        self.serve()
        self.submit("all", IDS + "SELECT id FROM ids")
        writer, acknowledgements = self.put("ids", ids([]).schema)
        writer.write_table(ids([1, 2]))
        self.assertEqual(receipt(acknowledgements)["rows"], 2)
        writer.write_table(ids([2**40, 3]))
        second = receipt(acknowledgements)
        counts = ["offset", "rows", "malformed", "batches", "total_rows"]
        self.assertEqual([second[it] for it in counts], [2, 1, 1, 2, 3])
        self.assertEqual(second["skipped"][0]["line"], 1)

        self.server.kill()
        self.server.wait()
        self.assertRaises(flight.FlightError, writer.close)
        self.serve()
        self.assertEqual(self.get(query="all", limit=3).read_all()["id"].to_pylist(), [1, 2, 3])

    def test_a_client_that_reads_no_acknowledgement_is_not_held_up(self):
        self.serve()
        self.submit("none", IDS + "SELECT id FROM ids WHERE id < 0")
        # Each acknowledgement quotes a malformed row, so that together they fill every buffer.
        batch = pa.record_batch({"id": ["1"] + ["not a number, " * 3] * 10})
        writer, acknowledgements = self.put("ids", batch.schema)
        for _ in range(6000):
            writer.write_batch(batch)
        self.eventually(lambda: self.stored("ids") == 6000)
        read = [receipt(acknowledgements)]
        while read[-1]["batches"] < 6000:
            read.append(receipt(acknowledgements))
        writer.close()
        self.assertLess(len(read), 6000)
        self.assertEqual((read[-1]["total_rows"], read[-1]["total_malformed"]), (6000, 60000))

    def test_closing_waits_until_all_is_stored(self):
        self.serve()
        self.submit("all", IDS + "SELECT id FROM ids")
        self.push("ids", ids(range(50_000)), chunk=100)
        self.server.kill()
        self.server.wait()
        self.serve()
        stored = self.get(stream="ids", follow=False).read_all()
        self.assertEqual(stored["id"].to_pylist(), list(range(50_000)))

    def test_a_bad_push_is_refused_and_stores_nothing_after_it(self):
        self.serve("--max-push", "64KiB")
        self.submit("all", STRICT_IDS + "SELECT id FROM ids")
        for stream, table, error, part in [
            ("nowhere", ids([1]), pa.ArrowKeyError, "nowhere"),
            ("ids", pa.table({"other": [1]}), pa.ArrowInvalid, "`id`"),
            ("ids", pa.table({"id": [[1]]}), pa.ArrowInvalid, "`id`"),
            ("ids", ids(range(10_000)), pa.ArrowInvalid, "--max-push"),
            ("ids", ids(range(2_000_000)), pa.ArrowInvalid, "max_chunksize"),
        ]:
            with self.subTest(part), self.assertRaisesRegex(error, part):
                self.push(stream, table)
        with self.assertRaisesRegex(pa.ArrowInvalid, "INT"):
            self.push("ids", ids([1, 2, 2**40, 4]), chunk=1)
        self.assertEqual(self.stored("ids"), 2)

    def test_a_call_of_nothing_but_malformed_rows_is_an_error(self):
        self.serve()
        self.submit("all", IDS + "SELECT id FROM ids")
        with self.assertRaisesRegex(pa.ArrowInvalid, "every row is malformed"):
            self.push("ids", ids([2**40, 2**41]), chunk=1)
        self.push("ids", ids([2**40, 1, 2**41]), chunk=1)
        self.assertEqual(self.stored("ids"), 1)

    def test_a_compressed_batch_is_held_to_the_limit_once_unpacked(self):
        self.serve("--max-push", "64KiB")
        self.submit("all", IDS + "SELECT id FROM ids")
        packing = pa.ipc.IpcWriteOptions(compression="zstd")
        options = flight.FlightCallOptions(timeout=DEADLINE, write_options=packing)
        self.push("ids", ids([7] * 1000), options=options)
        with self.assertRaisesRegex(pa.ArrowInvalid, "--max-push"):
            self.push("ids", ids([7] * 1_000_000), options=options)
        self.assertEqual(self.stored("ids"), 1000)


class Subscribing(ServedTest):
    def test_every_type_comes_back_as_it_went_in(self):
        self.serve()
        columns = "t TIMESTAMP, b BOOLEAN, i SMALLINT, d DECIMAL(6, 2), f DOUBLE, s VARCHAR"
        self.submit("all", IDS.replace("id INT", columns) + "SELECT * FROM ids")
        time = datetime(2024, 3, 1, 8, 0, 0, 250, UTC)
        row = {"t": time, "b": True, "i": -3, "d": Decimal("12.50"), "f": 0.1, "s": "Köln"}
        rows = [row, dict.fromkeys(row) | {"b": False}]
        table = pa.Table.from_pylist(rows)
        self.push("ids", table.set_column(5, "s", table["s"].dictionary_encode()))
        self.assertEqual(self.get(query="all", limit=2).read_all().to_pylist(), rows)

    def test_results_come_live_with_offsets_until_the_query_fails(self):
        self.serve()
        self.submit("shares", IDS + "SELECT 100 / id AS share FROM ids")
        results = self.client.do_get(flight.Ticket("shares"), OPTIONS)
        for values, shares, offset in [([1, 2], [100, 50], 0), ([4], [25], 2)]:
            self.push("ids", ids(values))
            batch, metadata = results.read_chunk()
            self.assertEqual(batch["share"].to_pylist(), shares)
            place = {"offset": offset, "next_offset": offset + len(shares)}
            given = json.loads(metadata.to_pybytes())
            log = given.pop("log")
            self.assertEqual(given, place)
        with self.assertRaisesRegex(pa.ArrowException, "made again"):
            self.get(query="shares", log="another", follow=False).read_all()
        resumed = self.get(query="shares", log=log, committed=True, limit=2, **{"from": 1})
        self.assertEqual(resumed.read_all()["share"].to_pylist(), [50, 25])
        self.push("ids", ids([0]))
        self.assertRaisesRegex(pa.ArrowException, "division by zero", results.read_all)
        with self.assertRaisesRegex(pa.ArrowException, "division by zero"):
            self.get(query="shares", follow=False).read_all()

    def test_a_bad_ticket_is_explained(self):
        self.serve()
        for ticket, error, part in [
            (b"nowhere", pa.ArrowKeyError, "nowhere"),
            (b"\xff", pa.ArrowInvalid, "bad ticket"),
            (b"{}", pa.ArrowInvalid, "either a query or a stream"),
            (b'{"query": "q", "form": 1}', pa.ArrowInvalid, "`from`"),
        ]:
            with self.subTest(ticket), self.assertRaisesRegex(error, part):
                self.client.do_get(flight.Ticket(ticket), OPTIONS).read_all()

    def test_streams_and_queries_are_listed_with_schemas_and_tickets(self):
        self.serve()
        self.submit("twice", IDS + "SELECT id * 2 AS twice FROM ids")
        self.push("ids", ids([21]))
        stream, query = self.client.list_flights(options=OPTIONS)
        self.assertEqual(stream.descriptor.path, [b"streams", b"ids"])
        self.assertEqual(stream.schema, pa.schema({"id": pa.int32()}))
        for info, name, row in [(stream, "ids", {"id": 21}), (query, "twice", {"twice": 42})]:
            named = flight.FlightDescriptor.for_path(name)
            self.assertEqual(self.client.get_schema(named, OPTIONS).schema, info.schema)
            ticket = self.client.get_flight_info(named, OPTIONS).endpoints[0].ticket
            self.assertEqual(
                self.client.do_get(ticket, OPTIONS).read_chunk().data.to_pylist(), [row]
            )

    def test_sigterm_ends_open_calls_with_an_error(self):
        self.serve()
        self.submit("all", IDS + "SELECT id FROM ids")
        results = self.get(query="all")
        writer, acknowledgements = self.put("ids", ids([]).schema)
        writer.write_table(ids([1]))
        receipt(acknowledgements)
        results.read_chunk()
        self.server.terminate()
        self.assertEqual(self.server.wait(DEADLINE), 0)
        self.assertRaises(flight.FlightUnavailableError, results.read_all)
        self.assertRaises(flight.FlightUnavailableError, writer.close)


class Access(ServedTest):
    def test_flight_needs_the_token_and_speaks_tls(self):
        self.serve_securely()
        self.symbiote("submit", "-e", IDS, *SECURELY)
        certificate = (self.folder / "cert.pem").read_bytes()
        self.client = flight.connect(f"grpc+tls://{self.address}", tls_root_certs=certificate)

        def showing(token):
            headers = [(b"authorization", f"Bearer {token}".encode())]
            return flight.FlightCallOptions(timeout=DEADLINE, headers=headers)

        for options in [OPTIONS, showing(TOKEN.upper())]:
            with self.assertRaises(flight.FlightUnauthenticatedError):
                self.push("ids", ids([1]), options=options)
            with self.assertRaises(flight.FlightUnauthenticatedError):
                list(self.client.list_flights(options=options))
        self.push("ids", ids([2]), options=showing(TOKEN))
        ticket = flight.Ticket('{"stream": "ids", "follow": false}')
        self.assertEqual(
            self.client.do_get(ticket, showing(TOKEN)).read_all()["id"].to_pylist(), [2]
        )


def last_block(page, opening):
    text = (Path(__file__).parents[2] / page).read_text()
    return text.rsplit(f"```{opening}\n", 1)[1].split("```")[0]


class Manual(ServedTest):
    def printed_by(self, python, address):
        self.assertIn(address, python)
        command = [sys.executable, "-c", python.replace(address, self.address)]
        return subprocess.check_output(command, cwd=self.folder, text=True, timeout=DEADLINE)

    def test_the_example_with_a_token_and_tls_runs(self):
        self.serve_securely()
        script = IDS + "SELECT id FROM ids"
        self.symbiote("submit", "--name=fastest", "-e", script, *SECURELY)
        python = last_block("docs/http.md", "python")
        self.assertIn("id: int32", self.printed_by(python, "streams.example:7420"))

    def test_a_receipt_is_as_shown(self):
        self.serve()
        self.symbiote("submit", "-e", IDS)
        writer, acknowledgements = self.put("ids", ids([]).schema)
        with writer:
            writer.write_table(ids(range(131072)), max_chunksize=65536)
            receipts = [receipt(acknowledgements) for _ in range(2)]
        self.assertEqual(receipts[1], json.loads(last_block("docs/http.md", "json")))

    def test_the_example_runs(self):
        self.serve()
        self.submit("fastest", last_block("docs/service.md", "sql fastest.sql"))
        python = last_block("docs/service.md", "python")
        self.assertIn("'fastest': 64", self.printed_by(python, "localhost:7420"))
