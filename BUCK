load("@prelude//third-party:pkgconfig.bzl", "external_pkgconfig_library")
load("//third_party:buck.bzl", "buck_deps", "pkg_config_packages")
load(":targets.bzl", "BENCHMARK_DEPS", "LIBRARIES", "TESTS", "TEST_SUPPORT_DEPS")

GTEST = "@googletest//:gtest"

GTEST_MAIN = "@googletest//:gtest_main"

BENCHMARK = "@google_benchmark//:benchmark"

[external_pkgconfig_library(name = package) for package in pkg_config_packages(
    [label for table in (LIBRARIES, TESTS) for row in table.values() for label in row["deps"]] +
    TEST_SUPPORT_DEPS + BENCHMARK_DEPS + [GTEST, GTEST_MAIN, BENCHMARK],
)]

[cxx_library(
    name = name,
    srcs = glob([folder + "/**/*.cc" for folder in library["folders"]]),
    compiler_flags = library.get("copts", []),
    header_namespace = "coco",
    exported_headers = glob([folder + "/**/*.h" for folder in library["folders"]]) +
                       library.get("headers", []),
    exported_deps = buck_deps(library["deps"]),
    visibility = ["PUBLIC"],
) for name, library in LIBRARIES.items()]

cxx_library(
    name = "test_support",
    srcs = glob(["test/support/*.cc"]),
    header_namespace = "coco",
    exported_headers = glob(["test/support/*.h"]),
    exported_deps = buck_deps(TEST_SUPPORT_DEPS + [GTEST]),
)

[cxx_test(
    name = name + "_test",
    srcs = glob(["test/" + name + "/*.cc"]),
    headers = glob(["test/" + name + "/*.h"]),
    labels = ["buck2_run_from_project_root"],
    deps = buck_deps(test["deps"] + ["//:test_support", GTEST_MAIN]),
) for name, test in TESTS.items()]

cxx_binary(
    name = "ir_bench",
    srcs = glob(["bench/*.cc", "bench/coco/*.cc"]),
    headers = glob(["bench/*.h", "bench/coco/*.h"]),
    deps = buck_deps(BENCHMARK_DEPS + [BENCHMARK]),
)

cxx_binary(
    name = "coco",
    srcs = ["ir/cli/main.cc"],
    headers = [],
    deps = ["//:command"],
)
