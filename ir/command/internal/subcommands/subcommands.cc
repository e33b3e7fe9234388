#include "coco/ir/command/internal/subcommands/subcommands.h"

#include <limits>
#include <string>

namespace coco::internal {

absl::StatusOr<std::string> model_to_write(Invocation& invocation) {
  const bool has_operand = invocation.operands().size() > 1;
  if (has_operand != invocation.has("output"))
    return has_operand ? invocation.operands()[1] : invocation.value("output");
  return invocation.misuse(
      has_operand ? "found both a second file and -o" : "found no second file and no -o",
      ", expected one file to write");
}

}  // namespace coco::internal

std::vector<coco::Subcommand> coco::builtin_subcommands() {
  constexpr size_t kAny = std::numeric_limits<size_t>::max();
  const Flag output = Flag::output();
  const Flag format = Flag::format();
  const Flag method = Flag::method();
  const Flag dim = Flag::dim();
  const Flag shape = Flag::input_shape();
  const Flag inputs = Flag::inputs();
  const Flag outputs = Flag::outputs();
  const Flag to = Flag::to();
  const Flag seed = {"seed", "NUMBER", "the seed of what is random (default 0)"};
  const Flag notes = {"notes", "", "print ops' names and locations, and metadata"};
  const Flag composites = {"keep-composites", "", "write your own composite ops to ONNX as nodes"};
  const Flag channels_last = Flag::channels_last();
  const Flag plain = {"plain", "", "read TFLite as the ops of ONNX, with their channels first"};
  const Flag opset = {"opset", "N", "lower it to that ONNX opset"};
  const Flag allow_lossy = Flag::allow_lossy();
  const std::vector<Flag> converting = {output, format, to,      method,        dim,
                                        shape,  inputs, outputs, channels_last, plain};
  const auto extended = [](std::vector<Flag> flags, const std::vector<Flag>& more) {
    flags.insert(flags.end(), more.begin(), more.end());
    return flags;
  };
  const std::vector<Flag> rewriting = extended(
      converting,
      {{"passes", "LIST", "passes and pipelines, with commas (default: default)"},
       {"skip", "NAMES", "passes and rules to leave out, with commas"},
       {"exact", "", "keep every bit of the results, and assume nothing about sizes"},
       {"check", "", "run each change and the whole model before and after"},
       allow_lossy,
       {"boundary", "KEY", "merge and fuse no ops that differ in this metadata; repeatable"},
       {"stats", "", "list changes and time by pass and by rule"},
       {"print-before", "PASS", "print the graph before that pass, or all; repeatable"},
       {"print-after", "PASS", "the same, after it"},
       notes,
       composites});
  return {
      {"print",
       "MODEL",
       "Print the model as text, or save it with -o.",
       {output,
        format,
        plain,
        notes,
        {"full", "", "print notes, and every element of large tensors"}},
       internal::print_command},
      {"convert", "MODEL [OUTPUT]",
       "Write it to OUTPUT or -o, in the format that the extension names.",
       extended(converting, {opset, allow_lossy, composites}), internal::convert_command, 1, 2},
      {"opt", "MODEL [OUTPUT]", "Optimise it, and write it to OUTPUT or -o.",
       extended(rewriting,
                {opset,
                 {"float", "TYPE", "compute in f16 or bf16, where that is safe"},
                 Flag::data(),
                 {"tolerance", "ERROR", "the relative error that --float may cause on --data"}}),
       internal::opt_command, 1, 2},
      {"lower", "MODEL",
       "Rewrite it for a target, or report what stands in the way. With -o, write it.",
       extended(rewriting,
                {{"target", "NAMES",
                  "such as tflite or onnx:13; with several, best first, it is partitioned"},
                 {"min-ops", "COUNT", "give a smaller partition to the next target (default 1)"}}),
       internal::lower_command},
      {"quantize", "MODEL [OUTPUT]",
       "Turn it into integers, guided by --data, and report each layer's error.",
       extended(
           converting,
           {Flag::data(),
            {"target", "NAME", "use its scheme, and lower the result to it"},
            {"scheme", "WORDS", "any of per-tensor,symmetric,powers-of-two,7-bit-weights,int16"},
            {"calibrate", "METHOD", "least-error (the default), min-max or percentile"},
            {"percentile", "NUMBER",
             "how many of 100 are not clipped at each end (default 99.999)"},
            {"without", "STEPS", "leave out equalizing, bias-correction or both, with commas"},
            {"save-ranges", "FILE", "write what calibration has found, as text"},
            {"ranges", "FILE", "read such a file in place of calibrating"},
            {"keep", "PATTERN", "leave the layers of that name or kind in floats; * is any text"},
            {"min-snr", "DB", "leave more layers in floats, until each output has that SNR"},
            {"integer-io", "", "make the inputs and outputs integers too"},
            {"report", "FILE", "write the report as a page of HTML"},
            {"threads", "COUNT", "how many samples run at once (default: the cores, up to 8)"},
            composites}),
       internal::quantize_command, 1, 2},
      {"plan",
       "MODEL [OUTPUT]",
       "Place its tensors in one arena, and show the peak.",
       {{"output", "PATH", "a .tflite with the plan for TFLite Micro, or an .svg; repeatable",
         "-o"},
        format,
        method,
        dim,
        shape,
        inputs,
        outputs,
        channels_last,
        {"budget", "BYTES", "fail, and name what to shrink, if it takes more, as in 256KiB"},
        {"target", "NAME", "lower it to that target first, and keep to its rules"},
        allow_lossy,
        {"without", "WAYS", "leave out any of views,in-place,reordering"},
        {"search-steps", "COUNT", "how long to search for a smaller arena (default 400M)"}},
       internal::plan_command,
       1,
       2},
      {"verify",
       "MODEL",
       "Check the model, and say nothing if it is valid.",
       {format},
       internal::verify_command},
      {"stats",
       "MODEL",
       "Count its ops, weights and work.",
       {output, format, method, dim, shape, inputs, outputs},
       internal::stats_command},
      {"dot",
       "MODEL",
       "Draw it, for Graphviz.",
       {output, format, method, dim, shape, inputs, outputs},
       internal::dot_command},
      {"run",
       "MODEL [[NAME=]FILE...]",
       "Run it on .npy or .pb files, or random inputs. With -o, write its outputs to that folder.",
       {output,
        format,
        method,
        dim,
        shape,
        inputs,
        outputs,
        seed,
        {"max-memory", "BYTES", "stop if its tensors would take more, as in 512M"},
        {"max-steps", "COUNT", "stop after that many ops and loop iterations"}},
       internal::run_model_command,
       1,
       kAny},
      {"diff",
       "A B [[NAME=]FILE...]",
       "Run two models on the same inputs, and name the layer where they diverge.",
       {format,
        method,
        dim,
        shape,
        inputs,
        outputs,
        seed,
        {"tolerance", "ERROR", "as a fraction of the largest element (default: 1e-4 for f32)"},
        {"full", "", "list every layer"}},
       internal::diff_command,
       2,
       kAny},
  };
}
