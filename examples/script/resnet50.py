"""ResNet-50 v1.5 in coco's script, with random weights."""


def forward(images: f32[N, 3, 224, 224]) -> f32[N, 1000]:
    """Gives the logits of the 1000 ImageNet classes."""
    x = ReLU(conv_norm(images, filters=64, window=7, stride=2))
    x = MaxPool2D(x, window=3, stride=2, padding=1)

    for stage, blocks in enumerate([3, 4, 6, 3]):
        width = 64 * 2**stage
        for block in range(blocks):
            x = bottleneck(x, width=width, stride=2 if stage > 0 and block == 0 else 1)

    features = Flatten(GlobalAvgPool(x))
    return Gemm(features, random([1000, 2048], 0.02), random([1000], 0.02), trans_b=True)


# Arguments after * are constants, so they can be sizes and attributes.
def bottleneck(x, *, width, stride):
    y = ReLU(conv_norm(x, filters=width))
    y = ReLU(conv_norm(y, filters=width, window=3, stride=stride))
    y = conv_norm(y, filters=4 * width, gain=0.25)
    if stride != 1 or x.shape[1] != 4 * width:
        x = conv_norm(x, filters=4 * width, stride=stride)
    return ReLU(y + x)


def conv_norm(x, *, filters, window=1, stride=1, gain=1.0):
    channels = x.shape[1]
    weight = random([filters, channels, window, window], (6 / (channels * window**2)) ** 0.5)
    x = Conv2D(x, weight, stride=stride, padding=window // 2)
    scale, bias = full([filters], gain), random([filters], 0.1)
    return BatchNorm(x, scale, bias, mean=random([filters], 0.1), variance=full([filters], 1.0))
