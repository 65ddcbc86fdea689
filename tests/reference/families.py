"""Regenerates tests/fixtures/families: one tiny seeded model of each kind that converts.

Each is saved by upstream's classes, and its results come from loading that folder as upstream's
users do, in float32.
"""

import json
import shutil
import tempfile
from pathlib import Path

import seeded
import torch
import transformers
import upstream
from fixtures import FIXTURES, rounded
from hyperpyyaml import load_hyperpyyaml
from speechbrain.inference import EncoderASR, EncoderClassifier
from speechbrain.inference.interfaces import Pretrained

FAMILIES = FIXTURES / "families"
CLIPS = ("high.wav", "mono-8000.wav")
EMOTIONS = ["neu", "ang", "hap", "sad"]
LETTERS = ["[UNK]", "A", "|", "N", "'", "T", ",", "É", "[PAD]"]

SIZES = {
    "hidden_size": 10,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "intermediate_size": 7,
    "conv_dim": [5, 6, 7],
    "conv_kernel": [10, 8, 9],
    "conv_stride": [5, 7, 8],
    "num_conv_pos_embeddings": 5,
    "num_conv_pos_embedding_groups": 2,
    "mask_time_prob": 0.0,
}
STABLE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
BUCKETS = {"num_buckets": 12, "max_bucket_distance": 30}
SUM = {"use_weighted_layer_sum": True}
TDNN = {
    "tdnn_dim": [9, 5, 11],
    "tdnn_kernel": [5, 2, 1],
    "tdnn_dilation": [2, 3, 1],
    "xvector_output_dim": 7,
}


def classes(*labels):
    return {"id2label": dict(enumerate(labels)), "classifier_proj_size": 9}


# Folder: class, config, and what its labels should be taken for.
TRANSFORMERS = {
    "wav2vec2": ("Wav2Vec2Model", {}, None),
    "wav2vec2-pretraining": (
        "Wav2Vec2ForPreTraining",
        STABLE | {"num_codevectors_per_group": 2, "codevector_dim": 2, "proj_codevector_dim": 2},
        None,
    ),
    "wavlm": ("WavLMModel", BUCKETS | STABLE, None),
    "hubert": ("HubertModel", {"feat_proj_layer_norm": False}, None),
    "wav2vec2-ctc": ("Wav2Vec2ForCTC", SUM, None),
    "wavlm-ctc": ("WavLMForCTC", BUCKETS, None),
    "hubert-ctc": ("HubertForCTC", STABLE | {"conv_pos_batch_norm": True}, None),
    "wav2vec2-labels": ("Wav2Vec2ForSequenceClassification", classes(*EMOTIONS), "emotion"),
    "wav2vec2-labels-sum": (
        "Wav2Vec2ForSequenceClassification",
        classes("England", "US", "Other") | STABLE | SUM,
        "accent",
    ),
    "wavlm-labels": (
        "WavLMForSequenceClassification",
        BUCKETS | STABLE | {"classifier_proj_size": 3},
        "unknown",
    ),
    "wavlm-labels-sum": (
        "WavLMForSequenceClassification",
        classes("eng", "deu", "fra", "cmn", "swh") | BUCKETS | SUM,
        "language",
    ),
    "hubert-labels": (
        "HubertForSequenceClassification",
        classes("Spanish", "Arabic", "Korean"),
        "unknown",
    ),
    "hubert-labels-sum": (
        "HubertForSequenceClassification",
        classes(*EMOTIONS) | STABLE | SUM | {"tie_last_hidden_states": True},
        "emotion",
    ),
    "wav2vec2-xvector": ("Wav2Vec2ForXVector", TDNN | STABLE, None),
    "wav2vec2-xvector-sum": ("Wav2Vec2ForXVector", TDNN | SUM, None),
    "wavlm-xvector": ("WavLMForXVector", TDNN | BUCKETS, None),
    "wavlm-xvector-sum": ("WavLMForXVector", TDNN | BUCKETS | STABLE | SUM, None),
}

# Its config is given an older version, under which the last state was summed after the norm.
OLDER = "wavlm-xvector-sum"


def seed(module, name):
    state = seeded.randomise(module, name)
    for key in state:
        if key.endswith("layer_weights"):
            state[key] *= 10
    module.load_state_dict(state)
    return module


