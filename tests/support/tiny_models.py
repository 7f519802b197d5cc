"""Real models with random weights, small enough to train in a test, saved as the hub would serve them."""

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "fee", "due", "paid", "refund", "gift", "card"]
SIZES = {"vocab_size": len(WORDS), "hidden_size": 64, "num_attention_heads": 2, "intermediate_size": 64}
DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "position_buckets": 256,
    "norm_rel_ebd": "layer_norm",
    "pos_att_type": ["p2c", "c2p"],
    "id2label": {0: "CONTRADICTION", 1: "ENTAILMENT", 2: "NEUTRAL"},
}


def tiny_reader(folder, layers=2, seed=0, **options):
    from transformers import AutoModelForSequenceClassification as Classifier

    return _saved(folder, Classifier, "deberta-v2", seed, num_hidden_layers=layers, **DEBERTA_V3 | options)


def tiny_embedder(folder):
    from transformers import AutoModel

    return _saved(folder, AutoModel, "bert", 0, num_hidden_layers=2)


def _saved(folder, kind, architecture, seed, **options):
    import torch
    from transformers import AutoConfig, BertTokenizer

    torch.manual_seed(seed)
    model = kind.from_config(
        AutoConfig.for_model(architecture, initializer_range=0.15, **SIZES, **options)
    ).eval()
    tokenizer = BertTokenizer(vocab={word: number for number, word in enumerate(WORDS)})
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model.requires_grad_(False), tokenizer
