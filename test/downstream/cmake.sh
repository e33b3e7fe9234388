# The consumers that use CMake. `run` sources this file.

# cmake_flags WORD...: prints CMake's arguments for a row of the matrix, one to a line.
cmake_flags() {
  local word flags="-Wall -Wextra -Werror"
  for word; do
    case $word in
      gcc) echo -DCMAKE_CXX_COMPILER=g++ ;;
      clang) echo -DCMAKE_CXX_COMPILER=clang++ ;;
      c++*) echo "-DCMAKE_CXX_STANDARD=${word#c++}" ;;
      *exceptions | *rtti) flags+=" -f$word" ;;
      new-abseil) # With the Eigen and the FlatBuffers that Bzlmod fetches.
        install_conda "$coco_cache/libraries" eigen=5.0.1 flatbuffers=25.9.23 libabseil=20260107
        echo "-DCMAKE_PREFIX_PATH=$coco_cache/libraries"
        flags+=" -DNDEBUG"
        ;;
    esac
  done
  printf '%s\n' -GNinja -DCMAKE_BUILD_TYPE=Unoptimised "-DCMAKE_CXX_FLAGS=$flags"
}

cmake_build() { cmake --build "$1" --parallel "$(nproc)" -- --quiet; }

# Leaves nothing of coco but what it installs.
get_by_package() {
  tar -xf "$scratch/coco.tar.gz"
  cmake -S coco -B coco/build "${arguments[@]}" >/dev/null
  cmake_build coco/build
  cmake --install coco/build --prefix "$PWD/prefix" >/dev/null
  rm -rf coco
  prefix/bin/coco run "$root/examples/script/block.py"
  arguments+=("-Dcoco_ROOT=$PWD/prefix")
  sample docs/building.md 'find_package(coco' >coco.cmake
}

get_by_fetchcontent() { sample docs/building.md 'FetchContent_Declare(' >coco.cmake; }

# As on a machine that has Abseil alone.
get_by_subdirectory() {
  mkdir third_party
  tar -xf "$scratch/coco.tar.gz" -C third_party
  arguments+=(-DCOCO_{EIGEN,FLATBUFFERS,PROTOZERO}_INCLUDE_DIR=OFF)
  sample docs/building.md 'add_subdirectory(' >coco.cmake
}

# with_cmake WAY SCOPE WORD...
with_cmake() (
  way=$1 scope=$2
  shift 2
  flags=$(cmake_flags "$@")
  mapfile -t arguments <<<"$flags"
  "get_by_$way"
  cmake -B build "${arguments[@]}" "-DSCOPE=$scope" >/dev/null
  cmake_build build

  build/frontend_test "$*"
  if [[ $scope == all ]]; then
    build/toolchain_test "$*"
  elif [[ $(find build -name 'libcoco_*.a' | wc -l) != 4 ]]; then
    die "a frontend needs four libraries, but CMake built: $(find build -name 'libcoco_*.a')"
  fi
)
