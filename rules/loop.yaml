# What makes an encrypted exchange an agent's loop; see docs/agent-loop.md.
# Sizes are bytes on the wire and times are seconds.
version: 1
thresholds:
  # Smaller requests are side requests. An agent's prompt and tool list alone are larger.
  min_request: 6000
  # A request is a prompt only if its reply is this long, and ends this long after it. Telemetry,
  # which may go to the same host, is answered sooner or more briefly.
  min_reply: 900
  min_turn_time: 0.3
  # One turn adds at least a tool call and its result; a keystroke adds less.
  min_growth: 200
  max_growth: 150000
  # A run of growing requests needs this many turns, and this much growth from first to last.
  min_turns: 6
  min_total_growth: 3000
  # A client with an agent's fingerprint needs this many fewer, at any pace and with any rivals.
  fingerprint_credit: 1
  # A call to a side host counts towards a fingerprint for this long.
  side_host_life: 3600
  # A batch has growing runs by chance, so a second run in the window asks for one more turn,
  # and each further run for this many.
  turns_per_rival: 2.5
  # A run needs this many fewer of those if the client once fell silent for over quick_pause.
  long_pause_credit: 1
  # At most this share of requests may be within min_growth of the one before.
  max_level_share: 0.35
  # On a WebSocket, only the first request holds the whole context. Of any two after it, one is
  # under min_request and at most this share of the first.
  max_increment_share: 0.25
  # The run that carries on a loop already found, as after compaction, may be shorter.
  turns_to_resume: 3
  # Two runs with only a compaction or a sub-agent between them count as one, with this many more turns.
  turns_for_compaction: 2
  # A pause too short for anyone to type in scores two points, and one that is quick for a person
  # scores one. A run needs this many in all, and this many for each of its pauses.
  instant_pause: 2
  quick_pause: 10
  min_pause_points: 4
  points_per_pause: 0.7
  # A quick person scores enough points too, but has no pauses of the first kind.
  min_instant_pauses: 2
  # At least one pause is long enough for a tool to have run. A batch does not wait, and an
  # agent's own tools may take only 20 ms.
  tool_pause: 0.015
  # A longer silence ends a run and a loop.
  max_pause: 900
