resources: [./../plain/web.yaml]
namePrefix: base-
