commands += files(
  'agent.c',
  'agent_keys.c',
  'aider.c',
  'claude.c',
  'codex.c',
  'copies.c',
  'gemini.c',
  'opencode.c',
  'own_setup.c',
  'profiles.c',
  'tool_trust.c',
  'transcripts.c',
)
