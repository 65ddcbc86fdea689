"""Run by test_package.sh, in a folder with the corpora `in` and `anon` and three tiny models."""

import json
import math
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import unittest
import wave
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import voxleak

CLIP = Path(os.environ["FIXTURES"], "audio", "low.wav")
with wave.open(str(CLIP)) as recording:
    RATE = recording.getframerate()
    PCM = np.frombuffer(recording.readframes(-1), np.int16)
SAMPLES = PCM.astype(np.float32) / 32768
MODEL = voxleak.Model("e-vpc", threads=2)


def program(*arguments):
    return subprocess.check_output([os.environ["BUILT"], *map(str, arguments), "-q"], text=True)


def program_vector(*arguments):
    return np.array(program("embed", *arguments, "-o", "-").split()[1:], np.float32)


def embed_in_worker(gain):
    return MODEL.embed(SAMPLES * gain, RATE)


def interrupt_soon():
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()


class Models(unittest.TestCase):
    def same(self, actual, expected):
        self.assertEqual(actual.tobytes(), expected.tobytes())

    def test_it_gives_the_programs_bits(self):
        for precision in "fp32", "int8":
            model = voxleak.Model("e-vpc", precision)
            expected = program_vector("-m", "e-vpc", "--precision", precision, CLIP)
            self.same(model.embed(CLIP), expected)
            self.same(model.embed(SAMPLES, RATE), expected)
        words = program("transcribe", "-m", "asr", CLIP).split()[1:]
        self.assertEqual(voxleak.Model("asr").transcribe(CLIP).split(), words)
        _, label, probability = program("classify", "-m", "genaid", CLIP).split("\n")[1].split("\t")
        best = next(iter(voxleak.Model("genaid").classify(SAMPLES, RATE).items()))
        self.assertEqual(best[0], label)
        self.assertAlmostEqual(best[1], float(probability), 3)

    def test_every_form_of_array(self):
        model = voxleak.Model("fbank-stats")  # it is not blind to the level
        expected = model.embed(CLIP)
        pair = np.stack([SAMPLES[::-1], SAMPLES])
        forms = [PCM, PCM.astype(">i2"), PCM.astype(np.int32) << 16, SAMPLES.astype(np.float64)]
        forms += [SAMPLES.tolist(), SAMPLES.repeat(2)[::2], SAMPLES[None], SAMPLES[:, None]]
        for array in [*forms, np.stack([PCM, PCM], 1)]:
            self.same(model.embed(array, np.int64(RATE)), expected)
        self.same(model.embed(pair, RATE, channel=2), expected)
        self.same(model.embed(pair.T, float(RATE), channel=2), expected)
        coarse = PCM >> 8
        self.same(
            model.embed((coarse + 128).astype(np.uint8), RATE), model.embed(coarse / 128, RATE)
        )

        with wave.open("call.wav", "wb") as call:
            call.setparams((2, 2, RATE, 0, "NONE", ""))
            call.writeframes(np.stack([-PCM, PCM], 1).tobytes())
        self.same(model.embed("call.wav", channel=2), expected)
        refusals = [
            ("choose a channel", ["call.wav"]),
            ("channel=N", [pair, RATE]),
            ("no usual scale", [PCM.astype(np.int64), RATE]),
            ("dividing", [PCM.astype(float), RATE]),
            ("one recording", [np.ones((100, 100)), RATE]),
            ("needs its rate", [SAMPLES]),
            ("rate takes", [SAMPLES, 2**32 + RATE]),
            ("silent", [np.zeros(RATE), RATE]),
            ("is nan", [np.full(RATE, math.nan), RATE]),
        ]
        for text, arguments in refusals:
            self.assertRaisesRegex(voxleak.InputError, text, model.embed, *arguments)

    def test_errors_are_exceptions(self):
        self.assertRaisesRegex(OSError, "missing.wav", MODEL.embed, "missing.wav")
        self.assertRaisesRegex(voxleak.Error, "pull", voxleak.Model, "w-nt")
        self.assertRaisesRegex(ValueError, "no speech recogniser", MODEL.transcribe, CLIP)
        self.assertRaisesRegex(ValueError, "OWNER/REPOSITORY", voxleak.pull, "nothing")
        self.assertEqual(
            voxleak.pull("asr"), Path(os.environ["VOXLEAK_HOME"], "models/asr.safetensors")
        )

    def test_threads_and_workers_share_a_model(self):
        gains = [1, 0.5, 0.25, 0.125]
        expected = np.array([embed_in_worker(gain) for gain in gains])  # OpenMP has now started
        with ThreadPoolExecutor(4) as threads:
            self.same(np.array(list(threads.map(embed_in_worker, gains))), expected)
        with multiprocessing.get_context("fork").Pool(2) as workers:
            self.same(np.array(workers.map_async(embed_in_worker, gains).get(60)), expected)
        self.same(pickle.loads(pickle.dumps(MODEL)).embed(SAMPLES, RATE), expected[0])

    def test_ctrl_c_stops_a_run(self):

        model = voxleak.Model("asr", threads=1)
        words = model.transcribe(CLIP)
        hour = np.resize(SAMPLES, 3590 * RATE)
        interrupt_soon()  # only a released GIL lets that timer run
        self.assertRaises(KeyboardInterrupt, model.transcribe, hour, RATE)
        self.assertEqual(model.transcribe(CLIP), words)

    def test_metrics(self):
        # One target in four lies below one non-target in four.
        targets, nontargets = [1, 3, 4, 5], np.array([2, 9, 0, 9, -1, 9, -2])[::2]
        self.assertEqual(voxleak.eer(targets, nontargets), 0.25)
        self.assertEqual(voxleak.eer_rocch(targets, nontargets), 0.125)
        self.assertAlmostEqual(voxleak.min_dcf(targets, nontargets), 0.05 / 4)
        self.assertAlmostEqual(voxleak.cllr([0], [0]), 1)
        self.assertAlmostEqual(voxleak.min_cllr(targets, nontargets), 0.25)
        self.assertAlmostEqual(voxleak.cosine([1, 0], [1, 1]), 0.5**0.5)
        self.assertRaises(ValueError, voxleak.eer, [], [1])


