// MLIR, with tosa.conv2d, tosa.avg_pool2d and tosa.clamp in a func.func. `mlir` creates ops with
// OpBuilder::create<T>, and `mlir_raw` with Operation::create from prepared names and properties.

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "bench/named_workloads.h"
#include "bench/pass_workloads.h"
#include "bench/text_workloads.h"
#include "bench/workloads.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace coco::bench {
namespace {

using mlir::tosa::AvgPool2dOp;
using mlir::tosa::ClampOp;
using mlir::tosa::Conv2DOp;

// TOSA's layouts are NHWC and OHWI.
constexpr std::array<std::int64_t, 4> kImageShape = {1, 16, 16, 8};
constexpr std::array<std::int64_t, 4> kWeightShape = {8, 3, 3, 8};
constexpr std::array<std::int64_t, 1> kBiasShape = {8};
constexpr std::array<std::int64_t, 2> kWindow = {3, 3};
constexpr std::array<std::int64_t, 2> kOnes = {1, 1};
constexpr std::array<std::int64_t, 4> kPadding = {1, 1, 1, 1};
constexpr std::int64_t kMaxInt = std::numeric_limits<std::int32_t>::max();
constexpr float kMaxFloat = std::numeric_limits<float>::max();

// One for all graphs, so that no workload pays for it. With threading off, uniquing takes no lock.
struct Context : mlir::MLIRContext {
  Context() : MLIRContext(Threading::DISABLED) {
    loadDialect<mlir::func::FuncDialect, mlir::tosa::TosaDialect>();
  }
};

mlir::MLIRContext* context() {
  static Context instance;
  return &instance;
}

enum class Api : std::uint8_t { kBuilder, kRaw };

template <Api A>
class Mlir {
 public:
  using Op = mlir::Operation*;
  using Value = mlir::Value;

  Mlir() : Mlir(create_function()) {}
  Mlir(const Mlir& other) : Mlir(other.function_.get().clone()) {}
  explicit Mlir(mlir::func::FuncOp function) : function_(function), block_(&function.front()) {
    conv_.pad = pool_.pad = builder_.getDenseI64ArrayAttr(kPadding);
    conv_.stride = conv_.dilation = pool_.stride = builder_.getDenseI64ArrayAttr(kOnes);
    pool_.kernel = builder_.getDenseI64ArrayAttr(kWindow);
    pool_.acc_type = mlir::TypeAttr::get(builder_.getF32Type());
    relu_.min_int = builder_.getI64IntegerAttr(0);
    relu_.max_int = builder_.getI64IntegerAttr(kMaxInt);
    relu_.min_fp = builder_.getF32FloatAttr(0);
    relu_.max_fp = builder_.getF32FloatAttr(kMaxFloat);
  }
  Mlir& operator=(const Mlir&) = delete;

  template <Kind K>
  Op append(Value x) {
    builder_.setInsertionPointToEnd(block_);
    return create<K>(x);
  }

  template <Kind K>
  Op insert_before(Op position, Value x) {
    builder_.setInsertionPoint(block_, position->getIterator());
    return create<K>(x);
  }

  // MLIR is told the result's shape, and only has to unique it.
  template <Kind K>
  Op append_plain(Value x) {
    builder_.setInsertionPointToEnd(block_);
    const mlir::Type f32 = builder_.getF32Type();
    const mlir::Type type = mlir::RankedTensorType::get(kImageShape, f32);
    if constexpr (K == Kind::kConv) {
      return builder_.create<Conv2DOp>(location_, type, x, weight_, bias_,
                                       builder_.getDenseI64ArrayAttr(kPadding),
                                       builder_.getDenseI64ArrayAttr(kOnes),
                                       builder_.getDenseI64ArrayAttr(kOnes), nullptr, nullptr);
    } else if constexpr (K == Kind::kPool) {
      return builder_.create<AvgPool2dOp>(location_, type, x, kWindow, kOnes, kPadding, f32,
                                          nullptr);
    } else {
      return builder_.create<ClampOp>(location_, type, x, 0, kMaxInt, builder_.getF32FloatAttr(0),
                                      builder_.getF32FloatAttr(kMaxFloat));
    }
  }

  template <Kind K>
  Op append_named(Value x, std::string_view name) {
    location_ = mlir::NameLoc::get(builder_.getStringAttr(name), unknown_location_);
    return append<K>(x);
  }

