// --data, as a program's own subcommand reads it.
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "coco/ir/command/command.h"
#include "coco/ir/command/compiling.h"
#include "coco/ir/command/entry_point.h"
#include "coco/ir/graph/literal_printer.h"
#include "coco/test/support/folder.h"
#include "gmock/gmock.h"

namespace acme {
namespace {

using testing::HasSubstr;

absl::Status list_samples(coco::Invocation& invocation) {
  COCO_ASSIGN_OR_RETURN(coco::EntryPoint entry, coco::EntryPoint::read(invocation));
  COCO_ASSIGN_OR_RETURN(const std::shared_ptr<coco::Graph> graph, entry.flat_graph());
  COCO_RETURN_IF_ERROR(coco::apply_layout_flags(invocation, *graph));
  COCO_ASSIGN_OR_RETURN(entry, entry.with_graph(invocation, graph));
  COCO_ASSIGN_OR_RETURN(const coco::Dataset data,
                        coco::read_dataset(invocation, **entry.flat_graph()));
  for (size_t i = 0; i < data.size; ++i) {
    COCO_ASSIGN_OR_RETURN(const std::vector<coco::Datum> inputs, data.sample(i));
    for (const coco::Datum& input : inputs)
      invocation.console().out << coco::to_string(input.tensor()) << ' ';
    invocation.console().out << "| ";
  }
  return absl::OkStatus();
}

class DataTest : public testing::Test {
 protected:
  // As numpy.save writes it.
  template <class T = float>
  void save(const std::string& name, const std::string& shape, const std::vector<T>& values,
            const char* type = "<f4", const char* is_fortran = "False") {
    const std::string header = absl::StrCat("{'descr': '", type, "', 'fortran_order': ", is_fortran,
                                            ", 'shape': (", shape, "), }\n");
    std::filesystem::create_directories(std::filesystem::path(folder_ / name).parent_path());
    std::ofstream file(folder_ / name, std::ios::binary);
    file << "\x93NUMPY\x01" << '\0' << static_cast<char>(header.size()) << '\0' << header;
    file.write(reinterpret_cast<const char*>(values.data()),
               static_cast<std::streamsize>(values.size() * sizeof(T)));
  }

  // In `data`, "@" stands for the folder, and what is printed has it so again.
  std::string read(const std::string& inputs, const std::vector<std::string>& data,
                   const std::vector<std::string>& more = {}) {
    coco::CommandOptions options;
    options.subcommands.push_back(
        {"list",
         "MODEL",
         "",
         {coco::Flag::format(), coco::Flag::data(), coco::Flag::channels_last()},
         list_samples});
    std::vector<std::string> arguments = {"list", "-", "--format=py"};
    for (const std::string& flag : data)
      arguments.push_back("--data=" + absl::StrReplaceAll(flag, {{"@", folder_ / ""}}));
    arguments.insert(arguments.end(), more.begin(), more.end());
    std::istringstream in(absl::StrCat("def forward(", inputs, "):\n return x"));
    std::ostringstream out;
    coco::run_command(arguments, {in, out, out}, options);
    return absl::StrReplaceAll(out.str(), {{folder_ / "", "@"}});
  }

