# ARC's test items that are a little too long for arc_short (Clark et al.; CC BY-SA 4.0).
name: arc_medium
location: archive:arc
min_characters: 201
max_characters: 300
