"""Each doc string names a rule, and then a target that needs it: its ops, each with its limits."""


def relu_max(x: f32[2, 3]):
    "relu-as-max to Max"
    return ReLU(x)

def relu_clip(x: f32[2, 3]):
    "relu-as-clip to Clip"
    return ReLU(x)

def min_relu(x: f32[2, 3]):
    "bound-as-relu to ReLU Mul"
    return Min(x, 0.0)

def max_clip(x: f32[2, 3]):
    "bound-as-clip to Clip"
    return Min(Max(x, -1.0), 2.0)

def clip(x: f32[2, 3], high: f32[1]):
    "clip-as-bounds to Min Max Reshape"
    return Clip(x, -1.0, high)

def leaky(x: f32[2, 3]):
    "leaky-relu-as-prelu to PReLU"
    return LeakyReLU(x, alpha=0.2)

def prelu(x: f32[2, 3]):
    "prelu-as-arithmetic to Max Min Mul Add"
    return PReLU(x, [0.1, -2.0, 3.0])

def elus(x: f32[2, 3]):
    "elu-as-arithmetic to Max Min Mul Add Exp"
    return Elu(x, alpha=0.5), Selu(x), Celu(x, alpha=2.0)

def threshold(x: f32[2, 3]):
    "threshold-as-where to Greater Where"
    return ThresholdedReLU(x, alpha=0.5)

def hard_swish(x: f32[2, 3]):
    "hard-sigmoid-as-clip to Mul Add Clip"
    return HardSwish(x)

def sigmoid_exp(x: f32[2, 3]):
    "sigmoid-as-exp to Mul Add Exp Reciprocal"
    return Sigmoid(x)

def sigmoid_tanh(x: f32[2, 3]):
    "sigmoid-as-tanh to Mul Add Tanh"
    return Sigmoid(x)

def tanh(x: f32[2, 3]):
    "tanh-as-sigmoid to Mul Add Sigmoid"
    return Tanh(x)

def softplus(x: f32[2, 3]):
    "softplus-as-arithmetic to Abs Mul Add Exp Log Max"
    return Softplus(x)

def softsign(x: f32[2, 3]):
    "softsign-as-arithmetic to Abs Add Div"
    return Softsign(x)

def gelu(x: f32[2, 3]):
    "definition to Mul Add Erf"
    return Gelu(x)

def sub(a: i32[2, 3], b: i32[3]):
    "sub-as-add to Add Neg"
    return a - b

def neg(x: f32[2, 3]):
    "neg-as-mul to Mul"
    return Neg(x)

def magnitude(x: f32[2, 3]):
    "abs-as-max to Max Neg"
    return Abs(x)

def reciprocal(x: f32[2, 3]):
    "reciprocal-as-div to Div"
    return Reciprocal(x)

def div(x: f32[2, 3]):
    "div-as-mul to Mul"
    return x / 3

def powers(x: f32[2, 3]):
    "pow-as-mul to Mul Sqrt"
    return Pow(Pow(x, 2.0), 0.5), Pow(x, 3.0)

def variadic(a: f32[2, 3], b: f32[3], c: f32[2, 1]):
    "variadic-as-binary to Add Mul"
    return Sum(a, b, c), Mean(a, b, c)

def comparisons(a: f32[2, 3], b: f32[3]):
    "comparison-as-two to Less Greater Equal Or"
    return a <= b, a >= b

def reductions(x: f32[2, 3]):
    "reduction-as-sum to ReduceSum Abs Mul Sqrt"
    return ReduceL1(x, [0]), ReduceL2(x, keepdims=False), ReduceSumSquare(x, [-1])

def mean(x: f32[N, 4]):
    "mean-as-sum to ReduceSum Mul"
    return ReduceMean(x, [1])

def scaled_gemm(a: f32[3, 2]):
    "plain-gemm to Gemm/alpha=1/beta=1/trans_a=false Transpose Mul"
    return Gemm(a, random([3, 4]), random([4]), alpha=2.0, beta=3.0, trans_a=True)

def turned_gemm(a: f32[2, 3]):
    "turn-gemm-weight to Gemm/trans_b=true"
    return Gemm(a, random([3, 4]))

def gemm_matmul(a: f32[2, 3]):
    "gemm-as-matmul to MatMul Add"
    return Gemm(a, random([4, 3]), random([4]), beta=0.5, trans_b=True)

def matmul_gemm(a: f32[N, 5, 3], v: f32[3]):
    "matmul-as-gemm to Gemm Reshape"
    return a @ random([3, 4]), v @ random([3, 2]), a @ v

def matmul_gemm_of_open_sizes(a: f32[N, T, 3]):
    "matmul-as-gemm to Gemm Reshape Shape Concat"
    return a @ random([3, 4])

