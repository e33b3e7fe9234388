"""Checks that each built-in rule has a picture of before and after in its comment."""

import re
import sys
from pathlib import Path

import tree

_PICTURE = re.compile(r"^((?://.*\n)+?)//        .*\n//     => .*$", re.MULTILINE)


def main() -> int:
    sources = "".join(path.read_text() for path in tree.files("ir/passes/*.cc", "ir/lower/*.cc"))
    headings = " ".join(_PICTURE.findall(sources))
    pictured = set(re.findall(r"[a-z0-9-]+", headings))
    # //test:passes_test has a golden file for each rule.
    rules = [path.stem for path in tree.files("test/passes/golden/*.txt")]
    # //test:lower_test has a case for each lowering.
    lowered = Path("test/lower/cases/rules.txt").read_text()
    rules += sorted(set(re.findall(r"^# (\S+) to ", lowered, re.MULTILINE)))
    faults = [f"the rule {rule} has no picture" for rule in rules if rule not in pictured]
    print(*faults, f"rules: {len(rules)}, {len(faults)} faults", sep="\n")
    return 1 if faults or not rules else 0


if __name__ == "__main__":
    sys.exit(main())
