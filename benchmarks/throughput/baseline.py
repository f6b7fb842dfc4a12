"""The baseline: RCD for one request at a time, with FAISS. It shares no step with the plugin."""

from typing import Any

import faiss
import torch
from torch import Tensor


class Baseline:
    def __init__(
        self, tokenizer: Any, sentences: Any, keys: Tensor, states: Tensor, head: Tensor
    ) -> None:
        """`head` [vocab, hidden] is on the logits' device. The dense rows stay on the host."""
        self.tokenizer, self.sentences = tokenizer, sentences
        self.index = faiss.IndexFlatIP(keys.shape[1])
        self.index.add(torch.nn.functional.normalize(keys.float()).cpu().numpy())
        self.rows = torch.empty(len(states), len(head), dtype=torch.float16)
        for rows, part in zip(self.rows.split(512), states.split(512), strict=True):
            rows.copy_((part.to(head) @ head.T).half())

    def shape(self, logits: Tensor, window: list[int], tau: float, alpha: float = 0.5) -> int:
        """Change one request's `logits` [padded vocab], and return its number of neighbours."""
        text = self.tokenizer.decode(
            window, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        query = self.sentences.encode([text], normalize_embeddings=True, show_progress_bar=False)
        _, similarities, near = self.index.range_search(query, tau)
        if len(near):
            weights = torch.from_numpy(similarities / similarities.sum()).to(logits.device)
            retrieved = weights @ self.rows[torch.from_numpy(near)].to(logits.device).float()
            logits[: len(retrieved)] += alpha * retrieved
            logits[len(retrieved) :] = -torch.inf
        return len(near)
