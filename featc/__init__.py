"""featc: feature systems and pronunciation rules, compiled to arrays.

Each public name is imported at its first use: JAX alone takes a second, and most commands never need it.
"""

lazy from featc.analysis.decoding import Decoded, decode
lazy from featc.analysis.derivations import DerivationTable, derive
lazy from featc.analysis.dictionary import Dictionary, dictionary
lazy from featc.analysis.diff import Diff, diff
lazy from featc.analysis.query import Answer, RuleClasses, query, rule_classes
lazy from featc.analysis.word_diff import WordDiff, diff_words
lazy from featc.api import load
lazy from featc.authoring.fitting import FittedSystem, fit
lazy from featc.authoring.scaffold import import_language, new
lazy from featc.authoring.source import Draft
lazy from featc.compiler import Compilation
lazy from featc.diagnostics import Diagnostic, FeatError
lazy from featc.evaluation.edit_distance import WordDistance, distance
lazy from featc.evaluation.recognition import ErrorRates, error_rates
lazy from featc.evaluation.scoring import Evaluation, evaluate
lazy from featc.evaluation.word_distances import all_pairs, neighbours
lazy from featc.g2p.model import LexiconModel
lazy from featc.g2p.training import train_lexicon
lazy from featc.io.proximities import Proximities, measurements
lazy from featc.language import Language
lazy from featc.loader import build, check, compile, shipped
lazy from featc.models import load_model, save_model
lazy from featc.phonology.encoding import Encoding
lazy from featc.phonology.system import System
lazy from featc.pipeline.batch import Batch
lazy from featc.pipeline.words import Word
lazy from featc.report.api import describe, page, plot
lazy from featc.syntax.formatter import format_source
lazy from featc.training.cluster import join_cluster
lazy from featc.training.columns.column_results import ColumnResults
lazy from featc.training.columns.column_runs import ColumnRun
lazy from featc.training.columns.task_model import TaskModel
lazy from featc.training.networks.rprop import rprop
lazy from featc.training.results import Results
lazy from featc.training.runs import Run
lazy from featc.training.train import train
lazy from featc.training.windows.window_model import WindowModel
lazy from featc.training.windows.window_results import WindowResults
lazy from featc.training.windows.window_runs import WindowRun
lazy from featc.utils.progress import Progress

__version__ = "0.2.0"

__all__ = [
    "Answer",
    "Batch",
    "ColumnResults",
    "ColumnRun",
    "Compilation",
    "Decoded",
    "DerivationTable",
    "Diagnostic",
    "Dictionary",
    "Diff",
    "Draft",
    "Encoding",
    "ErrorRates",
    "Evaluation",
    "FeatError",
    "FittedSystem",
    "Language",
    "LexiconModel",
    "Progress",
    "Proximities",
    "Results",
    "RuleClasses",
    "Run",
    "System",
    "TaskModel",
    "WindowModel",
    "WindowResults",
    "WindowRun",
    "Word",
    "WordDiff",
    "WordDistance",
    "all_pairs",
    "build",
    "check",
    "compile",
    "decode",
    "derive",
    "describe",
    "dictionary",
    "diff",
    "diff_words",
    "distance",
    "error_rates",
    "evaluate",
    "fit",
    "format_source",
    "import_language",
    "join_cluster",
    "load",
    "load_model",
    "measurements",
    "neighbours",
    "new",
    "page",
    "plot",
    "query",
    "rprop",
    "rule_classes",
    "save_model",
    "shipped",
    "train",
    "train_lexicon",
]