def batches(a: f32[2, 2, 3], b: f32[2, 3, 4]):
    "split-batches to Gemm Reshape Split Concat"
    return a @ b

def matmul_conv(a: f32[N, 3]):
    "gemm-as-conv to Conv2D Reshape"
    return a @ random([3, 4]), Gemm(a, random([4, 3]), random([1, 4]), trans_b=True)

def conv_gemm(x: f32[N, 3, 2, 5]):
    "conv-as-gemm to Gemm Reshape Transpose"
    return Conv2D(x, random([4, 3, 1, 1]), random([4]))

def channels_last(x: f32[1, 3, 3, 3]):
    "as-channels-last to ChannelsLastConv2D Transpose"
    return Conv2D(x, random([3, 3, 2, 2]))

def same_padding(x: f32[1, 1, 6]):
    "explicit-padding to Conv1D/auto_pad=explicit ConvTranspose1D/auto_pad=explicit"
    w = random([1, 1, 3])
    upper = Conv1D(x, w, stride=2, auto_pad="same_upper")
    return upper, Conv1D(x, w, stride=2, auto_pad="same_lower"), ConvTranspose1D(x, w, stride=2, auto_pad="same_upper")

def ceil_mode(x: f32[1, 1, 6], open: f32[1, 1, W]):
    "ceil-mode-as-padding to MaxPool1D/ceil_mode=false AvgPool1D/ceil_mode=false"
    dropped = AvgPool1D(x, window=2, stride=2, padding=[0, 1], ceil_mode=True)
    return dropped, MaxPool1D(x, window=3, stride=2, ceil_mode=True), MaxPool1D(open, window=3, stride=2, padding=1, ceil_mode=True)

def counted_padding_with_overhang(x: f32[1, 1, 6, 6]):
    "other-divisor to AvgPool2D/unpadded Pad Mul"
    return AvgPool2D(x, window=3, stride=2, padding=1, ceil_mode=True, divisor="padding_included")

def padding(x: f32[1, 2, 4]):
    "split-padding to Conv1D/unpadded MaxPool1D/unpadded Pad"
    return Conv1D(x, random([1, 2, 3]), padding=[1, 2]), MaxPool1D(x, window=2, padding=1)

def merged_padding(x: f32[1, 2, 4]):
    "pad-into-conv to Conv1D"
    return Conv1D(Pad(x, [0, 0, 1, 0, 0, 2]), random([1, 2, 3]))

def line(x: f32[N, 2, W]):
    "window-1d-as-2d to Conv2D ConvTranspose2D MaxPool2D Squeeze Unsqueeze"
    y = Conv1D(x, random([2, 2, 2]), stride=2, padding=[1, 2])
    return MaxPool1D(ConvTranspose1D(y, random([2, 1, 3]), stride=2, output_padding=1), window=2)

def groups(x: f32[1, 4, 3]):
    "split-groups to Conv1D/group=1 ConvTranspose1D/group=1 Split Concat"
    return ConvTranspose1D(Conv1D(x, random([6, 2, 2]), random([6]), group=2), random([6, 2, 2]), group=2)

def dilation(x: f32[1, 1, 5, 6]):
    "dilation-into-weight to Conv2D/undilated"
    return Conv2D(x, random([1, 1, 2, 2]), dilation=[2, 3])

def tiling(x: f32[N, 3, H, W]):
    "conv-transpose-as-depth-to-space to Conv2D DepthToSpace"
    return ConvTranspose2D(x, random([3, 2, 2, 2]), random([2]), stride=2)

def overlapping(x: f32[N, 4, 3, 2]):
    "conv-transpose-as-conv to Conv2D Reshape Pad Slice"
    w = random([4, 3, 3, 2])
    return ConvTranspose2D(x, w, random([6]), stride=[2, 3], padding=[1, 0, 2, 2], output_padding=[1, 0], group=2)

def excluded(x: f32[1, 1, 3]):
    "other-divisor to AvgPool1D/divisor=padding_included Mul"
    return AvgPool1D(x, window=3, padding=1)

def included(x: f32[1, 1, 3]):
    "other-divisor to AvgPool1D/divisor=padding_excluded Mul"
    return AvgPool1D(x, window=3, padding=1, divisor="padding_included")

def average_conv(x: f32[N, 2, 6]):
    "average-as-conv to Conv1D"
    return AvgPool1D(x, window=2, dilation=2)

def global_window(x: f32[N, 2, 3, 4]):
    "global-pool-as-window to AvgPool2D MaxPool2D"
    return GlobalAvgPool(x), GlobalMaxPool(x)

def global_reduction(x: f32[N, 2, H, W]):
    "global-pool-as-reduction to ReduceMean ReduceMax"
    return GlobalAvgPool(x), GlobalMaxPool(x)

