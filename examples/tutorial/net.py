def forward(image: f32[N, 3, 16, 16]):
    stem = Conv2D(image, random([8, 3, 3, 3]), stride=2, padding=1) + random([8, 1, 1])
    silu = stem * Sigmoid(stem)
    gated = silu * Sigmoid(Conv2D(silu, random([8, 8, 1, 1])))
    features = Flatten(GlobalAvgPool(gated))
    scores = features @ random([8, 10])
    return scores
