# Container runtimes' events. docs/formats.md explains the keys.
version: 1
formats:
  # `podman events --format json`, before and since version 5.
  - id: podman-events
    recognise: {Status: "*", Type: "*", timeNano|time|Time: "*"}
    fields:
      time: [timeNano, time, Time]
      container.id: ID
      container.name: Name
      container.image: Image
      container.pod: Attributes.io.kubernetes.pod.name
      container.namespace: Attributes.io.kubernetes.pod.namespace
    events:
      - {unless: {Type: container}, skip: "an event of an image, network, volume, pod or the system"}
      - {when: {Status: create}, kind: container, action: created}
      - {when: {Status: start}, kind: container, action: started}
      - {when: {Status: [die, died, destroy, remove]}, kind: container, action: stopped}
      - skip: "a container activity that is no creation, start or stop"
    examples:
      - record: '{"ID":"0123456789abcdef","Image":"node:22","Name":"box","Status":"start","timeNano":1791190800000000000,"Type":"container"}'
        gives: {kind: container, action: started, container.id: 0123456789ab, container.name: box}
      - record: '{"Name":"node:22","Status":"pull","Time":"2026-10-05T11:00:00+02:00","Type":"image"}'
        gives: nothing
