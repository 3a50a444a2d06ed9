"""The stored format of a language. A change to any key needs a new format version and a migration."""

import numpy as np

from featc.ipa.composition import ComposeLine
from featc.language import Language, SourceLine
from featc.phonology.fit_record import FitRecord
from featc.phonology.prosody import Prosody
from featc.phonology.script import Script
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import Axis, System
from featc.phonology.template import Template
from featc.runtime.machine import Machine, ProsodicInput, ProsodyChanges
from featc.runtime.syllabifier import Syllabifier
from featc.runtime.transducer import Transducer
from featc.storage.schema import FLAG, INTEGER, NUMBER, TENSOR, TEXT, DictOf, ListOf, Nullable, Record
from featc.storage.task import TASK
from featc.text.normalization import TextRules
from featc.text.numbers import Numbers
from featc.text.word_list import WordList

TEXTS = ListOf(TEXT)
INTEGERS = ListOf(INTEGER)
NUMBERS = ListOf(NUMBER)

PROSODY = Record(
    Prosody, {"stress": TEXT, "tones": TEXTS, "tone_names": TEXTS, "vowels": INTEGERS, "nuclear": INTEGERS}
)
SYMBOLS = Record(
    SymbolTable, {"plain": TEXTS, "marks": TEXTS, "abstract": TEXTS, "boundaries": TEXTS, "prosody": Nullable(PROSODY)}
)
SCRIPT = Record(Script, {"letters": TEXTS, "spelled": INTEGER, "free_marks": TEXT, "case": DictOf(TEXT)})
AXIS = Record(Axis, {"name": TEXT, "kind": TEXT, "values": TEXTS, "numbers": NUMBERS, "weight": NUMBER})
COMPOSE_LINE = Record(
    ComposeLine,
    {"mark": TEXT, "change": DictOf(TEXT), "bearers": TEXTS, "partners": TEXTS, "keeps": TEXTS},
    attributes={"bearers": "valid_bases", "keeps": "kept_axes"},
)
SYSTEM = Record(
    System,
    {
        "name": TEXT,
        "phonemes": TEXTS,
        "axes": ListOf(AXIS),
        "values": TENSOR,
        "pad": NUMBERS,
        "metric": TEXT,
        "merged": TENSOR,
        "prosody": Nullable(PROSODY),
        "prosodic": INTEGER,
        "stress_axis": Nullable(AXIS),
        "shows_stress": FLAG,
        "composing": Nullable(ListOf(COMPOSE_LINE)),
        "fit_record": Record(FitRecord, {"rows": TEXTS, "phonemes": TEXTS}),
    },
    derived={"vectors": lambda system: system.vectors.astype(np.float32)},
)
TRANSDUCER = Record(Transducer, {"moves": TENSOR, "emits": TENSOR}, attributes={"moves": "transitions"})
MACHINE = Record(
    Machine,
    {
        "name": TEXT,
        "leftward": FLAG,
        "deletes": FLAG,
        "ahead": TRANSDUCER,
        "sweep": TRANSDUCER,
        "outputs": TENSOR,
        "origins": TENSOR,
        "lines": TENSOR,
        "offsets": Nullable(TENSOR),
        "input": Nullable(Record(ProsodicInput, {"annotations": TENSOR, "letters": TENSOR})),
        "values": Nullable(
            Record(
                ProsodyChanges,
                {"donors": TENSOR, "replaced": TENSOR, "bits": TENSOR, "clears": TENSOR},
                attributes={"donors": "source_offsets"},
            )
        ),
        "optional": FLAG,
        "set_names": TEXTS,
        "sets": Nullable(TENSOR),
        "pairs": Nullable(TENSOR),
        "is_skipped": Nullable(TENSOR),
        "break_flags": Nullable(TENSOR),
    },
    attributes={"ahead": "lookahead_transducer", "sweep": "rewrite_transducer"},
)
SYLLABIFIER = Record(Syllabifier, {"classes": TENSOR, "passes": ListOf(TRANSDUCER), "value_count": INTEGER})
WORD_LIST = Record(WordList, {"words": TEXT, "phonemes": TENSOR, "lengths": TENSOR, "lines": TENSOR, "final": TENSOR})
TEXT_RULES = Record(
    TextRules,
    {
        "replacements": DictOf(TEXT),
        "numbers": Nullable(
            Record(
                Numbers,
                dict.fromkeys(["locale", "ruleset", "thousands", "decimal", "point"], TEXT)
                | {"ordinals": DictOf(TEXT)},
            )
        ),
        "letter_names": DictOf(TEXT),
        "joiners": TEXT,
        "foreign": FLAG,
    },
)
SOURCE_LINE = Record(SourceLine, {"file": TEXT, "line": INTEGER, "text": TEXT})
TEMPLATE = Record(Template, {"name": TEXT, "slots": TEXTS, "fits": TENSOR, "right": FLAG, "truncate": FLAG})
LANGUAGE = Record(
    Language,
    {
        "name": TEXT,
        "symbols": SYMBOLS,
        "feature_systems": DictOf(SYSTEM),
        "script": SCRIPT,
        "spelling": MACHINE,
        "exceptions": WORD_LIST,
        "rules": ListOf(MACHINE),
        "written_as": TEXTS,
        "lines": ListOf(SOURCE_LINE),
        "templates": DictOf(TEMPLATE),
        "tasks": DictOf(TASK),
        "syllabifier": Nullable(SYLLABIFIER),
        "lexicon": WORD_LIST,
        "text": Nullable(TEXT_RULES),
        "classes": DictOf(Nullable(TEXTS)),
    },
    attributes={"written_as": "spellings"},
)