def new_model(class_name, settings, name):
    model_class = getattr(transformers, class_name)
    return seed(model_class(model_class.config_class(**SIZES | settings)), name)


def balance(linear, logits):
    """Standardises each output over these frames, so that every token is chosen at times."""
    linear.bias.sub_(logits.mean(0)).div_(logits.std(0))
    linear.weight.div_(logits.std(0)[:, None])


def write_tokenizer(folder, extractor, name):
    """Each recogniser has the two tokens that a tokenizer adds, and one id with no token."""
    (folder / "vocab.json").write_text(json.dumps({t: i for i, t in enumerate(LETTERS)}))
    tokenizer = transformers.Wav2Vec2CTCTokenizer(
        str(folder / "vocab.json"),
        unk_token="[UNK]",
        pad_token="[PAD]",
        do_lower_case=name != "wavlm-ctc",
        clean_up_tokenization_spaces=name != "hubert-ctc",
    )
    transformers.Wav2Vec2Processor(extractor, tokenizer).save_pretrained(folder)


def write_transformers(name, class_name, settings):
    folder = FAMILIES / name
    extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize="wavlm" not in name)
    if class_name.endswith("CTC"):
        letters = {"vocab_size": len(LETTERS) + 3, "pad_token_id": LETTERS.index("[PAD]")}
        model = new_model(class_name, settings | letters, name).eval()
        logits = model(torch.from_numpy(read_clip(CLIPS[0], extractor))).logits[0]
        balance(model.lm_head, logits)
        model.save_pretrained(folder)
        write_tokenizer(folder, extractor, name)
    else:
        new_model(class_name, settings, name).save_pretrained(folder)
        extractor.save_pretrained(folder)
    config = json.loads((folder / "config.json").read_text())
    if name == OLDER:
        config["transformers_version"] = "4.46.3"
    (folder / "config.json").write_text(json.dumps(config) + "\n")


def read_clip(clip, extractor):
    samples = upstream.Model().prepare(*upstream.read_audio(FIXTURES / "audio" / clip))[0].numpy()
    return extractor(samples, sampling_rate=upstream.RATE, return_tensors="np").input_values


def statistics(hidden):
    return torch.cat([hidden[0].mean(0), hidden[0].std(0, correction=0)])


def labelled(probabilities, labels):
    return {"probabilities": probabilities, "label": labels[int(probabilities.argmax())]}


def run_transformers(name, class_name, clip):
    """Yields the results of the model, and of a probe if it is a bare encoder."""
    folder = FAMILIES / name
    model = getattr(transformers, class_name).from_pretrained(folder)
    if name == OLDER:
        model.config.tie_last_hidden_states = True
    values = read_clip(clip, transformers.AutoFeatureExtractor.from_pretrained(folder))
    bare = class_name.endswith(("Model", "PreTraining"))
    output = (model.base_model if bare else model)(
        torch.from_numpy(values), output_hidden_states=True
    )
    if bare:
        yield {"embedding": statistics(output.last_hidden_state)}
        yield {"model": ":1", "embedding": statistics(output.hidden_states[1])}
    elif class_name.endswith("CTC"):
        tokenizer = transformers.Wav2Vec2CTCTokenizer.from_pretrained(folder)
        logits = output.logits[0]
        yield {"logits": logits[-1], "transcript": tokenizer.decode(logits.argmax(1))}
    elif class_name.endswith("XVector"):
        yield {"embedding": output.embeddings[0]}
    else:
        yield labelled(output.logits[0].softmax(0), model.config.id2label)


ECAPA = """\
compute_features: !new:speechbrain.lobes.features.Fbank
    n_mels: 23
mean_var_norm: !new:speechbrain.processing.features.InputNormalization
    norm_type: sentence
    std_norm: False
embedding_model: !new:speechbrain.lobes.models.ECAPA_TDNN.ECAPA_TDNN
    input_size: 23
    activation: !name:torch.nn.{activation}
    channels: [6, 6, 12]
    kernel_sizes: [3, 3, 1]
    dilations: [1, 3, 1]
    res2net_scale: 2
    se_channels: 3
    attention_channels: 5
    lin_neurons: 9
classifier: !new:speechbrain.lobes.models.{classifier}
    lin_neurons: 7
    out_neurons: 4
modules:
    compute_features: !ref <compute_features>
    mean_var_norm: !ref <mean_var_norm>
    embedding_model: !ref <embedding_model>
    classifier: !ref <classifier>
label_encoder: !new:speechbrain.dataio.encoder.CategoricalEncoder
pretrained_path: somewhere
pretrainer: !new:speechbrain.utils.parameter_transfer.Pretrainer
    loadables:
        embedding_model: !ref <embedding_model>
        classifier: !ref <classifier>
        label_encoder: !ref <label_encoder>
    paths:
        label_encoder: !ref <pretrained_path>/{labels}
"""