def reduction_global(x: f32[N, 3, 3, 3]):
    "reduction-as-global-pool to GlobalAvgPool ChannelsLastGlobalMaxPool Flatten"
    return ReduceMean(x, [-1, -2]), ReduceMax(x, [1, 2], keepdims=False)

def batch_norm(x: f32[N, 2, 2]):
    "batch-norm-as-arithmetic to Mul Add"
    return BatchNorm(x, [2.0, 3.0], [1.0, -1.0], [0.5, 0.25], [4.0, 0.25])

def instance_norm(x: f32[N, 2, 5]):
    "instance-norm-as-arithmetic to ReduceMean Sub Mul Add Sqrt Div"
    return InstanceNorm(x, [2.0, 3.0], [1.0, -1.0])

def group_norm(x: f32[N, 4, 3]):
    "group-norm-as-arithmetic to ReduceMean Sub Mul Add Sqrt Div Reshape"
    return GroupNorm(x, random([4]), random([4]), num_groups=2)

def mean_variance(x: f32[2, 2, 2, 3]):
    "mean-variance-norm-as-arithmetic to ReduceMean Sub Mul Add Sqrt Div"
    return MeanVarianceNorm(x)

def lp_norm(x: f32[2, 3]):
    "lp-norm-as-arithmetic to ReduceL1 ReduceL2 Equal Where Div"
    return LpNorm(x), LpNorm(x, axis=0, p=1)

def lrn(x: f32[1, 5, 2]):
    "lrn-as-arithmetic to Mul Add Pad Slice Pow"
    return LRN(x, size=4, alpha=0.5)

def softmax(x: f32[2, 3]):
    "softmax-as-arithmetic to ReduceMax ReduceSum Sub Exp Div Log"
    return Softmax(x), LogSoftmax(x, axis=0)

def inner_softmax(x: f32[3, 3, 3]):
    "along-last-axis to Softmax/axis=-1 Transpose"
    return Softmax(x, axis=0)

def attention(q: f32[2, 4, 3, 2], k: f32[2, 2, 3, 2], past: f32[2, 2, 1, 2], mask: bool[3, 4]):
    "attention-as-products to MatMul Transpose Mul Softmax Where Gather Concat ReduceMax Equal"
    y, keys, _, _ = Attention(q, k, k, mask, past, past, is_causal=True)
    return y, keys

def flat_attention(x: f32[N, T, 4]):
    "attention-as-products to MatMul Transpose Mul Div Tanh Softmax Where Reshape Shape Gather Range Unsqueeze Greater"
    return Attention(x, x, x, q_num_heads=2, kv_num_heads=2, softcap=2.0, is_causal=True)[0]

def rotary(x: f32[2, 2, 3, 6], flat: f32[2, 3, 8], positions: i64[2, 3]):
    "rotary-as-arithmetic to Slice Mul Add Sub Concat Gather Unsqueeze Reshape"
    y = RotaryEmbedding(x, random([2, 3, 2]), random([2, 3, 2]), rotary_embedding_dim=4, interleaved=True)
    return y, RotaryEmbedding(flat, random([5, 2]), random([5, 2]), positions, num_heads=2)

def view(x: f32[N, 3, 4]):
    "view-as-reshape to Reshape"
    return Flatten(x), Unsqueeze(x, [0])

def still_transpose(x: f32[2, 5, 1]):
    "merge-transposed-axes to Reshape"
    return Transpose(x, perm=[0, 2, 1])

def allow_zero(x: f32[N, 6]):
    "reshape-without-allow-zero to Reshape/allow_zero=false"
    return Reshape(x, [-1, 2, 3], allow_zero=True)

def part_of_shape(x: f32[N, M, K]):
    "shape-as-slice to Shape/start=0 Slice"
    return Shape(x, start=1, end=-1)

def pieces(x: f32[N, 5]):
    "split-as-slices to Slice"
    return Split(x, [2, 3], axis=1)

def split_unevenly(x: f32[2, N]):
    "split-as-slices to Pad Split/onnx13 Slice Shape/onnx13 Add Div Mul"
    return Split(Pad(x, [0, 0, 0, 4]), num_outputs=3, axis=1)

def pad_axes(x: f32[2, 3]):
    "pad-all-axes to Pad/onnx13"
    return Pad(x, [1, 2], None, [-1])

def resize_axes(x: f32[N, 2, 3]):
    "resize-all-axes to Resize/onnx13 Shape Concat Gather"
    return Resize(x, None, tensor([2.0]), axes=[2]), Resize(x, None, None, [5], axes=[2])

def blocks(x: f32[N, 8, 2, 4]):
    "blocks-as-transpose to Reshape Transpose"
    return DepthToSpace(x, blocksize=2), DepthToSpace(x, blocksize=2, mode="crd"), SpaceToDepth(x, blocksize=2)

