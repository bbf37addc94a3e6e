# GSM8K's test split, with free-text answers (Cobbe et al.; MIT licence).
name: gsm8k
location: archive:gsm8k