  const coco::test::Folder folder_;
};

TEST_F(DataTest, EveryWayOfSavingGivesTheSameSamples) {
  save("plain/a.npy", "1, 2", {1, 2});
  save("plain/b.npy", "1, 2", {3, 4});
  save("untidy/b.NPY", "2,", std::vector<double>{3, 4}, "<f8");
  save("untidy/a.npy", "2,", std::vector<uint8_t>{0x3F, 0x80, 0, 0, 0x40, 0, 0, 0}, ">f4");
  save("untidy/._a.npy", "", {});
  save("untidy/labels.txt", "", {});
  save("untidy/old.npy/c.npy", "2,", {5, 6});
  save("rows.npy", "2, 2", {1, 2, 3, 4});
  save("columns.npy", "2, 2", {1, 3, 2, 4}, "<f4", "True");
  save("stacked/all.npy", "2, 1, 2", {1, 2, 3, 4});
  for (const char* input : {"x: f32[1,2]", "x: f32[N,2]"}) {
    for (const char* path :
         {"x=@plain", "@plain/", "@untidy", "@rows.npy", "@columns.npy", "@stacked"})
      EXPECT_EQ(read(input, {path}), "f32[1,2]{1.0, 2.0} | f32[1,2]{3.0, 4.0} | ") << input << path;
  }
  for (const char* path : {"@plain", "@untidy", "@rows.npy"})
    EXPECT_EQ(read("x: f32[2,2]", {path}), "f32[2,2]{1.0, 2.0, 3.0, 4.0} | ") << path;
}

TEST_F(DataTest, SamplesMayDifferInShapeButTheRowsOfOneMayNot) {
  save("whole/a.npy", "2, 1", {1, 2});
  save("whole/b.npy", "2, 2", {3, 4, 5, 6});
  EXPECT_EQ(read("x: f32[2,N]", {"@whole"}),
            "f32[2,1]{1.0, 2.0} | f32[2,2]{3.0, 4.0, 5.0, 6.0} | ");
  save("rows/a.npy", "1,", {1});
  save("rows/b.npy", "2,", {2, 3});
  EXPECT_THAT(read("x: f32[2,N]", {"@rows"}),
              HasSubstr("b.npy\": its rows have another shape than those of \"@rows/a.npy\""));
}

TEST_F(DataTest, PairsInputsByTheOrderOfTheirNames) {
  save("ids/2.npy", "1,", std::vector<int32_t>{7}, "<i4");
  save("ids/10.npy", "2,", std::vector<int64_t>{8, 9}, "<i8");
  save("gains.npy", "2,", {0.5, 2});
  EXPECT_EQ(read("x: i64[1,T], gain: f32[]", {"gain=@gains.npy", "x=@ids"}),
            "i64[1,2]{8, 9} f32[]{0.5} | i64[1,1]{7} f32[]{2.0} | ");
}

TEST_F(DataTest, NamesTheFileAndTheCause) {
  const std::string image = "x: f32[1,3,2,2]";
  save("last.npy", "2, 2, 3", std::vector<float>(12));
  save("pixels.npy", "3, 2, 2", std::vector<uint8_t>(12), "|u1");
  save("bad/a.npy", "1,", {1});
  save("bad/b.npy", "1,", {std::numeric_limits<float>::quiet_NaN()});
  save("huge.npy", "1,", std::vector<double>{1e300}, "<f8");
  save("negative.npy", "1,", std::vector<int64_t>{-1}, "<i8");
  save("empty/a.txt", "", {});
  save("short.npy", "3,", {1});
  save("three.npy", "3, 1", {1, 2, 3});
  save("none.npy", "0, 1", {});
  EXPECT_THAT(read(image, {"@last.npy"}),
              HasSubstr("\"@last.npy\": it is f32[2,2,3], but input \"x\" is f32[1,3,2,2]; it "
                        "seems to have its channels last"));
  EXPECT_THAT(read(image, {"@last.npy"}, {"--channels-last=x"}),
              testing::StartsWith("f32[1,2,2,3]"));
  EXPECT_THAT(read(image, {"@pixels.npy"}),
              HasSubstr("it holds u8, but input \"x\" is f32[1,3,2,2]; save it as floats"));
  EXPECT_THAT(read("x: f32[1]", {"@bad"}), HasSubstr("\"@bad/b.npy\": element 0 is NaN"));
  EXPECT_THAT(read("x: f32[1]", {"@huge.npy"}),
              HasSubstr("element 0 is 1e+300, which f32 cannot hold"));
  EXPECT_THAT(read("x: u64[1]", {"@negative.npy"}),
              HasSubstr("element 0 is -1, which u64 cannot hold"));
  EXPECT_THAT(read("x: f32[1]", {"@empty"}), HasSubstr("\"@empty\" has no .npy files"));
  EXPECT_THAT(read("x: f32[1]", {"@missing"}), HasSubstr("\"@missing\""));
  EXPECT_THAT(read("x: f32[3]", {"@short.npy"}), HasSubstr("\"@short.npy\": "));
  EXPECT_THAT(read("x: f32[1,1]", {"@none.npy"}), HasSubstr("it holds no samples"));
  EXPECT_THAT(read("x: f32[2,1]", {"@three.npy"}),
              HasSubstr("has 3 rows, but input \"x\" is f32[2,1], so expected a multiple of 2"));
  const std::string two = "x: f32[1,1], gain: f32[1,1]";
  EXPECT_THAT(read(two, {"x=@three.npy", "gain=@bad"}),
              HasSubstr("\"@three.npy\" has 3 samples, and \"@bad\" has 2 samples"));
  EXPECT_THAT(read(two, {"x=@three.npy"}), HasSubstr("no --data for input \"gain\""));
  EXPECT_THAT(read(two, {"@three.npy"}), HasSubstr("expected NAME= before it"));
  EXPECT_THAT(read(two, {"gian=@three.npy"}), HasSubstr("there is no input \"gian\""));
  EXPECT_THAT(read(two, {"x=@three.npy", "x=@bad"}), HasSubstr("given twice"));
}

}  // namespace
}  // namespace acme
