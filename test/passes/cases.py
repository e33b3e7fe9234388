"""Each doc string says that a rule fires on the function, or stays away from it."""


def identity(x: f32[N, 3]):
    "fires identity"
    return ReLU(Concat(Identity(Max(x)), axis=0))

def identity_miss(x: f32[N, 3]):
    "stays identity"
    return Concat(x, x, axis=0)

def idle_reshape(x: f32[N, 3]):
    "fires idle-reshape"
    return Flatten(Tile(Reshape(x, [0, 3]), [1, 1]))

def idle_reshape_miss(x: f32[N, M], shape: i64[2]):
    "stays idle-reshape"
    return Reshape(Reshape(x, shape), [3, -1])

def idle_dropout(x: f32[4]):
    "fires idle-dropout"
    return Dropout(x, tensor(0.5), False)[0]

def idle_dropout_miss(x: f32[4], training: bool):
    "stays idle-dropout"
    return Dropout(x, tensor(0.0), training)[0], Dropout(x)[1]

def idle_cast(x: f32[4]):
    "fires idle-cast"
    return Cast(x, to=f32)

def idle_cast_miss(x: f16[4]):
    "stays idle-cast"
    return Cast(x, to=bf16)

def idle_transpose(x: f32[3, 3]):
    "fires idle-transpose"
    return Transpose(x, perm=[0, 1])

def idle_transpose_miss(x: f32[3, 3]):
    "stays idle-transpose"
    return Transpose(x)

def idle_expand(x: f32[N, 3]):
    "fires idle-expand"
    return Expand(Expand(x, [1, 3]), Shape(x))

def idle_expand_miss(x: f32[N, 3]):
    "stays idle-expand"
    return Expand(x, [1, 1, 3]), Expand(x, [2, 3])

def idle_pad(x: f32[3]):
    "fires idle-pad"
    return Pad(x, [0, 0])

def idle_pad_miss(x: f32[3]):
    "stays idle-pad"
    return Pad(x, [1, -1])

def idle_slice(x: f32[N, 3]):
    "fires idle-slice"
    return Slice(x, [0, -3], [9223372036854775807, 5])

def idle_slice_miss(x: f32[N, 3]):
    "stays idle-slice"
    return Slice(x, [-1], [-9], [1], [-1]), Slice(x, [0], [2])

def repeated_relu(x: f32[9]):
    "fires repeated-relu"
    return ReLU(ReLU(x))

def repeated_relu_miss(x: f32[9]):
    "stays repeated-relu"
    return ReLU(-ReLU(x))

def decided_where(x: f32[2, 3], y: f32[3]):
    "fires decided-where"
    return Where([True, True, True], x, y), Where(False, y, x)

def decided_where_miss(x: f32[2, 3], y: f32[3]):
    "stays decided-where"
    return Where(True, y, x), Where([True, False, True], x, y)

def times_one(x: f32[N, 3]):
    "fires times-one"
    return 1 * x / [1, 1, 1]

def times_one_miss(x: f32[N, 1]):
    "stays times-one"
    return 1 / x, x * [1, 1, 1]

def plus_zero(x: f32[N, 3]):
    "fires plus-zero"
    return (0 + x) - [[0, 0, 0]]

def plus_zero_miss(x: f32[N, 3]):
    "stays plus-zero"
    return 0 - x, x + full([2, 3], 0.0)

def fold_constants(x: f32[2]):
    "fires fold-constants"
    return x + Sqrt(tensor([1.0, 2.0]) + 1), Div(tensor([7, -7]), 2)

def fold_constants_miss(x: f32[1]):
    "stays fold-constants"
    weight = DequantizeLinear(tensor([1], i8), tensor(0.5))
    return x * weight + Tile(tensor([1.0]), [1000000])

def fold_shape_arithmetic(x: f32[N, 4, 6]):
    "fires fold-shape-arithmetic"
    return Gather(Shape(x), 1) * Gather(Shape(x), 2)

def fold_shape_arithmetic_miss(x: f32[N, 4]):
    "stays fold-shape-arithmetic"
    return Gather(Shape(x), 0)

