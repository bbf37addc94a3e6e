# MMLU's biology, chemistry and physics test items (Hendrycks et al.; MIT licence).
name: mmlu_science
location: archive:mmlu
subjects: ["*biology", "*chemistry", "*physics"]
set_aside: 400
