# ARC-Easy's test split (Clark et al.; CC BY-SA 4.0).
name: arc_easy
location: archive:arc_easy
