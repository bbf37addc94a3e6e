mode: offline
project: leaklab
entity: null
