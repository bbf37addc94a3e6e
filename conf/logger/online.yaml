mode: online
project: leaklab
entity: null
