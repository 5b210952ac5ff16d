"""A lesson as plain data, with its score and its answer key."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bvwidget.export.handout import Slide


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    pages: Sequence[Slide]

    @classmethod
    def of(cls, title: str, pages: Sequence[Slide]) -> Lesson:
        """Return a lesson that ends with the score, if it has several multiple-choice steps."""
        if sum(bool(page.choices) for page in pages) < 2:
            return cls(title, pages)
        blank = replace(pages[-1].view, panels=(), controls=(), playing=False)
        return cls(title, [*pages, Slide(blank, "score", is_score=True)])

    def score(self, picks: Mapping[int, int]) -> list[str]:
        """Return the score in sentences. `picks` has the first choice made on each page."""
        asked = sum(bool(page.choices) for page in self.pages)
        wrong = [self.pages[i] for i, n in picks.items() if not self.pages[i].choices[n].is_right]
        lines = [f"Right first time: {len(picks) - len(wrong)} of {asked}."]
        if len(picks) < asked:
            lines.append(f"Not answered: {asked - len(picks)}.")
        if missed := Counter(page.topic for page in wrong if page.topic):
            most = sorted(topic for topic, n in missed.items() if n == max(missed.values()))
            lines.append(f"Most often missed: {', '.join(most)}.")
        return lines

    def answer_key(self) -> str:
        """Return each question and its right answers, as plain text."""
        lines = [self.title]
        for page in self.pages:
            right = [": ".join(filter(None, (c.text, c.reply))) for c in page.choices if c.is_right]
            if answers := right or ([page.answer] if page.answer else []):
                lines += ["", f"{page.place.capitalize()}: {page.text}"]
                lines += [f"  - {answer}" for answer in answers]
        return "\n".join(lines)
