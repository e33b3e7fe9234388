def forward(x: f32[N, 8, 32, 32]):
    y = ReLU(conv(x, stride=1))
    return AvgPool2D(y + x, window=2, stride=2)


def conv(x, *, stride):
    return Conv2D(x, random([8, 8, 3, 3]), stride=stride, padding=1)
