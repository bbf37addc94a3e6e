# MMLU's test items in every subject that mmlu_science leaves out (Hendrycks et al.; MIT licence).
name: mmlu_other
location: archive:mmlu
except_subjects: ["*biology", "*chemistry", "*physics"]
