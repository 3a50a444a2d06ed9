"""Imports phonemes from a system of another language (`phonemes … from`), composing those that it does not list."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from featc.compiler.scopes.dependencies import Dependency
from featc.ipa import segments as ipa
from featc.ipa.composition import BASE, BEFORE, NONE, Bundle, ComposeLine, Composer, CompositionError
from featc.ipa.resolution import SegmentResolver
from featc.phonology.fit_record import FitRecord
from featc.phonology.system import BINARY, Axis
from featc.utils.strings import normalize_nfc

_EXTRA_FEATURE_WEIGHT = 0.25


@dataclass(frozen=True)
class FeatureSource:
    """What a system exports to the systems that import from it.

    An importing system lists its phonemes, so its width may depend on them. It gets an *extra feature*, such as
    `then-a`, for each part of a segment that the exported axes cannot express.

    Attributes:
        axes: The exported axes, by name.
        nodes: The names of the axes under each feature node.
        declared_dependencies: The pairs of the system's lines `dependent`.
        bundles: The features of each listed phoneme.
        compose_lines: The rules by which other segments are composed.
        fit_record: The data that the system was fitted to.
    """

    axes: Mapping[str, Axis]
    nodes: Mapping[str, tuple[str, ...]]
    declared_dependencies: Sequence[Dependency]
    bundles: Mapping[str, Bundle]
    compose_lines: Sequence[ComposeLine]
    fit_record: FitRecord

    @cached_property
    def _composer(self) -> Composer:
        return Composer(self.compose_lines, self.bundles, {})

    @cached_property
    def dependencies(self) -> tuple[Dependency, ...]:
        """The declared dependencies, and those of each prefix's extra feature on the features that the prefix sets.

        A rule that turns `b` into `ᵐb` then need not name `after-ᵐ`.
        """
        dependencies = list(self.declared_dependencies)
        for line in self.compose_lines:
            if line.mark.endswith(BASE):
                prefixes = line.partners if line.mark == BEFORE else [line.mark.removesuffix(BASE)]
                extra_features = [sanitize_feature_name(f"after-{prefix}") for prefix in prefixes]
                dependencies += [Dependency(feature, axis) for feature in extra_features for axis in line.change]
        return tuple(dict.fromkeys(dependencies))

    def find_features(self, symbol: str) -> Bundle | None:
        """Return `resolve_features(symbol)`, or None if `symbol` cannot be composed."""
        with suppress(CompositionError):
            return self.resolve_features(symbol)
        return None

    def resolve_features(self, symbol: str) -> Bundle:
        """Look up or compose the features of a segment.

        Args:
            symbol: One segment of the IPA, or a listed phoneme.

        Returns:
            Its values on `axes`, and its extra features.

        Raises:
            CompositionError: If it is neither listed nor composable.
        """
        resolver = SegmentResolver(self.bundles, partial(self._compose_features, symbol))
        bundle = resolver.resolve_segment(symbol)
        return self._restrict_to_axes(bundle) if symbol in self.bundles else bundle

    def _compose_features(self, symbol: str, segment: ipa.ParsedSegment) -> Bundle:
        """Compose `segment`, with an extra feature for what precedes its head and one for what follows it."""
        # A plain digit by itself is a sound in SAMPA.
        if segment.stress or symbol.isdecimal():
            raise CompositionError("it is not one segment of the IPA")
        if not segment.letters:
            return self._compose_tone(segment.tone)
        groups = self._composer.group_letters(segment.letters)
        head = next((index for index, group in enumerate(groups) if group[0].base in ipa.CLICKS), 0)
        for group in groups:  # This raises if any part is invalid by itself.
            self._composer.compose_features(ipa.ParsedSegment(letters=group))
        bundle, remaining_tone = self._compose_longest_range(segment, groups, head)
        prefix = "".join([*segment.prefixes, *map(str, chain(*groups[:head]))])
        suffix = "".join([*map(str, chain(*groups[head + 1 :])), remaining_tone])
        affixes = {"after": prefix, "then": suffix}
        extra_features = {sanitize_feature_name(f"{side}-{text}"): "+" for side, text in affixes.items() if text}
        return self._restrict_to_axes(bundle) | extra_features

    def _compose_longest_range(
        self, segment: ipa.ParsedSegment, groups: Sequence[tuple[ipa.Letter, ...]], head: int
    ) -> tuple[Bundle, str]:
        """Compose the longest range of `groups` around `head` that allows it. Also return the tone if it is omitted."""
        if segment.has_accent and not segment.is_sonorant:  # As in `š`, the accent may be no tone: raise if it fails.
            self._composer.compose_features(segment)
        for start in range(head + 1):
            for end in range(len(groups), head, -1):
                letters = tuple(chain(*groups[start:end]))
                for tone in dict.fromkeys([segment.tone, ""]):
                    with suppress(CompositionError):
                        bundle = self._composer.compose_features(replace(segment, letters=letters, tone=tone))
                        return bundle, "" if tone else segment.tone
        return self._composer.compose_features(replace(segment, letters=groups[head], tone="")), segment.tone

    def _compose_tone(self, tone: str) -> Bundle:
        """Return the features of the longest listed prefix of `tone`, with an extra feature for the remainder."""
        prefix = next((tone[:end] for end in range(len(tone), 0, -1) if tone[:end] in self.bundles), "")
        base = prefix or next((name for name in self.bundles if ipa.is_tone(name)), None)
        if base is None:
            raise CompositionError("it is a tone, and the system lists none")
        extra_features = {sanitize_feature_name(f"then-{tone[len(prefix) :]}"): "+"} if tone != prefix else {}
        return self._restrict_to_axes(self.bundles[base]) | extra_features

    def _restrict_to_axes(self, bundle: Bundle) -> Bundle:
        return {axis: value for axis, value in bundle.items() if axis in self.axes}

    def select_axes(self, bundles: Iterable[Bundle]) -> dict[str, Axis]:
        """Return the axes that `bundles` need: `axes` without those left at their default, then the extra features."""
        used = dict.fromkeys(axis for bundle in bundles for axis, value in bundle.items() if value != NONE)
        exported = {name: axis for name, axis in self.axes.items() if not axis.has_default or name in used}
        return exported | {
            name: Axis(name, "binary", tuple(BINARY), tuple(BINARY.values()), _EXTRA_FEATURE_WEIGHT)
            for name in used
            if name not in exported
        }


def sanitize_feature_name(text: str) -> str:
    """Return `text` as a name that is valid in a matrix: spaces become `-`, and reserved characters `UXXXX`."""
    return normalize_nfc(
        re.sub(r'[\s%#/|\[\]{}()*,=:!"→>]', lambda match: f"U{ord(match[0]):04X}", "-".join(text.split()))
    )