class Audits(unittest.TestCase):
    def test_it_gives_the_programs_results(self):
        audit = voxleak.audit(
            "in", {"mine": Path("anon")}, ["e-vpc"], out="audit", quiet=True, folds=3
        )
        expected = program(
            "audit",
            "--original=in",
            "--system=mine=anon",
            "-me-vpc",
            "--folds=3",
            "-oown",
            "--json",
        )
        self.assertEqual(audit.results, json.loads(expected)["results"])
        self.assertEqual(pd.DataFrame(audit.results).shape, pd.read_csv("audit/results.csv").shape)
        self.assertIn("mine", set(pd.DataFrame(audit.verdicts).system))
        self.assertIn("Singling out", audit._repr_html_())
        self.assertRaisesRegex(
            voxleak.Error, "nowhere", voxleak.audit, "nowhere", {}, ["e-vpc"], out="x"
        )
        self.assertRaisesRegex(ValueError, "--typo", voxleak.audit, "in", out="x", typo=1)

    def test_embeddings_in_arrays(self):
        random = np.random.default_rng(0)
        table = pd.DataFrame({"speaker": np.arange(300) // 5, "text": "one, two"})
        voices = random.normal(size=(60, 16))[table.speaker]
        noise = [random.normal(size=(300, 16)) for _ in range(3)]
        embeddings = {
            "original:net": 3 * voices + noise[0],
            "leaky:net": (voices + noise[1]).astype(np.float32),
            "hidden:net": dict(reversed(list(enumerate(noise[2])))),
        }
        options = {"out": "arrays", "require": "eer>=30%", "quiet": True}
        audit = voxleak.audit(
            table, embeddings=embeddings, transcripts={"hidden": ["one"] * 300}, **options
        )
        verdicts = {row["system"]: row["verdict"] for row in audit.ranking}
        self.assertEqual(
            verdicts, {"hidden": "not recognised by these attackers", "leaky": "recognised"}
        )
        self.assertEqual([rule["outcome"] for rule in audit.requirements], ["missed", "met"])
        self.assertEqual(audit.ranking[0]["error_rate"], 0.5)
        short = {"original": noise[0][1:]}
        self.assertRaisesRegex(
            ValueError, "299 rows", voxleak.audit, table, embeddings=short, **options
        )

    def test_ctrl_c_stops_an_audit(self):
        os.mkfifo("never.tsv")
        interrupt_soon()
        with self.assertRaises(KeyboardInterrupt):
            voxleak.audit("in", embeddings={"original": "never.tsv"}, out="stopped")
        self.assertRaises(ChildProcessError, os.wait)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