def fold_reshape_operand(x: f32[N, 4, 6]):
    "fires fold-reshape-operand"
    n = Gather(Shape(x), [0])
    return Reshape(x, Concat(n, [24], axis=0), allow_zero=True), Reshape(x, Concat([6], n * 4, axis=0))

def fold_reshape_operand_miss(x: f32[N, M]):
    "stays fold-reshape-operand"
    return Reshape(x, Gather(Shape(x), [1, 0]))

def fold_cast_like(x: f32[4], like: f16[1]):
    "fires fold-cast-like"
    return CastLike(x, like)

def fold_cast_like_miss(x: f32[4], like):
    "stays fold-cast-like"
    return CastLike(x, like)

def fold_sequence_at(x: f32[N, 5]):
    "fires fold-sequence-at"
    pairs = SplitToSequence(x, 2, axis=-1)
    columns = SplitToSequence(x, axis=1, keepdims=False)
    return SequenceAt(pairs, 0), SequenceAt(pairs, -1), SequenceAt(columns, 3)

def fold_sequence_at_of_many(x: f32[N, 101]):
    "fires fold-sequence-at"
    pairs = SplitToSequence(x, 2, axis=-1)
    columns = SplitToSequence(x, axis=1, keepdims=False)
    return SequenceAt(pairs, 7), SequenceAt(pairs, -1), SequenceAt(columns, -2)

def fold_sequence_at_of_list(x: f32[N, 5]):
    "fires fold-sequence-at"
    return SequenceAt(SplitToSequence(x, [1, 4], axis=1, keepdims=False), 1)

def fold_sequence_at_disputed(x: f32[N, 5]):
    "stays fold-sequence-at"
    return SequenceAt(SplitToSequence(x, 1, axis=1, keepdims=False), 1)

def fold_sequence_at_miss(x: f32[N, 5]):
    "stays fold-sequence-at"
    return SequenceAt(SplitToSequence(x, 2), 0)

def merge_transposes(x: f32[2, 3, 4]):
    "fires merge-transposes"
    return Transpose(Transpose(x, perm=[1, 0, 2])), Transpose(Transpose(x))

def merge_transposes_miss(x: f32[2, 3]):
    "stays merge-transposes"
    return Transpose(Softmax(Transpose(x)))

def merge_unsqueezes(x: f32[N, M]):
    "fires merge-unsqueezes"
    return Unsqueeze(Unsqueeze(x, [1]), [0, -1])

def merge_unsqueezes_miss(x: f32[N, M], axes: i64[1]):
    "stays merge-unsqueezes"
    return Unsqueeze(Unsqueeze(x, axes), [0])

def merge_reshapes(x: f32[2, 3, 4], y: f32[N, 1, 6]):
    "fires merge-reshapes"
    return Reshape(Reshape(x, [4, 3, 2]), [0, 6, -1]), Flatten(Transpose(y, perm=[1, 0, 2]), axis=2)

def merge_reshapes_miss(x: f32[N, M, 2]):
    "stays merge-reshapes"
    return Flatten(Transpose(x, perm=[0, 2, 1])), Reshape(Unsqueeze(x, [0]), [0, 0, 0, 2, 1])

def merge_reshapes_of_empty(x: f32[2, 3], y: f32[N, M, 2]):
    "stays merge-reshapes"
    may_be_zero = Concat(Shape(y, end=1) - 1, [-1], axis=0)
    return Reshape(Reshape(x, [3, 2]), may_be_zero), Unsqueeze(Flatten(y), [2])

def merge_slices(x: f32[N, 6]):
    "fires merge-slices"
    return Slice(Slice(x, [0], [2]), [-1], [-9], [-1], [-2])

def merge_slices_miss(x: f32[4, 6]):
    "stays merge-slices"
    return Slice(Slice(x, [1], [5], [1]), [1], [3], [-1])

def merge_casts(x: f16[16], n: u8[16]):
    "fires merge-casts"
    return Cast(Cast(x, to=f32), to=f16), Cast(Cast(n, to=i32), to=i8)

