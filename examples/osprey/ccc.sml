CccComment: Entity[str] = EntityJson(type='Comment', path='$.comment_id', required=False)
CccRoute: Optional[str] = JsonData(path='$.route', required=False)
CccReason: Optional[str] = JsonData(path='$.reason', required=False)
CccToxicity: Optional[float] = JsonData(path='$.scores.toxicity', required=False)

CccNeedsThread = Rule(
  when_all=[CccRoute == 'review_thread'],
  description='Read this reply with its thread before acting on it',
)

WhenRules(
  rules_any=[CccNeedsThread],
  then=[LabelAdd(entity=CccComment, label='read_in_thread')],
)
