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
from nearbayes.core.sms.text.reader import Reader
from nearbayes_training.sms.bayes import ALPHA, fit_tables
from nearbayes_training.sms.calibration import Calibration, calibrate
from nearbayes_training.sms.copies import folds_of
from nearbayes_training.sms.counts import Vocabulary
from nearbayes_training.sms.examples import Examples
from nearbayes_training.sms.kinds import is_spam, with_padded
from nearbayes_training.sms.knowledge import knowledge
from nearbayes_training.sms.messages import Messages
from nearbayes_training.sms.packing import pack
from nearbayes_training.sms.shifts import SENDER_SIGNALS, Lesson, default_shifts
from nearbayes_training.sms.site_names import NameFitter, name_fitter

_LEAST_WITH_SENDERS = 10  # Of ham, and of spam.
_PULL = 2  # It takes a few rows to move a shift far from its default.


class Fitting:
    def __init__(self, messages: Messages, alpha: float = ALPHA) -> None:
        self._alpha = alpha
        # The default threshold allows for the corpora holding far more spam than an inbox does.
        self.threshold = 0.5 if messages.own.all() else default_shifts().threshold

        # 1. Read the texts, and find the terms of each.
        known = knowledge(messages)
        readings = np.fromiter(Reader(known).read_lazily(messages.texts), object)
        self.vocabulary = Vocabulary.of(readings.tolist())
        presence = self.vocabulary.presence(readings.tolist())

        # 2. Place each text in a language and in its kinds.
        self.messages = self._with_languages(messages, readings, presence)
        self.examples = Examples.of(self.messages, presence)

        # 3. Observe each fold's texts with tables and sites' names that were learnt without them.
        self._folds = folds_of(messages)
        fit_names = name_fitter(messages[~messages.own], readings[~messages.own])
        self.held_out = self._observe_out_of_fold(readings, fit_names)

        # 4. Fit the priors to those observations, and the rest to all the texts.
        everything = np.full(len(messages), True)
        self.calibration = calibrate(self.examples, self.held_out.evidence, everything)
        priors = self._priors(self.calibration, everything)
        self.arrays = known | fit_names(()) | self._tables(self.examples) | priors

    def held_out_probability(self, flag: Flag = "spam") -> Floats:
        """Each message's probability, from tables and priors that never saw it."""
        return Sides(self.arrays, flag).probability(self._held_out_chances)

    @cached_property
    def _held_out_chances(self) -> Floats:
        chances = np.empty_like(self.held_out.evidence)
        for fold in np.unique(self._folds):
            test = self._folds == fold
            calibration = calibrate(self.examples, self.held_out.evidence, ~test)
            priors = Priors(self._priors(calibration, ~test))
            chances[test] = softmax(priors.log_joint(rows_of(self.held_out, test)))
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
        languages, risks, lengths = np.empty((3, len(readings)), np.intp)
        evidence = np.empty((len(readings), len(with_padded(self.examples.kinds))))
        for fold in np.unique(self._folds):
            test = self._folds == fold
            tables = Tables(self._tables(self.examples[~test]))
            hosts = {link.host for reading in readings[test] for link in reading.links}
            seen = observe(readings[test].tolist(), [], tables, SiteNames(fit_names(hosts)).grade)
            evidence[test], languages[test], risks[test], lengths[test], _ = seen
        forms = np.array(list(map(form_number, self.messages.senders)))
        return Observations(evidence, languages, risks, lengths, forms)

    def _tables(self, examples: Examples) -> Arrays:
        votes, tables = fit_tables(examples[examples.is_learnt], self.vocabulary, self._alpha)
        names = examples.language_names
        index: Arrays = {
            "keys": self.vocabulary.keys,
            "salts": self.vocabulary.salts,
            "languages": names,
        }
        return index | pack(votes, tables, len(names))

    def _priors(self, calibration: Calibration, rows: Any) -> Arrays:
        """A user's rows teach what a sender means, and with no corpora they teach every shift."""
        shifts, spam, spam_kinds = default_shifts(), self.messages.spam, is_spam(calibration.kinds)
        if self.messages.own.all():
            without_senders = rows_of(self.held_out, rows)._replace(forms=None)
            lesson = Lesson(without_senders, spam[rows], spam_kinds)
            signals = [name for name in shifts.table if name not in SENDER_SIGNALS]
            shifts = shifts.refitted(signals, calibration, [lesson], _PULL)
        with_senders = rows & (self.held_out.forms != 0)
        if np.bincount(spam[with_senders], minlength=2).min() >= _LEAST_WITH_SENDERS:
            lesson = Lesson(rows_of(self.held_out, with_senders), spam[with_senders], spam_kinds)
            shifts = shifts.refitted(SENDER_SIGNALS, calibration, [lesson], _PULL)
        return shifts.priors(calibration)


def rows_of(seen: Observations, rows: Any) -> Observations:
    return Observations._make(None if column is None else column[rows] for column in seen)
