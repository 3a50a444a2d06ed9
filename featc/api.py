"""`featc.load`, which opens a language or a model."""

from typing import Any, Literal, overload

from featc import loader
from featc.language import Language
lazy from featc.models import Model, deserialize_model  # slow to import, and not needed for a language

ShippedName = Literal[
    "czech",
    "english",
    "english_patpho",
    "finnish",
    "georgian",
    "greek",
    "hindi",
    "hungarian",
    "ipa",
    "italian",
    "korean",
    "polish",
    "polish_base",
    "polish_classical",
    "polish_cracow",
    "spanish",
    "turkish",
    "vietnamese",
]


@overload
def load(source: ShippedName) -> Language: ...
# A type checker cannot know what a file holds. With `Language | Any`, as typeshed writes it, a language's methods are
# checked without a cast, and `isinstance` narrows the result to any model class.
@overload
def load(source: loader.Source) -> Language | Any: ...
def load(source: loader.Source) -> Language | Model:
    """Open a language or a model.

    Args:
        source: The name of a shipped language, or the path of a `.feat` file, a built file or a model file.

    Returns:
        The language or, for a model file, the model, whose own language is `model.language`. Type checkers assume a
        language; `load_model` is typed for model files.

    Raises:
        FeatError: If the source is missing, unreadable or does not compile.

    Examples:
        >>> featc.load("turkish")
        <Language turkish: 28 phonemes; stachowski, patpho, binary>
    """
    file = loader.identify_file(source)
    return loader.load_language(file) if file.is_language else deserialize_model(file)
