"""A recurrent greedy decoder in coco's script, with random weights."""


def forward(prompt: i64[T], limit: int = 12):
    """Continues the prompt until it gives token 0, or has `limit` tokens."""
    embeddings, recurrence, head = random([16, 32]), random([32, 32], 0.4), random([32, 16])

    state = full([32], 0.0)
    for token in prompt:
        state = Tanh(embeddings[token] + state @ recurrence)

    tokens = prompt
    while len(tokens) < limit:
        token = ArgMax(state @ head, keepdims=False)
        tokens = Concat(tokens, token[None])
        if token == 0:
            break
        state = Tanh(embeddings[token] + state @ recurrence)
    return tokens
