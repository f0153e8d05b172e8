"""A language model of two narrow layers with random weights, and the shipped base's tokenizer."""


def save_tiny_model(folder):
    import torch
    from tallgrass.planner.local.loading import model_folder
    from tallgrass.planner.local.spec import BaseSpec
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

    tokenizer = AutoTokenizer.from_pretrained(model_folder(BaseSpec().name, BaseSpec().revision))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), initializer_range=0.1, **sizes))
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
