"""Regenerates tests/fixtures: synthetic clips, tiny seeded models and upstream's results."""

import json
import shutil
from pathlib import Path

import dump_trace
import numpy as np
import scipy.signal
import seeded
import soundfile
import torch
import upstream

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
TOKENS = ["<pad>", "<s>", "</s>", "<unk>", *"|ETAONIHSRDLUMWCFGYPBVK'XJQZ"]
TRACED = {
    *("waveform", "compute_features", "blocks.1.res2net_block", "asp", "embedding", "lm_head"),
    *("wav2vec2.feature_extractor.conv_layers.5", "wav2vec2.encoder.layers.1"),
}


def babble(seed, seconds, rate, pitch):
    """Synthetic syllables: pulses and noise through three resonances that move every 0.15 s."""
    random = np.random.default_rng(seed)
    time = np.arange(round(seconds * rate)) / rate
    cycles = np.cumsum(pitch * (1 + 0.2 * np.sin(7 * time))) / rate
    source = np.diff(np.floor(cycles), prepend=0) + 0.02 * random.standard_normal(len(time))
    syllables = []
    for part in np.array_split(source, max(1, round(seconds / 0.15))):
        peaks = random.uniform([300, 900, 2200], [800, 2000, 3400])
        voiced = sum(scipy.signal.lfilter(*scipy.signal.iirpeak(f, 8, rate), part) for f in peaks)
        syllables.append(voiced * np.hanning(len(part)) * random.uniform(0.3, 1))
    samples = np.concatenate(syllables)
    return 0.6 * samples / np.abs(samples).max() + 0.003 * random.standard_normal(len(time)) + 0.004


def write_audio(folder):
    folder.mkdir()
    stereo = np.stack([babble(4, 0.7, 44100, 150), 0.5 * babble(5, 0.7, 44100, 230)], axis=1)
    clips = {
        "low.wav": (babble(1, 1.5, 16000, 110), 16000),
        "high.wav": (np.pad(babble(2, 1.0, 16000, 210), (437, 251)), 16000),  # e-vpc trims these
        "short.wav": (babble(3, 0.06, 16000, 170), 16000),
        "stereo-44100.flac": (stereo, 44100),
        "mono-8000.wav": (babble(6, 0.9, 8000, 130), 8000),
    }
    for name, (samples, rate) in clips.items():
        soundfile.write(folder / name, samples, rate, "PCM_16")
    return list(clips)


def write_models(folder):
    """Returns each model's catalogue name by folder. Sizes are odd where they may be."""
    small = {"num_hidden_layers": 2, "intermediate_size": 52, "conv_dim": [20] * 7}
    layer_norm = {"feat_extract_norm": "layer", "do_stable_layer_norm": True}

    def encoder(width, heads, taps, groups):
        return small | {
            "hidden_size": width,
            "num_attention_heads": heads,
            "num_conv_pos_embeddings": taps,
            "num_conv_pos_embedding_groups": groups,
        }

    def ecapa(width, dilations, embedding):
        return {
            "channels": [width] * 4 + [3 * width],
            "dilations": dilations,
            "se_channels": 10,
            "attention_channels": 14,
            "lin_neurons": embedding,
        }

    seeded.write_ecapa(folder / "e-vpc", 1, **ecapa(32, [1, 2, 3, 4, 1], 24))
    seeded.write_ecapa(folder / "ecapa-voxceleb", 2, **ecapa(40, [1, 3, 4, 2, 1], 19))
    seeded.write_wnt(
        folder / "w-nt", 3, embd_size=25, top_interm_size=36, **layer_norm, **encoder(48, 3, 16, 4)
    )
    seeded.write_wnt(
        folder / "w-nt-group-norm",
        4,
        "pytorch_model.bin",
        seeded.old_spelling,
        embd_size=16,
        top_interm_size=36,
        num_buckets=32,
        max_bucket_distance=50,
        **encoder(40, 2, 12, 2),
    )
    seeded.write_genaid(
        folder / "genaid", 5, 22, speakers=7, hidden_size=64, num_conv_pos_embeddings=16, **small
    )
    seeded.write_asr(
        folder / "asr",
        6,
        TOKENS,
        do_normalize=True,
        spell=seeded.old_spelling,
        mask_time_prob=0,  # the published model has no masked_spec_embed
        **encoder(32, 2, 128, 16) | {"num_hidden_layers": 3},
    )
    seeded.write_asr(
        folder / "asr-layer-norm",
        7,
        TOKENS[::-1],
        do_normalize=False,
        file="pytorch_model.bin",
        conv_bias=True,
        layer_norm_eps=1e-3,
        **layer_norm,
        **encoder(36, 3, 9, 3),
    )
    variants = {"w-nt-group-norm": "w-nt", "asr-layer-norm": "asr"}
    return {name: name for name in upstream.NAMES} | variants


def rounded(value):
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return float(f"{value:.8g}") if isinstance(value, float) else value


def expect(folder, name, clip, repeat=1):
    """One case of expected.json: upstream in float64, on the clip `repeat` times over."""
    model = upstream.load(name, FIXTURES / "models" / folder, torch.float64)
    samples, rate = upstream.read_audio(FIXTURES / "audio" / clip)
    results = upstream.run(model, np.tile(samples, repeat), rate, torch.float64)
    if isinstance(model, upstream.Asr):
        theirs = model.extractor(samples, sampling_rate=upstream.RATE).input_values[0]
        assert np.allclose(model.normalise(torch.from_numpy(samples)), theirs, atol=1e-5)
        results["logits"] = results["logits"][-1]  # the last frame stands for them all
    case = {"folder": folder, "model": name, "audio": clip, "repeat": repeat}
    return case | {key: rounded(value) for key, value in results.items()}


def main():
    for part in ("audio", "models", "traces"):
        shutil.rmtree(FIXTURES / part, ignore_errors=True)
    FIXTURES.mkdir(exist_ok=True)
    clips, models = write_audio(FIXTURES / "audio"), write_models(FIXTURES / "models")

    cases = [expect(folder, name, clip) for folder, name in models.items() for clip in clips]
    cases += [expect(folder, name, "low.wav", repeat=15) for folder, name in models.items()]
    cases += [expect("", "fbank-stats", clip) for clip in clips]
    for folder, name in models.items():
        if name in ("w-nt", "genaid", "asr"):
            cases += [expect(folder, f"{name}:{state}", "high.wav") for state in range(3)]
    lines = ",\n".join(json.dumps(case) for case in cases)
    (FIXTURES / "expected.json").write_text(f"[\n{lines}\n]\n")

    for name in ("e-vpc", "asr"):
        source, clip = FIXTURES / "models" / name, FIXTURES / "audio" / "short.wav"
        dump_trace.dump(name, source, clip, FIXTURES / "traces" / name, "float64", TRACED)

    # This comes last because PyTorch's safe loader refuses the legacy form.
    path = FIXTURES / "models" / "asr-layer-norm" / "pytorch_model.bin"
    torch.save(torch.load(path, weights_only=True), path, _use_new_zipfile_serialization=False)


if __name__ == "__main__":
    main()