ENCODER = """\
wav2vec2_hub: someone/tiny
wav2vec2: !new:speechbrain.integrations.huggingface.{encoder}
    source: !ref <wav2vec2_hub>
    output_norm: {output_norm}
    freeze: True
    save_path: !ref <wav2vec2_hub>
"""

POOLED = """\
avg_pool: !new:speechbrain.nnet.pooling.StatisticsPooling
    return_std: False
output_mlp: !new:speechbrain.nnet.linear.Linear
    input_size: 10
    n_neurons: 4
    bias: {bias}
model: !new:torch.nn.ModuleList
    - [!ref <output_mlp>]
modules:
    wav2vec2: !ref <wav2vec2>
    avg_pool: !ref <avg_pool>
    output_mlp: !ref <output_mlp>
label_encoder: !new:speechbrain.dataio.encoder.CategoricalEncoder
pretrained_path: somewhere
pretrainer: !new:speechbrain.utils.parameter_transfer.Pretrainer
    loadables:
        wav2vec2: !ref <wav2vec2>
        model: !ref <model>
        label_encoder: !ref <label_encoder>
    paths:
        label_encoder: !ref <pretrained_path>/label_encoder.txt
"""

RECOGNISER = """\
sample_rate: 16000
enc: !new:speechbrain.lobes.models.VanillaNN.VanillaNN
    input_shape: [null, null, 10]
    dnn_neurons: 13
ctc_lin: !new:speechbrain.nnet.linear.Linear
    input_size: 13
    n_neurons: 7
asr_model: !new:torch.nn.ModuleList
    - [!ref <enc>, !ref <ctc_lin>]
tokenizer: !new:speechbrain.dataio.encoder.CTCTextEncoder
encoder: !new:speechbrain.nnet.containers.LengthsCapableSequential
    wav2vec2: !ref <wav2vec2>
    enc: !ref <enc>
    ctc_lin: !ref <ctc_lin>
decoding_function: !name:speechbrain.decoders.ctc_greedy_decode
    blank_id: 2
modules:
    encoder: !ref <encoder>
pretrained_path: somewhere
pretrainer: !new:speechbrain.utils.parameter_transfer.Pretrainer
    loadables:
        wav2vec2: !ref <wav2vec2>
        asr: !ref <asr_model>
        tokenizer: !ref <tokenizer>
"""

COSINES = "ECAPA_TDNN.Classifier\n    input_size: 9"

# Folder: hyperparams.yaml, labels, what they should be taken for, and the encoder's source.
SPEECHBRAIN = {
    "ecapa-accents": (
        ECAPA.format(activation="LeakyReLU", classifier=COSINES, labels="accent_encoder.txt"),
        ["wales", "bermuda", "hongkong", "malaysia"],
        "accent",
        None,
    ),
    "ecapa-blocks": (
        ECAPA.format(
            activation="ReLU", classifier=COSINES + "\n    lin_blocks: 2", labels="classes.txt"
        ),
        ["o'a", "back\\slash", 7, "é"],
        "unknown",
        None,
    ),
    "ecapa-languages": (
        ECAPA.format(
            activation="ReLU",
            classifier="Xvector.Classifier\n    input_shape: [null, null, 9]",
            labels="label_encoder.txt",
        ),
        ["de: German", "en: English", "es: Spanish", "th: Thai"],
        "language",
        None,
    ),
    "speechbrain-emotions": (
        ENCODER.format(encoder="wav2vec2.Wav2Vec2", output_norm=True) + POOLED.format(bias=False),
        EMOTIONS,
        "emotion",
        ("Wav2Vec2Model", {}),
    ),
    "speechbrain-wavlm": (
        ENCODER.format(encoder="wavlm.WavLM", output_norm=False) + POOLED.format(bias=True),
        ["a", "b", "c", "d"],
        "unknown",
        ("WavLMModel", BUCKETS),
    ),
    "speechbrain-letters": (
        ENCODER.format(encoder="wav2vec2.Wav2Vec2", output_norm=True) + RECOGNISER,
        ["E", " ", "<blank>", "'", "|", "A", "T"],
        None,
        ("Wav2Vec2Model", STABLE),
    ),
}


