// coco.cc, in MLIR.
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/Verifier.h"

int main() {
  mlir::MLIRContext context;
  context.loadDialect<mlir::func::FuncDialect, mlir::tosa::TosaDialect>();
  mlir::OpBuilder builder(&context);
  const mlir::Location at = builder.getUnknownLoc();
  const mlir::Type f32 = builder.getF32Type();
  const mlir::Type image = mlir::RankedTensorType::get({1, 16, 16, 8}, f32);
  const mlir::Type weight = mlir::RankedTensorType::get({8, 1, 1, 8}, f32);
  const mlir::Type bias = mlir::RankedTensorType::get({8}, f32);
  const mlir::OwningOpRef<mlir::func::FuncOp> function =
      mlir::func::FuncOp::create(at, "net", builder.getFunctionType({image, weight, bias}, image));
  mlir::Block* block = function.get().addEntryBlock();
  builder.setInsertionPointToEnd(block);

  const auto ones = builder.getDenseI64ArrayAttr({1, 1});
  const auto padding = builder.getDenseI64ArrayAttr({0, 0, 0, 0});
  mlir::Value x = block->getArgument(0);
  x = builder.create<mlir::tosa::Conv2DOp>(at, image, x, block->getArgument(1),
                                           block->getArgument(2), padding, ones, ones, nullptr,
                                           nullptr);
  x = builder.create<mlir::tosa::AvgPool2dOp>(at, image, x, ones, ones, padding,
                                              mlir::TypeAttr::get(f32), nullptr);
  x = builder.create<mlir::tosa::ClampOp>(at, image, x, 0, 1, builder.getF32FloatAttr(0),
                                          builder.getF32FloatAttr(1));
  builder.create<mlir::func::ReturnOp>(at, x);
  if (mlir::failed(mlir::verify(function.get()))) return 1;
  function.get()->print(llvm::outs());
}
