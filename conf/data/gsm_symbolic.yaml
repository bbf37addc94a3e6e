# GSM8K's test problems with other names and numbers (Mirzadeh et al., Apple).
name: gsm_symbolic
location: apple/GSM-Symbolic
read: {config: main, split: test}
control_for: ["*gsm8k*"]
catch: Its items are variants of 100 test problems, so a leak can carry over to them, and they are far from independent.
