# Functions that install what is missing, and cost milliseconds when nothing is. Source this file.

coco_cache=$HOME/.cache/coco
bazel_version=$(<"$(dirname "${BASH_SOURCE[0]}")/../.bazelversion")
bazel_environment=$coco_cache/bazel-$bazel_version

say() { echo "coco: $*" >&2; }
die() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# install_debian PACKAGE...
install_debian() {
  local installed package missing=() sudo=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local advice="as root, run: apt-get update && apt-get install ${missing[*]}"
  if ((EUID != 0)); then
    have sudo || die "Debian packages are missing; $advice"
    sudo=(sudo)
  fi
  say "installing Debian packages: ${missing[*]}"
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
  "${apt[@]}" update >&2 || say "could not update the package lists; trying those at hand"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    die "could not install the packages; $advice"
}

# install_conda FOLDER SPEC...: makes a conda-forge environment. A stamp records the specs, so that
# an interrupted or outdated installation is made again.
install_conda() {
  local folder=$1 stamp=$1/.installed
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  have micromamba || die "micromamba is needed to install $* from conda-forge"
  say "installing $* from conda-forge in $folder"
  rm -rf "$folder"
  micromamba create -q -y -p "$folder" --override-channels -c conda-forge "$@" >&2 ||
    die "could not install $*"
  echo "$*" >"$stamp"
}

# install_pip FOLDER SPEC...: the same for a virtual environment with packages from PyPI.
install_pip() {
  local folder=$1 stamp=$1/.installed
  shift
  [[ -f $stamp && $(<"$stamp") == "$*" ]] && return
  say "installing $* from PyPI in $folder"
  python3 -m venv --clear "$folder" && "$folder/bin/pip" install -q --no-compile "$@" >&2 ||
    die "could not install $*"
  echo "$*" >"$stamp"
}

# Puts the pinned formatters and linters, and the Python that runs the checks, first on PATH.
install_linters() {
  install_conda "$coco_cache/lint" buildifier=8.5.1 clang-22=22.1.0 clang-tools=22.1.0 \
    mypy=2.3.0 python=3.11 ruff=0.16.9
  PATH=$coco_cache/lint/bin:$PATH
}

# Makes $coco_cache/tflite, whose Python has the runtimes that judge .tflite files.
install_tflite_runtimes() {
  install_pip "$coco_cache/tflite" ai-edge-litert==2.4.1 tflite-micro==0.dev20261023182759 \
    onnx==1.21.0 onnxruntime==1.32.0 pyyaml==6.0.5 sympy==1.14.0
}

# A compiler and an emulator for examples/emit_c/cortex_m4.
install_cortex_m_tools() { install_debian gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm; }
