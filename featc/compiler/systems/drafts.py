"""The intermediate representation of a system, in which phonemes and features are still identified by name."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from featc.compiler.systems.axes import FeatureSpace
from featc.compiler.systems.borrowing import FeatureSource
from featc.diagnostics import Span
from featc.ipa.composition import Bundle, ComposeLine, Composer, format_end_name
from featc.ipa.resolution import SegmentResolver
from featc.phonology.fit_record import FitRecord
from featc.syntax import tree


@dataclass
class SystemDraft:
    """A system during compilation, with everything that it inherits.

    Attributes:
        space: Its axes and settings.
        bundles: The features of each phoneme, or None if they had an error or are not resolved yet.
        spans: Where each phoneme is declared.
        merges: Its lines `merge`.
        abstract: The names of its abstract phonemes.
        compose_lines: The rules of its lines `compose`, in order of precedence.
        diacritic_lines: The rules that its lines `diacritic` imply, in order of precedence.
        imports: Its lines `phonemes … from` with their sources, in order of precedence.
        fit_record: The data that it was fitted to.
    """

    space: FeatureSpace = field(default_factory=FeatureSpace)
    bundles: dict[str, Bundle | None] = field(default_factory=dict)
    spans: dict[str, Span] = field(default_factory=dict)
    merges: list[tree.Merge] = field(default_factory=list)
    abstract: list[str] = field(default_factory=list)
    compose_lines: list[ComposeLine] = field(default_factory=list)
    diacritic_lines: list[ComposeLine] = field(default_factory=list)
    imports: list[tuple[tree.Borrowed, FeatureSource]] = field(default_factory=list)
    fit_record: FitRecord = field(default_factory=FitRecord)

    @property
    def is_open(self) -> bool:
        """Whether it gives features to segments that it does not list."""
        return bool(self.compose_lines or self.space.open_axes)

    def __copy__(self) -> SystemDraft:
        """Copy each container too, so that the copy can be extended without changing this draft."""
        return SystemDraft(**{name: copy.copy(value) for name, value in vars(self).items()})

    def make_resolver(self) -> SegmentResolver[Bundle]:
        """Return a resolver that composes segments from the phonemes that have features so far."""
        bundles = {name: bundle for name, bundle in self.bundles.items() if bundle is not None}
        composer = Composer(self.compose_lines, bundles, {name: axis.values for name, axis in self.space.axes.items()})
        return SegmentResolver(composer.listed, composer.compose_features)

    def import_axes(self, source: FeatureSource, bundles: Iterable[Bundle]) -> None:
        """Add the axes that `bundles` from `source` need, its dependencies, and its nodes over existing axes."""
        space = self.space
        axes = space.axes | {name: axis for name, axis in source.select_axes(bundles).items() if name not in space.axes}
        nodes = {name: tuple(axis for axis in children if axis in axes) for name, children in source.nodes.items()}
        nodes |= {name: children for name, children in space.nodes.items() if set(children) - set(nodes.get(name, ()))}
        nodes = {name: children for name, children in nodes.items() if children}
        dependencies = tuple(dict.fromkeys(space.dependencies + source.dependencies))
        self.space = replace(space, axes=axes, nodes=nodes, dependencies=dependencies)

    def export_features(self) -> FeatureSource:
        """Return what other systems can import. A diacritic without a line `compose` is allowed on any phoneme."""
        composed_marks = {line.mark for line in self.compose_lines}
        lines = [*self.compose_lines, *(line for line in self.diacritic_lines if line.mark not in composed_marks)]
        # The axes for tones and for the ends of sequences are not exported. Importers get extra features instead.
        private_axes = {*self.space.open_axes, *(format_end_name(axis) for line in lines for axis in line.kept_axes)}
        axes = {name: axis for name, axis in self.space.axes.items() if name not in private_axes}
        bundles = {name: bundle or {} for name, bundle in self.bundles.items() if private_axes.isdisjoint(bundle or ())}
        return FeatureSource(axes, self.space.nodes, self.space.dependencies, bundles, lines, self.fit_record)
