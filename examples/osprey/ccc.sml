CccComment: Entity[str] = EntityJson(type='Comment', path='$.comment_id', required=False)
CccRoute: Optional[str] = JsonData(path='$.route', required=False)
CccReason: Optional[str] = JsonData(path='$.reason', required=False)
CccAbuse: Optional[float] = JsonData(path='$.scores.abuse', required=False)
CccToxicity: Optional[float] = JsonData(path='$.scores.toxicity', required=False)

CccNeedsThread = Rule(
  when_all=[CccRoute == 'review_thread'],
  description='Read this reply with its thread before acting on it',
)

WhenRules(
  rules_any=[CccNeedsThread],
  then=[LabelAdd(entity=CccComment, label='read_in_thread')],
)

CccAuthorAtRisk = Rule(
  when_all=[CccReason == 'self_harm'],
  description='Its author may be at risk, and needs a person rather than a penalty',
)

WhenRules(
  rules_any=[CccAuthorAtRisk],
  then=[LabelAdd(entity=CccComment, label='author_at_risk')],
)
