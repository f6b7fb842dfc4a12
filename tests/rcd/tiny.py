"""Real models of real architectures, small and random, which need no download."""

import json
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

from tests.conftest import ROOT

PAIRS = ROOT / "examples" / "pairs.jsonl"
ROWS = [json.loads(line) for line in PAIRS.read_text().splitlines()]
MULTILINGUAL = Path(__file__).with_name("multilingual.txt").read_text(encoding="utf-8")
CORPUS = [f"{row['question']} {row['answer']}" for row in ROWS] + MULTILINGUAL.splitlines()[:5]
TEMPLATE = "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}<s>assistant\n"


def byte_level_tokenizer(size=700):
    """As GPT-2, Llama 3 and Qwen have."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    tokenizer.train_from_iterator(CORPUS, _trainer(size, initial_alphabet=alphabet))
    return _wrap(tokenizer)


def byte_fallback_tokenizer():
    """As Llama 2, Mistral and Gemma have."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.train_from_iterator(CORPUS, _trainer(500))
    trained = json.loads(tokenizer.to_str())["model"]
    names = [*trained["vocab"], *(f"<0x{byte:02X}>" for byte in range(256))]
    vocab = {name: id_ for id_, name in enumerate(names)}
    tokenizer.model = models.BPE(vocab, list(map(tuple, trained["merges"])), byte_fallback=True)
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence([*steps, decoders.Strip(" ", 1, 0)])
    return _wrap(tokenizer)


def _trainer(size, **options):
    special = ["<pad>", "<s>", "</s>"]
    return trainers.BpeTrainer(
        vocab_size=size, special_tokens=special, show_progress=False, **options
    )


def _wrap(tokenizer):
    special = {"pad_token": "<pad>", "bos_token": "<s>", "eos_token": "</s>"}
    wrapped = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)
    wrapped.add_tokens(["<think>", "å Ω"])  # added but not special, so they are decoded
    wrapped.chat_template = TEMPLATE
    return wrapped


def save_model(folder, kind="llama", seed=0, tokenizer=None, **options):
    """Its vocabulary is padded: the head has more rows than the tokenizer has tokens."""
    sizes = {"hidden_size": 128, "intermediate_size": 128, "num_hidden_layers": 2, "head_dim": 64}
    sizes |= {"num_attention_heads": 2, "num_key_value_heads": 2, "vocab_size": 768}
    sizes |= {"max_position_embeddings": 2048, "initializer_range": 0.15}
    tokens = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(kind, **sizes | tokens | options)
    model = transformers.AutoModelForCausalLM.from_config(config)
    if (bias := model.get_output_embeddings().bias) is not None:
        torch.nn.init.normal_(bias)
    model.save_pretrained(folder)
    (tokenizer or byte_level_tokenizer()).save_pretrained(folder)
    return str(folder)


def save_embedder(folder, kind="bert", seed=0, pooling="mean"):
    from sentence_transformers import SentenceTransformer

    normaliser, splitter = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    text = normaliser.normalize_str(" ".join(CORPUS))
    words = {word for word, _ in splitter.pre_tokenize_str(text)}
    pieces = {word[:5] for word in words} | {f"##{word[5:] or word[0]}" for word in words}
    pieces |= {prefix + letter for letter in "abcdefghiklmnoprstu" for prefix in ("", "##")}
    names = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(pieces)]
    vocab = {name: id_ for id_, name in enumerate(names)}
    transformers.BertTokenizer(vocab=vocab, model_max_length=40).save_pretrained(folder / "raw")

    sizes = {"hidden_size": 48, "intermediate_size": 80, "num_hidden_layers": 2}
    config = transformers.AutoConfig.for_model(
        kind, **sizes, num_attention_heads=2, vocab_size=len(vocab), initializer_range=0.1
    )
    torch.manual_seed(seed)
    model = transformers.AutoModel.from_config(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if "bias" in name or "LayerNorm" in name:
                weight += 0.05 * torch.randn_like(weight)  # else these could be forgotten unseen
        model.get_input_embeddings().weight *= 8  # so that other words give other vectors
    model.save_pretrained(folder / "raw")
    sentences = SentenceTransformer(str(folder / "raw"), device="cpu")
    sentences[1] = type(sentences[1])(48, pooling_mode=pooling)
    sentences.save(str(folder / "embedder"), create_model_card=False)
    return str(folder / "embedder")
