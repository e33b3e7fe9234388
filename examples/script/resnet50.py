"""ResNet-50 v1.5 in coco's script, with random weights."""


def forward(images: f32[N, 3, 224, 224]) -> f32[N, 1000]:
    """Gives the logits of the 1000 ImageNet classes."""
    x = ReLU(conv_norm(images, channels=3, filters=64, window=7, stride=2))
    x = MaxPool2D(x, window=3, stride=2, padding=1)

    x = opening(x, channels=64, width=64, stride=1)
    x = repeat(repeat(x, width=64), width=64)

    x = opening(x, channels=256, width=128, stride=2)
    x = repeat(repeat(repeat(x, width=128), width=128), width=128)

    x = opening(x, channels=512, width=256, stride=2)
    x = repeat(repeat(repeat(x, width=256), width=256), width=256)
    x = repeat(repeat(x, width=256), width=256)

    x = opening(x, channels=1024, width=512, stride=2)
    x = repeat(repeat(x, width=512), width=512)

    features = Flatten(GlobalAvgPool(x))
    return Gemm(features, random([1000, 2048], 0.02), random([1000], 0.02), trans_b=True)


# Arguments after * are constants, so they can be sizes and attributes.
def opening(x, *, channels, width, stride):
    """A stage's first block, which changes the shape."""
    y = bottleneck(x, channels=channels, width=width, stride=stride)
    return ReLU(y + conv_norm(x, channels=channels, filters=4 * width, stride=stride))


def repeat(x, *, width):
    return ReLU(bottleneck(x, channels=4 * width, width=width) + x)


def bottleneck(x, *, channels, width, stride=1):
    x = ReLU(conv_norm(x, channels=channels, filters=width))
    x = ReLU(conv_norm(x, channels=width, filters=width, window=3, stride=stride))
    return conv_norm(x, channels=width, filters=4 * width, gain=0.25)


def conv_norm(x, *, channels, filters, window=1, stride=1, gain=1.0):
    weight = random([filters, channels, window, window], (6 / (channels * window**2)) ** 0.5)
    x = Conv2D(x, weight, stride=stride, padding=window // 2)
    scale, bias = full([filters], gain), random([filters], 0.1)
    return BatchNorm(x, scale, bias, mean=random([filters], 0.1), variance=full([filters], 1.0))
