defaults: [offline, _self_]

mode: disabled
