{
  "patcher": {
    "fileversion": 1,
    "appversion": {"major": 8, "minor": 0, "revision": 0, "architecture": "x64", "modernui": 1},
    "classnamespace": "box",
    "rect": [80, 80, 820, 340],
    "boxes": [
      {"box": {"id": "obj-1", "maxclass": "comment", "text": "Talks to the Continuo daemon over OSC. Use one at a time: it listens on port 9442.", "numinlets": 1, "numoutlets": 0, "patching_rect": [20, 10, 555, 22]}},
      {"box": {"id": "obj-2", "maxclass": "inlet", "comment": "A note: pitch, velocity and, if you like, channel", "numinlets": 0, "numoutlets": 1, "patching_rect": [20, 60, 30, 30]}},
      {"box": {"id": "obj-3", "maxclass": "inlet", "comment": "Any message, such as /continuo/chord Am", "numinlets": 0, "numoutlets": 1, "patching_rect": [190, 60, 30, 30]}},
      {"box": {"id": "obj-4", "maxclass": "newobj", "text": "prepend /continuo/note", "numinlets": 1, "numoutlets": 1, "patching_rect": [20, 120, 159, 22]}},
      {"box": {"id": "obj-5", "maxclass": "newobj", "text": "udpsend 127.0.0.1 9440", "numinlets": 1, "numoutlets": 0, "patching_rect": [20, 180, 159, 22]}},
      {"box": {"id": "obj-6", "maxclass": "newobj", "text": "udpreceive 9442", "numinlets": 1, "numoutlets": 1, "patching_rect": [290, 60, 113, 22]}},
      {"box": {"id": "obj-7", "maxclass": "newobj", "text": "route /continuo/out/note /continuo/out/heard /continuo/out/prediction", "numinlets": 4, "numoutlets": 4, "patching_rect": [290, 120, 469, 22]}},
      {"box": {"id": "obj-8", "maxclass": "outlet", "comment": "Notes: pitch, velocity, channel, source", "numinlets": 1, "numoutlets": 0, "patching_rect": [290, 180, 30, 30]}},
      {"box": {"id": "obj-9", "maxclass": "outlet", "comment": "The chord heard: name, pitches", "numinlets": 1, "numoutlets": 0, "patching_rect": [440, 180, 30, 30]}},
      {"box": {"id": "obj-10", "maxclass": "outlet", "comment": "Likely next chords: rank, chance, name, pitches", "numinlets": 1, "numoutlets": 0, "patching_rect": [590, 180, 30, 30]}},
      {"box": {"id": "obj-11", "maxclass": "outlet", "comment": "Every other message, with its address", "numinlets": 1, "numoutlets": 0, "patching_rect": [740, 180, 30, 30]}}
    ],
    "lines": [
      {"patchline": {"source": ["obj-2", 0], "destination": ["obj-4", 0]}},
      {"patchline": {"source": ["obj-4", 0], "destination": ["obj-5", 0]}},
      {"patchline": {"source": ["obj-3", 0], "destination": ["obj-5", 0]}},
      {"patchline": {"source": ["obj-6", 0], "destination": ["obj-7", 0]}},
      {"patchline": {"source": ["obj-7", 0], "destination": ["obj-8", 0]}},
      {"patchline": {"source": ["obj-7", 1], "destination": ["obj-9", 0]}},
      {"patchline": {"source": ["obj-7", 2], "destination": ["obj-10", 0]}},
      {"patchline": {"source": ["obj-7", 3], "destination": ["obj-11", 0]}}
    ]
  }
}