def merge_casts_miss(x: f32[16], n: i8[16]):
    "stays merge-casts"
    through_float = Cast(Cast(n, to=f32), to=u8)
    return Cast(Cast(x, to=i32), to=bool), Cast(Cast(n, to=u16), to=i32), through_float

def merge_concats(x: f32[2, 2], y: f32[2, 2]):
    "fires merge-concats"
    return Concat(y, Concat(x, y, axis=1), axis=1)

def merge_concats_miss(x: f32[2, 2], y: f32[4, 2]):
    "stays merge-concats"
    return Concat(y, Concat(x, x, axis=0), axis=1)

def recognize_gelu(x: f32[N, 8]):
    "fires recognize-gelu"
    return x * (Erf(x / 2**0.5) + 1) * 0.5 + 0.5 * x * (1 + Erf(0.5**0.5 * x))

def recognize_gelu_miss(x: f32[N, 8], y: f32[N, 8]):
    "stays recognize-gelu"
    return x * (Erf(x / 1.414) + 1) * 0.5, y * (Erf(x / 2**0.5) + 1) * 0.5

def recognize_tanh_gelu(x: f32[N, 8]):
    "fires recognize-tanh-gelu"
    return 0.5 * x * (1 + Tanh(0.7978845608028654 * (x + 0.044715 * x**3)))

def recognize_tanh_gelu_miss(x: f32[N, 8]):
    "stays recognize-tanh-gelu"
    return 0.5 * x * (1 + Tanh(0.7978845608028654 * (x + 0.044715 * x**2)))

def recognize_hard_swish(x: f32[16]):
    "fires recognize-hard-swish"
    return HardSigmoid(x, alpha=1 / 6) * x

def recognize_hard_swish_miss(x: f32[16]):
    "stays recognize-hard-swish"
    return HardSigmoid(x) * x

def spelled_layer_norm(x, *, mean_axes, variance_axes):
    centred = x - ReduceMean(x, mean_axes)
    return centred / Sqrt(ReduceMean(centred**2, variance_axes) + 1e-3)

def recognize_layer_norm(x: f32[N, 3, 8]):
    "fires recognize-layer-norm"
    return spelled_layer_norm(x, mean_axes=[-1], variance_axes=[2]) * random([8]) + random([8])

def recognize_layer_norm_miss(x: f32[N, 3, 8]):
    "stays recognize-layer-norm"
    inner = spelled_layer_norm(x, mean_axes=[1], variance_axes=[1])
    return inner, spelled_layer_norm(x, mean_axes=[2], variance_axes=[1, 2])

def matmul_add_to_gemm(x: f32[N, 3]):
    "fires matmul-add-to-gemm"
    return random([4]) + x @ random([3, 4])

def matmul_add_to_gemm_miss(x: f32[1, 3], y: f32[2, 2, 3]):
    "stays matmul-add-to-gemm"
    return x @ random([3, 4]) + random([5, 4]), y @ random([3, 4]) + random([4])

def transpose_into_gemm(a: f32[3, 3], b: f32[3, 3]):
    "fires transpose-into-gemm"
    return Gemm(Transpose(a), Transpose(b, perm=[1, 0]), trans_b=True)

def transpose_into_gemm_miss(a: f32[3, 3], b: f32[3, 3]):
    "stays transpose-into-gemm"
    return Gemm(Transpose(a, perm=[0, 1]), b, Transpose(b))

def flattened_gemm_to_matmul(x: f32[N, 2, 3]):
    "fires flattened-gemm-to-matmul"
    return Reshape(Gemm(Reshape(x, [-1, 3]), random([4, 3]), random([4]), trans_b=True), [-1, 2, 4])

def flattened_gemm_to_matmul_miss(x: f32[3, 2, 3]):
    "stays flattened-gemm-to-matmul"
    by_row = Reshape(Gemm(Reshape(x, [6, 3]), random([3, 4]), random([6, 4])), [3, 2, 4])
    return by_row, Reshape(Gemm(Reshape(x, [6, 3]), random([3, 4])), [2, 3, 4])

