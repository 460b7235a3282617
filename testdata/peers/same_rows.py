"""Checks that Polars and delta-rs read every object of a workspace as tarn does.

tarn's view is its JSON output. Usage: same_rows.py WORKSPACE
"""

import datetime
import decimal
import json
import subprocess
import sys

import deltalake
import polars
import pyarrow


def tarn(*args):
    printed = subprocess.run(["tarn", "-C", sys.argv[1], "--format", "json", *args], check=True, capture_output=True).stdout
    return json.loads(printed, parse_float=decimal.Decimal, parse_int=decimal.Decimal)


def plain(value):
    """Returns a reader's value in the form that tarn's JSON has."""
    if isinstance(value, datetime.datetime):
        text = value.replace(tzinfo=None).isoformat("T" if value.tzinfo else " ", "microseconds").rstrip("0").rstrip(".")
        return text + "Z" if value.tzinfo else text
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, bytes):
        return "0x" + value.hex()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, (int, float, decimal.Decimal)) and not isinstance(value, bool):
        return decimal.Decimal(str(value)).normalize(decimal.Context(prec=60))
    return value


def canonical(rows):
    return sorted(repr(plain(row)) for row in rows)


def read_with_delta_rs(path):
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(path))
    return pyarrow.table(query.execute("select * from t").read_all()).to_pylist()


for listed in tarn("ls"):
    name = listed["name"]
    path = tarn("describe", name)["path"]
    want = canonical(tarn("head", name, "-n", str(listed["rows"])))
    assert len(want) == listed["rows"], name
    # Polars 1.44's own scan cannot open any Delta table that has a space in its path.
    frame = polars.read_delta(path, use_pyarrow=" " in path)
    for reader, rows in (("Polars", frame.to_dicts()), ("delta-rs", read_with_delta_rs(path))):
        got = canonical(rows)
        assert got == want, f"{reader} reads {name} differently: {sorted(set(got) ^ set(want))[:4]}"
    print("same", name, len(want))
