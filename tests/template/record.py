"""Rewrites the expected values in jinja.json with what Python's Jinja2 gives.

Add a case as ["its template", null], then run this with Jinja2 3.1 installed.
"""

import json
from pathlib import Path

import jinja2

path = Path(__file__).with_name("jinja.json")
variables = path.with_name("variables.json").read_text("utf-8")


def render(source):
    try:
        return jinja2.Template(source).render(json.loads(variables))
    except Exception:
        return None


sources = [source for source, _ in json.loads(path.read_text("utf-8"))]
lines = [json.dumps([source, render(source)], ensure_ascii=False) for source in sources]
path.write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")