def norm(x, *, channels):
    lists = random([channels]), random([channels]), random([channels])
    return BatchNorm(x, *lists, full([channels], 2.0), epsilon=0.1)

def affine_into_conv(x: f32[N, 4, 5, 5]):
    "fires affine-into-conv"
    weight = random([6, 2, 3, 3])
    y = norm(Conv2D(x, weight, random([6]), group=2), channels=6)
    return (random([6, 1, 1]) * y - random([1, 6, 1, 1])) / 3, Conv2D(x, weight, group=2)

def affine_into_conv_miss(x: f32[1, 3, 3, 3], half: f16[1, 1, 3]):
    "stays affine-into-conv"
    weight = random([3, 3, 1, 1])
    shared = Conv2D(x, weight)
    along_width = Conv2D(x, weight) * random([3])
    narrow = Conv1D(half, random([1, 1, 1], dtype=f16)) * 2
    return shared, norm(shared, channels=3), along_width, 1 - Conv2D(x, weight), Conv2D(x, weight) / 0, narrow

def affine_into_conv_transpose(x: f32[N, 4, 3, 3]):
    "fires affine-into-conv-transpose"
    return norm(ConvTranspose2D(x, random([4, 3, 2, 2]), group=2, stride=2), channels=6)

def affine_into_conv_transpose_miss(x: f32[1, 2, 3], weight: f32[2, 2, 1]):
    "stays affine-into-conv-transpose"
    return norm(ConvTranspose1D(x, weight), channels=2)

def affine_into_gemm(x: f32[N, 3]):
    "fires affine-into-gemm"
    y = norm(Gemm(x, random([3, 3]), random([1, 3]), alpha=2, beta=3), channels=3)
    return y, Gemm(x, random([3, 3]), trans_b=True) * random([3])

def affine_into_gemm_miss(x: f32[3, 3]):
    "stays affine-into-gemm"
    return Gemm(x, random([3, 3])) * random([3, 1]), Gemm(x, random([3, 3]), random([3, 1])) * random([3])

def affine_into_norm(x: f32[N, 3, 4]):
    "fires affine-into-norm"
    return norm(x, channels=3) * random([3, 1]) + 1, LayerNorm(x, random([4])) * random([4]) + random([4])

def affine_into_norm_miss(x: f32[N, 4, 4]):
    "stays affine-into-norm"
    return norm(x, channels=4) * random([4]), norm(LayerNorm(x, random([4])), channels=4)

def affine_into_narrow_norm(x: f32[1, 1, 4]):
    "stays affine-into-norm"
    return BatchNorm(x, tensor([1], f16), tensor([0], f16), tensor([0.0]), tensor([1.0])) + 1000.3

def pad_into_conv(x: f32[N, 1, 4, 4]):
    "fires pad-into-conv"
    return Conv2D(Pad(x, [2, 1, 0, 3], axes=[-1, 2]), random([1, 1, 2, 2]), padding=1, stride=2)

def pad_into_conv_miss(x: f32[1, 1, 4]):
    "stays pad-into-conv"
    w, amounts = random([1, 1, 2]), [0, 0, 1, 0, 0, 1]
    filled, reflected = Conv1D(Pad(x, amounts, 1), w), Conv1D(Pad(x, amounts, mode="reflect"), w)
    cropped, batched = Conv1D(Pad(x, [0, 0, -1, 0, 0, 0]), w), Conv1D(Pad(x, [1, 0, 0, 0, 0, 0]), w)
    return filled, reflected, cropped, batched, Conv1D(Pad(x, amounts), w, auto_pad="same_upper")

def pad_into_pool(x: f32[N, 2, 5]):
    "fires pad-into-pool"
    padded = Pad(x, [0, 0, 1, 0, 0, 1])
    return AvgPool1D(padded, window=2), AvgPool1D(padded, window=3, padding=1, divisor="padding_included")

