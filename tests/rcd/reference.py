"""A plain reference for RCD: one request at a time, in float64, with no code from the plugin."""

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModelForCausalLM, AutoTokenizer


class Reference:
    def __init__(self, model, embedder, pairs, window=8):
        self.tokenizer = AutoTokenizer.from_pretrained(model)
        self.embedder = SentenceTransformer(embedder, device="cpu").double()
        self.window = window
        self._vectors = {}  # by text, because the tests embed the same windows many times
        network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float64)
        self.histories, self.next_tokens, values = [], [], []
        for pair in pairs:
            prompt = self.prompt(pair["question"])
            tokens = prompt + self.tokenizer.encode(pair["answer"], add_special_tokens=False)
            with torch.no_grad():
                logits = network(torch.tensor([tokens])).logits[0].double().numpy()
            for place in range(len(prompt), len(tokens)):
                self.histories.append(tokens[:place])
                self.next_tokens.append(tokens[place])
                values.append(logits[place - 1, : len(self.tokenizer)])
        self.keys = np.array([self.embed(history) for history in self.histories])
        self.values = np.array(values)  # whole logits, as the method's authors keep them

    def prompt(self, question):
        chat = [{"role": "user", "content": question}]
        return self.tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]

    def embed(self, history):
        text = self.tokenizer.decode(history[-self.window :], skip_special_tokens=True)
        if text not in self._vectors:
            vector = self.embedder.encode(text, convert_to_tensor=True).numpy()
            self._vectors[text] = vector / np.linalg.norm(vector)
        return self._vectors[text]

    def shape(
        self, logits, history, alpha=0.5, tau=0.7, top_n=None, mode="linear", weighting="similarity"
    ):
        """Return the new logits, and the number of neighbours."""
        similarities = self.keys @ self.embed(history)
        near = [key for key in np.argsort(-similarities, kind="stable") if similarities[key] > tau]
        near = near[:top_n]
        if not near or alpha == 0:
            return logits, 0
        s = similarities[near]
        weights = {"similarity": s, "uniform": np.ones_like(s), "softmax": np.exp(s)}[weighting]
        retrieved = (weights / weights.sum()) @ self.values[near]
        own = logits[: len(retrieved)]
        with np.errstate(invalid="ignore", divide="ignore"):
            if mode == "linear":
                new = own + alpha * retrieved
            elif mode == "delta":
                new = (1 - alpha) * own + alpha * retrieved
            else:
                new = np.log((1 - alpha) * softmax(own) + alpha * softmax(retrieved))
        new[own == -np.inf] = -np.inf
        return np.r_[new, np.full(len(logits) - len(new), -np.inf)], len(near)

    def is_close_call(self, history, tau, top_n, margin):
        """Return whether 16-bit rounding could change the set of neighbours."""
        ranked = np.sort(self.keys @ self.embed(history))[::-1]
        if np.abs(ranked - tau).min() < margin:
            return True
        if top_n is None or top_n >= len(ranked) or ranked[top_n] < tau:
            return False
        gaps = np.abs(ranked - ranked[top_n - 1])
        return bool(((gaps > 1e-12) & (gaps < margin)).any())  # exact ties are not close calls


def softmax(logits):
    shares = np.exp(logits - logits.max())
    return shares / shares.sum()
