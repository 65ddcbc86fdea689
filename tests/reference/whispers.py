"""Regenerates tests/fixtures/whispers: tiny seeded Whispers, and what upstream makes of them."""

import json
import shutil

import numpy as np
import seeded
import torch
import transformers
import upstream
from fixtures import FIXTURES, rounded

WHISPERS = FIXTURES / "whispers"
# The last four are the bytes of é, and the first two of a character of three.
WORDS = [*"abcde", "Ġ", "Ġthe", "Ġof", "Ġand", "ing", *",.?", "ĠÃ¼ber", "Ġno", *"sÃ©âĤ"]
LANGUAGES = ["<|en|>", "<|de|>", "<|haw|>"]
END, START, PLAIN = "<|endoftext|>", "<|startoftranscript|>", "<|notimestamps|>"
SPECIAL = [END, START, *LANGUAGES, "<|translate|>", "<|transcribe|>", "<|startofprev|>", PLAIN]
IDS = {token: index for index, token in enumerate(WORDS + SPECIAL)}
SECONDS = 2

SIZES = {
    "vocab_size": len(IDS),
    "d_model": 18,
    "num_mel_bins": 23,
    "encoder_layers": 1,
    "encoder_attention_heads": 2,
    "encoder_ffn_dim": 7,
    "decoder_layers": 2,
    "decoder_attention_heads": 1,
    "decoder_ffn_dim": 11,
    "max_source_positions": 50 * SECONDS,
}
STEERING = {
    "eos_token_id": IDS[END],
    "bos_token_id": IDS[END],
    "pad_token_id": IDS[END],
    "decoder_start_token_id": IDS[START],
    "suppress_tokens": [0] + [IDS[token] for token in SPECIAL[1:]],
    "begin_suppress_tokens": [IDS["Ġ"], IDS[END]],
}
MULTILINGUAL = {
    "is_multilingual": True,
    "forced_decoder_ids": [[1, None], [2, IDS["<|transcribe|>"]]],
    "lang_to_id": {token: IDS[token] for token in LANGUAGES},
    "task_to_id": {"translate": IDS["<|translate|>"], "transcribe": IDS["<|transcribe|>"]},
}

# Folder: its generation config, and the choices that it is run with.
BEAMS = [{}, {"beams": 2}, {"beams": 5}]
MODELS = {
    "multilingual": (MULTILINGUAL, [*BEAMS, {"language": "de"}, {"language": "haw", "beams": 2}]),
    "english": ({"is_multilingual": False}, BEAMS),
    "tuned": (MULTILINGUAL | {"language": "german", "task": "transcribe"}, [{}]),
}
AUDIO = [("high.wav", 1), ("low.wav", 1), ("low.wav", 5)]


def write(name, generation, positions=23, gain=3):
    model = transformers.WhisperForConditionalGeneration(
        transformers.WhisperConfig(max_target_positions=positions, **SIZES | STEERING)
    )
    state = seeded.randomise(model, name)
    state["proj_out.weight"] = state["model.decoder.embed_tokens.weight"].mul_(2)
    state["proj_out.weight"][[IDS[token] for token in LANGUAGES]] *= 5
    state["model.decoder.embed_positions.weight"] *= gain
    for key in state:  # so that the audio counts, and a token does not just foretell itself
        if key.endswith(("encoder_attn.out_proj.weight", "fc2.weight", "attn.q_proj.weight")):
            state[key] *= gain
    model.load_state_dict(state)
    model.generation_config = transformers.GenerationConfig(
        max_length=positions,
        no_timestamps_token_id=IDS[PLAIN],
        **STEERING | generation,
    )
    model.save_pretrained(WHISPERS / name)
    tokenizer = transformers.WhisperTokenizer(
        vocab={token: IDS[token] for token in [*WORDS, END]},
        merges=[],
        additional_special_tokens=SPECIAL[1:],
    )
    extractor = transformers.WhisperFeatureExtractor(SIZES["num_mel_bins"], chunk_length=SECONDS)
    transformers.WhisperProcessor(extractor, tokenizer).save_pretrained(WHISPERS / name)
    return model.eval(), tokenizer, extractor


def run(parts, samples, choices):
    model, tokenizer, extractor = parts
    settings = {"num_beams": choices.get("beams", 1), "max_new_tokens": None}
    settings |= {"language": choices["language"]} if "language" in choices else {}
    pipeline = transformers.AutomaticSpeechRecognitionPipeline(model, extractor, tokenizer)
    text = pipeline(samples, chunk_length_s=SECONDS, ignore_warning=True, generate_kwargs=settings)

    # A prompt has several tokens; before it, a single one detects the language.
    prompts = []
    hook = model.proj_out.register_forward_hook(lambda _, x, y: prompts.append(y[0]))
    features = extractor(samples, sampling_rate=upstream.RATE, return_tensors="pt").input_features
    model.generate(features, **settings)
    hook.remove()
    logits = next(logits for logits in prompts if len(logits) > 1)[-1]
    return {"logits": rounded(logits.tolist()), "transcript": text["text"].strip()}


@torch.no_grad()
def main():
    shutil.rmtree(WHISPERS, ignore_errors=True)
    cases = []
    for name, (generation, all_choices) in MODELS.items():
        parts = write(name, generation)
        for clip, repeat in AUDIO:
            samples = np.tile(upstream.read_audio(FIXTURES / "audio" / clip)[0], repeat)
            for choices in all_choices:
                model = "".join(f":{key}={value}" for key, value in choices.items())
                head = {"folder": f"../whispers/{name}", "model": model}
                cases.append(
                    head | {"audio": clip, "repeat": repeat} | run(parts, samples, choices)
                )
    lines = ",\n".join(json.dumps(case) for case in cases)
    (WHISPERS / "expected.json").write_text(f"[\n{lines}\n]\n")

    # This one says the same until its last position, as upstream lets it.
    parts = write("looping", MULTILINGUAL, positions=100, gain=0)
    text = run(parts, upstream.read_audio(FIXTURES / "audio" / "high.wav")[0], {})["transcript"]
    (WHISPERS / "looping" / "high.txt").write_text(text + "\n")


if __name__ == "__main__":
    main()