def pad_into_pool_miss(x: f32[1, 2, 5]):
    "stays pad-into-pool"
    padded = Pad(x, [0, 0, 1, 0, 0, 1])
    uneven = AvgPool1D(Pad(x, [0, 0, 1, 0, 0, 0]), window=2)
    ceiled = AvgPool1D(padded, window=2, stride=2, ceil_mode=True)
    return MaxPool1D(padded, window=2), AvgPool1D(padded, window=3, padding=1), AvgPool1D(padded, window=1), ceiled, uneven

def equal_shapes(x: f32[N, M]):
    "fires equal-shapes"
    return Gather(Shape(x), 0), Gather(Shape(Transpose(x)), 1)

def equal_shapes_miss(x: f32[N, M]):
    "stays equal-shapes"
    return Gather(Shape(x), 0), Gather(Shape(Transpose(x)), 0)

def equal_unnamed_shapes(x: f32[?, ?]):
    "fires equal-shapes"
    return Shape(x), Shape(Tanh(x))

def equal_unnamed_shapes_miss(x: f32[?], y: f32[?]):
    "stays equal-shapes"
    size = Shape(x)
    return size, Shape(y), Shape(x + y), Div(Cast(Cast(size * 4, to="i32"), to="i64"), 4)

def fold_sizes(x: f32[?, ?]):
    "fires fold-sizes"
    return Equal(Shape(x), -1), Shape(x) - Shape(Tanh(x))

def fold_sizes_miss(x: f32[?], y: f32[?]):
    "stays fold-sizes"
    return Equal(Shape(x), 0), Equal(Shape(x), Shape(y)), Equal(Shape(x) - 1, -1)

def idle_by_sizes(x: f32[?, ?]):
    "fires idle-by-sizes"
    narrowed = Cast(Cast(Shape(x), to="i32"), to="i64")
    return Expand(Tanh(x), Shape(x)), Expand(x, narrowed), Slice(x, [0, 0], Shape(x))

def idle_by_sizes_miss(x: f32[?, ?], y: f32[?, ?]):
    "stays idle-by-sizes"
    return Expand(x, Shape(y)), Reshape(x, Shape(Transpose(x))), Slice(x, [-1], [-9223372036854775807], [0], [-1])

def reshape_by_own_sizes(x: f32[?, 3, ?]):
    "fires reshape-by-own-sizes"
    return Reshape(x, Concat(Shape(Tanh(x), end=1), tensor([-1], i64)))

def reshape_by_own_sizes_miss(x: f32[?, 3, ?]):
    "stays reshape-by-own-sizes"
    return Reshape(x, Concat(Shape(x, start=2), tensor([-1], i64))), Reshape(x, Concat(tensor([-1], i64), Shape(x, end=1)))

def batched_transpose(x: f32[N, 3, T, 4]):
    "fires batched-transpose"
    steps = Shape(x, start=2, end=3)
    joined = Reshape(x, Concat(tensor([-1], i64), steps, tensor([4], i64)))
    return Reshape(Transpose(joined, perm=[0, 2, 1]), Concat(Shape(x, end=2), tensor([4], i64), steps))

def batched_transpose_miss(x: f32[2, 3, 4, 5], y: f32[N, H, 4, 5]):
    "stays batched-transpose"
    other_axes = Reshape(Transpose(Reshape(x, [-1, 4, 5]), perm=[0, 2, 1]), [3, 2, 5, 4])
    other_tail = Reshape(Transpose(Reshape(x, [-1, 5, 4]), perm=[0, 2, 1]), [2, 3, 5, 4])
    moved_batch = Reshape(Transpose(Reshape(x, [-1, 4, 5]), perm=[1, 0, 2]), [2, 3, 4, 5])
    # With N and H at 0, this is [0, 5, 5, 4].
    parted = Concat(Shape(y, end=2), tensor([5, 4], i64))
    return other_axes, other_tail, moved_batch, Reshape(Transpose(Reshape(y, [-1, 4, 5]), perm=[0, 2, 1]), parted)

def batched_transpose_of_a_slice_miss(n: f32[N], x: f32[2, 200, 3, 4]):
    "stays batched-transpose"
    rest = Slice(x, Shape(n), [200], [1])
    parted = Concat(tensor([-1], i64), Shape(rest, start=1, end=2), tensor([4, 3], i64))
    return Reshape(Transpose(Reshape(rest, [-1, 3, 4]), perm=[0, 2, 1]), parted)