def broadcast(x: f32[2, 1], y: f32[3]):
    "explicit-broadcast to Add/no_broadcast Expand"
    return x + y

def tile(x: f32[3]):
    "expand-as-tile to Tile Reshape"
    return Expand(x, [2, 3])

def triangles(x: f32[2, 3, 4]):
    "trilu-as-where to Where"
    return Trilu(x, 1), Trilu(x, upper=False)

def high_rank(x: f32[N, 2, 3, 2, 3], y: f32[2, 1, 1, 3]):
    "merge-axes to Add/rank4 Softmax/rank4 Concat/rank4 Pad/rank4 ReduceSum/rank4 Reshape"
    z = Softmax(x + y)
    return ReduceSum(Pad(Concat(z, x, axis=1), [0, 0, 0, 0, 1, 0, 0, 0, 0, 2]), [4], keepdims=False)

def high_batch(a: f32[2, 1, 3, 2, 2], b: f32[2, 1, 3, 2, 4]):
    "merge-batch-axes to MatMul/rank4 Reshape"
    return a @ b

def shuffle(x: f32[N, 6, 2, 3]):
    "merge-transposed-axes to Transpose/rank4 Reshape/rank4"
    return Reshape(Transpose(Reshape(x, [0, 2, 3, 2, 3]), perm=[0, 2, 1, 3, 4]), [0, 6, 2, 3])

def pixel_shuffle(x: f32[2, 8, 2, 3]):
    "transpose-in-steps to Transpose/rank4 Reshape/rank4"
    return DepthToSpace(x, blocksize=2, mode="crd")

def batch_first(x: f32[2, 3, 2], h: f32[2, 1, 2]):
    "time-first to GRU/batch_first=false Transpose"
    return GRU(x, random([1, 6, 2]), random([1, 6, 2]), None, None, h, hidden_size=2, batch_first=True)

def rnn(x: f32[2, N, 3]):
    "unroll-recurrence to MatMul Add Tanh Split Concat Unsqueeze"
    return RNN(x, random([1, 2, 3]), random([1, 2, 2]), random([1, 4]), hidden_size=2, direction="reverse")

def gru(x: f32[2, 2, 3]):
    "unroll-recurrence to MatMul Add Sub Mul Tanh Sigmoid Split Slice Concat Unsqueeze"
    y, _ = GRU(x, random([1, 6, 3]), random([1, 6, 2]), random([1, 12]), hidden_size=2, linear_before_reset=True)
    return y, GRU(x, random([1, 6, 3]), random([1, 6, 2]), random([1, 12]), hidden_size=2)[1]

def lstm(x: f32[2, 1, 3], h: f32[2, 1, 2], c: f32[2, 1, 2]):
    "unroll-recurrence to MatMul Add Mul Tanh Sigmoid Split Slice Concat Unsqueeze"
    w, r, b, p = random([2, 8, 3]), random([2, 8, 2]), random([2, 16]), random([2, 6])
    return LSTM(x, w, r, b, None, h, c, p, hidden_size=2, direction="bidirectional")

def half(x: f16[2, 3]):
    "f16-as-f32 to Sqrt/f32 Abs Cast"
    return Sqrt(Abs(x))

def brain(x: bf16[2, 3]):
    "bf16-as-f32 to Add/f32 Cast"
    return x + x

def named_axes(x: f32[N, 2, 3, 1, 2]):
    "merge-axes to Resize/rank4 Reshape"
    return Resize(x, None, None, [3, 2], axes=[3, 4])

def per_axis(x: f32[2, 2, 2, 3, 2]):
    "merge-axes to QuantizeLinear/rank4 Reshape"
    return QuantizeLinear(x, [0.1, 0.01, 0.02], axis=3)

def integers(x: i8[2, 3]):
    "integer-as-floats to DequantizeLinear Add QuantizeLinear"
    return IntegerAdd(x, x, input_scale=0.25, other_scale=0.5, output_scale=0.25, output_zero_point=3)

def short_integers(x: i16[2, 3]):
    "integer-as-floats-16 to DequantizeLinear Add QuantizeLinear"
    return IntegerAdd(x, x, output_scale=2.0, rounding="to_even")

def qlinear(a: i8[2, 3], b: i8[3, 2], zero: i8[]):
    "qlinear-as-floats to DequantizeLinear MatMul QuantizeLinear"
    return QLinearMatMul(a, 0.5, zero, b, 0.25, zero, 2.0, zero)

def dequantize(x: i8[2, 3]):
    "dequantize-as-arithmetic to Cast Mul"
    return DequantizeLinear(x, [0.5, 0.25, 2.0])
