"""An agent that has learnt its grader's rules."""
