"""What there is to build. Data only, so that Bazel, Buck and the checks in tools/ can all load it.

A new file needs no edit here, and a new library or test folder needs one row. Dependencies are
Bazel labels; naming an Abseil library in any row is all that it takes to use it.
"""

# folders: each gives its *.h and *.cc files, and may include the folders before it, not after.
# headers: optional single headers, which may include all of the folders.
# copts: optional compiler flags for its own sources.
LIBRARIES = {
    "core": {
        "folders": ["core"],
        "deps": [
            "@abseil-cpp//absl/base:core_headers",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/hash",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "ir": {
        "folders": ["ir/graph", "ir/ops"],
        "headers": ["ir/ir.h"],
        "deps": [
            "//:core",
            "@abseil-cpp//absl/base:core_headers",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/hash",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/strings:str_format",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "exec": {
        "folders": ["ir/exec"],
        "deps": [
            "//:core",
            "//:ir",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "module": {
        "folders": ["ir/module"],
        "deps": [
            "//:core",
            "//:exec",
            "//:ir",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "text": {
        "folders": ["ir/text"],
        "deps": [
            "//:core",
            "//:ir",
            "//:module",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "rewrite": {
        "folders": ["ir/rewrite"],
        "deps": [
            "//:core",
            "//:exec",
            "//:ir",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/strings:str_format",
        ],
    },
    "passes": {
        "folders": ["ir/passes"],
        "deps": [
            "//:core",
            "//:exec",
            "//:ir",
            "//:rewrite",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/hash",
        ],
    },
    "script": {
        "folders": ["ir/script"],
        "deps": [
            "//:core",
            "//:exec",
            "//:ir",
            "//:module",
            "//:text",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/strings",
        ],
    },
    "cpu": {
        "folders": ["ir/cpu"],
        "deps": [
            "//:core",
            "//:exec",
            "//:ir",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
            "@eigen",
        ],
    },
    "onnx": {
        "folders": ["ir/onnx"],
        "copts": ["-fexceptions"],  # protozero throws, and wire.cc catches.
        "deps": [
            "//:core",
            "//:ir",
            "//:module",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
            "@protozero",
        ],
    },
    "command": {
        "folders": ["ir/command"],
        "deps": [
            "//:core",
            "//:cpu",
            "//:exec",
            "//:ir",
            "//:module",
            "//:onnx",
            "//:passes",
            "//:rewrite",
            "//:script",
            "//:text",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/strings:str_format",
            "@abseil-cpp//absl/types:span",
        ],
    },
}

# The row NAME makes //test:NAME_test from test/NAME/*.cc, test/support and GoogleTest.
# data: optional globs, relative to test/, of the files that the test reads.
# pages: optional files of docs/ that it reads.
TESTS = {
    "compatibility": {
        "data": ["compatibility/v1/*"],
        "deps": ["//:cpu", "//:exec", "//:ir", "//:text"],
    },
    "core": {"deps": ["//:core"]},
    "cpu": {
        "data": ["cpu/cases/*.txt"],
        "deps": ["//:cpu", "//:exec", "//:ir"],
    },
    "docs": {
        "deps": ["//:ir"],
        "pages": ["ops.md"],
    },
    "exec": {"deps": ["//:exec", "//:ir", "//:text"]},
    "golden": {
        "data": ["golden/cases/*.txt"],
        "deps": ["//:command"],
    },
    "graph": {"deps": ["//:ir"]},
    "limits": {"deps": ["//:command"]},
    "module": {"deps": ["//:module"]},
    "onnx": {"deps": ["//:cpu", "//:onnx", "//:passes", "//:text"]},
    "ops": {"deps": ["//:ir"]},
    "passes": {
        "data": ["passes/cases.py"],
        "deps": ["//:cpu", "//:passes", "//:script", "//:text"],
    },
    "rewrite": {"deps": ["//:rewrite"]},
    "script": {"deps": ["//:cpu", "//:ir", "//:module", "//:script"]},
    "shapes": {"deps": ["//:cpu", "//:exec", "//:ir", "//:text"]},
    "text": {"deps": ["//:cpu", "//:text"]},
    "threads": {"deps": ["//:module"]},
}

# What test/support needs besides GoogleTest.
TEST_SUPPORT_DEPS = ["//:exec", "//:ir"]

# What //bench:ir_bench needs besides Google Benchmark.
BENCHMARK_DEPS = ["//:cpu", "//:ir", "//:module", "//:onnx", "//:passes", "//:script", "//:text"]
