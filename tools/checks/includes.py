"""Checks that includes form no cycle, and respect the layers and what is public."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import tree


def _layers(name: str) -> list[Path]:
    """Returns a library's folders and single headers, lowest first."""
    library = tree.targets()["LIBRARIES"][name]
    return [Path(layer) for layer in library["folders"] + library.get("headers", [])]


def _layers_below(name: str) -> set[Path]:
    """Returns the layers of all the libraries that a library depends on, however indirectly."""
    below: set[Path] = set()
    for label in tree.targets()["LIBRARIES"][name]["deps"]:
        if label.startswith("//:"):
            dependency = label.removeprefix("//:")
            below.update(_layers(dependency), _layers_below(dependency))
    return below


def _folder_of(file: Path) -> Path:
    """Returns the library folder that holds the file, or else the file or its own folder."""
    if any(str(file) in row.get("headers", []) for row in tree.targets()["LIBRARIES"].values()):
        return file
    return next((f for f in tree.library_folders() if f in file.parents), file.parent)


def _privacy_faults(files: list[Path]) -> Iterator[str]:
    """Holds the examples, and the rows with public_only, to what a user can write."""
    rows = tree.targets()
    clients = [Path("examples")]
    clients += [Path("test", name) for name, row in rows["TESTS"].items() if row.get("public_only")]
    clients += [
        Path(folder)
        for row in rows["LIBRARIES"].values()
        if row.get("public_only")
        for folder in row["folders"]
    ]
    drivers = {Path(path) for row in rows["LIBRARIES"].values() for path in row.get("drivers", [])}
    for file in files:
        if file.suffix == ".cc" and file.parent in tree.library_folders():
            yield f"{file}: only public headers stand outside internal/"
        client = next((folder for folder in clients if folder in file.parents), None)
        if not client or file.parent in drivers:
            continue
        for header in tree.includes(file):
            if "internal" in header.parts and client not in header.parents:
                yield f"{file}: {client} may include only public headers, and not {header}"
        for name in re.findall(r"\binternal::\w+|::internal\b|\bmechanics\b", file.read_text()):
            yield f"{file}: {client} may use only public names, and not {name}"


def _layer_faults(files: list[Path]) -> Iterator[str]:
    allowed = {
        layer: _layers_below(name) | set(_layers(name)[: index + 1])
        for name in tree.targets()["LIBRARIES"]
        for index, layer in enumerate(_layers(name))
    }
    layer_of = {file: _folder_of(file) for file in files}
    for file, layer in layer_of.items():
        for header in tree.includes(file):
            if layer in allowed and layer_of.get(header) not in allowed[layer]:
                yield f"{file}: {layer} may not include {header}"


def _unbuilt_faults(files: list[Path]) -> Iterator[str]:
    """Finds the files that no glob reaches, such as tests that would never run."""
    built = {layer for name in tree.targets()["LIBRARIES"] for layer in _layers(name)}
    built |= {Path("test", name) for name in [*tree.targets()["TESTS"], "support", "toolchain"]}
    for file in files:
        has_own_package = file.parent != Path("test") and (file.parent / "BUILD.bazel").exists()
        is_globbed = tree.is_product(file) or file.parts[0] == "test"
        if is_globbed and not has_own_package and not built & {_folder_of(file)}:
            yield f"{file}: no row of targets.bzl builds it"


def _cycle_faults(files: list[Path]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter({file: tree.includes(file) for file in files}).prepare()
    except graphlib.CycleError as error:
        yield "include cycle: " + " -> ".join(map(str, reversed(error.args[1])))


def main() -> int:
    files = tree.files("*.h", "*.cc")
    faults = [*_cycle_faults(files), *_layer_faults(files), *_privacy_faults(files)]
    faults += _unbuilt_faults(files)
    print(*faults, f"files: {len(files)}, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
