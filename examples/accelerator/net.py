def forward(x: f32[N, 3, 16, 16]):
    y = ReLU(Conv2D(x, random([8, 3, 5, 5]), stride=2, padding=2))
    z = Clip(Conv2D(y, random([8, 8, 3, 3]), padding=1), 0.0, 6.0)
    z = MaxPool2D(y + Conv2D(z, random([8, 8, 1, 1])), window=2, stride=2)
    return Softmax(Gemm(Flatten(GlobalAvgPool(z)), random([8, 10])))
