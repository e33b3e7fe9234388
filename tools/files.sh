# Functions that list source files, committed or not, one to a line. Source this file.

# list_files PATHSPEC...
list_files() {
  local file
  git ls-files --cached --others --exclude-standard -- "$@" | while read -r file; do
    if [[ -f $file ]]; then echo "$file"; fi
  done
}

cpp_files() { list_files '*.h' '*.cc'; }
bazel_files() { list_files '*.bazel' '*.bzl' '*WORKSPACE'; }

# Includes the scripts that have no extension, and leaves out files in coco's own script language.
python_files() {
  list_files '*.py' ':!examples/script/*' ':!examples/accelerator/*' ':!examples/tutorial/*' ':!test/passes/cases.py' \
    ':!test/lower/cases/*'
  git grep --untracked -l '^#!/usr/bin/env python' -- ':!*.*' || true
}
