# The consumers that use Bazel. `run` sources this file.

bazel() { "$root/tools/bazelw" "$@"; }

# bazel_flags WORD...: prints the Bazel flags for a row of the matrix.
bazel_flags() {
  local word
  for word; do
    case $word in
      gcc | clang) echo "common --repo_env=CC=$word" ;;
      c++*) echo "build --cxxopt=-std=$word" ;;
      *exceptions | *rtti) echo "build --cxxopt=-f$word" ;;
      new-abseil) # Comes with Bazel, and links only to code that is built without assertions.
        echo "common --repo_env=PKG_CONFIG_PATH=$bazel_environment/lib/pkgconfig"
        echo "build --copt=-DNDEBUG"
        ;;
    esac
  done
  echo "test --test_arg='$*'"
}

fetch_by_git() {
  sample docs/building.md 'git_repository('
  sample docs/building.md 'coco_system_libraries()'
} >WORKSPACE

fetch_by_archive() {
  sample docs/building.md 'http_archive('
  sample docs/building.md 'coco_system_libraries()'
  echo "common --distdir=$scratch" >>.bazelrc
} >WORKSPACE

# There is no registry, so each module that Bazel resolves is a copy of the repository that
# WORKSPACE makes from system packages, or else empty.
fetch_by_bzlmod() {
  local modules=$scratch/modules module
  fetch_by_git
  bazel query '@abseil-cpp//... + @eigen//... + @rules_cc//... + @rules_python//...' >/dev/null
  mkdir -p "$modules"/{apple_support,buildozer,protobuf,rules_java,rules_license,rules_proto,zlib}
  cp -rL "$(bazel info output_base)"/external/{abseil-cpp,eigen,rules_cc,rules_python} "$modules"
  cp -rL "$(bazel info install_base)/platforms" "$modules"
  bazel clean --expunge
  : >WORKSPACE.bzlmod # Takes the place of WORKSPACE, and of the repositories that Bazel adds to it.

  sed -i "s/--noenable_bzlmod//" .bazelrc
  echo "common --registry=file://$scratch/no_registry" >>.bazelrc
  sed -n 's/^common:future /common /p' "$root/.bazelrc" >>.bazelrc
  for module in "$modules"/*; do
    echo "module(name = '${module##*/}')" >"$module/MODULE.bazel"
    echo "common --override_module=${module##*/}=$module" >>.bazelrc
  done
  echo 'use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")' \
    >>"$modules/platforms/MODULE.bazel"
  sample README.md 'bazel_dep(' >MODULE.bazel
  grep '"rules_cc"' "$root/MODULE.bazel" >>MODULE.bazel
}

# expect_extras TARGET NAMES: checks which libraries besides Abseil the target reaches, or Bazel has
# fetched so far. The stand-in modules are links, and are there whether or not they are needed.
expect_extras() {
  local reached fetched found
  reached=$(bazel cquery "deps($1)" | cut -d/ -f1)
  fetched=$(find "$(bazel info output_base)/external" -maxdepth 1 -type d -printf '%f\n')
  found=$(grep -Eo 'benchmark|eigen|flatbuffers|googletest|protozero' <<<"$reached $fetched" | sort -u | xargs) ||
    true
  [[ $found == "$2" ]] || die "besides Abseil, $1 needs '$found', expected '$2'"
}

# with_bazel WAY SCOPE WORD...
with_bazel() (
  way=$1 scope=$2
  shift 2
  trap 'bazel clean --expunge 2>/dev/null' EXIT
  bazel_flags "$@" >>.bazelrc
  "fetch_by_$way"
  bazel test //:frontend_test
  expect_extras //:frontend_test ""
  if [[ $scope == all ]]; then bazel test //:toolchain_test; fi
  expect_extras @coco//ir/cli:coco "eigen flatbuffers protozero"
)
