"""Speaker and speech models on the CPU, and an audit of what voice anonymisation leaves behind.

>>> model = voxleak.Model("ecapa-voxceleb")
>>> voxleak.cosine(model.embed("a.wav"), model.embed(samples, 16000))
>>> voxleak.audit("speech", {"mine": "anon"}, ["ecapa-voxceleb"], out="audit").answer
"""

from ._audit import Audit, audit
from ._errors import Error, FileError, InputError
from ._library import library as _library
from ._metrics import cllr, cosine, eer, eer_rocch, min_cllr, min_dcf
from ._model import Model
from ._program import pull

__version__: str = _library.vl_version().decode()
__all__ = [
    "Audit",
    "Error",
    "FileError",
    "InputError",
    "Model",
    "audit",
    "cllr",
    "cosine",
    "eer",
    "eer_rocch",
    "min_cllr",
    "min_dcf",
    "pull",
]
