"""Answers a generated question from its text alone, using the templates but no generator state."""

import re
from functools import cache

from claimcut.generator.relations import RELATIONS

NAME = r"(?:[Tt]he )??(?P<{}>(?:[A-Z]\w*|\d+)(?: (?:in |to |of )?[A-Z]\w*)*)"
COMPARISON = re.compile(r"\b(first|earlier|later|more recently)\b(?! published)")


@cache
def compile_template(template, subject=NAME):
    regex = re.escape(template).replace(r"\{s\}", subject.format("s")).replace(r"\{o\}", NAME.format("o"))
    return re.compile(regex)


def strip_article(name):
    return re.sub("^[Tt]he ", "", name)


def list_fact_templates(relation, accept_distractors):
    return relation.facts + relation.distractors if accept_distractors else relation.facts


@cache
def parse_facts(sentence, accept_distractors):
    """Return (is_link, role, subject, object) for each fact in `sentence`. A link equates two values."""
    return [
        (is_link, relation.role, strip_article(match["s"]), strip_article(match["o"]))
        for relation in RELATIONS
        for is_link, templates in ((False, list_fact_templates(relation, accept_distractors)), (True, relation.same))
        for template in templates
        if (match := compile_template(template).fullmatch(sentence))
        and (is_link or match["o"].isdigit() == (relation.object == "year"))
    ]


class Reader:
    def __init__(self, documents, accept_distractors=False):
        """With `accept_distractors`, a distractor sentence counts as a fact."""
        self.facts = [
            fact
            for d in documents
            for sentence in re.split(r"(?<=\.) ", d.text)
            for fact in parse_facts(sentence, accept_distractors)
        ]

    def find_answers(self, question):
        """Return every answer that the documents support."""
        if question.startswith(("Do ", "Does ")):
            return self._answer_equality(question)
        if COMPARISON.search(question):
            return self._answer_comparison(question)
        return self._match_templates(question, "questions")

    def find_values(self, role, subjects):
        """Return the values of `role` for `subjects`, and for all entities that are linked to them."""
        links = [{s, o} for is_link, r, s, o in self.facts if is_link and r == role]
        subjects = set(subjects)
        for _ in links:
            subjects |= {name for link in links if link & subjects for name in link}
        return {o for is_link, r, s, o in self.facts if not is_link and r == role and s in subjects}

    def _match_templates(self, text, key):
        return {
            value
            for relation in RELATIONS
            for template in getattr(relation, key)
            if (match := compile_template(template, subject="(?P<{}>.+)").fullmatch(text))
            for value in self.find_values(relation.role, self._resolve_phrase(match["s"]))
        }

    def _resolve_phrase(self, phrase):
        return {strip_article(phrase)} | self._match_templates(phrase, "phrases")

    def _answer_equality(self, question):
        match = re.fullmatch(r"Do (?P<a>.+) and (?P<b>.+) have the same (?P<role>.+)\?", question)
        match = match or re.fullmatch(r"Does (?P<a>.+) have the same (?P<role>.+) as (?P<b>.+)\?", question)
        a, b = (self.find_values(match["role"], self._resolve_phrase(match[side])) for side in "ab")
        return {"yes" if x == y else "no" for x in a for y in b}

    def _answer_comparison(self, question):
        role = re.search(r"^Whose (.+?) was|has the (.+?) (?:who|that) was", question)
        years = {}
        for name in {s for _, _, s, _ in self.facts if re.search(rf"\b{s}\b", question)}:
            subjects = self.find_values(role[1] or role[2], {name}) if role else {name}
            years[name] = {int(o) for _, _, s, o in self.facts if s in subjects and o.isdigit()}
        if len(years) != 2 or not all(years.values()):
            return set()
        (a, a_years), (b, b_years) = years.items()
        earliest = COMPARISON.search(question)[1] in ("first", "earlier")
        return {
            name for x in a_years for y in b_years for name in ([a, b] if x == y else [a if (x < y) == earliest else b])
        }