class PooledClassifier(Pretrained):
    """The interface that SpeechBrain's emotion model brings along; it is in no package."""

    def encode_batch(self, waveform):
        self.mods.avg_pool._get_gauss_noise = lambda shape, device: 0
        return self.mods.avg_pool(self.mods.wav2vec2(waveform))


def write_speechbrain(name, text, labels, source, scratch):
    """Returns the overrides with which it loads."""
    folder = FAMILIES / name
    folder.mkdir()
    (folder / "hyperparams.yaml").write_text(text)
    overrides = {"pretrained_path": str(folder)}
    if source:
        overrides["wav2vec2_hub"] = str(scratch)
        new_model(*source, name).save_pretrained(scratch)
        extractor = transformers.Wav2Vec2FeatureExtractor(do_normalize="wavlm" not in name)
        extractor.save_pretrained(scratch)
        for file in ("config.json", "preprocessor_config.json"):
            (folder / file).write_text(json.dumps(json.loads((scratch / file).read_text())) + "\n")
    hparams = load_hyperpyyaml(text, overrides)
    pretrainer = hparams["pretrainer"]
    for key, part in pretrainer.loadables.items():
        path = Path(pretrainer.paths.get(key, folder / f"{key}.ckpt"))
        if isinstance(part, torch.nn.Module):
            seed(part, f"{name} {key}")
            if key == "asr":
                waveform = torch.from_numpy(read_clip(CLIPS[0], extractor))
                balance(hparams["ctc_lin"].w, hparams["encoder"].eval()(waveform)[0])
            torch.save(part.state_dict(), path)
        else:
            part.update_from_iterable(labels, sequence_input=False)
            part.save(path)
    return overrides


def run_speechbrain(name, labels, overrides, clip, scratch):
    interface = EncoderClassifier if name.startswith("ecapa") else PooledClassifier
    interface = EncoderASR if name.endswith("letters") else interface
    model = interface.from_hparams(FAMILIES / name, savedir=scratch / "saved", overrides=overrides)
    samples, rate = upstream.read_audio(FIXTURES / "audio" / clip)
    waveform, lengths = model.audio_normalizer(torch.from_numpy(samples), rate)[None], torch.ones(1)
    if interface is EncoderASR:
        transcript = model.transcribe_batch(waveform, lengths)[0][0].strip()
        return {"logits": model.encode_batch(waveform, lengths)[0, -1], "transcript": transcript}
    embedding = model.encode_batch(waveform)
    if interface is PooledClassifier:
        scores = model.mods.output_mlp(embedding)
    else:
        scores = model.classify_batch(waveform)[0] * (1 if name.endswith("languages") else 30)
    names = [str(label) for label in labels]
    return {"embedding": embedding.flatten()} | labelled(scores.flatten().softmax(0), names)


def case(name, clip, attribute, results):
    head = {"folder": f"../families/{name}", "model": "", "audio": clip, "repeat": 1}
    plain = {key: rounded(v.tolist()) if torch.is_tensor(v) else v for key, v in results.items()}
    return head | ({"predicts": attribute} if attribute else {}) | plain


@torch.no_grad()
def main():
    shutil.rmtree(FAMILIES, ignore_errors=True)
    FAMILIES.mkdir()
    cases = []
    for name, (class_name, settings, attribute) in TRANSFORMERS.items():
        write_transformers(name, class_name, settings)
        for clip in CLIPS:
            cases += [
                case(name, clip, attribute, r) for r in run_transformers(name, class_name, clip)
            ]
    for name, (text, labels, attribute, source) in SPEECHBRAIN.items():
        with tempfile.TemporaryDirectory() as scratch:
            overrides = write_speechbrain(name, text, labels, source, Path(scratch))
            for clip in CLIPS:
                results = run_speechbrain(name, labels, overrides, clip, Path(scratch))
                cases.append(case(name, clip, attribute, results))
    lines = ",\n".join(json.dumps(item) for item in cases)
    (FAMILIES / "expected.json").write_text(f"[\n{lines}\n]\n")


if __name__ == "__main__":
    main()