def zero_state(x: f32[S, 2, 1], cell: f32[1, 2, 1]):
    "fires zero-state"
    zeros = Slice(ConstantOfShape([2, 2, 1]), [0], [1])
    w = tensor([[[0.5], [1], [-1], [2]]], f32)
    return LSTM(x, w, w, None, None, zeros, cell, hidden_size=1)[0]

def zero_state_miss(x: f32[S, 2, 1]):
    "stays zero-state"
    w = tensor([[[0.5]]], f32)
    padded = Pad(full([1, 1, 1], 0, f32), [0, 1, 0, 0, 0, 0], 1.0)
    lowest = ReduceMax(ConstantOfShape([0, 1, 2, 1]), [0], keepdims=False)
    from_lowest = RNN(x, w, w, None, None, lowest, hidden_size=1)[0]
    return from_lowest, RNN(x, w, w, None, None, padded, hidden_size=1)[0], RNN(x, w, w, full([1, 2], 0, f32), hidden_size=1)[0]

def equal_ops(x: f32[4]):
    "fires equal-ops"
    return Tanh(x) * Tanh(x)

def equal_ops_miss(x: f32[4]):
    "stays equal-ops"
    return Dropout(x)[0], Dropout(x)[0], LeakyReLU(x, alpha=0.0), LeakyReLU(x, alpha=-0.0)

def equal_constants(x: f32[100]):
    "fires equal-constants"
    return x * full([100], 2.0) + full([100], 2.0)

def equal_constants_miss(x: f32[4]):
    "stays equal-constants"
    return x / 0.0, x / -0.0

def dead_code(x: f32[4]):
    "fires dead-code"
    Tanh(ReLU(x))
    return x

def dead_code_miss(x: f32[4]):
    "stays dead-code"
    Dropout(x)
    return x

def expand_composite(x: f32[N, 4]):
    "fires expand-composite"
    return Gelu(LayerNorm(x, random([4])))

def expand_composite_miss(x: f32[4]):
    "stays expand-composite"
    return Softmax(x)

def merge_transposes_around(x: f32[N, 3, 4], y: f32[1, 3, 4]):
    "fires merge-transposes-around"
    summed = Transpose(x, perm=[0, 2, 1]) + Transpose(y, perm=[0, 2, 1])
    return Transpose(summed, perm=[0, 2, 1]), Transpose(Clip(Transpose(x), 0, 6), perm=[1, 0, 2])

def merge_transposes_around_miss(x: f32[3, 3], y: f32[3, 3]):
    "stays merge-transposes-around"
    return Transpose(Transpose(x) + y), Transpose(LpNorm(Transpose(x))), Transpose(Transpose(x) * [1, 2, 3])

def equal_ops_commuted(x: f32[4], y: f32[4]):
    "fires equal-ops"
    return x * y, y * x, x - y, y - x

def affine_into_instance_norm(x: f32[N, 2, 5]):
    "fires affine-into-norm"
    return InstanceNorm(x, [1, 2], [3, 4]) * [[0.5], [-1]], GroupNorm(x, [1, 2], [3, 4]) + [[1], [2]]

def pad_into_lp_pool(x: f32[N, 2, 5]):
    "fires pad-into-pool"
    return LpPool1D(Pad(x, [0, 0, 1, 0, 0, 2]), window=3)

def repeated_not(x: bool[8]):
    "fires repeated-not"
    return Not(Not(x))

def repeated_not_miss(x: bool[8], y: bool[8]):
    "stays repeated-not"
    return Not(And(Not(x), y))

def split_into_one(x: f32[N, 3]):
    "fires idle-reshape"
    return Split(x, [3], axis=1)

def empty_in_concat(x: f32[N, 2], none: f32[N, 0]):
    "fires empty-in-concat"
    return Concat(x, none, -x, axis=-1)

