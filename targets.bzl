"""What there is to build. Data only, so that Bazel, Buck and the checks in tools/ can all load it.

A new file needs no edit here, and a new library or test folder needs one row. Dependencies are
Bazel labels; naming an Abseil library in any row is all that it takes to use it.
"""

# Joins a folder's sources, so that they compile as one.
MERGE_COMMAND = r"""awk 'FNR == 1 { print "#line 1 \"" FILENAME "\"" } { print }' $(SRCS) >$@"""

# folders: each gives the *.h and *.cc files below it, and may include the folders before it, not after.
#   Its public headers are at its top, and all else is under internal/.
# public_only: optional. The library may use only the public API of the others.
# drivers: optional folders of such a library that apply rules, as ir/rewrite does, and are exempt.
# headers: optional single headers, which may include all of the folders.
# copts: optional compiler flags for its own sources.
LIBRARIES = {
    "core": {
        "folders": ["core"],
        "deps": [
            "@abseil-cpp//absl/strings:cord",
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
            "@abseil-cpp//absl/cleanup",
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
    "edit": {
        "folders": ["ir/edit"],
        "deps": [
            "//:core",
            "//:ir",
            "@abseil-cpp//absl/cleanup",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "memory": {
        "folders": ["ir/memory"],
        "public_only": True,
        "deps": [
            "//:core",
            "//:ir",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/strings:str_format",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "compare": {
        "folders": ["ir/compare"],
        "deps": [
            "//:core",
            "//:exec",
            "//:ir",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/strings:str_format",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "module": {
        "folders": ["ir/module"],
        "deps": [
            "@abseil-cpp//absl/base:config",
            "@abseil-cpp//absl/cleanup",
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
            "//:compare",
            "@abseil-cpp//absl/base",
            "@abseil-cpp//absl/cleanup",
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
        "public_only": True,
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
    "lower": {
        "folders": ["ir/lower"],
        "public_only": True,
        "drivers": ["ir/lower/internal/legalizer"],
        "deps": [
            "//:compare",
            "//:core",
            "//:edit",
            "//:exec",
            "//:ir",
            "//:memory",
            "//:passes",
            "//:rewrite",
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
    "testing": {
        "folders": ["ir/testing"],
        "deps": [
            "//:compare",
            "//:core",
            "//:exec",
            "//:ir",
            "//:rewrite",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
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
        # They let plain loops use vector instructions, and none changes a result. The last keeps
        # each product and sum apart, as they are on a machine that cannot fuse them.
        "copts": ["-ftree-vectorize", "-fno-math-errno", "-fno-trapping-math", "-ffp-contract=off"],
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
            "//:lower",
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
    "quant": {
        "folders": ["ir/quant"],
        "public_only": True,
        "deps": [
            "//:compare",
            "//:core",
            "//:exec",
            "//:ir",
            "//:lower",
            "//:passes",
            "@abseil-cpp//absl/base",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/strings:str_format",
            "@abseil-cpp//absl/types:span",
        ],
    },
    "tflite": {
        "folders": ["ir/tflite"],
        "deps": [
            "//:core",
            "//:cpu",
            "//:edit",
            "//:exec",
            "//:ir",
            "//:lower",
            "//:memory",
            "//:module",
            "//:passes",
            "//:rewrite",
            "@abseil-cpp//absl/container:flat_hash_map",
            "@abseil-cpp//absl/container:flat_hash_set",
            "@abseil-cpp//absl/container:inlined_vector",
            "@abseil-cpp//absl/functional:function_ref",
            "@abseil-cpp//absl/status",
            "@abseil-cpp//absl/status:statusor",
            "@abseil-cpp//absl/strings",
            "@abseil-cpp//absl/types:span",
            "@flatbuffers",
        ],
    },
    "command": {
        "folders": ["ir/command"],
        "deps": [
            "//:compare",
            "//:core",
            "//:cpu",
            "//:edit",
            "//:exec",
            "//:ir",
            "//:lower",
            "//:memory",
            "//:module",
            "//:onnx",
            "//:passes",
            "//:quant",
            "//:rewrite",
            "//:script",
            "//:text",
            "//:tflite",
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
# shards: optional number of processes that share its cases.
# public_only: as above.
TESTS = {
    "compatibility": {
        "data": ["compatibility/v1/*", "cpu/cases/*.txt"],
        "deps": ["//:cpu", "//:exec", "//:ir", "//:text"],
    },
    "compare": {"deps": ["//:compare", "//:cpu", "//:text"]},
    "core": {"deps": ["//:core"]},
    "cpu": {
        "data": ["cpu/cases/*.txt"],
        "deps": ["//:compare", "//:cpu", "//:exec", "//:ir", "//:rewrite"],
    },
    "docs": {
        "deps": ["//:ir"],
        "pages": ["ops.md"],
    },
    "edit": {"deps": ["//:cpu", "//:edit", "//:testing", "//:text"]},
    "exec": {"deps": ["//:exec", "//:ir", "//:text"]},
    "golden": {
        "data": ["golden/cases/*.txt"],
        "deps": ["//:command"],
    },
    "graph": {"deps": ["//:ir"]},
    "kit": {
        "deps": ["//:command", "//:edit", "//:testing"],
        "public_only": True,
    },
    "limits": {"deps": ["//:command"], "shards": 2},
    "lower": {
        "data": ["cpu/cases/*.txt", "lower/cases/*"],
        "deps": ["//:cpu", "//:lower", "//:onnx", "//:script", "//:testing", "//:text"],
    },
    "memory": {
        "deps": ["//:compare", "//:cpu", "//:edit", "//:memory", "//:module", "//:text"],
        "public_only": True,
    },
    "module": {"deps": ["//:module"]},
    "onnx": {"deps": ["//:cpu", "//:onnx", "//:passes", "//:testing", "//:text"]},
    "ops": {"deps": ["//:ir"]},
    "passes": {
        "data": ["passes/cases.py", "passes/golden/*.txt"],
        "deps": ["//:cpu", "//:passes", "//:script", "//:testing", "//:text"],
    },
    "rewrite": {"deps": ["//:rewrite"]},
    "script": {"deps": ["//:cpu", "//:ir", "//:module", "//:script"]},
    "shapes": {"deps": ["//:cpu", "//:exec", "//:ir", "//:text"]},
    "testing": {"deps": ["//:cpu", "//:testing", "//:text"]},
    "text": {"deps": ["//:cpu", "//:text"]},
    "quant": {"deps": ["//:compare", "//:cpu", "//:lower", "//:quant", "//:script", "//:testing", "//:text"]},
    "tflite": {
        "deps": ["//:cpu", "//:lower", "//:onnx", "//:testing", "//:text", "//:tflite"],
        "pages": ["tflite-operators.md"],
    },
    "threads": {"deps": ["//:compare", "//:cpu", "//:module", "//:quant"]},
}

# What test/support needs besides GoogleTest.
TEST_SUPPORT_DEPS = ["//:exec", "//:ir"]

# What //bench:ir_bench needs besides Google Benchmark.
BENCHMARK_DEPS = ["//:cpu", "//:ir", "//:lower", "//:module", "//:onnx", "//:passes", "//:script", "//:text", "//:tflite"]
