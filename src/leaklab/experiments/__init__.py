"""A folder for each experiment. Its plan.py declares its stages, and its tables.py its tables."""