  static std::string_view name_of(Op op) {
    const auto location = llvm::dyn_cast<mlir::NameLoc>(op->getLoc());
    return location ? location.getName().getValue() : "";
  }

  static void replace_uses(Op from, Op to) { result(from).replaceAllUsesWith(result(to)); }
  static void erase(Op op) { op->erase(); }

  void set_output(Value x) {
    builder_.setInsertionPointToEnd(block_);
    builder_.create<mlir::func::ReturnOp>(location_, x);
  }

  bool verify() const {
    const mlir::ScopedDiagnosticHandler silence(context(), [](mlir::Diagnostic&) {});
    return mlir::succeeded(mlir::verify(function_.get()));
  }

  std::string print() const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    stream.SetBuffered();
    function_.get()->print(stream, mlir::OpPrintingFlags().assumeVerified().useLocalScope());
    stream.flush();
    return text;
  }

  // Text or bytecode.
  template <class Self = Mlir>
  static std::unique_ptr<Self> parse(const std::string& text) {
    const mlir::ParserConfig config(context(), /*verifyAfterParse=*/false);
    mlir::OwningOpRef<Op> op = mlir::parseSourceString(text, config);
    if (!llvm::isa_and_nonnull<mlir::func::FuncOp>(op.get())) return nullptr;
    return std::make_unique<Self>(llvm::cast<mlir::func::FuncOp>(op.release()));
  }

  mlir::func::FuncOp function() const { return function_.get(); }
  Value input() const { return block_->getArgument(0); }
  Value weight() const { return weight_; }
  Value output() const { return block_->back().getOperand(0); }
  static Value result(Op op) { return op->getResult(0); }
  static Value first_operand(Op op) { return op->getOperand(0); }

  // One comparison, which is cheaper than isa<T>.
  template <Kind K>
  bool is(Op op) const {
    return op->getName() == name<K>();
  }

  template <class F>
  void for_each_op(F f) const {
    for (mlir::Operation& op : block_->without_terminator()) f(&op);
  }

  template <class F>
  static void for_each_operand(Op op, F f) {
    for (const mlir::OpOperand& operand : op->getOpOperands()) f(operand.get());
  }

 private:
  static mlir::func::FuncOp create_function() {
    mlir::Builder builder(context());
    const auto tensor = [&](llvm::ArrayRef<std::int64_t> shape) -> mlir::Type {
      return mlir::RankedTensorType::get(shape, builder.getF32Type());
    };
    const mlir::Type image = tensor(kImageShape);
    auto function = mlir::func::FuncOp::create(
        builder.getUnknownLoc(), "chain",
        builder.getFunctionType({image, tensor(kWeightShape), tensor(kBiasShape)}, image));
    function.addEntryBlock();
    return function;
  }

  template <Kind K>
  mlir::OperationName name() const {
    return names_[static_cast<std::size_t>(K)];
  }

  // Creates an op at the builder's insertion point.
  template <Kind K>
  Op create(Value x) {
    if constexpr (A == Api::kRaw) {
      return create_raw<K>(x);
    } else if constexpr (K == Kind::kConv) {
      // The full overloads: the short ones look at the types to derive a quantization attribute.
      return builder_.create<Conv2DOp>(location_, type_, x, weight_, bias_, conv_.pad, conv_.stride,
                                       conv_.dilation, nullptr, nullptr);
    } else if constexpr (K == Kind::kPool) {
      return builder_.create<AvgPool2dOp>(location_, type_, x, pool_.kernel, pool_.stride,
                                          pool_.pad, pool_.acc_type, nullptr);
    } else {
      return builder_.create<ClampOp>(location_, type_, x, relu_.min_int, relu_.max_int,
                                      relu_.min_fp, relu_.max_fp);
    }
  }

  template <Kind K>
  Op create_raw(Value x) {
    const std::array<Value, 3> operands = {x, weight_, bias_};
    const std::array<void*, 3> properties = {&conv_, &pool_, &relu_};
    Op op = mlir::Operation::create(location_, name<K>(), type_,
                                    llvm::ArrayRef(operands.data(), K == Kind::kConv ? 3 : 1),
                                    no_attributes_, properties[static_cast<std::size_t>(K)],
                                    /*successors=*/{}, /*numRegions=*/0);
    block_->getOperations().insert(builder_.getInsertionPoint(), op);
    return op;
  }

