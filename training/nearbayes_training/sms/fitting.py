"""Fitting the tuned model: from labelled messages to the arrays that the server loads."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from nearbayes.core.answers import Flag
from nearbayes.core.folder import Arrays, Floats
from nearbayes.core.sms.scorer import Sides, softmax
from nearbayes.core.sms.scoring.bayes import Observations, Priors, observe
from nearbayes.core.sms.scoring.circumstances import form_number
from nearbayes.core.sms.scoring.site_names import SiteNames
from nearbayes.core.sms.scoring.tables import Tables
from nearbayes.core.sms.text.reader import Reader, Reading
from nearbayes_training.sms.bayes import ALPHA, fit_tables
from nearbayes_training.sms.calibration import calibrate
from nearbayes_training.sms.copies import folds_of
from nearbayes_training.sms.counts import Vocabulary
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_spam
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.packing import pack
from nearbayes_training.sms.shifts import SENDER_SIGNALS, Lesson, default_shifts
from nearbayes_training.sms.site_names import NameFitter, name_fitter

_LEAST_WITH_SENDERS = 10  # Of ham, and of spam.
_PULL = 2  # It takes a few rows to move a shift far from its default.


class Fitting:
    """The steps, in order. Each fold's texts are observed by a model that never saw them."""

    def __init__(self, messages: Messages, alpha: float = ALPHA) -> None:
        self._alpha = alpha
        # The default threshold allows for the corpora holding far more spam than an inbox does.
        self.threshold = 0.5 if messages.own.all() else default_shifts().threshold
        self._folds = folds_of(messages)
        known = knowledge(messages)
        reader = Reader(known)
        readings = np.fromiter(reader.read_lazily(messages.texts), object)
        self.vocabulary = Vocabulary.of(readings.tolist())
        presence = self.vocabulary.presence(readings.tolist())
        self.messages = self._with_languages(messages, readings, presence)
        self.examples = Examples.of(self.messages, presence)
        fit_names = name_fitter(messages[~messages.own], reader)
        self.held_out = self._observe_out_of_fold(readings, fit_names)
        everything = np.full(len(messages), True)
        self.calibration = calibrate(self.examples, self.held_out.evidence, everything)
        self.arrays = known | fit_names(()) | self._tables(self.examples) | self._priors(everything)

    def held_out_probability(self, flag: Flag = "spam") -> Floats:
        """Each message's probability, from tables and priors that never saw it."""
        return Sides(self.arrays, flag).probability(self._held_out_chances)

    @cached_property
    def _held_out_chances(self) -> Floats:
        chances = np.empty_like(self.held_out.evidence)
        for fold in np.unique(self._folds):
            test = self._folds == fold
            joint = Priors(self._priors(~test)).log_joint(rows_of(self.held_out, test))
            chances[test] = softmax(joint)
        return chances

    def _with_languages(self, messages: Messages, readings: Any, presence: Any) -> Messages:
        """A user's messages get the languages that the corpora's tables give them."""
        own, languages = messages.own, np.where(messages.own, "", messages.languages)
        if own.any() and not own.all():
            corpora = Examples.of(messages[~own], presence[~own])
            seen = observe(readings[own].tolist(), [], Tables(self._tables(corpora)), None)
            languages[own] = corpora.language_names[seen.languages].tolist()
        return replace(messages, languages=languages)

    def _observe_out_of_fold(self, readings: Any, fit_names: NameFitter) -> Observations:
        parts = []
        for fold in np.unique(self._folds):
            test: list[Reading] = readings[self._folds == fold].tolist()
            tables = Tables(self._tables(self.examples[self._folds != fold]))
            hosts = {link.host for reading in test for link in reading.links}
            parts.append(observe(test, [], tables, SiteNames(fit_names(hosts)).grade)[:-1])
        in_order = np.argsort(np.argsort(self._folds, kind="stable"))
        columns = [np.concatenate(column)[in_order] for column in zip(*parts, strict=True)]
        forms = np.array(list(map(form_number, self.messages.senders)))
        return Observations._make([*columns, forms])

    def _tables(self, examples: Examples) -> Arrays:
        votes, tables = fit_tables(examples[examples.is_learnt], self.vocabulary, self._alpha)
        names = examples.language_names
        index: Arrays = {
            "keys": self.vocabulary.keys,
            "salts": self.vocabulary.salts,
            "languages": names,
        }
        return index | pack(votes, tables, len(names))

    def _priors(self, rows: Any) -> Arrays:
        """A user's rows teach what a sender means, and with no corpora they teach every shift."""
        calibration = calibrate(self.examples, self.held_out.evidence, rows)
        shifts, spam = default_shifts(), self.messages.spam

        def lessons(chosen: Any) -> list[Lesson]:
            seen = rows_of(self.held_out, chosen)
            return [Lesson(seen, spam[chosen], is_spam(calibration.kinds))]

        if self.messages.own.all():
            of_text = [name for name in shifts.table if name not in SENDER_SIGNALS]
            textual = [replace(each, seen=each.seen._replace(forms=None)) for each in lessons(rows)]
            shifts = shifts.refitted(of_text, calibration, textual, _PULL)
        with_senders = rows & (self.held_out.forms != 0)
        if np.bincount(spam[with_senders], minlength=2).min() >= _LEAST_WITH_SENDERS:
            shifts = shifts.refitted(SENDER_SIGNALS, calibration, lessons(with_senders), _PULL)
        return shifts.priors(calibration)


def rows_of(seen: Observations, rows: Any) -> Observations:
    return Observations._make(None if column is None else column[rows] for column in seen)