def empty_in_concat_miss(x: f32[N, 2], y: f32[M, 2], none: f32[3, 0]):
    "stays empty-in-concat"
    return Concat(x, y, axis=0), Concat(none, none, axis=0), Concat(none, none, axis=1)

def cast_out_of_range():
    "stays fold-constants"
    return Cast(tensor([1.0, 256.0]), to=u8), Cast(tensor([-1.0]), to=u32), Cast(tensor([9223372036854775808.0]), to=i64)

def fold_of_open_results():
    "stays fold-constants"
    return Sqrt(tensor([-1.0])), ReduceSum(tensor([1073741824, 1073741824], i32)), Pow(tensor([3]), 39)

def fold_beside_open_results():
    "fires fold-constants"
    return ReduceMean(tensor([-7, 2])), Pow(tensor([3]), 33)

def cast_within_range():
    "fires fold-constants"
    return Cast(tensor([-0.9, 255.9]), to=u8), Cast(tensor([300, -1]), to=u8)

def merge_squeezes(x: f32[N, 1, M, 1]):
    "fires merge-squeezes"
    return Squeeze(Squeeze(x, [1]), [-1])

def merge_squeezes_miss(x: f32[1, 3, 1]):
    "stays merge-squeezes"
    return Squeeze(Squeeze(x, [0]))

def merge_gather_unsqueeze(x: f32[N, 3]):
    "fires merge-gather-unsqueeze"
    return Unsqueeze(Gather(x, -1, axis=1), [-1])

def merge_gather_unsqueeze_miss(x: f32[3, 3]):
    "stays merge-gather-unsqueeze"
    return Unsqueeze(Gather(x, 1, axis=1), [0]), Unsqueeze(Gather(x, [1]), [0])

def merge_transposes_around_an_axis(x: f32[3, 3, 3], y: f32[3, 3, 3]):
    "fires merge-transposes-around"
    softmax = Softmax(Transpose(x, perm=[1, 2, 0]))
    joined = Concat(Transpose(x, perm=[2, 0, 1]), Transpose(y, perm=[2, 0, 1]), axis=1)
    return Transpose(softmax, perm=[2, 0, 1]), Transpose(joined, perm=[1, 2, 0])

def merge_transposes_around_concat_miss(x: f32[1, 3], one: f32[1, 1]):
    "stays merge-transposes-around"
    return Transpose(Concat(Transpose(x), one, axis=0))

def merge_clamps(x: f32[32]):
    "fires merge-clamps"
    return Max(-0.5, Min(x, 0.5)), Clip(ReLU(x), -1, 0.5), Clip(Clip(x, 1, 2), -2, -1)

def merge_clamps_miss(x: f32[32], n: i32[32], bound: f32[]):
    "stays merge-clamps"
    widened = Max(Min(x, 1), full([1, 1], 0.0))
    return Min(Min(x, 1), 2), Max(Min(x, bound), 0), Max(Min(n, 1), 0), ReLU(Clip(x, 2, 1)), widened

def merge_factors(x: f32[N, 3]):
    "fires merge-factors"
    return x * [1, 2, 3] / 4, 3 * (x / 7)

def merge_factors_before_rounding(x: f32[N]):
    "stays merge-factors"
    return Floor(x * 7 / 12 + 1), Cast(Unsqueeze(x * 3 / 10, [0]), to=i64), Less(x * 5 / 10, 1)

def merge_factors_miss(x: f32[3, 3], n: i32[9]):
    "stays merge-factors"
    return x * random([3]) * random([3, 1]), x * 1e30 * 1e-30, 2 / (x * 3), 2 / x * 3, Div(n, 2) * 2

def join_pieces(x: f32[N, 6]):
    "fires join-pieces"
    a, b, c = Split(x, [1, 2, 3], axis=1)
    sliced = Concat(Slice(x, [1], [-3], [1]), Slice(x, [3], [4], [-1]), axis=1)
    return Concat(a, b, c, axis=1), Concat(b, c, axis=-1), sliced