  mlir::OwningOpRef<mlir::func::FuncOp> function_;
  mlir::Block* block_;
  Value weight_ = block_->getArgument(1);
  Value bias_ = block_->getArgument(2);
  mlir::Type type_ = input().getType();
  mlir::OpBuilder builder_{context()};
  mlir::Location unknown_location_ = builder_.getUnknownLoc();
  mlir::Location location_ = unknown_location_;
  mlir::DictionaryAttr no_attributes_ = builder_.getDictionaryAttr({});
  std::array<mlir::OperationName, 3> names_ = {{{Conv2DOp::getOperationName(), context()},
                                                {AvgPool2dOp::getOperationName(), context()},
                                                {ClampOp::getOperationName(), context()}}};
  Conv2DOp::Properties conv_;
  AvgPool2dOp::Properties pool_;
  ClampOp::Properties relu_;
};

using MlirBuilder = Mlir<Api::kBuilder>;
using MlirRaw = Mlir<Api::kRaw>;

// MLIR reads neither ONNX nor TFLite. Its own binary format, of named ops, gives a scale.
class MlirBytecode : public MlirBuilder {
 public:
  using MlirBuilder::MlirBuilder;

  template <Kind K>
  Op append(Value x) {
    return append_named<K>(x, name_.of(count_++));
  }
  std::string print() const {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    return mlir::succeeded(mlir::writeBytecodeToFile(function(), stream)) ? bytes : "";
  }
  static std::unique_ptr<MlirBytecode> parse(const std::string& bytes) {
    return MlirBuilder::parse<MlirBytecode>(bytes);
  }

 private:
  LayerName name_;
  std::size_t count_ = 0;
};

class MlirPasses {
 public:
  using Contestant = MlirBuilder;

  // Without the driver's optional clean-up of regions.
  bool rewrite(const Contestant& graph) const {
    mlir::GreedyRewriteConfig config;
    config.useTopDownTraversal = true;
    config.enableRegionSimplification = mlir::GreedySimplifyRegionLevel::Disabled;
    return mlir::succeeded(mlir::applyPatternsAndFoldGreedily(graph.function(), patterns_, config));
  }

  static bool cse(const Contestant& graph) {
    mlir::IRRewriter rewriter(context());
    mlir::DominanceInfo dominance;
    mlir::eliminateCommonSubExpressions(rewriter, dominance, graph.function());
    return true;
  }

  // One sweep from the back, which is cheaper than MLIR's own runRegionDCE.
  static bool dce(const Contestant& graph) {
    mlir::Block& block = graph.function().front();
    for (mlir::Operation& op : llvm::make_early_inc_range(llvm::reverse(block))) {
      if (mlir::isOpTriviallyDead(&op)) op.erase();
    }
    return true;
  }

  static bool is_sigmoid(mlir::Operation* op) { return llvm::isa<mlir::tosa::SigmoidOp>(op); }

 private:
  static mlir::RewritePatternSet relu_to_sigmoid() {
    mlir::RewritePatternSet patterns(context());
    patterns.add(+[](ClampOp op, mlir::PatternRewriter& rewriter) {
      rewriter.replaceOpWithNewOp<mlir::tosa::SigmoidOp>(op, op.getType(), op.getInput());
      return mlir::success();
    });
    return patterns;
  }

  mlir::FrozenRewritePatternSet patterns_ = relu_to_sigmoid();
};

}  // namespace
}  // namespace coco::bench

int main(int argc, char** argv) {
  coco::bench::register_basic<coco::bench::MlirBuilder>("mlir");
  coco::bench::register_clone<coco::bench::MlirBuilder>("mlir");
  coco::bench::register_typed<coco::bench::MlirBuilder>("mlir");
  coco::bench::register_named<coco::bench::MlirBuilder>("mlir");
  coco::bench::register_text<coco::bench::MlirBuilder>("mlir");
  for (const char* row : {"export_onnx", "export_tflite"})
    coco::bench::add("mlir", row, coco::bench::print<coco::bench::MlirBytecode>);
  for (const char* row : {"import_onnx", "import_tflite"})
    coco::bench::add("mlir", row, coco::bench::parse<coco::bench::MlirBytecode>);
  coco::bench::register_pass_workloads<coco::bench::MlirPasses>("mlir");
  coco::bench::register_basic<coco::bench::MlirRaw>("mlir_raw");
  return coco::bench::run(argc, argv);
}
