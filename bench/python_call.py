"""What a call from Python costs over the C library: usage: python_call.py MODEL

The two take turns on 3 s of noise. It also runs beside PyTorch's OpenMP, if that is installed.
"""

import contextlib
import statistics
import sys
import time
from ctypes import byref, c_void_p

import numpy as np
import voxleak
from voxleak._library import library

with contextlib.suppress(ImportError):
    import torch

    torch.ones(512, 512) @ torch.ones(512, 512)

samples = np.random.default_rng(0).uniform(-0.5, 0.5, 48000).astype(np.float32)
model = voxleak.Model(sys.argv[1], threads=1)
context = c_void_p()
library.vl_context_create(model._weights.handle, 1, byref(context))
ratios = []
for _ in range(200):
    start = time.perf_counter()
    library.vl_run(context, samples.ctypes.data, samples.size, 16000)
    middle = time.perf_counter()
    model.embed(samples, 16000)
    ratios.append((time.perf_counter() - middle) / (middle - start))
print(f"Python costs {100 * (statistics.median(ratios) - 1):+.2f}%, the median of 200 pairs")
