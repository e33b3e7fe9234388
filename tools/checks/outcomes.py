"""Prints "passed", "failed" or "skipped" for each test case of one Bazel run, a line each.

Usage: outcomes.py EVENTS, the run's --build_event_json_file. Fails if a test had no cases.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlparse
from xml.etree import ElementTree


def _reports(events: Path) -> Iterator[Path]:
    for line in events.read_text().splitlines():
        for output in json.loads(line).get("testResult", {}).get("testActionOutput", []):
            if output["name"] == "test.xml":
                yield Path(unquote(urlparse(output["uri"]).path))


def _outcome(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.get("result") in ("skipped", "suppressed") else "passed"


def main() -> int:
    status = 0
    for report in _reports(Path(sys.argv[1])):
        cases = list(ElementTree.parse(report).iter("testcase"))
        for case in cases:
            print(_outcome(case))
        if not cases:
            print(f"{report.parent.name} has no test cases", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
