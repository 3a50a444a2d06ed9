"""Loads the language, system or model that an argument such as `LANG[:SYSTEM]` names."""

import featc
from featc.cli.options import decode_argument
from featc.diagnostics import make_error
lazy from featc import loader
lazy from featc.language import Language
lazy from featc.models import deserialize_model
lazy from featc.phonology.system import System
lazy from featc.pipeline.encoder import Encoder
lazy from featc.pipeline.transcriber import Transcriber


def split_system_name(argument: str) -> tuple[str, str | None]:
    """Split the `argument` `LANG[:SYSTEM]` into the language's name or path, and the system's name or None."""
    source, system_name = loader.split_system_name(argument)
    return source, system_name and decode_argument(system_name)


def load_language(argument: str) -> Language:
    """Load the language that `argument` names. Raises `FeatError` if it, or its `:SYSTEM`, does not exist."""
    source, system_name = split_system_name(argument)
    language = loader.load_language(source)
    language.system(system_name)  # raises if the name is unknown
    return language


def load_system(argument: str, stress: bool | None = None) -> tuple[Language, System]:
    """Load a language and one of its systems, for a command that runs no rules.

    Args:
        argument: `LANG[:SYSTEM]`. A model's file gives the systems that it stores.
        stress: Whether the system includes stress; by default, as the language declares.

    Returns:
        The language and the system.

    Raises:
        FeatError: If either does not exist.
    """
    source, system_name = split_system_name(argument)
    language = loader.load_for_systems(source)
    return language, language.system(system_name, stress=stress)


def load_encoder(argument: str, stress: bool | None = None) -> tuple[Encoder, System]:
    """Load a language or a pronunciation model, and one of its systems.

    Args:
        argument: `LANG[:SYSTEM]` or `MODEL[:SYSTEM]`.
        stress: Whether the system includes stress; by default, as the language declares.

    Returns:
        The language or model, and the system.

    Raises:
        FeatError: If either does not exist, or the file is the model of a task.
    """
    source, system_name = split_system_name(argument)
    encoder = featc.load(loader.locate_source(source))
    if not isinstance(encoder, Encoder):
        message = f"`{source}` is the model of a task, and cannot turn text into vectors"
        raise make_error("model-cannot-encode", None, message, "give a language, or a model from `train --lexicon`")
    return encoder, encoder.system(system_name, stress=stress)


def load_transcriber(argument: str) -> Transcriber:
    """Load the language or pronunciation model that `argument` names.

    Raises:
        FeatError: If it does not exist, or is the model of a task on columns.
    """
    source, system_name = split_system_name(argument)
    file = loader.identify_file(source)
    if file.is_language:
        language = loader.load_language(file)
        language.system(system_name)  # raises if the name is unknown
        return language
    model = deserialize_model(file)
    if not isinstance(model, Transcriber):
        message = f"`{file.path}` is the model of a task, and cannot transcribe text"
        raise make_error("model-cannot-transcribe", None, message, "use `featc predict`")
    return model
