"""A server of the test's own, on a free loopback port. `SYMBIOTE` is the command's path."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from pyarrow import flight

SYMBIOTE = Path(os.environ["SYMBIOTE"]).resolve()
# Far longer than anything takes, even on a busy machine.
DEADLINE = 90
OPTIONS = flight.FlightCallOptions(timeout=DEADLINE)
TOKEN = "a-token-for-these-tests"
SECURELY = ["--token-file=token", "--ca=cert.pem"]


class ServedTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def serve(self, *flags):
        command = [SYMBIOTE, "serve", "--listen", "127.0.0.1:0", *flags]
        log = self.folder / "log"
        with open(log, "w") as stderr:
            self.server = subprocess.Popen(command, cwd=self.folder, env={}, stderr=stderr)
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.kill)

        def listening():
            self.assertIsNone(self.server.poll(), log.read_text())
            entries = map(json.loads, log.read_text().split("\n")[:-1])
            return next((it for it in entries if it["message"] == "listening"), None)

        entry = self.eventually(listening)
        self.address, self.url = entry["address"], entry["url"]
        self.client = flight.connect(f"grpc://{self.address}")
        self.addCleanup(self.client.close)

    def serve_securely(self):
        (self.folder / "token").write_text(TOKEN)
        make = """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes
            -subj /CN=symbiote -addext subjectAltName=IP:127.0.0.1
            -addext basicConstraints=critical,CA:FALSE -keyout key.pem -out cert.pem"""
        subprocess.run(make.split(), cwd=self.folder, check=True, capture_output=True)
        self.serve("--token-file=token", "--tls-cert=cert.pem", "--tls-key=key.pem")

    def eventually(self, find):
        start = time.monotonic()
        while not (found := find()):
            self.assertLess(time.monotonic() - start, DEADLINE)
            time.sleep(0.02)
        return found

    def symbiote(self, *arguments):
        command = [SYMBIOTE, *arguments, "--json", "--server", self.url]
        ended = subprocess.run(command, cwd=self.folder, env={}, stdout=subprocess.PIPE, check=True)
        return json.loads(ended.stdout)

    def submit(self, name, sql):
        self.symbiote("submit", "--name", name, "-e", sql)

    def stored(self, stream):
        return self.symbiote("inspect", "--stream", stream)["next_offset"]

    def put(self, stream, schema, options=OPTIONS):
        return self.client.do_put(flight.FlightDescriptor.for_path(stream), schema, options)

    def push(self, stream, table, chunk=None, options=OPTIONS):
        writer, _ = self.put(stream, table.schema, options)
        with writer:
            writer.write_table(table, max_chunksize=chunk)

    def get(self, **ticket):
        return self.client.do_get(flight.Ticket(json.dumps(ticket)), OPTIONS)
