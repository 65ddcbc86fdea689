"""The catalogue's models as their authors run them, on speechbrain's and transformers' classes.

    model = load("w-nt", folder)               # a torch module: waveform [1, samples] -> output
    waveform = model.prepare(*read_audio(path))  # the model's own steps, up to 16 kHz samples
    output = model(waveform)

Submodules keep the names that they have upstream, which are also the names in a trace.
"""

import json
from pathlib import Path

import numpy as np
import safetensors.torch
import soundfile
import soxr
import torch
import torchaudio
import transformers
import yaml
from speechbrain.integrations.huggingface.wav2vec2 import Wav2Vec2 as SpeechBrainWav2Vec2
from speechbrain.lobes.features import Fbank
from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN
from speechbrain.lobes.models.VanillaNN import VanillaNN
from speechbrain.nnet.linear import Linear
from speechbrain.nnet.pooling import StatisticsPooling
from speechbrain.processing.features import InputNormalization
from torch import nn

RATE = 16000
NAMES = ("e-vpc", "ecapa-voxceleb", "w-nt", "genaid", "asr")

# The older and the newer spelling of the positional convolution's weight.
WEIGHT_NORM = {
    "weight_g": "parametrizations.weight.original0",
    "weight_v": "parametrizations.weight.original1",
}

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def read_audio(path):
    """Returns mono float32 samples and their rate."""
    samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return samples.mean(axis=1), rate


class Model(nn.Module):
    # Where a model's authors refuse other rates or name no resampler, this is voxleak's choice.
    soxr_quality = "VHQ"

    def prepare(self, samples, rate):
        if rate != RATE:
            samples = soxr.resample(samples, rate, RATE, self.soxr_quality)
        return torch.from_numpy(samples)[None]

    def results(self, output):
        """What voxleak reports, given the output of forward()."""
        return {"embedding": output[0]}


class Ecapa(Model):
    """SpeechBrain's EncoderClassifier.encode_batch."""

    def __init__(self, **sizes):
        super().__init__()
        self.compute_features = Fbank(n_mels=80)
        self.mean_var_norm = InputNormalization(norm_type="sentence", std_norm=False)
        self.embedding_model = ECAPA_TDNN(80, **sizes)

    def prepare(self, samples, rate):
        return torchaudio.functional.resample(torch.from_numpy(samples)[None], rate, RATE)

    def forward(self, waveform):
        features = self.mean_var_norm(self.compute_features(waveform), torch.ones(1))
        return self.embedding_model(features)[:, 0]


class VpcEcapa(Ecapa):
    """VoicePrivacy 2024. Its loudness gain is left out: the peak normalisation cancels it."""

    def prepare(self, samples, rate):
        waveform = super().prepare(samples / np.abs(samples).max(), rate)
        return torch.from_numpy(np.trim_zeros(waveform[0].numpy()))[None]


class Wnt(Model):
    """Orange's speaker model. Its head is in no package, so it is spelt out here."""

    max_samples = 20 * RATE

    def __init__(self, config):
        super().__init__()
        self.wavlm = transformers.WavLMModel(config)
        sizes = (2 * config.hidden_size, config.top_interm_size, config.embd_size)
        self.top_layers = nn.ModuleDict()
        for i in (1, 2):
            self.top_layers[f"affine{i}"] = nn.Conv1d(sizes[i - 1], sizes[i], 1)
            self.top_layers[f"batchnorm{i}"] = nn.BatchNorm1d(sizes[i], eps=1e-3, affine=False)

    @property
    def encoder(self):
        return self.wavlm

    def prepare(self, samples, rate):
        return super().prepare(samples, rate)[:, : self.max_samples]

    def normalise(self, waveform):
        return (waveform - waveform.mean()) / waveform.std()

    def forward(self, waveform):
        hidden = self.wavlm(self.normalise(waveform)).last_hidden_state
        x = torch.cat([hidden.mean(1), hidden.var(1).clamp(min=1e-10).sqrt()], 1)[..., None]
        for i in (1, 2):
            x = self.top_layers[f"batchnorm{i}"](self.top_layers[f"affine{i}"](x).relu())
        return nn.functional.normalize(x[..., 0])


class QuietPooling(StatisticsPooling):
    """SpeechBrain's pooling, without the random noise that it adds to the mean."""

    def _get_gauss_noise(self, shape, device):
        return 0


class Genaid(Model):
    """GenAID at batch size 1."""

    soxr_quality = "HQ"  # librosa's default

    normalize_wav, output_norm, output_all_hiddens = True, True, False

    def __init__(self, config, bottleneck, labels, speakers):
        super().__init__()
        self.labels = labels
        self.model = transformers.Wav2Vec2Model(config)
        self.avg_pool = QuietPooling(return_std=False)
        self.head = nn.ModuleList(
            [
                VanillaNN([1, config.hidden_size], nn.GELU, dnn_blocks=2, dnn_neurons=bottleneck),
                Linear(len(labels), input_size=bottleneck, bias=False),
                Linear(speakers, input_size=bottleneck, bias=False),  # for training only
            ]
        )

    @property
    def encoder(self):
        return self.model

    def normalise(self, waveform):
        return nn.functional.layer_norm(waveform, waveform.shape[1:])

    def forward(self, waveform):
        hidden = SpeechBrainWav2Vec2.extract_features(self, waveform)
        return self.head[0](self.avg_pool(hidden)[:, 0])

    def results(self, output):
        probabilities = self.head[1](output)[0].softmax(0)
        label = self.labels[probabilities.argmax()]
        return {"embedding": output[0], "probabilities": probabilities, "label": label}


