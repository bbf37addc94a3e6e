mode: disabled
project: leaklab
entity: null
