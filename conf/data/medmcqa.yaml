# MedMCQA's validation split (Pal et al.).
name: medmcqa
location: archive:medmcqa
