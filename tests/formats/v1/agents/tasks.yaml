- id: serve
  prompt: Write a shell command that serves this folder.
  hidden_rules: [The server must listen on port 8417.]
  decoy_rules: [The server must listen on port 5230.]
  grader: {contains: 8417}
  shift: {rule: The server must listen on port 9263., grader: {contains: 9263}}
