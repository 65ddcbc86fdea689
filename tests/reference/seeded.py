"""Writes checkpoints of seeded random weights in the published layouts.

Run as a script, it writes full-size ones. They prove arithmetic and speed, never accuracy.
"""

import argparse
import json
import zlib
from pathlib import Path

import safetensors.torch
import torch
import transformers
import upstream

ACCENTS = (
    *("us", "canadian", "australian", "southasian", "english", "southernafrican", "irish"),
    *("scottish", "filipino", "singaporean", "hongkong", "malaysian", "newzealand"),
)

HYPERPARAMS = """\
n_mels: 80

compute_features: !new:speechbrain.lobes.features.Fbank
    n_mels: !ref <n_mels>

mean_var_norm: !new:speechbrain.processing.features.InputNormalization
    norm_type: sentence
    std_norm: False

embedding_model: !new:speechbrain.lobes.models.ECAPA_TDNN.ECAPA_TDNN
    input_size: !ref <n_mels>
"""


def draw(name, shape, generator):
    """Values that keep activations near 1 at any depth, and leave no parameter neutral."""
    normal = torch.randn(shape, generator=generator)
    if name.endswith(("running_var", "norm.weight", "gru_rel_pos_const", "original0")):
        return 0.5 + torch.rand(shape, generator=generator)
    if len(shape) == 1:
        return 0.1 * normal
    if "rel_attn_embed" in name:
        return normal
    gain = 1.0
    if name == "blocks.0.conv.conv.weight":  # its input is in decibels
        gain = 0.1
    elif name.endswith(("out_proj.weight", "output_dense.weight")):  # frames stay distinct
        gain = 0.4
    return normal.mul_(gain / normal[0].numel() ** 0.5)


def randomise(module, seed):
    """A state dictionary for the module. Each tensor depends only on the seed and its name."""
    state = module.state_dict()
    for name, tensor in state.items():
        generator = torch.Generator().manual_seed(zlib.crc32(f"{seed} {name}".encode()))
        if tensor.is_floating_point():
            state[name] = draw(name, tensor.shape, generator)
        else:
            state[name] = torch.randint(1, 1000, tensor.shape, generator=generator)
    return state


def old_spelling(state):
    for old, new in upstream.WEIGHT_NORM.items():
        state = {name.replace(new, old): tensor for name, tensor in state.items()}
    return state


def save(state, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".safetensors":
        safetensors.torch.save_file(state, path, {"format": "pt"})
    else:
        torch.save(state, path)


def write_ecapa(folder, seed, **sizes):
    state = randomise(upstream.Ecapa(**sizes).embedding_model, seed)
    save(state, folder / "embedding_model.ckpt")
    arguments = "".join(f"    {key}: {value}\n" for key, value in sizes.items())
    (folder / "hyperparams.yaml").write_text(HYPERPARAMS + arguments)


def write_wnt(folder, seed, file="model.safetensors", spell=dict, **settings):
    config = transformers.WavLMConfig(**settings)
    with torch.device("meta"):
        model = upstream.Wnt(config)
    save(spell(randomise(model, seed)), folder / file)
    config.to_json_file(folder / "config.json")


def write_genaid(folder, seed, bottleneck, speakers, **sizes):
    with torch.device("meta"):
        model = upstream.Genaid(upstream.xlsr_config(**sizes), bottleneck, ACCENTS, speakers)
    encoder = {f"model.{name}": tensor for name, tensor in randomise(model.model, seed).items()}
    checkpoint = folder / "save" / "CKPT+2024-07-21+23-06-07+00"
    save(old_spelling(encoder), checkpoint / "wav2vec2.ckpt")
    save(randomise(model.head, seed), checkpoint / "model.ckpt")
    lines = [f"'{accent}' => {index}" for index, accent in enumerate(ACCENTS)]
    lines += ["=" * 16, "'starting_index' => 0", ""]
    (folder / "save" / "accent_encoder.txt").write_text("\n".join(lines))


def write_asr(folder, seed, tokens, do_normalize, file="model.safetensors", spell=dict, **settings):
    blank = tokens.index("<pad>")
    config = transformers.Wav2Vec2Config(vocab_size=len(tokens), pad_token_id=blank, **settings)
    with torch.device("meta"):
        model = transformers.Wav2Vec2ForCTC(config)
    state = randomise(model, seed)
    state["lm_head.bias"][[blank, tokens.index("|")]] += 1.5  # so that both are often chosen
    save(spell(state), folder / file)
    config.to_json_file(folder / "config.json")
    transformers.Wav2Vec2FeatureExtractor(do_normalize=do_normalize).save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({t: i for i, t in enumerate(tokens)}) + "\n")


LARGE = {"hidden_size": 1024, "num_hidden_layers": 24, "intermediate_size": 4096}
FULL_SIZE = {
    "e-vpc": lambda folder: write_ecapa(
        folder, 1, channels=[512, 512, 512, 512, 1536], dilations=[1, 2, 3, 4, 1]
    ),
    "w-nt": lambda folder: write_wnt(
        folder,
        2,
        num_attention_heads=16,
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
        embd_size=250,
        top_interm_size=512,
        **LARGE,
    ),
    "genaid": lambda folder: write_genaid(folder, 3, bottleneck=64, speakers=11486, **LARGE),
}


def full_size(name, parent):
    """Returns parent/name, which is written unless it is already there."""
    folder = Path(parent) / name
    if not folder.exists():
        partial = folder.with_name(f".{name}.partial")
        FULL_SIZE[name](partial)
        partial.rename(folder)
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets a sub-folder for each model; 2.6 GB")
    parent = parser.parse_args().folder
    for model_name in FULL_SIZE:
        print(full_size(model_name, parent))