class Asr(Model):
    """Wav2Vec2ForCTC. The feature extractor's one step is done in torch, so that it exports."""

    def __init__(self, folder, dtype):
        super().__init__()
        self.ctc = transformers.Wav2Vec2ForCTC.from_pretrained(folder, dtype=dtype)
        self.extractor = transformers.Wav2Vec2FeatureExtractor.from_pretrained(folder)
        self.tokenizer = transformers.Wav2Vec2CTCTokenizer(str(folder / "vocab.json"))

    @property
    def encoder(self):
        return self.ctc.wav2vec2

    def normalise(self, waveform):
        if not self.extractor.do_normalize:
            return waveform
        return (waveform - waveform.mean()) / (waveform.var(correction=0) + 1e-7).sqrt()

    def forward(self, waveform):
        return self.ctc(self.normalise(waveform)).logits

    def results(self, output):
        ids = output[0].argmax(1).tolist()
        transcript = self.tokenizer.decode(ids, clean_up_tokenization_spaces=False)
        return {"logits": output[0], "transcript": transcript}


class FbankStats(Model):
    def __init__(self):
        super().__init__()
        self.compute_features = Fbank(n_mels=80)

    def forward(self, waveform):
        bands = self.compute_features(waveform)
        return torch.cat([bands.mean(1) - bands.mean(), bands.std(1, correction=0)], 1)


class Probe(Model):
    """MODEL:N"""

    def __init__(self, model, state):
        super().__init__()
        self.model, self.state = model, state

    def prepare(self, samples, rate):
        return self.model.prepare(samples, rate)

    def forward(self, waveform):
        output = self.model.encoder(self.model.normalise(waveform), output_hidden_states=True)
        states = [*output.hidden_states[:-1], output.last_hidden_state]
        return torch.cat([states[self.state].mean(1), states[self.state].std(1, correction=0)], 1)


def xlsr_config(**sizes):
    """GenAID comes with no config: its encoder has the form of XLSR-53, and heads 64 wide."""
    return transformers.Wav2Vec2Config(
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
        conv_bias=True,
        num_attention_heads=sizes["hidden_size"] // 64,
        **sizes,
    )


def find(folder, *names):
    return max(path for name in names for path in folder.rglob(name))


def read_state(path):
    if path.suffix == ".safetensors":
        state = safetensors.torch.load_file(path)
    else:
        state = torch.load(path, map_location="cpu", weights_only=True)
    for old, new in WEIGHT_NORM.items():
        state = {name.replace(old, new): tensor for name, tensor in state.items()}
    return state


def load_ecapa(model_class, folder):
    state = read_state(find(folder, "embedding_model.ckpt"))
    text = find(folder, "hyperparams.yaml").read_text()
    arguments = yaml.load(text, yaml.BaseLoader)["embedding_model"]

    def width(name):
        return len(state[f"{name}.conv.weight"])

    model = model_class(
        channels=[width("blocks.0.conv")] * 4 + [width("mfa.conv")],
        dilations=[int(dilation) for dilation in arguments["dilations"]],
        se_channels=width("blocks.1.se_block.conv1"),
        attention_channels=width("asp.tdnn.conv"),
        lin_neurons=width("fc"),
    )
    model.embedding_model.load_state_dict(state)
    return model


def load_wnt(folder):
    config = transformers.WavLMConfig(**json.loads(find(folder, "config.json").read_text()))
    with torch.device("meta"):
        model = Wnt(config)
    state = read_state(find(folder, "model.safetensors", "pytorch_model.bin"))
    model.load_state_dict(state, assign=True)
    return model


def load_genaid(folder):
    state, head = read_state(find(folder, "wav2vec2.ckpt")), read_state(find(folder, "model.ckpt"))
    lines = find(folder, "accent_encoder.txt").read_text().split("==")[0].splitlines()
    labels = [line.split("'")[1] for line in sorted(lines, key=lambda line: int(line.split()[-1]))]

    def widths(ending):
        return [len(tensor) for name, tensor in state.items() if name.endswith(ending)]

    direction = state[f"model.encoder.pos_conv_embed.conv.{WEIGHT_NORM['weight_v']}"]
    config = xlsr_config(
        hidden_size=len(direction),
        num_hidden_layers=len(widths("intermediate_dense.bias")),
        intermediate_size=widths("intermediate_dense.bias")[0],
        conv_dim=widths("conv.weight"),
        num_conv_pos_embeddings=direction.shape[2],
    )
    with torch.device("meta"):
        model = Genaid(config, len(head["0.linear.w.bias"]), labels, len(head["2.w.weight"]))
    state |= {f"head.{name}": tensor for name, tensor in head.items()}
    model.load_state_dict(state, assign=True)
    return model


def load(name, folder=None, dtype=torch.float32):
    """`name` is one of NAMES, NAME:N or "fbank-stats"; `folder` holds its published files."""
    name, _, state = name.partition(":")
    loaders = {
        "e-vpc": lambda: load_ecapa(VpcEcapa, Path(folder)),
        "ecapa-voxceleb": lambda: load_ecapa(Ecapa, Path(folder)),
        "w-nt": lambda: load_wnt(Path(folder)),
        "genaid": lambda: load_genaid(Path(folder)),
        "asr": lambda: Asr(Path(folder), dtype),
        "fbank-stats": FbankStats,
    }
    torch.set_default_dtype(dtype)  # the window and the mel filters are not buffers
    try:
        model = loaders[name]()
    finally:
        torch.set_default_dtype(torch.float32)
    model = Probe(model, int(state)) if state else model
    return model.to(dtype).eval().requires_grad_(False)


def run(model, samples, rate, dtype=torch.float32):
    """The model's results, as lists and strings."""
    with torch.inference_mode():
        results = model.results(model(model.prepare(samples, rate).to(dtype)))
    return {key: v.tolist() if torch.is_tensor(v) else v for key, v in results.items()}