def join_pieces_miss(x: f32[4, 4], y: f32[4, 4]):
    "stays join-pieces"
    top, bottom = Slice(x, [0], [2]), Slice(x, [2], [4])
    gapped = Concat(Slice(x, [0], [2], [0], [2]), bottom, axis=0)
    other = Concat(top, Slice(y, [2], [4]), axis=0)
    return Concat(bottom, top, axis=0), Concat(top, bottom, axis=1), gapped, other

def corner(x, *, at):
    return Slice(x, at, [4, 4], [2, 3], [2, 2])

def slices_to_space_to_depth(x: f32[N, 2, 4, 4]):
    "fires slices-to-space-to-depth"
    return Concat(corner(x, at=[0, 0]), corner(x, at=[0, 1]), corner(x, at=[1, 0]), corner(x, at=[1, 1]), axis=1)

def slices_to_space_to_depth_miss(x: f32[N, 2, 4, 4]):
    "stays slices-to-space-to-depth"
    return Concat(corner(x, at=[0, 0]), corner(x, at=[1, 0]), corner(x, at=[0, 1]), corner(x, at=[1, 1]), axis=1)

def slices_to_split(x: f32[N, 6]):
    "fires slices-to-split"
    return Slice(x, [-1], [99], [1]), Slice(x, [0], [2], [1]), Slice(x, [2], [5], [1])

def slices_to_split_miss(gap: f32[6], overlap: f32[6], open: f32[N]):
    "stays slices-to-split"
    a, b = Slice(gap, [0], [2]), Slice(gap, [3], [6])
    c, d = Slice(overlap, [0], [4]), Slice(overlap, [3], [6])
    return a, b, c, d, Slice(open, [0], [1]), Slice(open, [1], [9223372036854775807])

def recognize_hard_sigmoid(x: f32[32]):
    "fires recognize-hard-sigmoid"
    return Clip(x + 3, 0, 6) / 6, x * Clip(3 + x, 0, 6) / 6

def recognize_hard_sigmoid_miss(x: f32[32]):
    "stays recognize-hard-sigmoid"
    return Clip(x + 3, 0, 5) / 6, Clip(x + 2, 0, 6) / 6, 6 / Clip(x + 3, 0, 6)

def recognize_layer_norm_of_nothing(x: f32[2, 3, 0]):
    "stays recognize-layer-norm"
    return spelled_layer_norm(x, mean_axes=[-1], variance_axes=[-1])

def affine_into_matmul(x: f32[N, 3], y: f32[2, N, 3]):
    "fires affine-into-matmul"
    return norm(MatMul(x, random([3, 3])), channels=3), random([3]) * MatMul(y, random([3, 3]))

def affine_into_matmul_miss(x: f32[3, 3], y: f32[3, 3, 3]):
    "stays affine-into-matmul"
    by_row = MatMul(x, random([3, 3])) * random([3, 1])
    return by_row, norm(MatMul(y, random([3, 3])), channels=3), MatMul(x, x) * 2

def affine_before_conv(x: f32[N, 4, 5]):
    "fires affine-before-conv"
    grouped = Conv1D(random([4, 1]) * x - random([4, 1]), random([6, 2, 2]), random([6]), group=2)
    return grouped, Conv1D(x / 3, random([1, 4, 3]), padding=1)

def affine_before_conv_of_a_large_mean(x: f32[1, 2, 4]):
    "stays affine-before-conv"
    normal = BatchNorm(x, full([2], 0.01), full([2], 0.0), full([2], 1000.0), full([2], 1.0))
    return Conv1D(normal, random([1, 2, 1]))

def affine_before_conv_miss(x: f32[1, 3, 3]):
    "stays affine-before-conv"
    w = random([1, 3, 2])
    padded, same = Conv1D(x + 1, w, padding=1), Conv1D(x + 2, w, auto_pad="same_upper")
    return padded, same, Conv1D(x * random([3]), w), Conv1D(x - 1000, w), Conv1D(1 - x, w)

def pad_into_pool_of_any_size(x: f32[1, 1, M]):
    "stays pad-into-pool"
    return AvgPool1D(Pad(x, [0, 0, 1, 0, 0, 1]), window=2)
