/* Runs the C that emit_c has written, from standard input to standard output, in an arena of exactly
 * the stated size. The arguments are the bytes of each input, a dash, and those of each output. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

int main(int argc, char** argv) {
  if (argc != MODEL_INPUTS + MODEL_OUTPUTS + 2) return 2;
  void* arena = malloc(MODEL_ARENA_BYTES);
  memset(arena, 0x7f, MODEL_ARENA_BYTES);
  int is_whole = !model_input(arena, MODEL_INPUTS) && !model_output(arena, -1);
  for (int i = 0; i < MODEL_INPUTS; ++i) {
    const size_t bytes = strtoul(argv[1 + i], NULL, 10);
    is_whole &= fread(model_input(arena, i), 1, bytes, stdin) == bytes;
  }
  model_run(arena);
  for (int i = 0; i < MODEL_OUTPUTS; ++i) {
    const size_t bytes = strtoul(argv[2 + MODEL_INPUTS + i], NULL, 10);
    is_whole &= fwrite(model_output(arena, i), 1, bytes, stdout) == bytes;
  }
  free(arena);
  return !is_whole;
}
