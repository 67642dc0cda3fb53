"""What should be true of each post, from the forum's side alone. It uses none of our code."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Post:
    site: str
    number: int
    thread: str
    author: str
    parent: "Post | None"
    text: str = ""
    texts: set[str] = field(default_factory=set)
    agrees_with_hate: bool = False
    is_reported: bool = False
    is_appealed: bool = False
    """Its last appeal has had no verdict."""
    appeals: int = 0
    gone_by: str | None = None
    rulings: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The text and the verdict of each decision that was judged, the latest last."""

    @property
    def id(self):
        return f"{self.site}#{self.number}"

    @property
    def mark(self):
        """It is in each of the post's texts and in no other's."""
        return f"{self.site.partition('.')[0]}post{self.number}x"

    def write(self, words):
        text = f"{words} {self.mark}"
        if text != self.text:
            above = self.parent.text if self.parent and not self.parent.gone_by else ""
            self.text, self.agrees_with_hate = text, "agreed" in text and "hateful" in above
            self.texts.add(text)

    def judge(self, decision_id, text, verdict):
        self.rulings.pop(decision_id, None)
        if verdict != "retracted":
            self.rulings[decision_id] = text, verdict

    @property
    def verdict(self):
        return dict(self.rulings.values()).get(self.text)

    @property
    def needs_review(self):
        is_flagged = "toxic" in self.text or self.agrees_with_hate or self.is_reported
        return (is_flagged and not self.verdict) or self.is_appealed

    def should_be_hidden(self, holds):
        """None where either will do: a text that nobody judged may stay hidden for an older one."""
        if self.verdict:
            return self.verdict == "toxic"
        may_be_held = holds and any("agreed" in text for text in self.texts)
        return None if may_be_held or "toxic" in dict(self.rulings.values()).values() else False
