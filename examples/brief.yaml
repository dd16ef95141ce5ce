title: The companies of the Vell valley
type: briefing  # or explanation, comparison, how-to
audience: A new member of the regional council
goal: Which companies work in the valley, and what does each make or do?

# The rest is optional.
# key_message: The one thing that the reader must remember.
# scope: What the report covers.
# prior_knowledge: What the reader already knows.
# version_context: The version or date that the report applies to.
required_topics:  # Each becomes a subsection. A question works best.
  - Who founded Halden Labs?
  - How many people does Halden Labs employ?
out_of_scope:
  - the spring fair
forbidden_claims:
  - Halden Labs is the largest employer
