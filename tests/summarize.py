"""Sums up JUnit result files: what was skipped and why, what failed, and the totals."""
import sys
from collections import defaultdict
from xml.etree import ElementTree


def main(paths: list[str]) -> bool:
    passed = 0
    failed: list[str] = []
    skipped: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        try:
            cases = list(ElementTree.parse(path).iter("testcase"))
        except (OSError, ElementTree.ParseError) as error:
            failed.append(f"{path}: no results ({error})")
            continue
        for case in cases:
            name = case.get("name", "")
            if case.get("classname", name) != name:
                name = f"{case.get('classname')}::{name}"
            if case.find("failure") is not None or case.find("error") is not None:
                failed.append(name)
            elif (skip := case.find("skipped")) is not None:
                skipped[skip.get("message", "no reason given")].append(name)
            else:
                passed += 1
    print()
    for reason, names in skipped.items():
        print(f"Skipped ({reason}):", *names, sep="\n  ")
    if failed:
        print("Failed:", *failed, sep="\n  ")
    print(f"{passed} passed, {len(failed)} failed, {sum(map(len, skipped.values()))} skipped")
    return passed > 0 and not failed


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
