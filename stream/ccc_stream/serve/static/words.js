// Each route and score: its label, and what it means. A decision's reason comes in words already.

export const ROUTES = {
  allow: ["Allowed", "No moderator needs to look at it."],
  review_post: ["Post review", "A moderator should look, and can judge the post by itself."],
  review_thread: ["Thread review", "A moderator should look, and needs its thread to judge it."],
};

// Each meaning follows "The chance that".
export const OF_A_POST = {
  abuse: ["Abuse", "a moderator would act on it, because it insults, demeans or threatens someone."],
  toxicity: ["Toxicity", "readers would find its tone toxic, even if it is aimed at nobody."],
  insult: ["Insult", "it insults someone."],
  threat: ["Threat", "it threatens someone, or urges them to harm themselves."],
  identity_attack: ["Identity attack", "it attacks people for who they are."],
  profanity: ["Profanity", "it swears, which by itself is not abuse."],
  sexual: ["Sexual", "it is sexually explicit."],
  self_harm: ["Self-harm", "its author may be at risk."],
  spam: ["Spam", "it is spam."],
};

export const OF_A_REPLY = {
  in_context: ["Abuse in context", "a moderator who has read the parent would act on it."],
  sensitivity: ["Context sensitivity", "reading the parent would change how people rate it."],
  heat: ["Heat", "an attack will follow in this line of replies."],
};
